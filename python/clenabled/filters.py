# SPDX-License-Identifier: GPL-3.0-or-later
"""The filters, the FFT and the channelizer."""

from collections.abc import Sequence

from . import constants as c
from ._adapters import channelizer, complex_filter, fft, real_filter
from ._arguments import IS_REAL, announce, choose, device, require

_FORWARD = -1


class clFilter(real_filter):
    """A decimating filter with real taps. nthreads and use_time have no effect."""

    def __init__(self, openclPlatform: int, devSelector: int, platformId: int, devId: int,
                 decimation: int, taps: Sequence[float], nthreads: int = 1, setDebug: int = 0,
                 use_time: bool = c.DEFAULT_USE_TIME_DOMAIN_SETTING) -> None:
        super().__init__(decimation, taps,
                         device("clFilter", openclPlatform, devSelector, platformId, devId))
        announce(self, setDebug)

    def set_nthreads(self, n: int) -> None:
        """Has no effect."""


class clComplexFilter(complex_filter):
    """A decimating filter with complex taps. nthreads has no effect."""

    def __init__(self, openclPlatform: int, devSelector: int, platformId: int, devId: int,
                 decimation: int, taps: Sequence[complex], nthreads: int = 1,
                 setDebug: int = 0) -> None:
        super().__init__(decimation, taps,
                         device("clComplexFilter", openclPlatform, devSelector, platformId, devId))
        announce(self, setDebug)


class clFFT(fft):
    """Unscaled transforms of vectors on each of num_streams ports: forward if clFFTDir is -1.

    Float input is never shifted. An inverse transform shifts before it applies the window.
    """

    def __init__(self, fftSize: int, clFFTDir: int, window: Sequence[float], idataType: int,
                 openCLPlatformType: int = c.OCLTYPE_ANY,
                 devSelector: int = c.OCLDEVICESELECTOR_FIRST, platformId: int = 0, devId: int = 0,
                 setDebug: int = 0, num_streams: int = 1, shift: bool = False) -> None:
        name = "clFFT"
        real = choose(name, "idataType", idataType, IS_REAL)
        weights = list(window)
        if len(weights) not in (0, fftSize):
            raise RuntimeError(f"cldsp.{name}: the window has {len(weights)} values, but must "
                               f"have {fftSize} or none")
        forward, shift = clFFTDir == _FORWARD, bool(shift) and not real
        if shift and not forward:
            # Our transform applies the window first, so the window goes where its samples are.
            half = fftSize - fftSize // 2
            weights = weights[half:] + weights[:half]
        super().__init__(real, fftSize, forward, weights, shift, num_streams,
                         device(name, openCLPlatformType, devSelector, platformId, devId))
        announce(self, setDebug)


class clPolyphaseChannelizer(channelizer):
    """For every ninputs_per_iter inputs, one sample of each channel in ch_map, on one port."""

    def __init__(self, openCLPlatformType: int, devSelector: int, platformId: int, devId: int,
                 taps: Sequence[float], buf_items: int, num_channels: int, ninputs_per_iter: int,
                 ch_map: Sequence[int], setDebug: int = 0) -> None:
        name = "clPolyphaseChannelizer"
        require(name, num_channels < 1 or buf_items % num_channels == 0,
                f"buf_items is {buf_items}, but must be a multiple of num_channels")
        super().__init__(taps, num_channels, ninputs_per_iter, ch_map,
                         device(name, openCLPlatformType, devSelector, platformId, devId))
        announce(self, setDebug)
