# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes the list of all signals, and each recording's annotations. Neither is held in memory."""

import csv
import heapq
import json
from pathlib import Path
from typing import Any, Iterable

from gnuradio import cldsp

from ..analysis import sigmf
from .cutting import GENERATOR, annotation_of
from .folder import Folder
from .journal import Journal, Signal
from .recordings import Recording, printable

_COLUMNS = ["recording", "start_s", "duration_s", "frequency_hz", "bandwidth_hz", "power_dbfs",
            "snr_db", "start_utc", "channel", "number", "first_sample", "samples", "file"]


def write_list(folder: Folder, journal: Journal) -> int:
    """Returns the number of rows."""
    count = 0
    with sigmf.replacing(folder.table, folder.scratch) as fresh, \
            open(fresh, "w", newline="", encoding="utf-8") as file:
        file.write(",".join(_COLUMNS) + "\r\n")
        rows = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        for count, (named, channel, name, each) in enumerate(journal.everything(), 1):
            rows.writerow([_as_text(named), round(each.start_s, 7), round(each.duration_s, 7),
                           each.frequency_hz, each.bandwidth_hz, each.power_dbfs, each.snr_db,
                           sigmf.utc(each.time) or "", channel, each.number, each.first_sample,
                           each.samples, folder.cut_out(name, each.number) if each.is_cut else ""])
    return count


def _as_text(path: str) -> str:
    """The same path, in a form that a spreadsheet takes for no formula, number or date."""
    is_safe = path[0] == "/" or path.startswith("../") or (
        path[0].isalpha() and ("/" in path or "." in path))
    return path if is_safe else f"./{path}"


def write_annotations(folder: Folder, name: str, recording: Recording,
                      signals: Iterable[Signal]) -> None:
    """The recording's own annotations are kept."""
    source, first = recording.source, recording.stretches[0]
    info = cldsp.describe_recording(source.path, source.format, source.channel)
    document = sigmf.describing(info, first.grid.sample_rate, first.center_freq,
                                f"What {GENERATOR} found in {printable(recording.named)}")
    fields = document["global"]
    _follow_options(document, recording)
    _link_samples(folder, name, info, document)
    offset = int(fields.get("core:offset") or 0)
    own = sorted((each for each in document.pop("annotations", None) or []
                  if isinstance(each, dict) and each.get("core:generator") != GENERATOR),
                 key=sigmf.start_of)
    found = (annotation_of(each, offset + each.first_sample, each.samples) for each in signals)
    with sigmf.replacing(folder.annotations(name), folder.scratch) as fresh, \
            open(fresh, "w", encoding="utf-8") as file:
        file.write(json.dumps(document, indent=2).removesuffix("\n}") + ',\n  "annotations": [')
        for count, each in enumerate(heapq.merge(own, found, key=sigmf.start_of)):
            file.write(f"{',' * (count > 0)}\n    {json.dumps(each)}")
        file.write("\n  ]\n}\n")


def _follow_options(document: sigmf.Fields, recording: Recording) -> None:
    """A viewer must take the rate and the centre that the scan took."""
    first = recording.stretches[0]
    document["global"]["core:sample_rate"] = first.grid.sample_rate
    if len({each.center_freq for each in recording.stretches}) == 1:
        document["captures"] = [
            {**each, "core:frequency": first.center_freq}
            for each in document.get("captures") or [{"core:sample_start": 0}]]


def _link_samples(folder: Folder, name: str, info: Any, document: sigmf.Fields) -> None:
    """A viewer looks for the samples beside the metadata."""
    has_headers = document["global"].get("core:trailing_bytes") or any(
        each.get("core:header_bytes") for each in document["captures"])
    link = folder.annotations(name, ".samples" if has_headers else ".sigmf-data")
    try:
        if sigmf.is_viewable(info) and (link.is_symlink() or not link.exists()):
            with sigmf.replacing(link, folder.scratch) as fresh:
                fresh.symlink_to(Path(info.data_file).resolve())
            if has_headers:
                document["global"]["core:dataset"] = link.name
            return
    except PermissionError:  # FAT has no links.
        pass
    document["global"]["core:metadata_only"] = True
