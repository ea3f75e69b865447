# SPDX-License-Identifier: GPL-3.0-or-later
"""describe_recording and recording_source, on files made from each format's description."""

import functools
import gzip
import json
import os
import tarfile
import zipfile

import numpy as np
from gnuradio import cldsp

import support
from file_formats import RATE, archive, auxi, capture, chunk, kiwi_wav, metadata, packed, wav
from recorded import NOON, X, RecordingTest, half_step, heard


class qa_names(RecordingTest):
    def test_what_recorders_write(self):
        for name, *expected in (
                ("gqrx_20240101_120000_100000000_2000000_fc.raw", "cf32", 2e6, 100e6, NOON),
                ("sigdigger_20240101_120000Z_250000_7100000_float32_iq.raw", "cf32", 25e4, 71e5,
                 NOON),
                ("g001_433.92M_250k.cu8", "cu8", 25e4, 433.92e6, None),
                ("g002_433.92MHz_250ksps.cu8", "cu8", 25e4, 433.92e6, None),
                ("g003_868M_1Msps.cs8", "cs8", 1e6, 868e6, None),
                ("2024-01-01_12-00-00_2000000SPS_100000000Hz.cs16", "cs16", 2e6, 100e6, NOON),
                ("2024-01-01_12-00-00-123_2000000SPS_100000000Hz.s8", "cs8", 2e6, 100e6, NOON),
                ("HackRF-20240101_120000-433_920MHz-2MSps-2MHz.complex16s", "cs8", 2e6, 433.92e6,
                 None),
                ("fob-868_3MHz-2_5MSps-1MHz.complex32u", "cu16", 2.5e6, 868.3e6, None),
                ("SDRSharp_20240101_120000Z_100000000Hz_IQ.cf32", "cf32", None, 100e6, NOON),
                ("HDSDR_20240101_120000Z_7100kHz_RF.sc16", "cs16", None, 71e5, NOON),
                ("baseband_100000000Hz_12-00-00_01-01-2024.C16", "cs16", None, 100e6, None),
                ("01-Jan-2024 120000.000 96.100MHz.ci16", "cs16", None, 96.1e6, None),
                ("Tour Eiffel é 2024-01-01_100MHz_2.4Msps.cfile", "cf32", 2.4e6, 100e6, None),
                ("a_433_920_000Hz_2,048,500sps.cu8", "cu8", 2048500, 433.92e6, None),
                ("a_433.92M_250kHz_48_500sps.cu8", "cu8", None, None, None),
                ("a-f1.458000e+08-s1.000000e+06-t20250304050607.cfile", "cf32", 1e6, 145.8e6, None),
                ("g_05_250k.cu8", "cu8", 25e4, None, None),
                ("door_1024k.cu8", "cu8", 1024e3, None, None),
                ("hf_7100k.cs16", "cs16", None, None, None),
                ("20240101T120000Z_702000_x_iq.cs16", "cs16", None, 702e3, NOON),
                ("l1_10ms_4MHz_cf32.iq", None, None, None, None),
                ("l1_4MHz_1575.42MHz_4Msps.cs8", "cs8", 4e6, 1575.42e6, None),
                ("a_2MHz_2.048Msps.cu8", "cu8", 2.048e6, None, None),
                ("a_7100kHz_2Msps.cu8", "cu8", 2e6, 7.1e6, None),
                ("a_fs_100MHz_fc_20MHz_bw_80MHz.cs8", "cs8", 100e6, 20e6, None),
                ("a_2_4Msps.cu8", "cu8", None, None, None),
                ("a_2.4M.cu8", "cu8", None, None, None), ("a_7100k_2M.s16", None, None, None, None),
                ("a_1Msps_2Msps_100MHz_2MHz.bin", None, None, None, None)):
            for each in name, name.upper(), name.lower():
                with self.subTest(each):
                    info = cldsp.describe_recording(self.write(each, bytes(80)))
                    self.assertEqual([info.format, info.sample_rate, info.center_freq,
                                     info.start_time], expected)

    def test_a_format_must_be_told(self):
        path = self.write("a.bin", packed(X, "cs16") + b"x")
        self.assertIsNone(cldsp.describe_recording(path).length)
        self.assert_refused("does not tell its format", cldsp.recording_source, path)
        self.assert_refused('format is "cs12"', cldsp.recording_source, path, "cs12")
        self.assert_refused("compressed", cldsp.recording_source,
                            self.write("a.cu8.gz", gzip.compress(b"ab")), "cu8")
        self.assertIn("part of a cs16 sample", cldsp.describe_recording(path, "CI16_LE").notes[0])


class qa_wav(RecordingTest):
    def test_every_width_between_other_chunks(self):
        for name in support.by_size(["cu8", "cs16", "cs24", "cf32"], ["cs32", "cf64"]):
            for form in {}, {"rf64": True}, {"extensible": True}:
                with self.subTest(name, **form):
                    info = self.assert_holds(self.write("a_5kHz.WAV", wav(
                        X, name, chunk(b"JUNK", b"odd") + auxi(7100000),
                        chunk(b"LIST", b"INFO" + bytes(2000)), **form)), X, step=half_step(name))
                    self.assertEqual((info.format, info.sample_rate, info.center_freq,
                                      info.start_time), (name, RATE, 71e5, NOON + 0.25))

    def test_the_centre_from_elsewhere(self):
        xml = '<?xml version="1.0"?><SDR-XML-Root><Definition RadioCenterFreq="96100000"/>'
        for name, parts, centre in (
                ("a_1_2MHz.wav", {"after": auxi(123456)}, 123456),
                ("a.wav", {"after": auxi(123456), "rf64": True}, 123456),
                ("a.wav", {"before": chunk(b"auxi", xml.encode("utf-16-le"))}, 96.1e6),
                ("SDRuno_20240101_120000Z_88110kHz.wav", {}, 88.11e6),
                ("a_10GHz.wav", {"before": auxi(10 ** 10 % 2 ** 32)}, 1e10), ("a.wav", {}, None),
                ("model_16b_1000kHz.wav", {}, None),
                ("HDSDR_20240101_120000Z_1000kHz.wav", {}, 1e6),
                ("20211008T150350Z_702000_x_iq.wav", {}, 702e3)):
            self.assertEqual(cldsp.describe_recording(
                self.write(name, wav(X, "cs16", **parts))).center_freq, centre)

    def test_sizes_that_were_never_filled_in(self):
        for rf64 in False, True:
            for x in X, 0 * X, np.resize(np.frombuffer(b"abcd", "<f4") / 2e22, len(X)) * (1 + 1j):
                for size, note in ((0, "more samples than"), (2 ** 32 - 1, "shorter than"),
                                   *support.by_size([], [(800, "more samples than")])):
                    with self.subTest(rf64=rf64, size=size):
                        self.assert_holds(self.write("a.wav", wav(x, "cf32", auxi(1), rf64=rf64,
                                                                  size=size)), x, note=note)

    def sparse_length(self, start, size, end=b""):
        path = self.write("a.wav", start)
        os.truncate(path, size)
        with path.open("ab") as file:
            file.write(end)
        return cldsp.describe_recording(path).length

    def test_quiet_bytes_are_not_taken_for_a_chunk(self):
        for claimed in 0, 1000:  # The recorder was killed, or the size wrapped.
            start = wav(X[:0], "cu8", size=claimed) + bytes(claimed) + b"xyzw\x80\x7f\x81\x80"
            for size in 3 << 30, (1 << 32) + claimed:
                self.assertEqual(self.sparse_length(start, 44 + size), size // 2)
        self.assertEqual(self.sparse_length(start, 44 + size, chunk(b"LIST", bytes(5000))),
                         size // 2)

    def test_a_kiwisdr_has_many_data_chunks(self):
        whole, step = kiwi_wav(X, 20), half_step("cs16")
        path = self.write("20240101T120000Z_702000_x_iq.wav", whole)
        info = self.assert_holds(path, X, step=step)
        self.assertEqual((len(info.captures), info.start_time, info.data_offset), (1, NOON, None))
        [(samples, tags)] = heard(cldsp.recording_source(path, start=30, count=40))
        self.assert_close(samples, X[30:70], step, 1)
        self.assertEqual({offset for offset, *_ in tags}, {0})
        self.assert_holds(self.write("a.wav", whole[:36 + 3 * 106 - 8]), X[:58], step=step,
                          note="shorter")
        self.assert_refused("damaged", cldsp.describe_recording,
                            self.write("a.wav", whole[:248] + bytes(2000)))

    def test_sdrangels_time_and_centre(self):
        data = wav(X, "cs16", auxi(10_489_750_000 % 2 ** 32, sdrangel=True))
        for name, time, centre, note in (
                ("rec_2024-01-01T10_00_00_500.wav", NOON - 7199.5, 1899815408, "may be missing"),
                ("10489.75MHz_2024-01-01T10_00_00_500.wav", NOON - 7199.5, 10489.75e6, "^$"),
                ("renamed.wav", None, 1899815408, "local time.*may be missing")):
            info = cldsp.describe_recording(self.write(name, data))
            self.assertEqual((info.start_time, info.center_freq), (time, centre))
            self.assertRegex(" ".join(info.notes), note)

    def test_cut_short(self):
        self.assert_holds(self.write("a.wav", wav(X, "cf32")[:-83]), X[:-11], note="shorter.*part")
        self.assert_refused("header cannot be read", cldsp.describe_recording,
                            self.write("a.wav", wav(X, "cf32")[:30]))

    def test_one_channel_is_real_and_four_are_two(self):
        self.assert_holds(self.write("a.wav", wav(X, "rf32", channels=1)), X.real)
        self.assert_holds(self.write("a.wav", wav(np.c_[X, -X], "cf32", channels=4)), X, -X)

    def test_a_header_is_never_taken_for_samples(self):
        path = self.write("a.cf32", wav(X, "cf32"))
        self.assert_close(heard(cldsp.recording_source(path, "cf32", start=3))[0][0], X[3:], 0)
        self.assert_refused("WAV file of cf32 samples, not cs16", cldsp.recording_source, path,
                            "cs16")
        with self.piped_in(wav(X, "cf32")):
            self.assertRaisesRegex(AssertionError, "WAV file, which cannot be read from a pipe",
                                   heard, cldsp.recording_source("-", "cf32", start=9))


class qa_sigmf(RecordingTest):
    def test_every_datatype(self):
        every = [f"{parts}{kind}{order}" for parts in "cr" for order in ("_le", "_be")
                 for kind in ("f32", "f64", "i32", "i16", "u32", "u16")]
        for name in support.by_size(["ci8", "cf64_be", "ru16_be", "ci32_le"],
                                    ["cu8", "ri8", "ru8", *every]):
            with self.subTest(name):
                self.assert_holds(self.sigmf(packed(X, name), datatype=name),
                                  X if name[0] == "c" else X.real, step=half_step(name))

    def test_doubles_that_no_float_holds(self):
        values = np.array([0, -0.0, 1e-300, -1e300, np.inf, np.nan, 1 + 2 ** -30, 2 ** -126])
        [(actual, _)] = heard(cldsp.recording_source(
            self.sigmf(values.astype(">f8").tobytes(), datatype="cf64_be")))
        np.testing.assert_array_equal(actual.view(float),
                                      [0, 0, 0, -np.inf, np.inf, np.nan, 1, 2 ** -126])

    def test_sdrangels_level_and_rates(self):
        for bits in 16, 24:
            path = self.sigmf(packed(X / 256, "cs32"), {**capture(0), "sdrangel:sample_rate": 48e3},
                              datatype="ci32_le", **{"sdrangel:rx_bits": bits})
            self.assertEqual(self.assert_holds(path, X, step=2e-7).sample_rate, 48000)

    def test_channels_cross_the_bus_packed(self):
        path = self.sigmf(packed(np.c_[X, -X, 1j * X], "cs16"), datatype="ci16_le", num_channels=3)
        self.assert_holds(path, X, -X, 1j * X, step=half_step("cs16"))
        source = cldsp.recording_source(path, channels=[2, 0])
        self.assert_close([each for each, _ in heard(source)], [1j * X, X], 1e-4)
        self.assertEqual(source.stats()["bytes_to_device"], 12 * len(X))
        self.assert_refused("channel is 3", cldsp.recording_source, path, channels=[3])

    def test_each_capture_is_tagged(self):
        path = self.sigmf(
            packed(X, "cs16"), capture(0, frequency=1e8, datetime="2024-01-01T12:00:00.5Z"),
            capture(40, frequency=2e8, global_index=500_040), capture(70), capture(10 ** 9),
            datatype="ci16_le")
        info = self.assert_holds(path, X, step=1e-4, note="ends before.*500000 samples were lost")
        self.assertEqual([(each.first_sample, each.lost_samples) for each in info.captures],
                         [(0, 0), (40, 500_000), (70, 0)])
        [(samples, tags)] = heard(cldsp.recording_source(path, "", True, 30, 20), 25)
        self.assert_close(samples, X[[*range(30, 50), *range(30, 35)]], 1e-4)
        self.assertEqual(
            [(offset, key, (value[0], round(value[1], 9)) if key == "rx_time" else value)
             for offset, key, value in tags],
            [(offset, *each) for offset, centre, time in (
                (0, 1e8, (NOON, 0.50003)), (10, 2e8, (NOON + 1, 0.00004)),
                (20, 1e8, (NOON, 0.50003)))
             for each in (("rx_freq", centre), ("rx_rate", RATE), ("rx_time", time))])

    def test_headers_between_captures_and_an_offset(self):
        self.write("Raw.bin",
                   b"abc" + packed(X[:40], "cf32") + b"d" + packed(X[40:], "cf32") + b"ef")
        self.assert_holds(self.write("a.sigmf-meta", metadata(
            [capture(1000, header_bytes=3), capture(1040, header_bytes=1)], datatype="cf32_le",
            dataset="raw.BIN", trailing_bytes=2, offset=1000)), X)

    def test_collections_and_archives(self):
        self.sigmf(X, name="one")
        self.sigmf(packed(-X[9:], "cs16"), name="two é", datatype="ci16_le", sample_rate=5)
        holds = functools.partial(self.assert_holds, step=1e-4, note="different lengths or rates")
        names = sorted(os.listdir(self.folder))
        collection = self.write("all.sigmf-collection", json.dumps({"collection": {
            "core:streams": [{"name": "two é", "hash": ""}, ["one", ""]]}}))
        holds(collection, -X[9:], X)
        self.assertEqual(cldsp.describe_recording(collection, channel=1).sample_rate, RATE)
        for packing in support.by_size(["gz"], ["", "xz", "bz2"]):
            for extra, expected in ([], (X, -X[9:])), ([collection.name], (-X[9:], X)):
                path = self.folder / f"all.sigmf.{packing}".rstrip(".")
                with self.subTest(packing), tarfile.open(path, f"w:{packing}") as archive:
                    for name in names + extra:
                        archive.add(self.folder / name, f"all/{name}")
                    archive.close()
                    holds(path, *expected)
        with zipfile.ZipFile(self.folder / "a.sigmf.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name in names:
                archive.write(self.folder / name, name)
        holds(self.folder / "a.sigmf.zip", X, -X[9:])
        [(again, _)] = heard(cldsp.recording_source(path, "", True, 50, 3, channels=[1]), 7)
        self.assert_close(again, np.resize(X[50:53], 7), 0)

    def test_an_archive_that_is_cut_short(self):
        x = support.noise(100_000)
        meta = self.sigmf(x)
        for packing in "", "gz":
            path = self.folder / f"all.sigmf.{packing}".rstrip(".")
            with tarfile.open(path, f"w:{packing}") as archive:
                for each in meta, meta.with_suffix(".sigmf-data"):
                    archive.add(each, each.name)
            os.truncate(path, 400_000)
            length = cldsp.describe_recording(path).length
            self.assertGreater(length, 40_000)
            self.assert_holds(path, x[:length], note="cut short")

    def test_a_flipped_bit_in_an_archive_is_an_error(self):
        files = {"a.sigmf-meta": metadata().encode(),
                 "a.sigmf-data": packed(np.round(support.noise(40_000) * 20) / 128, "cs16")}
        for packing in "gz", "bz2", "xz", "zip":
            good = archive(files, packing)
            for at in np.linspace(1000, len(good) - 1000, 6, dtype=int):
                with self.subTest(packing, at=at):
                    bad = good[:at] + bytes([good[at] ^ 16]) + good[at + 1:]
                    self.assert_refused("damaged", cldsp.recording_source,
                                        self.write(f"a.sigmf.{packing}", bad))

    def test_the_limit_on_metadata_covers_all_files(self):
        def header(name, size):
            member = tarfile.TarInfo(name)
            member.size = size
            return member.tobuf()

        path = self.write("a.sigmf.gz", gzip.compress(
            header("a.sigmf-meta", 2 << 20) + bytes(2 << 20) + header("b.sigmf-meta", 255 << 20)))
        self.assert_refused("limit of 256 MiB for a whole archive", cldsp.describe_recording, path)

    @support.not_small
    def test_many_annotations_and_keys(self):
        """In quadratic time this would take minutes."""
        self.sigmf(X)
        text = json.dumps({"global": {"core:datatype": "cf32_le", "core:hw": "NaN, [\""},
                           "annotations": [{}] * 400_000,
                           "x": dict.fromkeys(map(str, range(100_000)))})
        self.assertTrue(cldsp.describe_recording(self.write("a.sigmf-meta", text)).metadata == text)

    def test_extensions_that_only_describe(self):
        self.assert_holds(self.sigmf(X, extensions=[
            {"name": name, "version": "1.0.0", "optional": False}
            for name in ("antenna", "capture_details", "ntia-sensor")]), X)

    def test_metadata_as_programs_and_editors_save_it(self):
        self.sigmf(X)
        for encoding in "utf-8-sig", "utf-16", "cp1252":
            text = metadata(author="Zoë", sample_rate="1e6", hw=float("nan")).encode(encoding)
            info = cldsp.describe_recording(self.write("a.sigmf-meta", text))
            self.assertEqual((info.sample_rate, json.loads(info.metadata)["global"]["core:author"]),
                             (RATE, "Zoë"))

    def test_what_cannot_be_read_is_refused(self):
        extension = {"name": "secret", "version": "1.0.0"}
        self.assert_holds(self.sigmf(X, extensions=[{**extension, "optional": True}]), X)
        for cause, text in (
                ('extension "secret"', metadata(extensions=[{**extension, "optional": False}])),
                ("not valid JSON.*line 1", "{,"), ('no "global"', "[]"), ("nested", "[" * 10 ** 6),
                ('datatype is "ci12"', metadata(datatype="ci12")),
                ("num_channels is 0", metadata(num_channels=0)),
                ('sample_rate is "2,4"', metadata(sample_rate="2,4")),
                ("not in the order", metadata([capture(0), capture(9), capture(5)])),
                ("header_bytes is -1", metadata([capture(0, header_bytes=-1)])),
                ("b.bin: No such file", metadata(dataset="b.bin"))):
            self.assert_refused(cause, cldsp.describe_recording, self.write("a.sigmf-meta", text))
        self.assert_refused("published without samples", cldsp.describe_recording,
                            self.write("b.sigmf-meta", metadata(metadata_only=True)))
        self.assert_refused("lists no recording", cldsp.describe_recording,
                            self.write("b.sigmf-collection", '{"collection": {}}'))


class qa_pipes(RecordingTest):
    def test_standard_input(self):
        with self.piped_in(packed(X, "cu8")):
            info = cldsp.describe_recording("-", "cu8")
            self.assertEqual((info.is_pipe, info.length), (True, None))
            [(samples, _)] = heard(cldsp.recording_source("-", "cu8", start=7))
        self.assert_close(samples, X[7:], half_step("cu8"), 1)


if __name__ == "__main__":
    support.main()
