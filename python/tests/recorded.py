# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes recordings, from each format's own description."""

import contextlib
import fcntl
import json
import os
import struct
import tempfile
from pathlib import Path

import numpy as np

import support

RATE = 1e6


def packed(samples, name):
    """Samples as the format of that name holds them."""
    values = support.wide(samples).ravel()
    values = values.astype(complex).view(float) if name[0] == "c" else values.real
    kind, bits = name[1].replace("s", "i"), int(name[2:].partition("_")[0])
    order = ">" if name.endswith("_be") else "<"
    if kind != "f":
        scale = 127.5 if (kind, bits) == ("u", 8) else 2 ** (bits - 1)
        values = np.round(values * scale + (scale if kind == "u" else 0))
    if bits == 24:
        return values.astype("<i4").view(np.uint8).reshape(-1, 4)[:, :3].tobytes()
    return values.astype(f"{order}{kind}{bits // 8}").tobytes()


def metadata(captures=({"core:sample_start": 0, "core:frequency": 100e6},), **fields):
    fields = {"datatype": "ci16_le", "sample_rate": RATE, **fields}
    return json.dumps({"global": {key if ":" in key else f"core:{key}": value
                                  for key, value in fields.items()},
                       "captures": captures}, ensure_ascii=False)


def capture(start, **fields):
    return {f"core:{key}": value for key, value in {"sample_start": start, **fields}.items()}


def chunk(name, data, size=None):
    return name + struct.pack("<I", len(data) if size is None else size) + data + bytes(
        len(data) % 2)


def auxi(centre):
    """SpectraVue's chunk, with a start at 12:00:00.25 on 1 January 2024."""
    return chunk(b"auxi", struct.pack("<16H9I", *(2024, 1, 1, 1, 12, 0, 0, 250) * 2, centre,
                                      *[0] * 8) + bytes(96))


def wav(samples, name, before=b"", after=b"", rf64=False, size=None, channels=2, extensible=False):
    """`size` takes the place of the true sizes in the header."""
    data = packed(samples * 128 / 127.5 + (0.5 + 0.5j) / 127.5 if name == "cu8" else samples, name)
    width, code = int(name[2:]) // 8, 3 if name[1] == "f" else 1
    form = struct.pack("<HHIIHH", 0xfffe if extensible else code, channels, int(RATE),
                       int(RATE) * channels * width, channels * width, 8 * width)
    if extensible:
        form += struct.pack("<HHIH", 22, 8 * width, 0, code) + bytes.fromhex(
            "000000001000800000aa00389b71")
    body = (chunk(b"fmt ", form) + before
            + chunk(b"data", data, 0xffffffff if rf64 else size) + after)
    if not rf64:
        return chunk(b"RIFF", b"WAVE" + body, size)
    sizes = (len(body) + 40, len(data), len(samples)) if size is None else (size,) * 3
    return chunk(b"RF64", b"WAVE" + chunk(b"ds64", struct.pack("<3QI", *sizes, 0)) + body,
                 0xffffffff)


class FolderTest(support.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, data):
        path = self.folder / name
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    @contextlib.contextmanager
    def piped_in(self, data):
        """Meanwhile standard input is a pipe that holds `data`, of a megabyte at most."""
        reading, writing = os.pipe()
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 1 << 20)
        os.write(writing, data)
        os.close(writing)
        usual = os.dup(0)
        os.dup2(reading, 0)
        try:
            yield
        finally:
            os.dup2(usual, 0)
            os.close(usual)
            os.close(reading)
