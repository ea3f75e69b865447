# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes the signals that were found as SigMF annotations."""

import json
import os
from pathlib import Path
from typing import Any, Optional

from gnuradio import cldsp

from ..analysis import sigmf
from .errors import SurveyError
from .recording import Recording
from .signals import Signal

_GENERATOR = "cldsp-survey"
_BURST = ", burst"


def check(path: Path, recording: Recording) -> None:
    """Finds what would stop write() before a long run, and not after."""
    if path.suffix.lower() != ".sigmf-meta":
        raise SurveyError(f"--annotate is {path}, but must end in .sigmf-meta")
    if path.is_dir() or not os.access(path.resolve().parent, os.W_OK):
        raise SurveyError(f"{path} cannot be written; choose another place with --annotate")
    if path.exists() and _earlier(path, recording) is None:
        raise SurveyError(f"--annotate is {path}, which would overwrite other metadata")


def write(path: Path, recording: Recording, samples: int, signals: list[Signal]) -> None:
    """What the metadata has is kept, but for an earlier survey of this stretch."""
    info = recording.info
    earlier = _earlier(path, recording)
    document = earlier or sigmf.describing(info, recording.sample_rate, recording.center_freq,
                                           f"What {_GENERATOR} found in {recording.name}")
    fields = document["global"]
    generator = _GENERATOR + f", channel {recording.given[2]}" * (info.channels > 1)
    if earlier is None:  # A viewer looks for the samples beside the metadata.
        if sigmf.is_viewable(info) and recording.path.resolve().parent == path.resolve().parent:
            fields["core:dataset"] = recording.path.name
        else:
            fields["core:metadata_only"] = True

    first = recording.start + int(fields.get("core:offset") or 0)

    def is_replaced(old: sigmf.Fields) -> bool:
        reach = samples if str(old.get("core:comment")).endswith(_BURST) else 1
        return old.get("core:generator") == generator and 0 <= sigmf.start_of(old) - first < reach

    def annotation(new: Signal) -> sigmf.Fields:
        start, count = ((round(new.start_s * recording.sample_rate),
                         round(new.duration_s * recording.sample_rate)) if new.burst
                        else (0, samples))
        return sigmf.annotation(first + start, count, new.frequency_hz, new.bandwidth_hz,
                                f"{new.power_dbfs:.1f} dBFS{_BURST * new.burst}", generator)

    kept = [each for each in document.get("annotations") or [] if not is_replaced(each)]
    document["annotations"] = sorted([*kept, *map(annotation, signals)], key=sigmf.start_of)
    with sigmf.replacing(path.resolve()) as fresh:
        fresh.write_text(json.dumps(document, indent=2, ensure_ascii=False) + "\n", "utf-8",
                         "replace")


def _earlier(path: Path, recording: Recording) -> Optional[dict[str, Any]]:
    """What the file holds, if it is metadata of this recording."""
    try:
        there = cldsp.describe_recording(path)
        same = there.data_offset is not None and recording.path.samefile(there.data_file)
    except (ValueError, OSError):
        return None
    return dict(json.loads(there.metadata)) if same else None
