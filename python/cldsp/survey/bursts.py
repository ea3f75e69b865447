# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the detector of cldsp-scan on what is surveyed."""

import heapq
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, Callable, Iterator

import numpy as np
from gnuradio import gr

from ..analysis import detector
from ..analysis.detector import Find, Grid, Joiner
from ..analysis.devices import Device
from ..cldsp_python import _detection
from .plan import Plan

MOST_FINDS = 100_000  # The strongest are kept, so that memory does not grow with the length.
_ENDLESS = 1 << 62


def _grid(plan: Plan, samples: int) -> Grid:
    return Grid.of(plan.sample_rate, samples, plan.recordings[0].is_real, detector.Settings())


def _thinned(finds: list[Find], most: int = MOST_FINDS) -> list[Find]:
    return finds if len(finds) <= most else heapq.nlargest(MOST_FINDS, finds,
                                                           lambda each: each.power_dbfs)


def can_read_again(plan: Plan) -> bool:
    """Whether the file can go to the detector still packed, which is much faster than a sink."""
    return not plan.piped and plan.settings.decimation == 1 and plan.offset == 0


def in_file(plan: Plan, samples: int, selector: str,
            on_progress: Callable[[int], None]) -> list[Find]:
    recording, grid = plan.recordings[0], _grid(plan, samples)
    reader = _detection.reader(*recording.given, Path(tempfile.gettempdir()))

    def tiles() -> Iterator[range]:
        return (range(grid.first_row(each), grid.first_row(each + 1)) for each in range(grid.tiles))

    def examine(worker: Any, rows: range) -> Any:
        return worker.examine_file(reader, recording.start + rows.start * grid.size,
                                   grid.for_worker(), rows.start, len(rows), 0)[0]

    device, joiner = Device(selector), Joiner(grid)
    finds: list[Find] = []
    try:
        for rows, pieces in device.map(examine, tiles()):
            finds += joiner.add(pieces, rows.stop)
            finds = _thinned(finds, 2 * MOST_FINDS)
            on_progress(rows.stop * grid.size)
    finally:
        device.close()
    return _thinned(finds)


class BurstSink(gr.sync_block):  # type: ignore[misc]
    """Gathers a stream into tiles. It holds two, so that the last is not a short one."""

    def __init__(self, plan: Plan, selector: str) -> None:
        super().__init__(type(self).__name__, [np.complex64], None)
        self._plan = plan
        self._worker = _detection.worker(_detection.device(selector))
        self._joiner = Joiner(_grid(plan, _ENDLESS))
        grid = self._joiner.grid
        self._samples = np.empty(2 * grid.tile_rows * grid.size, np.complex64)
        self._held = self._row = 0
        self._finds: list[Find] = []
        self._errors: list[Exception] = []

    def work(self, input_items: list[Any], output_items: list[Any]) -> int:
        taken = input_items[0][:len(self._samples) - self._held]
        self._samples[self._held:self._held + len(taken)] = taken
        self._held += len(taken)
        if self._held == len(self._samples):
            try:
                self._examine(self._joiner.grid.tile_rows)
            except (ValueError, RuntimeError) as error:  # An exception would hang the flowgraph.
                self._errors.append(error)
                return -1
        return len(taken)

    def finish(self) -> list[Find]:
        if self._errors:
            raise self._errors[0]
        grid = self._joiner.grid
        self._joiner.grid = grid = (replace(grid, samples=self._row * grid.size + self._held)
                                    if self._row else _grid(self._plan, self._held))
        while (left := grid.rows - self._row) > 0:
            self._examine(left // -(-left // grid.tile_rows))
        return _thinned(self._finds)

    def _examine(self, rows: int) -> None:
        grid = self._joiner.grid
        pieces, _ = self._worker.examine_array(self._samples[:self._held], grid.for_worker(),
                                               self._row, rows)
        self._row += rows
        self._finds += self._joiner.add(pieces, self._row)
        self._finds = _thinned(self._finds, 2 * MOST_FINDS)
        self._held -= rows * grid.size
        self._samples[:self._held] = self._samples[rows * grid.size:rows * grid.size + self._held]
