# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes the signals that were found as SigMF annotations."""

import json
import os
import shutil
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Optional

from gnuradio import cldsp

from . import units
from .errors import SurveyError
from .recording import Recording
from .signals import Signal

_GENERATOR = "cldsp-survey"
_YEAR_10000 = 253402300800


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
    document = earlier or (json.loads(info.metadata) if info.metadata else _metadata_of(recording))
    fields = document["global"]
    generator = _GENERATOR + f", channel {recording.given[2]}" * (info.channels > 1)
    if earlier is None:
        for key in "core:dataset", "core:metadata_only", "core:collection":
            fields.pop(key, None)
        # A viewer looks for the samples beside the metadata, and knows no type of 24 bits.
        if (info.data_offset is not None and "24" not in info.format
                and recording.path.resolve().parent == path.resolve().parent):
            fields["core:dataset"] = recording.path.name
        else:
            fields["core:metadata_only"] = True

    first = recording.start + int(fields.get("core:offset") or 0)
    kept = [each for each in document.get("annotations") or []
            if each.get("core:generator") != generator or each["core:sample_start"] != first]
    found = [{"core:sample_start": first, "core:sample_count": samples,
              "core:freq_lower_edge": each.frequency_hz - each.bandwidth_hz / 2,
              "core:freq_upper_edge": each.frequency_hz + each.bandwidth_hz / 2,
              "core:label": units.show(round(each.frequency_hz), "Hz", 7),
              "core:comment": f"{each.power_dbfs:.1f} dBFS", "core:generator": generator}
             for each in signals]
    document["annotations"] = sorted(kept + found,
                                     key=lambda each: int(each.get("core:sample_start", 0)))
    _replace(path.resolve(), json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def _earlier(path: Path, recording: Recording) -> Optional[dict[str, Any]]:
    """What the file holds, if it is metadata of this recording."""
    try:
        there = cldsp.describe_recording(path)
        same = there.data_offset is not None and recording.path.samefile(there.data_file)
    except (ValueError, OSError):
        return None
    return dict(json.loads(there.metadata)) if same else None


def _metadata_of(recording: Recording) -> dict[str, Any]:
    info = recording.info
    datatype = info.format.replace("s", "i").replace("24", "32")
    fields = {"core:datatype": datatype + ("" if datatype.endswith(("8", "_be")) else "_le"),
              "core:version": "1.2.0", "core:sample_rate": recording.sample_rate,
              "core:description": f"What {_GENERATOR} found in {recording.name}"}
    is_retuned = len({each.center_freq for each in info.captures}) > 1
    captures = [_capture_of(each, (each.center_freq or 0) if is_retuned else recording.center_freq)
                for each in info.captures]
    if info.channels > 1:
        fields["core:num_channels"] = info.channels
    if info.data_offset:
        bits = int(info.format[2:].removesuffix("_be")) * (1 if recording.is_real else 2)
        captures[0]["core:header_bytes"] = info.data_offset
        fields["core:trailing_bytes"] = (recording.path.stat().st_size - info.data_offset
                                         - info.length * info.channels * bits // 8)
    return {"global": fields, "captures": captures}


def _capture_of(told: Any, center_freq: float) -> dict[str, object]:
    capture = {"core:sample_start": told.first_sample, "core:frequency": center_freq}
    if told.start_time is not None and 0 <= told.start_time < _YEAR_10000:
        capture["core:datetime"] = datetime.fromtimestamp(told.start_time, timezone.utc).strftime(
            "%Y-%m-%dT%H:%M:%S.%fZ")
    return capture


def _replace(path: Path, text: str) -> None:
    """Whenever the process dies, the file has its old contents or the new."""
    fresh = path.with_name(f".{_GENERATOR}-{os.getpid()}")
    try:
        fresh.write_text(text, encoding="utf-8", errors="replace")
        if path.exists():
            shutil.copymode(path, fresh)
        fresh.replace(path)
    finally:
        fresh.unlink(missing_ok=True)
