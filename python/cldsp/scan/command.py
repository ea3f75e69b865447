# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a scan from start to end."""

import argparse
import contextlib
import io
import sqlite3
import sys
import time
from pathlib import Path
from typing import Optional, Sequence

from gnuradio import gr

from ..analysis import units
from ..analysis.progress import Progress
from . import executors, tables
from .feeding import Feeder
from .folder import Folder
from .jobs import Job
from .journal import Journal
from .options import parse
from .recordings import Recording, gather, printable


def main(arguments: Optional[Sequence[str]] = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For names that the locale cannot show
    options = parse(sys.argv[1:] if arguments is None else arguments)
    gr.logging().set_default_level(gr.log_levels.off)
    folder = Folder(options.out.absolute())
    try:
        return _Scan(options, folder).run()
    except sqlite3.Error as error:
        _note(f"another cldsp-scan is writing to {options.out}" if "locked" in str(error) else
              f"{folder.journal}: {error}. Make room, or choose another folder with --out")
    except (OSError, ValueError, RuntimeError, executors.ClusterError) as error:
        _note(_cause(error))
    except KeyboardInterrupt:
        _note("interrupted; the same command goes on from here")
        return 130
    return 1


def _note(text: str) -> None:
    clear = "\r\033[K" if sys.stderr.isatty() else ""  # The line may show the progress.
    print(f"{clear}cldsp-scan: {text}", file=sys.stderr, flush=True)


def _cause(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{printable(error.filename)}: {error.strerror}"
    return str(error) or type(error).__name__


class _Scan:
    def __init__(self, options: argparse.Namespace, folder: Folder) -> None:
        self._options, self._folder = options, folder
        self._failed: set[Path] = set()

    def _report(self, path: Path, error: BaseException) -> None:
        self._failed.add(path)
        cause = _cause(error)
        _note(cause if cause.startswith(f"{printable(path)}:") else f"{printable(path)}: {cause}")

    def _recordings(self) -> list[Recording]:
        found = gather(self._options, self._report)
        for each in found:
            if any(map(self._folder.would_change, each.files)):
                raise ValueError(f"{printable(each.named)} lies among the results in "
                                 f"{self._options.out}; choose another folder with --out")
        for text in dict.fromkeys(note for each in found for note in each.notes):
            _note(text)
        return found

    def run(self) -> int:
        options, folder = self._options, self._folder
        recordings = self._recordings()
        folder.refuse_foreign_files()
        with contextlib.closing(Journal(folder.journal)) as journal:
            folder.prepare()
            jobs = [Job(each, folder, journal, options.part, options.extract, options.device)
                    for each in recordings]
            left = [each for each in jobs if not each.was_done]
            if len(left) < len(jobs):
                _note(f"{len(jobs) - len(left)} of {len(jobs)} recordings were done before")
            try:
                taken = self._work(left) if left else ""
            finally:
                signals = tables.write_list(folder, journal)
        done = len({each.named for each in recordings} - self._failed)
        print(f"{_counted(signals, 'signal')} in {options.out / folder.table.name}; "
              f"{_counted(done, 'recording')} scanned{taken}"
              + f"; {len(self._failed)} failed" * bool(self._failed))
        return 1 if self._failed else 0

    def _work(self, jobs: list[Job]) -> str:
        """Returns words on the time that it took."""
        options = self._options
        with (executors.cluster(options.scheduler) if options.scheduler
              else executors.local(options.device)) as workers, Progress(None) as progress:
            _note(f"running on {workers.name}")
            began = time.monotonic()
            Feeder(jobs, workers, self._report, _note).run(progress)
            seconds = time.monotonic() - began
        return f" in {units.show(seconds, 's', 3)}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
