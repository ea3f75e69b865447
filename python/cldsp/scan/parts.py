# SPDX-License-Identifier: GPL-3.0-or-later
"""The task that scans a part of a recording. It runs here, or on a worker of a cluster."""

import functools
import math
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, NamedTuple, Sequence

import numpy as np

from ..analysis import devices
from ..analysis.detector import Find, Joiner, Pieces
from ..cldsp_python import _detection
from . import picture
from .recordings import Recording, Source, Stretch

_opening = threading.Lock()


class Span(NamedTuple):
    """Some tiles of a stretch. The frames of its last row reach into the next span."""
    number: int  # Of the stretch
    stretch: Stretch
    tiles: range

    @property
    def end_row(self) -> int:
        return self.stretch.grid.first_row(self.tiles.stop)

    @property
    def samples(self) -> int:
        grid = self.stretch.grid
        return (self.end_row - grid.first_row(self.tiles.start)) * grid.size


@dataclass(frozen=True)
class Scanned:
    finds: list[tuple[int, Find]]  # With the numbers of their stretches
    ends: list[tuple[int, int, Pieces]]  # For each span: its stretch, its end row, and what is open
    first_line: int
    lines: bytes  # Of the picture


def parts_of(recording: Recording, samples: float) -> Iterator[list[Span]]:
    part: list[Span] = []
    room = samples = min(samples, 2.0 ** 62)
    for number, stretch in enumerate(recording.stretches):
        grid, first = stretch.grid, 0
        while first < grid.tiles:
            end = min(first + math.ceil(room / (grid.tile_rows * grid.size)), grid.tiles)
            part.append(Span(number, stretch, range(first, end)))
            room -= (end - first) * grid.tile_rows * grid.size if grid.tiles > 1 else grid.samples
            first = end
            if room <= 0:
                yield part
                part, room = [], samples
    if part:
        yield part


@functools.lru_cache(4)
def _open(source: Source, scratch: Path) -> Any:
    return _detection.reader(source.path, source.format, source.channel, scratch)


def reader_of(source: Source, scratch: Path) -> Any:
    """The tasks of one recording share a reader, so that it is unpacked only once."""
    with _opening:
        return _open(source, scratch)


def close_readers() -> None:
    _open.cache_clear()


def scan(source: Source, spans: list[Span], canvas: picture.Canvas, scratch: Path,
         selectors: Sequence[str]) -> Scanned:
    reader = reader_of(source, scratch)

    def tiles() -> Iterator[tuple[Span, range, range]]:
        for span in spans:
            grid = span.stretch.grid
            for tile in span.tiles:
                rows = range(grid.first_row(tile), grid.first_row(tile + 1))
                yield span, rows, canvas.lines_of(span.stretch, rows)

    def examine(worker: Any, tile: tuple[Span, range, range]) -> Any:
        span, rows, lines = tile
        grid = span.stretch.grid
        pieces, pixels = worker.examine_file(
            reader, span.stretch.first_sample + rows.start * grid.size, grid.for_worker(),
            rows.start, len(rows), len(lines))
        return pieces, canvas.fitted(pixels.reshape(min(len(lines), len(rows)), -1), len(lines))

    joiners = {span.number: Joiner(span.stretch.grid, span.stretch.grid.first_row(span.tiles.start))
               for span in spans}
    finds: list[tuple[int, Find]] = []
    drawn = np.zeros((canvas.height, canvas.width), np.uint8)
    first_line, end_line = canvas.height, 0
    with devices.least_busy(selectors) as device:
        for (span, rows, lines), (pieces, pixels) in device.map(examine, tiles()):
            finds += [(span.number, each) for each in joiners[span.number].add(pieces, rows.stop)]
            place = drawn[lines.start:lines.stop]
            np.maximum(place, pixels, out=place)
            first_line, end_line = min(first_line, lines.start), lines.stop
    return Scanned(finds, [(span.number, span.end_row, joiners[span.number].open)
                           for span in spans], first_line, drawn[first_line:end_line].tobytes())
