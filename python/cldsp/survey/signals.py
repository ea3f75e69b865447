# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the signals in a mean spectrum, each with its side lobes."""

from dataclasses import dataclass

import numpy as np

from .flowgraph import Measurement
from .sinks import Powers, decibels

# How far the two sides of a keyed carrier may differ: in its lobes, and in lines that stand apart
_MIRROR_DB = 5
_LINE_MIRROR_DB = 1.5


@dataclass(frozen=True)
class Signal:
    frequency_hz: float
    bandwidth_hz: float  # Holds 99% of the power
    power_dbfs: float  # Of a burst, while it is on
    start_s: float  # From the first sample that was surveyed
    duration_s: float
    burst: bool


def find(measured: Measurement, floor: float, threshold_db: float) -> list[Signal]:
    """All that stand clear of the floor, the strongest first."""
    spectrum = measured.mean
    clear = np.pad(spectrum > floor * 10 ** (threshold_db / 10), 1)
    runs = [range(*each) for each in np.flatnonzero(np.diff(clear)).reshape(-1, 2)]
    peaks = [float(np.max(spectrum[each.start:each.stop])) for each in runs]
    free = [True] * len(runs)
    found = []
    for index in sorted(range(len(runs)), key=lambda at: -peaks[at]):
        if free[index]:
            parts = [index, *(lobe for side in (-1, 1)
                              for lobe in _lobes(spectrum, runs, peaks, free, index, side))]
            for each in parts:
                free[each] = False
            found.append(_signal(measured, floor, [runs[each] for each in sorted(parts)]))
    return sorted(found, key=lambda each: -each.power_dbfs)


def _lobes(spectrum: Powers, runs: list[range], peaks: list[float], free: list[bool], main: int,
           side: int) -> list[int]:
    """The weaker runs on one side that follow on from the main one, and have a mirror image.

    Keying gives a carrier the same lobes on both sides, whose power falls with the square of their
    distance. Neighbours on a raster of channels do neither.
    """
    centre = float(np.average(runs[main], weights=spectrum[runs[main].start:runs[main].stop]))
    edge = own_edge = max(abs(runs[main][-1 if side > 0 else 0] - centre), 1)
    chain: list[int] = []
    distances: list[float] = []
    close = strangers = 0
    for index in range(main + side, len(runs) if side > 0 else -1, side):
        run, level = runs[index], peaks[index] / peaks[main]
        near, far = sorted(abs(each - centre) for each in (run[0], run[-1]))
        gap, distance = (near - edge) / edge, (near + far) / 2
        if not free[index] or strangers > 2 or (chain and gap > 2.5):
            break
        image = range(round(2 * centre - run[-1]), round(2 * centre - run[0]) + 1)
        if image.start < 0 or image.stop > len(spectrum):  # The band ends before it.
            mismatch = 0 if gap < (0.3 if len(chain) >= 3 else 0.2) else np.inf
        else:
            own, other = (decibels(np.mean(spectrum[each.start:each.stop]))
                          for each in (run, image))
            # Another signal may hide the image of a lobe that goes on a long, falling chain.
            is_hidden = (other > own + _MIRROR_DB and len(chain) >= 3 and gap < 0.3
                         and peaks[index] <= peaks[chain[-3]])
            mismatch = 0 if is_hidden else float(abs(own - other))
        attached = (close == len(chain) and gap <= 0.5 and mismatch <= _MIRROR_DB
                    and level <= (own_edge / distance) ** 2 / 2)
        if attached or (mismatch <= _LINE_MIRROR_DB and level <= 0.55):  # Even keying gives 0.41.
            close += attached
            chain.append(index)
            distances.append(distance)
            edge, strangers = far, 0
        else:
            strangers += 1
    falls = len(chain) >= 3 and (peaks[chain[-1]] / peaks[chain[0]]
                                 <= (distances[0] / distances[-1]) ** 1.3)
    return chain if falls else chain[:close]


def _signal(measured: Measurement, floor: float, runs: list[range]) -> Signal:
    bins = np.concatenate([np.arange(each.start, each.stop) for each in runs])
    power = measured.mean[bins] - floor
    low, high = bins[np.searchsorted(np.cumsum(power) / np.sum(power), [0.005, 0.995])]
    bin_width = measured.frequencies[1] - measured.frequencies[0]
    return Signal(float(np.average(measured.frequencies[bins], weights=power)),
                  float((high - low + 1) * bin_width),
                  float(decibels(np.sum(power) / measured.noise_bins)), 0.0, measured.duration,
                  False)
