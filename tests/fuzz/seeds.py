# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes a small recording of each kind into a folder, as the fuzzer's first inputs."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from file_formats import (archive, auxi, capture, chunk, dada, kiwi_wav, metadata, packed, vdif,
                          wav, write_flac, write_with_meta_sink)

X = 0.5 * np.exp(1j * np.arange(100))
NAMES = ("gqrx_20240101_120000_100000000_2000000_fc.raw", "g001_433.92M_250k.cu8",
         "sigdigger_20240101_120000Z_250000_7100000_float32_iq.raw", "a_fs_4MHz_fc_1GHz.cs8",
         "2024-01-01_12-00-00_2000000SPS_100000000Hz.s8", "a_433_920_000Hz_2,048,500sps.cu8",
         "HackRF-20240101_120000-433_920MHz-2MSps-2MHz.complex16s",
         "a-f1.458000e+08-s1.000000e+06-t20250304050607.cfile")


def recordings(scratch: Path) -> Iterator[dict[str, bytes]]:
    """Each has the file to open first."""
    for name in NAMES:
        yield {name: bytes(16)}
    xml = '<?xml?><D RadioCenterFreq="96100000" UTCSeconds="1704110400"/>'.encode("utf-16-le")
    yield {"a.wav": wav(X, "cs24", chunk(b"JUNK", b"odd") + auxi(7100000), extensible=True)}
    yield {"a.wav": wav(X, "cf32", after=chunk(b"auxi", xml), rf64=True)}
    yield {"rec_2024-07-01T12_00_00_000.wav": wav(X, "cu8", auxi(1, sdrangel=True), size=0)}
    yield {"20211008T150350Z_702000_x_iq.wav": kiwi_wav(X, 30)}
    yield {"a.dada": 2 * dada(bytes(40), HDR_SIZE=512, NPOL=2, OBS_OFFSET=8, MJD_START=6e4)}
    yield {"a.raw": vdif(payload=16)}
    yield {"a.flac": write_flac(scratch / "a.flac", X).read_bytes()}

    tags = [(0, "rx_time", (1704110400, 0.5)), (50, "rx_freq", 2e8), (70, "rx_time", (5, 0.0))]
    for detached in False, True:
        path = write_with_meta_sink(scratch / f"{detached}.dat", packed(X, "cs8"), 2, 0,
                                    tags=tags, detached=detached)
        yield {each.name: each.read_bytes() for each in sorted(scratch.glob(f"{path.name}*"))}

    captures = [capture(2, frequency=1e8, datetime="2024-01-01T12:00:00.5+01:00", header_bytes=4),
                capture(20, global_index=900), {**capture(30), "sdrangel:sample_rate": 48000}]
    sigmf = {"a.sigmf-meta": metadata(captures, num_channels=2, offset=1, trailing_bytes=4,
                                      hw=float("nan"), dataset="a.sigmf-data",
                                      extensions=[{"name": "antenna", "optional": False}]).encode(),
             "a.sigmf-data": packed(X, "cs16")}
    collection = {"all.sigmf-collection": json.dumps(
        {"collection": {"core:streams": [{"name": "a"}, ["a", ""]]}}).encode(), **sigmf}
    yield sigmf
    yield collection
    for packing in "", "gz", "bz2", "xz", "zip":
        for files in sigmf, collection:
            yield {f"a.sigmf.{packing}".rstrip("."): archive(files, packing)}


def main(corpus: Path) -> None:
    corpus.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for index, files in enumerate(recordings(Path(scratch))):
            (corpus / f"seed-{index}").write_bytes(b"\n--next file--\n".join(
                f"{name}\n".encode() + data for name, data in files.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
