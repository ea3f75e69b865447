# SPDX-License-Identifier: GPL-3.0-or-later
"""A made-up band heard by two receivers, and the checks of what the survey finds in it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Optional

import numpy as np
from numpy.typing import NDArray

from .findings import Findings
from .plan import Settings
from .recording import Recording, open_recording
from .signals import Signal

_SAMPLES = 1 << 20
_RATE = 4e6
_CENTER = 433.5e6
_TUNE = 434e6

SETTINGS = Settings(tune=_TUNE, decimation=2)

# Frequencies are from _TUNE, and powers in dBFS.
_CARRIER, _CARRIER_POWER = -612.5e3, -30.0
_DATA, _DATA_WIDTH, _DATA_POWER = 250e3, 400e3, -20.0
_KEYED, _KEYED_POWER = 660e3, -40.0
_WOBBLE, _WOBBLE_POWER = -280e3, -36.0
_BLOCKER, _BLOCKER_POWER = -1.27e6, -12.0  # Would alias to 730 kHz without the filter
_NOISE_POWER = -40.0
_DELAY, _PHASE = 37.3, 0.8  # Of the second receiver: samples, and radians at _TUNE

Samples = NDArray[np.complex128]


@dataclass(frozen=True)
class Check:
    name: str
    planted: float
    found: Optional[float]
    tolerance: float

    @property
    def passed(self) -> bool:
        return self.found is not None and abs(self.found - self.planted) <= self.tolerance


def write(folder: Path) -> list[Recording]:
    """Writes what each receiver hears, as a radio would, into `folder`."""
    random = np.random.default_rng(0)
    bins = np.fft.fftfreq(_SAMPLES, 1)
    sky = _sky(random)
    late = np.fft.ifft(np.fft.fft(sky) * np.exp(1j * (_PHASE - 2 * np.pi * bins * _DELAY)))
    to_center = _tone(_TUNE - _CENTER)
    recordings = []
    for name, heard in (("scene-a.cs16", sky), ("scene-b.cs16", late)):
        samples = heard * to_center + _at_power(_noise(random), _NOISE_POWER)
        np.round(samples.view(np.float64) * 32768).astype("<i2").tofile(folder / name)
        recordings.append(open_recording(folder / name, None, _RATE, _CENTER))
    return recordings


def check(findings: Findings) -> list[Check]:
    def nearest(offset: float) -> Optional[Signal]:
        distances = [abs(each.frequency_hz - _TUNE - offset) for each in findings.signals]
        return findings.signals[int(np.argmin(distances))] if distances else None

    carrier, data, pair = nearest(_CARRIER), nearest(_DATA), findings.comparison
    return [
        Check("signals in the band", 4, len(findings.signals), 0),
        Check("carrier frequency, Hz", _TUNE + _CARRIER,
              carrier.frequency_hz if carrier else None, 20),
        Check("carrier power, dBFS", _CARRIER_POWER, carrier.power_dbfs if carrier else None, 0.05),
        Check("data bandwidth, Hz", 0.99 * _DATA_WIDTH, data.bandwidth_hz if data else None, 4e3),
        Check("data power, dBFS", _DATA_POWER, data.power_dbfs if data else None, 0.05),
        Check("delay, samples", _DELAY, pair.delay_samples if pair else None, 0.05),
        Check("phase, radians", _PHASE, pair.phase_radians if pair else None, 0.02),
    ]


def _sky(random: np.random.Generator) -> Samples:
    time = np.arange(_SAMPLES) / _RATE
    in_band = np.abs(np.fft.fftfreq(_SAMPLES, 1 / _RATE) - _DATA) < _DATA_WIDTH / 2
    data = np.fft.ifft(_noise(random) * in_band)
    keying = np.clip(0.5 + 4 * np.sin(2 * np.pi * 23 * time), 0, 1)
    wobble = np.exp(1j * 90e3 / 12 * np.sin(2 * np.pi * 12 * time))
    return np.asarray(_at_power(_tone(_CARRIER), _CARRIER_POWER)
                      + _at_power(data, _DATA_POWER)
                      + _at_power(_tone(_KEYED) * keying, _KEYED_POWER)
                      + _at_power(_tone(_WOBBLE) * wobble, _WOBBLE_POWER)
                      + _at_power(_tone(_BLOCKER), _BLOCKER_POWER))


def _tone(frequency: float) -> Samples:
    return np.asarray(np.exp(2j * np.pi * frequency / _RATE * np.arange(_SAMPLES)))


def _noise(random: np.random.Generator) -> Samples:
    return random.standard_normal(2 * _SAMPLES).view(np.complex128)


def _at_power(samples: Samples, dbfs: float) -> Samples:
    return np.asarray(samples * np.sqrt(10 ** (dbfs / 10) / np.mean(np.abs(samples) ** 2)))
