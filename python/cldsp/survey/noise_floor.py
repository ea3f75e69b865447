# SPDX-License-Identifier: GPL-3.0-or-later
"""Estimates the level of the noise in a mean spectrum, however much of the band is occupied."""

import numpy as np

from .sinks import Powers

_NOISE_SPREAD = 4  # Bins up to this factor above the floor count as noise.
_BLOCKS = 64  # The band's shape is judged from the medians of so many parts.
_EDGE = 0.1  # This share of the band, at each side, may be a filter's slope.


def estimate(spectrum: Powers, threshold_db: float, filtered: bool) -> float:
    """`filtered` says that the survey's own filter has lowered the band's edges.

    The noise is what lies between the signals. Anything lower at the sides is taken for a filter's
    stop band, unless no signal would be left: then the band holds one wide signal on flat noise.
    """
    edge = int(_EDGE * len(spectrum))
    middle = spectrum[edge:len(spectrum) - edge]
    blocks = _blocks(middle)
    occupied = np.flatnonzero([np.median(each) >= np.median(middle) / _NOISE_SPREAD
                               for each in blocks])
    floor = _lowest_level(np.concatenate(blocks[occupied[0]:occupied[-1] + 1]))

    threshold = 10 ** (threshold_db / 10)
    if np.max(spectrum) > floor * threshold:
        return floor
    whole = middle if filtered else spectrum
    sides = _lowest_level(whole)
    levels = np.array([np.median(each) for each in _blocks(whole)])
    is_flat = np.count_nonzero(np.abs(levels - sides) < 0.2 * sides) >= 4
    return sides if is_flat and floor > sides * threshold else floor


def _blocks(spectrum: Powers) -> list[Powers]:
    return np.array_split(spectrum, min(_BLOCKS, len(spectrum)))


def _lowest_level(spectrum: Powers) -> float:
    """The median of the lowest group of bins that is too large to be a notch."""
    rising = np.sort(spectrum)
    level = rising[min(max(4, len(rising) // 50), len(rising) // 2)]
    while True:
        median = rising[np.searchsorted(rising, level * _NOISE_SPREAD, "right") // 2]
        if median <= level:
            return float(level)
        level = median
