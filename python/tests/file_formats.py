# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes recordings, from each format's own description or with GNU Radio's stock sinks."""

import io
import json
import struct
import tarfile
import zipfile

import numpy as np
import pmt
from gnuradio import blocks, gr

RATE = 1e6


def packed(samples, name):
    """Samples as the format of that name holds them."""
    values = np.asarray(samples, complex).ravel()
    values = values.view(float) if name[0] == "c" else values.real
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


def auxi(centre, sdrangel=False):
    """SpectraVue's chunk, with a start at 12:00:00.25 on 1 January 2024."""
    start = 2024, 1, 1, 1, 12, 0, 0, 250
    return chunk(b"auxi", struct.pack("<16H9I", *start, *([0] * 8 if sdrangel else start), centre,
                                      int(RATE), *[0] * 7) + bytes(96))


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


def kiwi_wav(samples, packet=512):
    """A KiwiSDR puts a time stamp before each of many data chunks."""
    packets = b"".join(
        chunk(b"kiwi", struct.pack("<BBII", 0, 0, 1000, at * 1000))
        + chunk(b"data", packed(samples[at:at + packet], "cs16"))
        for at in range(0, len(samples), packet))
    return chunk(b"RIFF", wav(samples[:0], "cs16")[8:-8] + packets)


def dada(data, **fields):
    fields = {"HDR_VERSION": "1.0", "HDR_SIZE": 4096, "NBIT": 8, "NDIM": 2, "TSAMP": 1, "BW": 1,
              "FREQ": 320, "UTC_START": "2024-01-01-12:00:00", "FILE_SIZE": len(data), **fields}
    text = "".join(f"{key:14}{value}  # A comment\n" for key, value in fields.items())
    return text.encode().ljust(fields["HDR_SIZE"], b"\0") + data


def vdif(frames=4, threads=1, payload=8000):
    return b"".join(struct.pack("<8I", 1000, 40 << 24 | index // threads, (payload + 32) // 8,
                                1 << 26 | index % threads << 16 | 0x4566, 0, 0, 0, 0)
                    + bytes([index]) * payload for index in range(frames))


def archive(files, packing):
    """`packing` is "zip", or how a tar is compressed."""
    whole = io.BytesIO()
    if packing == "zip":
        with zipfile.ZipFile(whole, "w", zipfile.ZIP_DEFLATED) as writer:
            for name, data in files.items():
                writer.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        return whole.getvalue()
    with tarfile.open(fileobj=whole, mode=f"w:{packing}") as writer:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            writer.addfile(member, io.BytesIO(data))
    return whole.getvalue()


def write_flac(path, samples, bits=16):
    numbers = {8: blocks.FORMAT_PCM_S8, 16: blocks.FORMAT_PCM_16, 24: blocks.FORMAT_PCM_24}[bits]
    graph, sink = gr.top_block(), blocks.wavfile_sink(str(path), 2, 48000, blocks.FORMAT_FLAC,
                                                      numbers)
    for port, part in enumerate((samples.real, samples.imag)):
        graph.connect(blocks.vector_source_f(part.tolist()), (sink, port))
    graph.run()
    sink.close()
    return path


def write_with_meta_sink(path, data, item_size, kind=blocks.GR_FILE_FLOAT, is_complex=True,
                         tags=(), detached=False, segment=40):
    """`tags` has an offset, a key and a value for each."""
    extra = pmt.to_pmt({"gains": np.float32([1, 2]), "site": {"name": "roof", "z": 1j}})
    graph = gr.top_block()
    sink = blocks.file_meta_sink(item_size, str(path), RATE, 1, kind, is_complex, segment, extra,
                                 detached)
    tags = [gr.tag_utils.python_to_tag((offset, pmt.intern(key), pmt.make_tuple(
        pmt.from_uint64(value[0]), pmt.from_double(value[1])) if key == "rx_time"
        else pmt.to_pmt(value), pmt.PMT_F)) for offset, key, value in tags]
    graph.connect(blocks.vector_source_b(list(data), False, item_size, tags), sink)
    graph.run()
    sink.close()
    return path
