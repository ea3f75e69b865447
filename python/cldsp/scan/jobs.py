# SPDX-License-Identifier: GPL-3.0-or-later
"""The steps from a recording to its results, as tasks for any executor."""

import hashlib
import itertools
from dataclasses import dataclass
from functools import partial
from typing import Any, Callable, Iterator, Optional, Sequence

from ..analysis.detector import Find, Joiner
from . import cutting, parts, picture, tables
from .folder import Folder
from .journal import DRAWN, SCANNING, Journal
from .recordings import Recording, printable

_MOST_CUTS = 64  # In a task


@dataclass(frozen=True)
class Task:
    work: Callable[[], Any]  # It may run on another machine.
    keep: Callable[[Any], None]  # Takes its result, here.
    samples: int = 0


class Job:
    """What is left to do for one channel of one recording."""

    def __init__(self, recording: Recording, folder: Folder, journal: Journal, part: float,
                 extract: bool, devices: Sequence[str]) -> None:
        self.recording = recording
        self._folder, self._extract, self._devices = folder, extract, devices
        self._canvas = picture.Canvas.of(recording)
        facts = recording.source.format, recording.source.version, recording.stretches
        stamp = hashlib.sha256(repr(facts).encode()).hexdigest()
        self._entry = entry = journal.entry_for(recording, stamp, part)
        cut_outs = (each.number for each in entry.signals() if each.is_cut)
        if entry.stamp != stamp or (entry.stage == DRAWN
                                    and not folder.has_results(entry.name, cut_outs)):
            if entry.stamp:
                folder.remove_results(entry.name)
            entry.start_afresh(stamp, part)
        self.was_done = entry.stage == DRAWN and not (extract and entry.totals()[1])
        self.samples_left = (sum(each.samples for each in self._scans()) if entry.stage == SCANNING
                             else entry.totals()[1] * extract)

    def steps(self) -> Iterator[Iterator[Task]]:
        """The tasks of one step must all be done before the next is asked for."""
        entry = self._entry
        if entry.stage == SCANNING:
            yield self._scans()
            entry.list_signals(self._finds_at_seams())
            self.samples_left = entry.totals()[1] * self._extract
        yield itertools.chain(self._drawing(), self._cuts() if self._extract else ())

    def _scans(self) -> Iterator[Task]:
        def keep(number: int, done: parts.Scanned) -> None:
            self._entry.add_part(number, done.finds, done.ends, done.first_line, done.lines)

        for number, spans in enumerate(parts.parts_of(self.recording, self._entry.part)):
            if not self._entry.has_part(number):
                yield Task(partial(parts.scan, self.recording.source, spans, self._canvas,
                                   self._folder.scratch, self._devices),
                           partial(keep, number), sum(each.samples for each in spans))

    def _finds_at_seams(self) -> Iterator[tuple[int, Find]]:
        for number, ends in itertools.groupby(self._entry.ends(), lambda each: each[0]):
            joiner = Joiner(self.recording.stretches[number].grid)
            for _, end_row, pieces in ends:
                yield from ((number, each) for each in joiner.add(pieces, end_row))

    def _drawing(self) -> Iterator[Task]:
        entry, folder, recording = self._entry, self._folder, self.recording

        def keep(_: None) -> None:
            tables.write_annotations(folder, entry.name, recording, entry.signals())
            entry.note_drawn()

        if entry.stage != DRAWN:
            channel = f", channel {recording.source.channel}" * (recording.channels > 1)
            title = f"{printable(recording.named)}{channel}: {entry.totals()[0]} found"
            yield Task(partial(picture.draw, folder.picture(entry.name), folder.scratch, title,
                               recording.stretches, self._canvas,
                               self._canvas.assembled(entry.lines()),
                               entry.strongest(picture.MOST_BOXES)), keep)

    def _cuts(self) -> Iterator[Task]:
        def keep(numbers: list[int], _: Optional[object]) -> None:
            self._entry.note_cut(numbers)

        left = (cutting.Cut.of(self.recording, self._entry.name, each, self._folder)
                for each in self._entry.signals() if not each.is_cut)
        for first in left:
            cuts, inputs = [first], first.inputs
            while (inputs < self._entry.part and len(cuts) < _MOST_CUTS
                   and (following := next(left, None))):
                cuts.append(following)
                inputs += following.inputs
            yield Task(partial(cutting.cut_out, self.recording.source, cuts, self._folder.scratch,
                               self._devices),
                       partial(keep, [each.signal.number for each in cuts]),
                       sum(each.signal.samples for each in cuts))
