# SPDX-License-Identifier: GPL-3.0-or-later
"""Blocks that fold any number of spectra into arrays of a fixed size."""

import math
from typing import Any

import numpy as np
from gnuradio import gr
from numpy.typing import NDArray

from .plan import Plan

Powers = NDArray[np.float64]

_COLUMNS = 1024  # Of the waterfall, at most


class _SpectrumSink(gr.sync_block):  # type: ignore[misc]
    def __init__(self, plan: Plan) -> None:
        super().__init__(type(self).__name__, [(np.float32, (plan.settings.fft_size,))], None)
        self._bins = slice(plan.bins[0], plan.bins[-1] + 1)

    def work(self, input_items: list[Any], output_items: list[Any]) -> int:
        with np.errstate(all="ignore"):  # Values that are not finite are reported at the end.
            self._take(input_items[0][:, self._bins])
        return len(input_items[0])

    def _take(self, spectra: NDArray[np.float32]) -> None:
        raise NotImplementedError


class PeakSink(_SpectrumSink):
    """Keeps the highest power of each bin."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.peak: Powers = np.zeros(len(plan.bins))

    def _take(self, spectra: NDArray[np.float32]) -> None:
        self.peak = np.maximum(self.peak, spectra.max(axis=0))


class WaterfallSink(_SpectrumSink):
    """Keeps the mean of all spectra, and of those in each row of the waterfall."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        size = len(plan.bins)
        columns = min(size, _COLUMNS)
        self.count = 0
        self._per_row = plan.spectra_per_row
        self._first_bins = np.arange(columns) * size // columns
        self._total = np.zeros(size)
        self._rows = np.zeros((math.ceil(plan.spectra / self._per_row), columns))
        self._counts = np.zeros((len(self._rows), 1))

    def mean(self) -> Powers:
        return self._total / self.count

    def waterfall(self) -> Powers:
        return self._rows / self._counts

    def _take(self, spectra: NDArray[np.float32]) -> None:
        while len(spectra):
            row, filled = divmod(self.count, self._per_row)
            part, spectra = np.split(spectra, [self._per_row - filled])
            # A column shows its strongest bin, so that narrow signals stay visible.
            columns = np.maximum.reduceat(part, self._first_bins, axis=1)
            self._rows[row] += columns.sum(axis=0, dtype=np.float64)
            self._counts[row] += len(part)
            self._total += part.sum(axis=0, dtype=np.float64)
            self.count += len(part)
