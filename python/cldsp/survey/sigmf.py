# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the samples of a SigMF recording, and what its metadata says of them."""

import json
import math
import tarfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Optional

from .errors import SurveyError
from .formats import FORMATS, Format

_META, _DATA, _ARCHIVE = ".sigmf-meta", ".sigmf-data", ".sigmf"


@dataclass(frozen=True)
class Dataset:
    """Where samples lie, and whatever is known of them."""
    path: Path
    start: int  # Bytes
    stop: int
    format: Optional[Format] = None
    sample_rate: Optional[float] = None
    center_freq: Optional[float] = None


def find(path: Path) -> Optional[Dataset]:
    """The recording that `path` is the metadata, data, archive or base name of, if any."""
    suffix = path.suffix.lower()
    if suffix == _ARCHIVE:
        return _from_archive(path)
    if suffix in (_META, _DATA):
        return _from_pair(_with_suffix(path, _META))
    meta = Path(f"{path}{_META}")
    return _from_pair(meta) if not path.exists() and meta.exists() else None


def _with_suffix(path: Path, suffix: str) -> Path:
    if path.suffix.lower() == suffix:
        return path
    return path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix)


def _from_pair(path: Path) -> Dataset:
    metadata = _Metadata(path, path.read_bytes())
    named = metadata.fields.get("core:dataset")
    data = path.parent / str(named) if named else _with_suffix(path, _DATA)
    return metadata.describe(Dataset(data, 0, data.stat().st_size))


def _from_archive(path: Path) -> Dataset:
    try:
        with tarfile.open(path, "r:") as archive:
            # macOS adds a "._" twin of each file.
            files = {each.name: each for each in archive
                     if each.isfile() and not Path(each.name).name.startswith("._")}
            names = [name for name in files if name.endswith(_META)]
            data = files.get(names[0].removesuffix(_META) + _DATA) if len(names) == 1 else None
            text = archive.extractfile(names[0]) if data else None
            if not data or not text or data.issparse():
                raise SurveyError(f"{path} does not hold exactly one plain recording; unpack it "
                                  f"with tar and name a {_META} file")
            return _Metadata(path, text.read()).describe(
                Dataset(path, data.offset_data, data.offset_data + data.size))
    except tarfile.TarError as error:
        raise SurveyError(f"{path} is not an uncompressed SigMF archive: {error}") from error


class _Metadata:
    def __init__(self, path: Path, text: bytes) -> None:
        self._path = path
        try:
            try:
                document = json.loads(text)
            except UnicodeDecodeError:  # Only descriptions hold such letters.
                document = json.loads(text.decode("latin-1"))
        except ValueError as error:
            raise self._fault(f"it is not valid JSON: {error}") from error
        if not isinstance(document, dict) or not isinstance(document.get("global"), dict):
            raise self._fault('it has no "global" object, so it is not SigMF metadata')
        self.fields: dict[str, Any] = document["global"]
        self._captures = document.get("captures") or [{}]
        if not isinstance(self._captures, list) or not all(
                isinstance(each, dict) for each in self._captures):
            raise self._fault('"captures" must be a list of objects')

    def describe(self, whole: Dataset) -> Dataset:
        channels = self._number(self.fields, "core:num_channels")
        if channels not in (None, 1):
            raise self._fault(f"core:num_channels is {channels:g}, but only one can be read")
        if any(self._bytes(each, "core:header_bytes") for each in self._captures[1:]):
            raise self._fault("it has core:header_bytes between captures, which cannot be read")
        frequencies = {self._number(each, "core:frequency") for each in self._captures} - {None}
        if len(frequencies) > 1:
            raise self._fault("core:frequency changes between captures, so they have no common "
                              "spectrum; to survey one, use --format, --start and --duration on "
                              f"the {_DATA} file")
        return replace(whole,
                       start=whole.start + self._bytes(self._captures[0], "core:header_bytes"),
                       stop=whole.stop - self._bytes(self.fields, "core:trailing_bytes"),
                       format=self._format(),
                       sample_rate=self._number(self.fields, "core:sample_rate"),
                       center_freq=next(iter(frequencies), None))

    def _format(self) -> Format:
        name = self.fields.get("core:datatype")
        for each in FORMATS.values():
            # Some writers give single bytes a byte order too.
            if str(name).strip().lower().removesuffix("_le") == each.sigmf_name.removesuffix("_le"):
                return each
        known = ", ".join(each.sigmf_name for each in FORMATS.values())
        raise self._fault(f"core:datatype is {json.dumps(name)}, but must be one of {known}")

    def _number(self, fields: dict[str, Any], key: str) -> Optional[float]:
        if fields.get(key) is None:
            return None
        try:
            value = float(str(fields[key]))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self._fault(f"{key} is {json.dumps(fields[key])}, but must be a plain number")
        return value

    def _bytes(self, fields: dict[str, Any], key: str) -> int:
        count = self._number(fields, key) or 0
        if count < 0 or count != int(count):
            raise self._fault(f"{key} is {count:g}, but must be a count of bytes")
        return int(count)

    def _fault(self, cause: str) -> SurveyError:
        return SurveyError(f"{self._path}: {cause}")
