# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns the user's wishes into sizes for the blocks, such that memory is bounded."""

import math
from dataclasses import dataclass
from typing import Optional, Sequence

import numpy as np

from . import units
from .errors import SurveyError
from .recording import Recording

MAX_DECIMATION = 16384  # Its filter has nearly 2^20 taps.
MAX_FFT_SIZE = 1 << 20
MAX_LAG = 1 << 20

_ROWS = 500  # Of the waterfall, at most
_MAX_DEVICE_AVERAGE = 256  # Frames that do not fill the last average are left out.
_CORRELATED_FRAMES = 1000  # At most, spread over the recording


@dataclass(frozen=True)
class Settings:
    tune: Optional[float] = None  # Hz
    decimation: int = 1
    fft_size: int = 1024
    max_lag: int = 1024  # Samples of the recording
    weighting: str = "none"


class Plan:
    def __init__(self, recordings: Sequence[Recording], settings: Settings) -> None:
        first = recordings[0]
        _check_alike(first, recordings[-1])
        self.recordings = recordings
        self.settings = settings
        self.samples = min(each.samples for each in recordings)
        self.center_freq = first.center_freq if settings.tune is None else settings.tune
        self.offset = self.center_freq - first.center_freq
        if abs(self.offset) > first.sample_rate / 2:
            low, high = (units.show(first.center_freq + side * first.sample_rate / 2, "Hz", 9)
                         for side in (-1, 1))
            raise SurveyError(f"--tune is {units.show(self.center_freq, 'Hz', 9)}, but "
                              f"{first.path} covers {low} to {high}")

        self.sample_rate = first.sample_rate / settings.decimation
        tuned = self.samples // settings.decimation
        if tuned < settings.fft_size:
            raise SurveyError(f"there are {tuned} samples to transform, but --fft-size is "
                              f"{settings.fft_size}; lower that, or --decimate")
        size = settings.fft_size
        offsets = (np.arange(size) - size // 2) * self.sample_rate / size
        # Bins beyond the recording's band hold only images of its other edge.
        self.bins = np.flatnonzero(np.abs(offsets + self.offset) <= first.sample_rate / 2)
        self.frequencies = self.center_freq + offsets[self.bins]
        self.overlap = settings.fft_size // 2
        hop = settings.fft_size - self.overlap
        frames = (tuned - settings.fft_size) // hop + 1
        self.average = min(math.ceil(frames / _ROWS), _MAX_DEVICE_AVERAGE)
        self.spectra = frames // self.average
        self.spectra_per_row = math.ceil(self.spectra / _ROWS)
        self.row_seconds = self.spectra_per_row * self.average * hop / self.sample_rate

        lag = math.ceil(settings.max_lag / settings.decimation)
        self.frame_length = min(max(8192, 4 * lag), tuned)
        self.max_lag = min(lag, self.frame_length // 2)
        self.frame_step = math.ceil(tuned // self.frame_length / _CORRELATED_FRAMES)


def _check_alike(first: Recording, second: Recording) -> None:
    for what, one, other in (("sample rates", first.sample_rate, second.sample_rate),
                             ("centre frequencies", first.center_freq, second.center_freq)):
        if one != other:
            raise SurveyError(f"{first.path} and {second.path} cannot be compared, since their "
                              f"{what} are {one:.12g} and {other:.12g} Hz")
