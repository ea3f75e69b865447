# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads what visibility_sink records."""

import glob
import itertools
import json
import os
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Optional, Union

import numpy as np
from numpy.typing import NDArray

_TRIANGLE, _FULL = "triangular order", "full matrix"
_SIZES = ("antennas", "polarizations", "channels", "ntime")
# All parts of one recording agree on these.
_SHARED = (*_SIZES, "data_format", "first_channel_center_freq", "channel_width", "antenna_names")


@dataclass(frozen=True, eq=False)
class Visibilities:
    """An array of sums of x[a] conj(x[b]), with a label for each index of each axis.

    NumPy's functions, and indexing, act on `data`.
    """

    axes: ClassVar[tuple[str, ...]] = ("integration", "channel", "baseline", "product")

    data: NDArray[np.complex64]
    sequence: list[Optional[int]]  # Of each integration's first item; None where it is not known
    frequencies: NDArray[np.float64]  # Hz
    baselines: list[tuple[int, int]]  # (a, b)
    products: list[str]
    antenna_names: list[str]
    metadata: dict[str, Any]  # The first part's sidecar
    # For each integration, and NaN where they are not known: its start in seconds since 1970, its
    # length in seconds, and the radio's tuning
    times: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    durations: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    center_freqs: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    # The valid spectra in each sum: [integration, baseline, product]
    counts: NDArray[np.float32] = field(default_factory=lambda: np.zeros(0, np.float32))

    @property
    def channel_width(self) -> float:
        """In Hz; 0 if it is not known."""
        steps = np.diff(np.unique(self.frequencies))
        return float(self.metadata["channel_width"] or (np.min(steps) if len(steps) else 0))

    def __array__(self, dtype: Any = None, copy: Optional[bool] = None) -> NDArray[Any]:
        return np.array(self.data, dtype) if copy else np.asarray(self.data, dtype)

    def __getitem__(self, index: Any) -> Any:
        return self.data[index]

    def __len__(self) -> int:
        return len(self.data)

    def baseline(self, a: Union[int, str], b: Union[int, str],
                 product: str = "XX") -> NDArray[np.complex64]:
        """Antenna a against b, by name or number and in either order: [integration, channel]."""
        if product not in self.products:
            raise ValueError(f"product is {product!r}, but the recording has {self.products}")
        pair = self._number(a), self._number(b)
        if pair not in self.baselines:
            return np.conj(self.baseline(b, a, product[::-1]))
        return self.data[:, :, self.baselines.index(pair), self.products.index(product)]

    def _number(self, antenna: Union[int, str]) -> int:
        if isinstance(antenna, str):
            if self.antenna_names.count(antenna) == 1:
                return self.antenna_names.index(antenna)
        elif antenna in range(len(self.antenna_names)):
            return antenna
        raise ValueError(f"{antenna!r} is not exactly one of the antennas {self.antenna_names}")


def read_visibilities(path: Union[str, "os.PathLike[str]"]) -> Visibilities:
    """Reads one data file, named by itself or its sidecar, or all parts of a rolled recording.

    One file is mapped and may be larger than memory; several are loaded. An unfinished last
    integration is left out.
    """
    parts = _parts(os.fspath(path))
    sides = [_read_sidecar(Path(f"{part}.json")) for part in parts]
    first = sides[0]
    for part, side in zip(parts, sides):
        for key in _SHARED:
            if side[key] != first[key]:
                raise ValueError(f"{part} does not continue {parts[0]}: {key} is {side[key]!r}, "
                                 f"not {first[key]!r}")

    baselines, products = _baselines(first), _products(first)
    arrays = [_map(part, (first["channels"], len(baselines), len(products))) for part in parts]
    names = first["antenna_names"]
    if first.get("misordered"):
        warnings.warn(f"the frequencies of {parts[0]} are wrong: its channelizer's outputs were "
                      "not in their order", stacklevel=2)
    sequences = [_sequence(side, len(each)) for side, each in zip(sides, arrays)]
    return Visibilities(
        arrays[0] if len(arrays) == 1 else np.concatenate(arrays),
        list(itertools.chain(*sequences)),
        np.array(first["frequencies"], float) if "frequencies" in first else
        first["first_channel_center_freq"]
        + first["channel_width"] * np.arange(first["channels"], dtype=float),
        baselines, products,
        names if len(names) == first["antennas"] else [str(n) for n in range(first["antennas"])],
        first, *_times(parts, sides, sequences), _counts(parts, arrays, first["ntime"]))


def _parts(name: str) -> list[str]:
    def exists(part: str) -> bool:
        return os.path.exists(f"{part}.json")

    rolled = list(itertools.takewhile(exists, (f"{name}_{n:03}" for n in itertools.count(1))))
    if exists(name) and rolled:
        raise ValueError(f"both {name} and {rolled[0]} are recordings; name a side file to read "
                         "one file, or move one of them")
    if exists(name):
        return [name]
    if rolled:
        if len(glob.glob(f"{glob.escape(name)}_[0-9][0-9][0-9].json")) > len(rolled):
            raise FileNotFoundError(f"{name}_{len(rolled) + 1:03}.json is missing, though later "
                                    "parts are there; read the parts one by one")
        return rolled
    if name.endswith(".json") and os.path.exists(name):
        return [name.removesuffix(".json")]
    raise FileNotFoundError(f"there is no side file {name}.json or {name}_001.json")


def _read_sidecar(path: Path) -> dict[str, Any]:
    try:
        side: dict[str, Any] = json.loads(path.read_bytes())
        _check(side)
    except KeyError as error:
        raise ValueError(f"{path} lacks the key {error}") from error
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a usable side file: {error}") from error
    return side


def _check(side: dict[str, Any]) -> None:
    def require(key: str, holds: bool, rule: str) -> None:
        if not holds:
            raise ValueError(f"{key} is {side[key]!r}, but must be {rule}")

    for key in _SIZES:
        require(key, isinstance(side[key], int) and side[key] > 0, "a whole number above 0")
    for key in ("first_channel_center_freq", "channel_width"):
        require(key, isinstance(side[key], (int, float)), "a number")
    require("first_seq_num", isinstance(side["first_seq_num"], int), "a whole number")
    require("antenna_names", isinstance(side["antenna_names"], list), "a list")
    require("polarizations", side["polarizations"] <= 2, "1 or 2")
    require("data_type", side["data_type"] == "cf32_le", "'cf32_le'")
    require("data_format", side["data_format"] in (_TRIANGLE, _FULL), f"{_TRIANGLE} or {_FULL}")
    size = 8 * side["channels"] * len(_baselines(side)) * len(_products(side))
    require("bytes_per_block", side["bytes_per_block"] == size, f"{size} for this shape")


def _baselines(side: dict[str, Any]) -> list[tuple[int, int]]:
    count = side["antennas"]
    return [(a, b) for a in range(count)
            for b in range(count if side["data_format"] == _FULL else a + 1)]


def _products(side: dict[str, Any]) -> list[str]:
    return ["XX"] if side["polarizations"] == 1 else ["XX", "XY", "YX", "YY"]


def _map(path: str, shape: tuple[int, int, int]) -> NDArray[np.complex64]:
    count = os.path.getsize(path) // (8 * int(np.prod(shape)))
    if count == 0:  # An empty file cannot be mapped.
        return np.zeros((0, *shape), np.complex64)
    return np.asarray(np.memmap(path, "<c8", "r", shape=(count, *shape)))


def _log(path: str, shape: tuple[int, ...], kind: str, count: int) -> NDArray[Any]:
    """The whole records of a file beside the data, for those integrations that were finished."""
    record = np.dtype([("index", "<u8"), ("values", kind, shape)])
    if not os.path.exists(path):
        return np.zeros(0, record)
    found = np.fromfile(path, record, os.path.getsize(path) // record.itemsize)
    return np.asarray(found[found["index"] < count])


def _times(parts: list[str], sides: list[dict[str, Any]], sequences: list[list[Optional[int]]]
           ) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """Values from tags take precedence over those that follow from the labels."""
    rows: list[NDArray[np.float64]] = []
    for part, side, sequence in zip(parts, sides, sequences):
        found = np.full((len(sequence), 4), np.nan)
        logged = _log(f"{part}.times", (4,), "<f8", len(sequence))
        found[logged["index"]] = logged["values"]
        whole, fraction, seconds, _ = found.T
        if side["channel_width"]:
            seconds[np.isnan(seconds)] = side["ntime"] / abs(side["channel_width"])
        since = side.get("sync_timestamp", 0), side.get("sync_fraction", 0)
        # A later part from version 0.1, read alone, does not tell how many came before it.
        before = side.get("integrations_before", np.nan if re.search(r"_(?!001)\d{3}$", parts[0])
                          else sum(map(len, rows)))
        passed = np.array([before + index if number is None else number / _step(side)
                           for index, number in enumerate(sequence)])
        if any(since):
            untagged = np.isnan(whole)
            whole[untagged], fraction[untagged] = since[0], (since[1] + passed * seconds)[untagged]
        rows.append(found)
    whole, fraction, seconds, centres = np.concatenate(rows).T
    return whole + fraction, seconds, centres


def _counts(parts: list[str], arrays: list[NDArray[np.complex64]],
            full: int) -> NDArray[np.float32]:
    shape, starts = arrays[0].shape[2:], np.cumsum([0, *map(len, arrays)])
    counts = np.broadcast_to(np.float32(full), (starts[-1], *shape))
    for part, array, start in zip(parts, arrays, starts):
        logged = _log(f"{part}.counts", shape, "<f4", len(array))
        if len(logged):
            counts = np.require(counts, requirements="W")
            counts[start + logged["index"].astype(int)] = logged["values"]
    return counts


def _step(side: dict[str, Any]) -> int:
    return int(side.get("sequence_step", side["ntime"]))


def _sequence(side: dict[str, Any], count: int) -> list[Optional[int]]:
    breaks = {0: side["first_seq_num"], **dict(side.get("sequence_breaks", []))}
    numbers: list[Optional[int]] = []
    since = 0
    for index in range(count):
        since = index if index in breaks else since
        number = breaks[since]
        numbers.append(None if number < 0 else number + (index - since) * _step(side))
    return numbers
