# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns the user's wishes into sizes for the blocks, such that memory is bounded."""

import math
from dataclasses import dataclass
from typing import Optional, Sequence

import numpy as np

from ..analysis import units
from .errors import SurveyError
from .recording import Recording

MAX_DECIMATION = 16384  # Its filter has nearly 2^20 taps.
MAX_FFT_SIZE = 1 << 20
MAX_LAG = 1 << 20

ROWS = 500  # Of the waterfall, at most
_MAX_DEVICE_AVERAGE = 256  # Frames that do not fill the last average are left out.
CORRELATED_FRAMES = 1000  # At most, spread over the recording
_USUAL_PIPE = 1  # Seconds. Sizes are chosen as for that, and the sinks adapt.


@dataclass(frozen=True)
class Settings:
    tune: Optional[float] = None  # Hz
    decimation: int = 1
    fft_size: int = 1024
    max_lag: int = 1024  # Samples of the recording
    weighting: str = "auto"  # Or "none" or "phat"
    threshold: float = 10  # dB over the noise floor
    signals: int = 10  # The most to list; 0 means all
    bursts: bool = True


class Plan:
    def __init__(self, recordings: Sequence[Recording], settings: Settings) -> None:
        first = recordings[0]
        self.recordings = recordings
        self.settings = settings
        self.samples = min((each.samples for each in recordings if each.samples), default=None)
        self.piped = any(each.info.is_pipe for each in recordings)
        self.center_freq = first.center_freq if settings.tune is None else settings.tune
        self.offset = self.center_freq - first.center_freq
        if abs(self.offset) > first.sample_rate / 2 or (first.is_real and self.offset < 0):
            low, high = (units.show(first.center_freq + side * first.sample_rate / 2, "Hz", 9)
                         for side in (0 if first.is_real else -1, 1))
            raise SurveyError(f"--tune is {units.show(self.center_freq, 'Hz', 9)}, but "
                              f"{first.path} covers {low} to {high}")

        self.sample_rate = first.sample_rate / settings.decimation
        tuned = self.samples // settings.decimation if self.samples else 1 << 62
        self.require_frames(tuned, 1)
        size = settings.fft_size
        offsets = (np.arange(size) - size // 2) * self.sample_rate / size
        # Bins beyond the recording's band hold only images of its other edge.
        self.bins = np.flatnonzero((np.abs(offsets + self.offset) <= first.sample_rate / 2)
                                   & ((offsets + self.offset >= 0) | (not first.is_real)))
        self.frequencies = self.center_freq + offsets[self.bins]
        self.overlap = size // 2
        hop = size - self.overlap
        expected = min(tuned, round(_USUAL_PIPE * self.sample_rate) + size) if self.piped else tuned
        frames = (expected - size) // hop + 1
        self.average = min(math.ceil(frames / ROWS), _MAX_DEVICE_AVERAGE)
        self.spectra = frames // self.average
        self.spectra_per_row = math.ceil(self.spectra / ROWS)
        self.spectrum_seconds = self.average * hop / self.sample_rate

        lag = math.ceil(settings.max_lag / settings.decimation)
        self.frame_length = min(max(8192, 4 * lag), tuned)
        self.max_lag = min(lag, self.frame_length // 2)
        self.frame_step = max(math.ceil(expected // self.frame_length / CORRELATED_FRAMES), 1)

    def require_frames(self, tuned: int, count: int) -> None:
        size = self.settings.fft_size
        if tuned < size + (count - 1) * (size - size // 2):
            raise SurveyError(f"there are {tuned} samples to transform, but --fft-size is {size}"
                              f"{f' and {count} frames are averaged' * (count > 1)}; lower that, "
                              "or --decimate")
