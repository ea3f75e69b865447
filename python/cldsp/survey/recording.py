# SPDX-License-Identifier: GPL-3.0-or-later
"""Works out what a file holds, from the options, its metadata and its name, in that order."""

import re
import stat
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

from . import sigmf, units
from .errors import SurveyError
from .formats import FORMATS, Format


@dataclass(frozen=True)
class Recording:
    path: Path
    format: Format
    sample_rate: float
    center_freq: float
    start: int  # Bytes before the first sample
    samples: int
    spare_bytes: int = 0  # Of a last sample that was cut short

    @property
    def seconds(self) -> float:
        return self.samples / self.sample_rate

    @property
    def name(self) -> str:
        """The file's name, with any bytes that are not UTF-8 made printable."""
        return self.path.name.encode(errors="surrogateescape").decode(errors="replace")

    def part(self, start: float, duration: Optional[float]) -> "Recording":
        """The stretch that begins after `start` seconds."""
        if start >= self.seconds:
            raise SurveyError(f"--start is {start:g} s, but {self.path} lasts {self.seconds:g} s")
        skipped = round(start * self.sample_rate)
        wanted = round(min(duration or self.seconds, self.seconds) * self.sample_rate)
        return replace(self, start=self.start + skipped * self.format.sample_bytes,
                       samples=min(wanted, self.samples - skipped))


def open_recording(path: Path, format_name: Optional[str] = None,
                   sample_rate: Optional[float] = None,
                   center_freq: Optional[float] = None) -> Recording:
    # With a format, a data file needs no metadata.
    as_raw = format_name and path.suffix.lower() == ".sigmf-data"
    found = (None if as_raw else sigmf.find(path)) or _raw(path)

    kind = FORMATS[format_name] if format_name else found.format
    if kind is None:
        raise SurveyError(f"the name of {path} does not tell its format; pass --format with one "
                          f"of {', '.join(FORMATS)}")
    rate = found.sample_rate if sample_rate is None else sample_rate
    if rate is None:
        raise SurveyError(f"the sample rate of {path} is not known; pass it, as in --rate 2.4M")
    if rate <= 0:
        raise SurveyError(f"the sample rate of {path} is {rate:g}, but must be above 0")
    samples, spare = divmod(found.stop - found.start, kind.sample_bytes)
    if samples <= 0:
        raise SurveyError(f"{found.path} holds no samples")
    center = found.center_freq if center_freq is None else center_freq
    return Recording(found.path, kind, rate, center or 0.0, found.start, samples, spare)


def _raw(path: Path) -> sigmf.Dataset:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise SurveyError(f"{path} is a folder, pipe or device, and not a recording")
    kind = next((each for each in FORMATS.values() if path.suffix.lower() in each.suffixes), None)
    return sigmf.Dataset(path, 0, status.st_size, kind, _rate_in_name(path))


def _rate_in_name(path: Path) -> Optional[float]:
    # A short number in front, as in "2_4Msps" or "122,88Msps", may be half of the rate.
    words = re.split(r"[-_, ]", path.stem)
    rates = [units.parse(word) for before, word in zip(["", *words], words)
             if re.fullmatch(r"\d+(\.\d+)?[kKMG]?sps", word)
             and ("." in word or not re.fullmatch(r"\d{1,3}", before))]
    return rates[0] if len(rates) == 1 else None
