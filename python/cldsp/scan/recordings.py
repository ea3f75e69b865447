# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the recordings among the user's paths, and the stretches of each that have one tuning."""

import argparse
import bisect
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator, Optional

from gnuradio import cldsp

from ..analysis import detector
from .folder import STATE, SUBFOLDERS

Report = Callable[[Path, BaseException], None]

# In a folder, these are taken for notes and pictures, and not for recordings that failed.
_OTHER_SUFFIXES = set(".csv .hdr .html .ini .jpeg .jpg .json .log .md .pdf .png .py .sh .svg .txt "
                      ".xml .yaml .yml".split())
_OTHER_NAMES = "readme", "license", "thumbs.db"


@dataclass(frozen=True)
class Source:
    """All that a worker needs to open one channel of a recording."""
    path: Path
    format: str
    channel: int
    version: tuple[tuple[int, int], ...]  # The size and the time of change of each of its files


@dataclass(frozen=True)
class Stretch:
    first_sample: int
    start_s: float  # The length of those before it
    center_freq: float
    grid: detector.Grid


@dataclass(frozen=True)
class Recording:
    named: Path  # As the user would find it
    files: list[Path]  # That of the samples comes first.
    source: Source
    channels: int
    stretches: list[Stretch]
    times: list[tuple[int, Optional[float]]]  # Each capture's first sample, and its time
    notes: list[str]

    @property
    def identity(self) -> tuple[bytes, int]:
        return bytes(self.files[0].resolve()), self.source.channel

    def time_of(self, sample: int, stretch: Stretch) -> Optional[float]:
        first, time = self.times[bisect.bisect(self.times, (sample + 1,)) - 1]
        return None if time is None else time + (sample - first) / stretch.grid.sample_rate


def printable(path: Any) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def gather(options: argparse.Namespace, report: Report) -> list[Recording]:
    """Each only once, by whatever names it is reached. Those that cannot be read are reported."""
    found: dict[tuple[bytes, int], Recording] = {}
    for path in dict.fromkeys(each for given in options.paths for each in _files(given, report)):
        try:
            first = _describe(path, options.channel or 0, options)
            others = range(1, first.channels) if options.channel is None else ()
            for each in first, *(_describe(path, channel, options) for channel in others):
                found.setdefault(each.identity, each)
        except (OSError, ValueError, RuntimeError) as error:
            report(path, error)
    return list(found.values())


def _files(path: Path, report: Report) -> Iterator[Path]:
    if not os.path.isdir(path):
        yield path
        return
    count = 0
    seen = set()
    for top, folders, names in os.walk(path, onerror=lambda error: report(path, error),
                                       followlinks=True):
        seen.add(Path(top).resolve())
        left_out = SUBFOLDERS if STATE in folders else ()
        folders[:] = sorted(each for each in folders if each[0] != "." and each not in left_out
                            and Path(top, each).resolve() not in seen)
        for name in sorted(names):
            file = Path(top, name)
            # A collection's recordings, and the samples that metadata names, come by themselves.
            if not (name[0] == "." or name.lower() in _OTHER_NAMES
                    or file.suffix.lower() in (*_OTHER_SUFFIXES, ".sigmf-collection")
                    or (file.suffix != ".sigmf-meta" and _is_described(file))):
                count += 1
                yield file
    if count == 0:
        report(path, ValueError("it holds no recordings"))


def _is_described(file: Path) -> bool:
    metadata = file.with_suffix(".sigmf-meta")
    try:
        return metadata.is_file() and file.samefile(cldsp.describe_recording(metadata).data_file)
    except (OSError, ValueError):
        return file.suffix == ".sigmf-data"


def _describe(path: Path, channel: int, options: argparse.Namespace) -> Recording:
    info = cldsp.describe_recording(path, options.format or "", channel)
    if info.is_pipe:
        raise ValueError("it is a pipe or a device; save it to a file, or use cldsp-survey")
    if info.format is None:
        raise ValueError("its name does not tell its format; pass --format, with cf32, cs16, cs8, "
                         "cu8 or the like")
    stretches = list(_stretches(info, options))
    usable = [each for each in stretches if each.grid.samples >= detector.LEAST_SAMPLES]
    if not usable:
        raise ValueError(f"it holds {info.length} samples, which are too few to scan")
    notes = [each for each in info.notes
             if options.center is None or not each.endswith("centre frequency")]
    if len(usable) < len(stretches):
        notes.append(f"{printable(path)} has {len(stretches) - len(usable)} captures that are too "
                     "short to scan")
    files = [Path(each) for each in (info.data_file, info.metadata_file) if each]
    source = Source(path.absolute(), options.format or "", channel,
                    tuple((each.stat().st_size, each.stat().st_mtime_ns) for each in files))
    return Recording(path, files, source, info.channels, usable,
                     [(each.first_sample, each.start_time) for each in info.captures], notes)


def _stretches(info: Any, options: argparse.Namespace) -> Iterator[Stretch]:
    """Captures that follow on from each other, with no retuning and no loss, are one stretch."""
    settings = detector.Settings(options.fft_size, options.gap, options.false_alarms)
    starts: list[tuple[int, float, float]] = []
    captures = info.captures
    is_retuned = len({each.center_freq for each in captures} - {None}) > 1
    for each in captures:
        rate = each.sample_rate if options.rate is None else options.rate
        if rate is None:
            raise ValueError("its sample rate is not known; pass it, as in --rate 2.4M")
        if not rate > 0:
            raise ValueError(f"its sample rate is {rate:g}, but must be above 0")
        centre = each.center_freq if options.center is None or is_retuned else options.center
        if centre is None:
            centre = starts[-1][2] if starts else 0.0
        if (not starts or each.lost_samples or rate != starts[-1][1]
                or abs(centre - starts[-1][2]) > 1e-6 * rate):
            starts.append((each.first_sample, rate, centre))
    seconds = starts[0][0] / starts[0][1]
    for (first, rate, centre), end in zip(starts, [*(each[0] for each in starts[1:]), info.length]):
        yield Stretch(first, seconds, centre,
                      detector.Grid.of(rate, end - first, info.format[0] == "r", settings))
        seconds += (end - first) / rate
