# SPDX-License-Identifier: GPL-3.0-or-later
"""Chooses what to survey of a file: a channel, and a stretch that has one tuning."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Optional

from gnuradio import cldsp

from ..analysis import units
from .errors import SurveyError

_SAME_TUNING = 1e-6  # Of the sample rate: less than a bin of the longest transform


@dataclass(frozen=True)
class Recording:
    given: tuple[Path, str, int]  # The path, format and channel that the user named
    info: Any
    sample_rate: float
    center_freq: float
    start: int  # Samples before the first to survey
    samples: Optional[int]  # A pipe may have fewer
    notes: tuple[str, ...]

    @property
    def path(self) -> Path:
        return Path(self.info.data_file)

    @property
    def name(self) -> str:
        """The file's name, with any bytes that are not UTF-8 made printable."""
        return ("standard input" if str(self.path) == "-" else
                self.path.name.encode(errors="surrogateescape").decode(errors="replace"))

    @property
    def is_real(self) -> bool:
        return bool(self.info.format.startswith("r"))

    def source(self, count: Optional[int]) -> Any:
        path, format_name, channel = self.given
        return cldsp.recording_source(path, format_name, False, self.start, count or 0,
                                      channels=[channel])


def open_recording(path: Path, format_name: Optional[str] = None,
                   sample_rate: Optional[float] = None, center_freq: Optional[float] = None, *,
                   channel: Optional[int] = None, capture: Optional[int] = None,
                   start: float = 0, duration: Optional[float] = None) -> Recording:
    """Options come before what the file tells. `start` counts from the capture, if there is one."""
    given = path, format_name or "", channel or 0
    info = cldsp.describe_recording(*given)
    notes = list(info.notes)
    if info.format is None:
        raise SurveyError(f"the name of {_shown(path)} does not tell its format; pass --format, "
                          "with cf32, cs16, cs8, cu8 or the like")
    if info.length == 0:
        raise SurveyError(f"{info.data_file} holds no samples")
    if channel is None and info.channels > 1:
        notes.append(f"{path} has {info.channels} channels, and this is channel 0. Choose another "
                     "with --channel 1, or compare two with --channel 0,1")
    captures = info.captures
    if capture is not None and capture >= len(captures):
        raise SurveyError(f"--capture is {capture}, but those of {path} are 0 to "
                          f"{len(captures) - 1}")

    first = captures[capture or 0]
    rate = _rate(path, first, sample_rate)
    begin = first.first_sample + round(min(start * rate, 2 ** 62))
    ends = [*(each.first_sample for each in captures[1:]), info.length]
    end = ends[-1 if capture is None else capture]
    if end is not None and begin >= end:
        raise SurveyError(f"--start is {start:g} s, but {'that capture of ' if capture else ''}"
                          f"{info.data_file} lasts {(end - first.first_sample) / rate:g} s")

    index = max(at for at, each in enumerate(captures) if each.first_sample <= begin)
    rate = _rate(path, captures[index], sample_rate)
    told = captures[index].center_freq
    if duration is not None:
        wanted = begin + max(round(min(duration * rate, 2 ** 62)), 1)
        end = wanted if end is None else min(end, wanted)
    for at, later in enumerate(captures[index + 1:], index + 1):
        if later.first_sample < end and _is_retuned(later, captures[index], told, rate):
            end = later.first_sample
            notes.append(f"{path} is retuned in capture {at}, so the survey stops there. Choose "
                         f"among captures 0 to {len(captures) - 1} with --capture")
    if center_freq is not None:
        notes = [each for each in notes if not each.endswith("centre frequency")]
    notes = [f"{each}; pass --center" if each.endswith("centre frequency") else each
             for each in notes]
    return Recording(given, info, rate, (told if center_freq is None else center_freq) or 0.0,
                     begin, None if end is None else end - begin, tuple(notes))


def aligned(first: Recording, second: Recording) -> list[Recording]:
    """Two receivers' recordings, which must be of one band."""
    for what, one, other in (("sample rates", first.sample_rate, second.sample_rate),
                             ("centre frequencies", first.center_freq, second.center_freq)):
        if abs(one - other) > (0 if what == "sample rates" else _SAME_TUNING * first.sample_rate):
            raise SurveyError(f"{first.path} and {second.path} cannot be compared, since their "
                              f"{what} are {units.show(one, 'Hz', 12)} and "
                              f"{units.show(other, 'Hz', 12)}")
    if first.samples != second.samples:
        second = replace(second, notes=(*second.notes, "the recordings differ in length, so the "
                                        "end of the longer one is left out"))
    counts = [each.info.captures[0].global_index for each in (first, second)]
    if None not in counts and counts[0] != counts[1]:
        second = replace(second, notes=(*second.notes, "by core:global_index, the second recording "
                                        f"starts {counts[1] - counts[0]} samples later. If they "
                                        "share a counter, the delay is off by that much"))
    return [first, second]


def _shown(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def _rate(path: Path, capture: Any, given: Optional[float]) -> float:
    rate = capture.sample_rate if given is None else given
    if rate is None:
        raise SurveyError(f"the sample rate of {_shown(path)} is not known; pass it, as in "
                          "--rate 2.4M")
    if rate <= 0:
        raise SurveyError(f"the sample rate of {_shown(path)} is {rate:g}, but must be above 0")
    return float(rate)


def _is_retuned(later: Any, present: Any, center_freq: Optional[float], rate: float) -> bool:
    moved = (later.center_freq is not None
             and abs(later.center_freq - (center_freq or 0)) > _SAME_TUNING * rate)
    return bool(moved or later.sample_rate != present.sample_rate)
