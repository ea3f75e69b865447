# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the transmissions in a stream, tile by tile. lib/detection does the work on each tile."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Optional

import numpy as np
from numpy.typing import NDArray

from ..cldsp_python import _detection

Pieces = NDArray[np.float64]  # Of signals that may go on in other tiles. Lists are concatenated.

LEAST_SIZE, MOST_SIZE = 16, 1 << 15
LEAST_SAMPLES = 3 * LEAST_SIZE // 2
_USUAL_BIN_HZ = 1300
_USUAL_SIZES = 256, 1 << 14
_USUAL_GAP_ROWS = 2
_LEAST_ROWS = 16  # A short stream gets shorter rows, so as to have so many.
_TILE_SAMPLES = 1 << 22
_MOST_TILE_ROWS = 8192


@dataclass(frozen=True)
class Settings:
    fft_size: Optional[int] = None
    gap: Optional[float] = None  # Seconds
    false_alarms: float = 0.1  # In 10^9 samples of noise


class Find(NamedTuple):
    first_sample: int  # From the stream's start
    samples: int
    offset_hz: float  # From its centre frequency
    bandwidth_hz: float
    power_dbfs: float
    snr_db: float


@dataclass(frozen=True)
class Grid:
    """How a stream with one tuning is cut into rows of `size` samples, and those into tiles."""
    sample_rate: float
    samples: int
    is_real: bool
    size: int
    gap: int  # Rows
    false_alarms: float

    @staticmethod
    def of(sample_rate: float, samples: int, is_real: bool, settings: Settings) -> "Grid":
        usual = 2 ** round(math.log2(min(max(sample_rate / _USUAL_BIN_HZ, _USUAL_SIZES[0]),
                                         _USUAL_SIZES[1])))
        size = settings.fft_size or usual
        while size > LEAST_SIZE and samples < (_LEAST_ROWS + 0.5) * size:
            size //= 2
        gap = _USUAL_GAP_ROWS if settings.gap is None else settings.gap * sample_rate / size
        return Grid(sample_rate, samples, is_real, size, int(min(gap, 1 << 30)),
                    settings.false_alarms * 1e-9)

    @property
    def rows(self) -> int:
        return (self.samples - self.size // 2) // self.size

    @property
    def tile_rows(self) -> int:
        return min(_TILE_SAMPLES // self.size, _MOST_TILE_ROWS)

    @property
    def tiles(self) -> int:
        return -(-self.rows // self.tile_rows)

    def first_row(self, tile: int) -> int:
        return tile * self.rows // self.tiles

    def for_worker(self) -> Any:
        return _detection.settings(self.size, self.false_alarms, self.gap)

    def find(self, start: float, duration: float, frequency: float, bandwidth: float, power: float,
             snr: float) -> Find:
        """From rows and bins. What is on in the first row or the last reaches the stream's end."""
        stop = start + duration
        first = round((start + 0.25) * self.size) if start >= min(0.9, duration / 4) else 0
        end = (round((stop + 0.25) * self.size) if self.rows - stop >= min(0.9, duration / 4)
               else self.samples)
        bin_hz = self.sample_rate / self.size
        # A real tone has half its amplitude in the half of the band that is left out.
        return Find(first, end - first, round((frequency - 0.5 - self.size / 2) * bin_hz, 3),
                    round(bandwidth * bin_hz, 3),
                    round(10 * math.log10(power * (4 if self.is_real else 1)), 2),
                    round(10 * math.log10(snr), 1))


class Joiner:
    """Joins the pieces of neighbouring tiles. With a `first_row`, earlier tiles may come later."""

    def __init__(self, grid: Grid, first_row: int = 0) -> None:
        self.grid = grid
        self.open: Pieces = np.empty(0)
        self._first = first_row or -math.inf

    def add(self, pieces: Pieces, end_row: int) -> list[Find]:
        """Takes those up to a row, and gives the signals that are now whole."""
        whole, self.open = _detection.join(np.concatenate([self.open, pieces]), self.grid.gap,
                                           self._first,
                                           end_row if end_row < self.grid.rows else math.inf)
        return [self.grid.find(*each) for each in whole.reshape(-1, 6).tolist()]
