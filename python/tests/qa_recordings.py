# SPDX-License-Identifier: GPL-3.0-or-later
"""describe_recording and recording_source, on files made from each format's description."""

import functools
import gzip
import json
import os
import tarfile
import zipfile

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr

import support
from recorded import RATE, FolderTest, auxi, capture, chunk, metadata, packed, wav

X = (0.9 * support.noise(101 if support.SMALL else 5003)).astype(np.complex64)
NOON = 1704110400  # On 1 January 2024


def heard(source, count=10 ** 7):
    """Each output's samples, and its tags."""
    graph, sinks = gr.top_block(), []
    for port in range(source.output_signature().min_streams()):
        sinks.append(support.sink(np.complex64))
        graph.connect((source, port), blocks.head(8, count), sinks[-1])
    graph.run()
    assert source.last_error() == "", source.last_error()
    return [(np.array(each.data()),
             sorted((tag.offset, str(tag.key), pmt.to_python(tag.value)) for tag in each.tags()))
            for each in sinks]


class RecordingTest(FolderTest):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)
        gr.logging().set_default_level(gr.log_levels.off)

    def assert_holds(self, path, *expected, step=1e-7, note=None):
        """`step` is the most that packing rounded a sample by."""
        info = cldsp.describe_recording(path)
        self.assertEqual((info.channels, info.length), (len(expected), len(expected[0])))
        self.assertRegex(" ".join(info.notes), note or "^$")
        for (actual, _), wanted in zip(heard(cldsp.recording_source(path)), expected, strict=True):
            self.assert_close(actual, wanted, max(step, 1e-7), 1)
        return info

    def sigmf(self, samples, *captures, name="a", **fields):
        self.write(f"{name}.sigmf-data",
                   samples if isinstance(samples, bytes) else packed(samples, "cf32"))
        return self.write(f"{name}.sigmf-meta",
                          metadata(captures, **{"datatype": "cf32_le", **fields}))


def half_step(name):
    return 0 if name[1] == "f" else 0.72 / 2 ** (int(name[2:].partition("_")[0]) - 1)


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
                ("a_10GHz.wav", {"before": auxi(10 ** 10 % 2 ** 32)}, 1e10), ("a.wav", {}, None)):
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
        path = self.sigmf(packed(X / 256, "cs32"), {**capture(0), "sdrangel:sample_rate": 48000},
                          datatype="ci32_le", **{"sdrangel:rx_bits": 24})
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

    def test_metadata_as_programs_and_editors_save_it(self):
        self.sigmf(X)
        for encoding in "utf-8-sig", "utf-16", "cp1252":
            text = metadata(author="Zoë", sample_rate="1e6", hw=float("nan")).encode(encoding)
            self.assertEqual(cldsp.describe_recording(self.write("a.sigmf-meta", text)).sample_rate,
                             RATE)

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
