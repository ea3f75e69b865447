# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes SigMF metadata."""

import contextlib
import json
import os
import shutil
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Iterator, Optional

from . import units

Fields = dict[str, Any]

VERSION = "1.2.0"
_YEAR_10000 = 253402300800


def utc(seconds: Optional[float]) -> Optional[str]:
    if seconds is None or not 0 <= seconds < _YEAR_10000:
        return None
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def capture(first_sample: int, center_freq: float, time: Optional[float]) -> Fields:
    made: Fields = {"core:sample_start": first_sample, "core:frequency": center_freq}
    return {**made, "core:datetime": utc(time)} if utc(time) else made


def annotation(first_sample: int, samples: int, frequency: float, bandwidth: float, comment: str,
               generator: str) -> Fields:
    return {"core:sample_start": first_sample, "core:sample_count": samples,
            "core:freq_lower_edge": frequency - bandwidth / 2,
            "core:freq_upper_edge": frequency + bandwidth / 2,
            "core:label": units.show(round(frequency), "Hz", 7),
            "core:comment": comment, "core:generator": generator}


def start_of(annotation: Fields) -> int:
    return int(annotation.get("core:sample_start") or 0)


def is_viewable(info: Any) -> bool:
    """Whether a viewer could read the samples from their file. None knows a type of 24 bits."""
    return info.data_offset is not None and "24" not in info.format


def describing(info: Any, sample_rate: float, center_freq: float, description: str) -> Fields:
    """A recording's own metadata, or else new metadata. It names no file of samples."""
    if info.metadata:
        document = dict(json.loads(info.metadata))
        for key in "core:dataset", "core:metadata_only", "core:collection":
            document["global"].pop(key, None)
        return document
    datatype = info.format.replace("s", "i").replace("24", "32")
    fields = {"core:datatype": datatype + ("" if datatype.endswith(("8", "_be")) else "_le"),
              "core:version": VERSION, "core:sample_rate": sample_rate,
              "core:description": description}
    told = info.captures
    is_retuned = len({each.center_freq for each in told}) > 1
    captures = [capture(each.first_sample, (each.center_freq or 0) if is_retuned else center_freq,
                        each.start_time) for each in told]
    if info.channels > 1:
        fields["core:num_channels"] = info.channels
    if info.data_offset:
        bits = int(info.format[2:].removesuffix("_be")) * (1 if info.format[0] == "r" else 2)
        captures[0]["core:header_bytes"] = info.data_offset
        fields["core:trailing_bytes"] = (Path(info.data_file).stat().st_size - info.data_offset
                                         - info.length * info.channels * bits // 8)
    return {"global": fields, "captures": captures}


@contextlib.contextmanager
def replacing(path: Path, scratch: Optional[Path] = None) -> Iterator[Path]:
    """Gives a path to write to. Whenever the process dies, the file is the old one or the new."""
    fresh = (scratch or path.parent) / f".cldsp-{os.urandom(8).hex()}"
    try:
        yield fresh
        if path.is_file() and not fresh.is_symlink():
            shutil.copymode(path, fresh)
        fresh.replace(path)
    finally:
        fresh.unlink(missing_ok=True)
