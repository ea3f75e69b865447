# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads signals, and the delay between two receivers, out of a measurement."""

from dataclasses import dataclass, replace
from typing import Optional

import numpy as np

from . import noise_floor, signals, timing
from .flowgraph import Measurement
from .plan import Plan
from .signals import Signal
from .sinks import decibels


@dataclass(frozen=True)
class Comparison:
    """The second receiver against the first."""
    delay_samples: float  # Of the recording; positive if the second is later
    delay_seconds: float
    phase_radians: float  # At the tuned frequency
    phase_stability: float  # 1 if the phase is the same in all frames, near 0 if it drifts
    score: float
    frames_agreeing: int
    frames: int
    carrier_dominates: bool  # A carrier matches itself at any lag, unless the weighting is phat.
    weighting: str


@dataclass(frozen=True)
class Findings:
    noise_floor_dbfs: float  # In one bin
    signals: list[Signal]
    signals_left_out: int
    comparison: Optional[Comparison]

    def strongest(self, count: int) -> "Findings":
        """With only so many of the signals; 0 means all."""
        kept = sorted(self.signals, key=lambda each: -each.power_dbfs)[:count or None]
        return replace(self, signals=_by_frequency(kept),
                       signals_left_out=len(self.signals) - len(kept))


def find(plan: Plan, measured: Measurement) -> Findings:
    settings = plan.settings
    floor = noise_floor.estimate(measured.mean, settings.threshold, settings.decimation > 1)
    steady = signals.find(measured, floor, settings.threshold)
    return Findings(float(decibels(floor)),
                    _by_frequency(timing.with_bursts(steady, plan, measured)), 0,
                    _compare(plan, measured))


def _by_frequency(found: list[Signal]) -> list[Signal]:
    return sorted(found, key=lambda each: (each.frequency_hz, each.start_s))


def _chance(plan: Plan, share: float) -> float:
    """What unrelated noise in this share of the band scores at some lag in one frame of e^16."""
    samples = max(share * (plan.frame_length - plan.max_lag) - 1, 1)
    return float(np.sqrt(1 - np.exp(-(np.log(2 * plan.max_lag + 1) + 16) / samples)))


def _compare(plan: Plan, measured: Measurement) -> Optional[Comparison]:
    """Averages the frames that agree on a delay; None if the receivers share no signal."""
    weighting, carrier_dominates = plan.settings.weighting, _carrier_dominates(measured)
    if weighting == "auto":
        weighting = "phat" if carrier_dominates else "none"
    frames = measured.frames[weighting]
    delays, scores = frames[:, 0], frames[:, 1]
    clear = frames[(scores > _chance(plan, 1)) & (np.abs(delays) <= plan.max_lag + 0.5)]
    if len(clear) == 0:
        return None
    near = np.abs(clear[:, :1] - clear[:, 0]) <= 1
    delay, score, phase = clear[near[np.argmax(near @ clear[:, 1] ** 2)]].T
    # Narrow signals score more by chance. Then a frame must beat that, or many must agree.
    spectrum = measured.mean
    share = np.sum(spectrum) ** 2 / max(len(spectrum) * np.sum(spectrum ** 2), 1e-300)
    by_luck = 3 * len(clear) / (2 * plan.max_lag + 1)
    if (weighting == "none" and np.max(score) <= _chance(plan, share)
            and len(delay) < 6 + 4 * by_luck):
        return None
    samples = float(np.average(delay, weights=score ** 2)) * plan.settings.decimation
    phasor = np.average(np.exp(1j * phase), weights=score ** 2)
    return Comparison(samples, samples / plan.recordings[0].sample_rate, float(np.angle(phasor)),
                      float(np.abs(phasor)), float(np.mean(score)), len(delay),
                      len(frames), carrier_dominates, weighting)


def _carrier_dominates(measured: Measurement) -> bool:
    return bool(np.max(measured.mean) > 0.4 * np.sum(measured.mean) / measured.noise_bins)
