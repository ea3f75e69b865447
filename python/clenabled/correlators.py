# SPDX-License-Identifier: GPL-3.0-or-later
"""The classes that compare each input with input 0."""

import operator
import sys

from ._adapters import lag_correlator, vector_correlator
from ._arguments import IS_REAL, announce, choose, device, require

_BACKLOG_SECONDS = 4e-3
_LEAST_OVERLAP = 16
_TIME_SAMPLES = 2


def _lags(length: int, asked: int) -> tuple[int, int]:
    """The first and the last lag to try."""
    default = int(0.7 * length)
    default += default % 2
    rounded = 1 << (max(asked if asked > 0 else default, 1) - 1).bit_length()
    # A few overlapping samples always look alike, so rounding up may not lead the search to them.
    reach = min(rounded, max(asked, default), length - min(_LEAST_OVERLAP, length // 2))
    return -reach, min(reach, rounded - 1)


class clXCorrelate(lag_correlator):
    """Sends, on the port `corr`, the delay to add to each input to align it with input 0.

    Complex samples count by their magnitudes. With the last argument, also known by the keyword
    "async", the block skips frames rather than slow the stream to the device's pace.
    """

    def __init__(self, openCLPlatformType: int, devSelector: int, platformId: int, devId: int,
                 setDebug: bool, num_inputs: int, signal_length: int, data_type: int,
                 data_size: int, max_search_index: int, decim_frames: int, async_: bool = False,
                 **reserved: bool) -> None:
        name = "clXCorrelate"
        if unknown := reserved.keys() - {"async"}:
            raise TypeError(f"{name}() got an unexpected keyword argument {unknown.pop()!r}")
        real = choose(name, "data_type", data_type, IS_REAL)
        size = 4 if real else 8
        require(name, data_size == size,
                f"data_size is {data_size}, but must be {size} for data_type {data_type}")
        require(name, signal_length % 2 == 0, f"signal_length is {signal_length}, but must be even")
        require(name, max_search_index <= 0 or max_search_index % 2 == 0,
                f"max_search_index is {max_search_index}, but must be even")
        first, last = _lags(operator.index(signal_length), operator.index(max_search_index))
        super().__init__(real, num_inputs, signal_length, first, last, max(decim_frames, 1),
                         _BACKLOG_SECONDS if reserved.get("async", async_) else None,
                         device(name, openCLPlatformType, devSelector, platformId, devId))
        if max_search_index > 0 and max_search_index != -first:
            print(f"{name}: max_search_index is {max_search_index}, so lags from {first} to {last} "
                  "are searched", file=sys.stderr)
        announce(self, bool(setDebug))


class clxcorrelate_fft_vcf(vector_correlator):
    """fftSize times the magnitude of the circular correlation. A late input peaks left of centre.

    The inputs are spectra, or with input_type 2 time samples.
    """

    def __init__(self, fftSize: int, num_inputs: int, openCLPlatformType: int, devSelector: int,
                 platformId: int, devId: int, input_type: int = 1) -> None:
        super().__init__(
            fftSize, num_inputs, input_type != _TIME_SAMPLES,
            device("clxcorrelate_fft_vcf", openCLPlatformType, devSelector, platformId, devId))
