# SPDX-License-Identifier: GPL-3.0-or-later
"""Recordings of File Meta Sink, DADA and FLAC, and the formats that are refused by name."""

import os
import struct
import zlib

import numpy as np
from gnuradio import blocks, cldsp

import support
from file_formats import RATE, dada, packed, vdif, write_flac, write_with_meta_sink
from recorded import NOON, X, RecordingTest, half_step, heard


class qa_meta_sink(RecordingTest):
    def test_every_type_inline_and_detached(self):
        short, byte = blocks.GR_FILE_SHORT, blocks.GR_FILE_BYTE
        for name, stored, *header in (
                ("a.sc16", "cs16", 4, short, True), ("b.dat", "cf32", 8),
                ("c.sc16", "cs16", 4, short, False), ("d.sc16", "cs16", 2, short, False),
                ("e.cu8", "cu8", 2, byte, True), ("f.cf32", "cs16", 4, short, True)):
            for detached in False, True:
                with self.subTest(name, detached=detached):
                    path = write_with_meta_sink(self.folder / name, packed(X, stored), *header,
                                                detached=detached)
                    info = self.assert_holds(path, X, step=half_step(stored))
                    self.assertEqual((info.format, info.sample_rate, info.start_time,
                                      len(info.captures)), (stored, RATE, None, 1))
        self.assertEqual(cldsp.describe_recording(f"{path}.hdr").data_file, path)
        self.assert_refused("of cs16 samples, not cf32", cldsp.describe_recording, path, "cf32")

    def test_tags_come_back(self):
        tags = [(0, "rx_time", (NOON, 0.5)), (0, "rx_freq", 1e8), (50, "rx_freq", 2e8),
                (60, "other", 7), (95, "rx_time", (NOON, 0.501095))]
        for detached in False, True:
            path = write_with_meta_sink(self.folder / f"{detached}.dat", packed(X, "cf32"), 8,
                                        tags=tags, detached=detached)
            self.assert_holds(path, X, note="1000 samples were lost before sample 95")
            [(_, found)] = heard(cldsp.recording_source(path))
            self.assertEqual([(offset, value) for offset, key, value in found if key == "rx_freq"],
                             [(0, 1e8), (50, 2e8), (95, 2e8)])
            self.assert_close([value[0] - NOON + value[1] for _, key, value in found
                               if key == "rx_time"], [0.5, 0.50005, 0.501095], 1e-9)

    def test_killed_cut_short_and_damaged(self):
        whole = write_with_meta_sink(self.folder / "a.dat", packed(X[:100], "cf32"), 8).read_bytes()
        size = b"bytes\x0b" + struct.pack(">Q", 160)
        self.assert_holds(self.write("a.dat", whole.replace(size, size[:6] + bytes(8))), X[:100],
                          note="more samples than")
        self.assert_holds(self.write("a.dat", whole[:-80]), X[:90], note="shorter than")
        self.assert_refused("damaged", cldsp.describe_recording,
                            self.write("a.dat", whole.replace(size, b"x" * len(size))))


class qa_dada(RecordingTest):
    def test_a_real_recording(self):
        path = support.recording("effelsberg.dada")
        info = cldsp.describe_recording(path)
        # It starts 6.4 GB, or 100 s, after 01:37:40 on 2 July 2013.
        self.assertEqual((info.length, info.sample_rate, info.center_freq, info.start_time),
                         (16000, 16e6, 320e6, 1372729060 + 100))
        x, y = (128 * samples for samples, _ in heard(cldsp.recording_source(path)))
        self.assertEqual([np.vdot(x, x), np.vdot(y, y), np.vdot(y, x)],
                         [328042, 295054, 5091 - 3187j])

    def test_polarisations_sidebands_and_real_samples(self):
        data = dada(packed(np.c_[X, -X], "cs16"), NBIT=16, NPOL=2, HDR_SIZE=8192, OBS_OFFSET=2e6)
        info = self.assert_holds(self.write("a.cu8", data), X, -X, step=half_step("cs16"))
        self.assertEqual((info.sample_rate, info.center_freq, info.start_time),
                         (RATE, 320e6, NOON + 0.25))
        self.assert_holds(self.write("a.dada", dada(packed(X, "cf32"), NBIT=32, BW=-1)), X.conj())
        real = self.write("a.dada", dada(packed(X, "rf32"), NBIT=-32, NDIM=1, BW=0.5))
        self.assertEqual(self.assert_holds(real, X.real).center_freq, 319.75e6)

    def test_files_that_were_joined(self):
        data = b"".join(dada(packed(part, "cf32"), NBIT=32) for part in (X[:40], X[40:]))
        self.assert_holds(self.write("a.dada", data), X)

    def test_other_layouts_are_refused(self):
        for key, value in ("NBIT", 2), ("ORDER", "FT"), ("INSTRUMENT", "CASPSR"), ("NPOL", "two"):
            self.assert_refused(f"{key} is", cldsp.describe_recording,
                                self.write("a.dada", dada(bytes(80), **{key: value})))


class qa_flac(RecordingTest):
    def test_each_width_and_a_seek(self):
        for bits in support.by_size([16, 24], [8]):
            # Whole steps, and so weak that the sink's choice of full scale does not move them
            x = np.round(support.wide(X) * 2 ** (bits - 4)) / 2 ** (bits - 1)
            path = write_flac(self.folder / "a_100MHz.flac", x, bits)
            info = self.assert_holds(path, x)
            self.assertEqual((info.format, info.sample_rate, info.center_freq),
                             (f"cs{bits}", 48000, 100e6))
        [(again, _)] = heard(cldsp.recording_source(path, "", True, len(X) - 3), 7)
        self.assert_close(again, np.resize(x[-3:], 7), 0)

    def test_cut_short_without_a_length_and_damaged(self):
        x = 0.9 * support.noise(40_000)
        whole = write_flac(self.folder / "a.flac", x).read_bytes()
        self.assert_holds(self.write("a.flac", whole[:22] + bytes(4) + whole[26:]), x,
                          step=2 ** -14)
        path = self.write("a.flac", whole[:len(whole) // 2])
        length = cldsp.describe_recording(path).length
        self.assertGreater(length, 16_000)
        self.assert_holds(path, x[:length], step=2 ** -14, note="cut short")
        at = len(whole) // 2
        path = self.write("a.flac", whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:])
        self.assertRaisesRegex(AssertionError, "damaged after sample", heard,
                               cldsp.recording_source(path))


class qa_refusals(RecordingTest):
    def test_other_formats_are_named(self):
        sdriq = struct.pack("<IQQII", 48000, 10 ** 8, NOON, 16, 0)
        for name, data in (
                ("BLUE", b"BLUEEEEIEEEI"), ("HDF5", b"\x89HDF\r\n\x1a\n"), ("NumPy", b"\x93NUMPY"),
                ("GUPPI", b"BACKEND = 'GUPPI   '".ljust(80) + b"BLOCSIZE= 8".ljust(80)),
                ("VDIF", vdif()), ("VDIF", vdif(threads=2, payload=1000)),
                ("sdriq", sdriq + struct.pack("<I", zlib.crc32(sdriq))), ("bzip2", b"BZh11AY&SY")):
            with self.subTest(name):
                path = self.write("a.raw", data + bytes(800))
                for format_name in "", "cs8":
                    self.assert_refused(name, cldsp.describe_recording, path, format_name)
        self.assert_refused("VDIF", cldsp.describe_recording, self.write("a.vdif", bytes(8)), "cs8")

    def test_a_header_in_a_pipe_reaches_last_error(self):
        for name, data in ("DADA", dada(bytes(80))), ("VDIF", vdif()):
            with self.piped_in(data):
                self.assertRaisesRegex(AssertionError, name, heard,
                                       cldsp.recording_source("-", "cf32"))

    def test_plain_samples_pass_for_no_other_format(self):
        random = np.random.default_rng(4)
        for values in (np.full(9000, 5), np.arange(9000), np.resize([0, 0, 1, 0, 5, 0], 9000),
                       *random.normal(0, 3, (50, 9000))):
            path = self.write("a.cs16", values.astype("<i2").tobytes())
            self.assertEqual(cldsp.describe_recording(path).length, 4500)

    def test_a_file_that_shrinks_reaches_last_error(self):
        path = self.write("a.dada", dada(packed(X, "cf32"), NBIT=32))
        source = cldsp.recording_source(path)
        os.truncate(path, 4096 + 80)
        self.assertRaisesRegex(AssertionError, "has become shorter", heard, source)


if __name__ == "__main__":
    support.main()
