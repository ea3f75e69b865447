# SPDX-License-Identifier: GPL-3.0-or-later
"""Blocks that fold any number of results into arrays of a fixed size."""

from typing import Any

import numpy as np
import pmt
from gnuradio import gr
from numpy.typing import NDArray

from .plan import CORRELATED_FRAMES, ROWS, Plan

Powers = NDArray[np.float64]

_COLUMNS = 1024  # Of the waterfall, at most


def decibels(power: Any) -> Powers:
    return np.asarray(10 * np.log10(np.maximum(power, 1e-20)))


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
        self.spectra_per_row = plan.spectra_per_row
        self._first_bins = np.arange(columns) * size // columns
        self._total = np.zeros(size)
        self._rows = np.zeros((ROWS, columns))

    def mean(self) -> Powers:
        return self._total / self.count

    def waterfall(self) -> Powers:
        counts = np.diff([*range(0, self.count, self.spectra_per_row), self.count])
        return np.asarray(self._rows[:len(counts)] / counts[:, None])

    def _take(self, spectra: NDArray[np.float32]) -> None:
        while len(spectra):
            if self.count == ROWS * self.spectra_per_row:  # Nobody knew how long a pipe would be.
                self._rows = np.pad(self._rows[::2] + self._rows[1::2], ((0, ROWS // 2), (0, 0)))
                self.spectra_per_row *= 2
            row, filled = divmod(self.count, self.spectra_per_row)
            part, spectra = np.split(spectra, [self.spectra_per_row - filled])
            total = part.sum(axis=0, dtype=np.float64)
            # A column shows its strongest bin, so that narrow signals stay visible.
            self._rows[row] += total if len(total) == len(self._first_bins) else (
                np.maximum.reduceat(part, self._first_bins, axis=1).sum(axis=0, dtype=np.float64))
            self._total += total
            self.count += len(part)


class FrameSink(gr.basic_block):  # type: ignore[misc]
    """Keeps the delay, score and phase of frames that are spread over all that were correlated."""

    def __init__(self) -> None:
        super().__init__(type(self).__name__, None, None)
        self.frames: list[list[float]] = []
        self._seen = 0
        self._step = 1
        self.message_port_register_in(pmt.intern("corr"))
        self.set_msg_handler(pmt.intern("corr"), self.take)

    def take(self, message: Any) -> None:
        if len(self.frames) == CORRELATED_FRAMES:
            self.frames, self._step = self.frames[::2], 2 * self._step
        if self._seen % self._step == 0:
            facts = pmt.to_python(pmt.car(message))
            self.frames.append([facts[key][0] for key in ("delay", "score", "phase")])
        self._seen += 1
