# SPDX-License-Identifier: GPL-3.0-or-later
"""Keeps what has been done and found, in SQLite. Each step is one transaction, so a scan that is
killed at any moment goes on without repeating or losing a signal."""

import os
import re
import sqlite3
from pathlib import Path
from typing import Any, Iterable, Iterator, NamedTuple, Optional

import numpy as np

from ..analysis.detector import Find, Pieces
from .recordings import Recording, printable

SCANNING, LISTED, DRAWN = range(3)  # A recording's stages

_VERSION = 1
_MEASURES = """stretch, first_sample, samples, start_s, duration_s, frequency_hz, bandwidth_hz,
               power_dbfs, snr_db, time"""
_TABLES = f"""
    BEGIN;
    CREATE TABLE recordings (id INTEGER PRIMARY KEY, path, channel, named, stamp, part, stage,
                             name COLLATE NOCASE UNIQUE, UNIQUE (path, channel));
    CREATE TABLE parts (recording, number, first_line, lines, PRIMARY KEY (recording, number));
    CREATE TABLE ends (recording, stretch, end_row, pieces,
                       PRIMARY KEY (recording, stretch, end_row));
    CREATE TABLE finds (recording, {_MEASURES});
    CREATE INDEX finds_by_recording ON finds (recording);
    CREATE TABLE signals (recording, number, {_MEASURES}, is_cut, PRIMARY KEY (recording, number));
    PRAGMA user_version = {_VERSION};
    COMMIT;"""


class Signal(NamedTuple):
    number: int  # Within its recording, from 1
    stretch: int
    first_sample: int
    samples: int
    start_s: float
    duration_s: float
    frequency_hz: float
    bandwidth_hz: float
    power_dbfs: float
    snr_db: float
    time: Optional[float]
    is_cut: bool


class Journal:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(path, timeout=1)
        try:
            # With the lock held throughout, the log needs no shared memory, which NFS lacks.
            self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
                                   "PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE; COMMIT")
            [version] = self._db.execute("PRAGMA user_version").fetchone()
            if version == 0:
                self._db.executescript(_TABLES)
            elif version != _VERSION:
                raise sqlite3.DatabaseError("another version of cldsp-scan has written it")
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    def entry_for(self, recording: Recording, stamp: str, part: float) -> "Entry":
        key = recording.identity
        query = "SELECT id FROM recordings WHERE path = ? AND channel = ?"
        if not self._db.execute(query, key).fetchone():
            # A recording that has been moved takes over its old entry, and is scanned afresh.
            moved = next((number for number, path in self._db.execute(
                "SELECT id, path FROM recordings WHERE stamp = ? AND channel = ?",
                (stamp, key[1])).fetchall() if not os.path.exists(path)), None)
            named = printable(recording.named)
            if self._db.execute("SELECT 1 FROM recordings WHERE named = ? AND path != ? AND id "
                                "IS NOT ?", (named, key[0], moved)).fetchone():
                named = printable(recording.source.path)  # It was given in another folder.
            with self._db:
                if moved is None:
                    self._db.execute("INSERT INTO recordings VALUES (NULL, ?, ?, ?, '', ?, ?, ?)",
                                     (*key, named, part, SCANNING, self._free_name(recording)))
                else:
                    self._db.execute("UPDATE recordings SET path = ?, named = ?, stamp = 'moved' "
                                     "WHERE id = ?", (key[0], named, moved))
        return Entry(self._db, recording, self._db.execute(query, key).fetchone()[0])

    def _free_name(self, recording: Recording) -> str:
        """One that any file system takes, and that no other recording's results have."""
        stem = re.sub(r"[^\w.+=@ -]", "_", recording.named.stem).strip(". ")
        stem = (stem.encode()[:150].decode(errors="ignore") or "_") + (
            f"-channel{recording.source.channel}" * (recording.channels > 1))
        name, count = stem, 1
        while self._db.execute("SELECT 1 FROM recordings WHERE name = ?", [name]).fetchone():
            count += 1
            name = f"{stem}-{count}"
        return name

    def everything(self) -> Iterator[tuple[str, int, str, Signal]]:
        """Each signal, behind its recording's path, channel and name."""
        for number, *facts in self._db.execute(
                "SELECT id, named, channel, name FROM recordings ORDER BY named, channel, name"):
            for row in self._db.execute("SELECT * FROM signals WHERE recording = ? ORDER BY number",
                                        [number]):
                yield facts[0], facts[1], facts[2], Signal(*row[1:])


class Entry:
    """What the journal has of one channel of one recording."""

    def __init__(self, db: sqlite3.Connection, recording: Recording, number: int) -> None:
        self._db, self._recording, self._id = db, recording, number
        self.name: str = self._own("name")

    def _ask(self, query: str, *values: Any) -> sqlite3.Cursor:
        return self._db.execute(query, (self._id, *values))

    def _own(self, column: str) -> Any:
        return self._ask(f"SELECT {column} FROM recordings WHERE id = ?").fetchone()[0]

    def _drop(self, *tables: str) -> None:
        for each in tables:
            self._ask(f"DELETE FROM {each} WHERE recording = ?")

    @property
    def stage(self) -> int:
        return int(self._own("stage"))

    @property
    def stamp(self) -> str:
        """Of the file and the settings that the rest has come from. Empty at first."""
        return str(self._own("stamp"))

    @property
    def part(self) -> float:
        return float(self._own("part"))

    def start_afresh(self, stamp: str, part: float) -> None:
        with self._db:
            self._drop("parts", "ends", "finds", "signals")
            self._ask("UPDATE recordings SET stamp = ?2, part = ?3, stage = ?4 WHERE id = ?1",
                      stamp, part, SCANNING)

    def has_part(self, number: int) -> bool:
        return bool(self._ask("SELECT 1 FROM parts WHERE recording = ? AND number = ?",
                              number).fetchone())

    def add_part(self, number: int, finds: Iterable[tuple[int, Find]],
                 ends: Iterable[tuple[int, int, Pieces]], first_line: int, lines: bytes) -> None:
        with self._db:
            self._ask("INSERT INTO parts VALUES (?, ?, ?, ?)", number, first_line, lines)
            for stretch, end_row, pieces in ends:
                self._ask("INSERT INTO ends VALUES (?, ?, ?, ?)", stretch, end_row,
                          pieces.tobytes())
            self._add_finds(finds)

    def _add_finds(self, finds: Iterable[tuple[int, Find]]) -> None:
        def row_of(number: int, find: Find) -> tuple[Any, ...]:
            stretch = self._recording.stretches[number]
            first, rate = stretch.first_sample + find.first_sample, stretch.grid.sample_rate
            return (self._id, number, first, find.samples,
                    stretch.start_s + find.first_sample / rate, find.samples / rate,
                    float(round(stretch.center_freq + find.offset_hz, 1)),
                    max(round(find.bandwidth_hz, 1), 0.1), find.power_dbfs, find.snr_db,
                    self._recording.time_of(first, stretch))
        self._db.executemany(f"INSERT INTO finds VALUES (?{', ?' * 10})",
                             (row_of(*each) for each in finds))

    def ends(self) -> Iterator[tuple[int, int, Pieces]]:
        for stretch, end_row, pieces in self._ask(
                "SELECT stretch, end_row, pieces FROM ends WHERE recording = ? ORDER BY 1, 2"):
            yield stretch, end_row, np.frombuffer(pieces)

    def list_signals(self, last_finds: Iterable[tuple[int, Find]]) -> None:
        with self._db:
            self._add_finds(last_finds)
            self._ask(f"""INSERT INTO signals
                          SELECT recording, row_number() OVER (ORDER BY first_sample, frequency_hz),
                                 {_MEASURES}, 0 FROM finds WHERE recording = ?""")
            self._drop("ends", "finds")
            self._ask("UPDATE recordings SET stage = ?2 WHERE id = ?1", LISTED)

    def lines(self) -> Iterator[tuple[int, bytes]]:
        return self._ask("SELECT first_line, lines FROM parts WHERE recording = ?")

    def note_drawn(self) -> None:
        with self._db:
            self._drop("parts")
            self._ask("UPDATE recordings SET stage = ?2 WHERE id = ?1", DRAWN)

    def signals(self) -> Iterator[Signal]:
        """In pages, so that the journal may change meanwhile."""
        last = 0
        while page := self._ask("SELECT * FROM signals WHERE recording = ? AND number > ? "
                                "ORDER BY number LIMIT 1000", last).fetchall():
            yield from (Signal(*each[1:]) for each in page)
            last = page[-1][1]

    def strongest(self, count: int) -> list[Signal]:
        return [Signal(*each[1:]) for each in self._ask(
            "SELECT * FROM signals WHERE recording = ? ORDER BY power_dbfs DESC, number LIMIT ?",
            count)]

    def totals(self) -> tuple[int, int]:
        """The number of signals, and the samples of those that have not been cut out."""
        count, samples = self._ask("SELECT count(*), total(samples * (1 - is_cut)) FROM signals "
                                   "WHERE recording = ?").fetchone()
        return count, int(samples)

    def note_cut(self, numbers: Iterable[int]) -> None:
        with self._db:
            for each in numbers:
                self._ask("UPDATE signals SET is_cut = 1 WHERE recording = ? AND number = ?", each)
