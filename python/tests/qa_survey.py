# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp-survey: its findings against NumPy, the files that it reads, and its errors."""

import contextlib
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from gnuradio.cldsp.survey import command, scene
from gnuradio.cldsp.survey.flowgraph import Flowgraph, low_pass
from gnuradio.cldsp.survey.plan import Plan, Settings
from gnuradio.cldsp.survey.recording import open_recording
from gnuradio.fft import window

import support
from qa_correlators import band_limited
from support import noise, tone

RATE = 1e6
SIGNAL = 0.5 * tone(20000, 0.1234) + 0.02 * noise(20000)  # -6.02 dBFS at 123.4 kHz


def packed(samples, name):
    values = samples.astype(np.complex64).view(np.float32)
    if name == "cf32":
        return values.tobytes()
    scale, offset, dtype = {"cs16": (32768, 0, "<i2"), "cs8": (128, 0, "i1"),
                            "cu8": (127.5, 127.5, "u1")}[name]
    return np.round(values * scale + offset).astype(dtype).tobytes()


def metadata(captures=({"core:sample_start": 0, "core:frequency": 100e6},), **fields):
    fields = {"datatype": "ci16_le", "sample_rate": RATE, **fields}
    return json.dumps({"global": {f"core:{key}": value for key, value in fields.items()},
                       "captures": captures}, ensure_ascii=False)


class SurveyTest(support.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, data):
        path = self.folder / name
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    def call(self, *arguments):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                status = command.main([str(each) for each in arguments])
            except SystemExit as stop:
                status = stop.code
        return status, out.getvalue(), err.getvalue()

    def survey(self, *arguments):
        status, out, err = self.call("--json", "--no-plot", *arguments)
        self.assertEqual(status, 0, err)
        return json.loads(out)

    def assert_finds_signal(self, *arguments, center=0.0):
        [signal] = self.survey(*arguments)["signals"]
        self.assertAlmostEqual(signal["frequency_hz"], center + 123.4e3, delta=5)
        self.assertAlmostEqual(signal["power_dbfs"], -6.02, delta=0.02)

    def assert_fails(self, pattern, *arguments):
        status, out, err = self.call(*arguments)
        self.assertIn(status, (1, 2))
        self.assertEqual(out, "")
        self.assertRegex(err, pattern)


class qa_findings(SurveyTest):
    def assert_spectra_match_numpy(self, recording, samples):
        plan = Plan([recording], Settings())
        measured = Flowgraph(plan, "").run(lambda *progress: None)
        taper = np.array(window.blackman_harris(1024))
        frames = np.lib.stride_tricks.sliding_window_view(samples, 1024)[::512]
        self.assertLess(len(frames) - plan.spectra * plan.average, plan.average)
        frames = frames[:plan.spectra * plan.average]
        powers = np.fft.fftshift(np.abs(np.fft.fft(frames * taper) / taper.sum()) ** 2, axes=1)
        self.assert_close(measured.mean, powers.mean(axis=0))
        self.assert_close(measured.peak, powers.max(axis=0))
        step = plan.average * plan.spectra_per_row
        self.assert_close(measured.waterfall,
                          [powers[at:at + step].mean(axis=0) for at in range(0, len(powers), step)])
        return plan

    def test_spectra_of_a_real_recording(self):
        path = support.recording("adsb_2Msps.cu8")
        samples = ((np.fromfile(path, np.uint8) - 127.5) / 127.5).view(np.complex128)
        self.assert_spectra_match_numpy(open_recording(path), samples)

    def test_rows_that_gather_several_spectra(self):
        samples = noise(600000) * np.linspace(0, 1, 600000, dtype=np.float32)
        recording = open_recording(self.write("a.cf32", samples.tobytes()), None, RATE)
        with mock.patch("gnuradio.cldsp.survey.plan._MAX_DEVICE_AVERAGE", 1):
            self.assertEqual(self.assert_spectra_match_numpy(recording, samples).spectra_per_row, 3)

    def test_results_stay_small_for_any_length(self):
        recording = open_recording(self.write("a.cu8", b"ab"), None, RATE)
        plan = Plan([replace(recording, samples=10 ** 13)], Settings())
        self.assertLessEqual(plan.spectra / plan.spectra_per_row, 500)
        self.assertLessEqual(plan.samples / plan.frame_length / plan.frame_step, 1000)

    def test_filter_keeps_its_promise(self):
        for decimation in (2, 7, 100):
            gain = 20 * np.log10(np.abs(np.fft.rfft(low_pass(decimation), 1 << 17)) + 1e-12)
            bands = np.fft.rfftfreq(1 << 17) * decimation
            self.assertLess(np.max(np.abs(gain[bands <= 0.4])), 0.01)
            self.assertLess(np.max(gain[bands >= 0.5]), -75)

    def test_tuning_below_the_centre(self):
        path = self.write("a.cf32", packed(np.conj(SIGNAL), "cf32"))
        found = self.survey(path, "--rate", "1M", "--tune", "-100k", "--decimate", 2)
        self.assertEqual((found["center_freq_hz"], found["span_hz"]), (-100e3, 500e3))
        self.assertAlmostEqual(found["signals"][0]["frequency_hz"], -123.4e3, delta=5)

    def test_nothing_is_found_outside_the_recorded_band(self):
        path = self.write("a_1Msps.cf32", packed(SIGNAL, "cf32"))
        self.assertEqual(self.survey(path, "--tune", "-450k")["signals"], [])
        self.assert_finds_signal(path, "--tune", "450k")
        self.assertEqual(self.call(path, "--tune", "500k", "-o", self.folder / "a.png")[0], 0)

    def test_start_and_duration(self):
        other = tone(5000, -0.3)
        path = self.write("a_1Msps.cf32", packed(np.concatenate([other, SIGNAL, other]), "cf32"))
        self.assert_finds_signal(path, "--start", 0.005, "--duration", 0.02)

    def test_earlier_and_shorter_second_receiver(self):
        common = noise(50000)
        first = self.write("a_1Msps.cf32", packed(common, "cf32"))
        second = self.write("b_1Msps.cs16", packed(common[300:] * 0.5 * np.exp(-2j), "cs16"))
        pair = self.survey(first, second)["comparison"]
        self.assertAlmostEqual(pair["delay_samples"], -300, delta=0.01)
        self.assertAlmostEqual(pair["delay_seconds"], -300e-6, delta=1e-8)
        self.assertAlmostEqual(pair["phase_radians"], -2, delta=0.01)
        self.assertEqual(pair["frames_agreeing"], pair["frames"])
        self.assertFalse(pair["carrier_dominates"])

    @support.not_quick
    def test_carrier_is_pointed_out_and_phat_sees_past_it(self):
        common, carrier = 0.05 * noise(50000), 0.3 * tone(50000, 0.1234)
        paths = [self.write(f"{lag}a_1Msps.cf32", packed(np.roll(common, lag) + carrier, "cf32"))
                 for lag in (0, 50)]
        self.assertIn("Try --weighting phat", self.call("--no-plot", *paths)[1])
        pair = self.survey(*paths, "--weighting", "phat")["comparison"]
        self.assertAlmostEqual(pair["delay_samples"], 50, delta=0.05)

    def test_unrelated_receivers_give_no_delay(self):
        paths = [self.write(f"{seed}a_1Msps.cf32", noise(50000, seed=seed).tobytes())
                 for seed in (1, 2)]
        self.assertIsNone(self.survey(*paths)["comparison"])

    @support.not_quick
    def test_narrow_signals_give_a_delay_only_if_there_is_one_within_reach(self):
        def compare(first, second):
            return self.survey(*(self.write(f"{name}_1Msps.cf32", packed(each, "cf32"))
                                 for name, each in (("a", first), ("b", second))))["comparison"]
        x = band_limited(200000, 0.01)
        self.assertIsNone(compare(x, np.roll(x, 100000)))
        self.assertIsNone(compare(x, np.roll(x, 1060)))
        for delay in 40, -1024:
            self.assertAlmostEqual(compare(x, np.roll(x, delay))["delay_samples"], delay, delta=0.1)

    @support.not_quick
    def test_scene_without_matplotlib(self):
        self.write("matplotlib.py", "raise SystemExit('Matplotlib was imported')")
        # GNU Radio itself may be found only through the rest of the path.
        path = os.pathsep.join([str(self.folder), os.environ.get("PYTHONPATH", "")])
        done = subprocess.run(["cldsp-survey", "--json", "--no-plot"], capture_output=True,
                              env={**os.environ, "PYTHONPATH": path}, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        found = json.loads(done.stdout)
        self.assertEqual({each["passed"] for each in found["checks"]}, {True})
        self.assertAlmostEqual(found["comparison"]["delay_samples"], 37.3, delta=0.05)

    def test_scene_notices_a_missing_filter(self):
        with mock.patch("gnuradio.cldsp.survey.flowgraph.low_pass", lambda decimation: [1.0]):
            status, out, _ = self.call("--no-plot")
        self.assertEqual(status, 1)
        self.assertRegex(out, "signals in the band.*FAILED")

    @support.not_quick
    def test_scene_notices_swapped_receivers(self):
        write = scene.write
        with mock.patch.object(scene, "write", lambda folder: write(folder)[::-1]):
            self.assertRegex(self.call("--no-plot")[1], "delay, samples.*FAILED")


class qa_files(SurveyTest):
    def test_raw_formats(self):
        for name in ("cf32", "cs16", "cs8", "cu8"):
            with self.subTest(name):
                self.assert_finds_signal(self.write(f"a_1Msps.{name}", packed(SIGNAL, name)))

    def test_rates_in_names(self):
        for name, rate in ("adsb_1090_2Msps", 2e6), ("20240101_120000_2Msps", 2e6), \
                ("run_3_2.4Msps", 2.4e6):
            self.assertEqual(open_recording(self.write(f"{name}.cu8", b"xx")).sample_rate, rate)

    def test_options_beat_the_name(self):
        path = self.write("a_2Msps.cu8", packed(SIGNAL, "cs16") + b"x")
        self.assert_finds_signal(path, "--format", "CS16", "--rate", "1e6", "--center", "7 MHz",
                                 center=7e6)

    def test_sigmf_by_any_of_its_names(self):
        self.write("v1.2.sigmf-data", packed(SIGNAL, "cs16"))
        self.write("v1.2.sigmf-meta", metadata())
        with tarfile.open(self.folder / "all.sigmf", "w") as archive:
            for name in ("v1.2.sigmf-meta", "v1.2.sigmf-data"):
                archive.add(self.folder / name, f"v1.2/{name}")
        for name in ("v1.2", "v1.2.sigmf-meta", "v1.2.sigmf-data", "all.sigmf"):
            with self.subTest(name):
                self.assert_finds_signal(self.folder / name, center=100e6)

    def test_sigmf_with_header_and_trailer(self):
        self.write("raw.bin", b"\x7f" * 4099 + packed(SIGNAL, "cs16") + b"\x7f" * 8000)
        path = self.write("a.sigmf-meta", metadata([{"core:header_bytes": 4099}],
                                                   dataset="raw.bin", trailing_bytes=8000))
        self.assert_finds_signal(path)
        self.assertEqual(open_recording(path).samples, len(SIGNAL))

    def test_sigmf_as_editors_save_it(self):
        self.write("a.sigmf-data", b"abcd")
        for encoding in ("utf-8-sig", "utf-16", "cp1252"):
            text = metadata(author="Zoë", sample_rate="1e6").encode(encoding)
            self.assertEqual(open_recording(self.write("a.sigmf-meta", text)).sample_rate, RATE)

    def test_picture_of_a_file_with_an_odd_name(self):
        name = os.fsdecode("$\\x$ 100% <é日本>".encode() + b"\xff_1Msps.CU8")
        picture = self.folder / "out.svg"
        status, _, err = self.call(self.write(name, packed(SIGNAL, "cu8")), "-o", picture)
        self.assertEqual(status, 0, err)
        for text in ("100% &lt;é日本&gt;", "Power (dBFS a bin)", "Time (ms)", "centre (kHz)"):
            self.assertIn(text, picture.read_text("utf-8"))

    def test_picture_of_silence(self):
        picture = self.folder / "out.png"
        self.assertEqual(self.call(self.write("a_1Msps.cs8", bytes(2048)), "-o", picture)[0], 0)
        self.assertEqual(picture.read_bytes()[:4], b"\x89PNG")


class qa_errors(SurveyTest):
    def test_files(self):
        self.assert_fails("absent.cu8: No such file", self.folder / "absent.cu8")
        self.assert_fails("is a folder", self.folder)
        self.assert_fails("holds no samples", self.write("a_1Msps.cu8", b"x"))
        self.assert_fails("pass --format", self.write("a.bin", b"xx"))
        for name in ("a.cu8", "a_2,4Msps.cu8", "a_2_4Msps.cu8"):
            self.assert_fails("--rate", self.write(name, b"xx"))
        self.assert_fails("really cf32", self.write("a_1Msps.cf32", b"\xff" * 80000), "--no-plot")
        self.assert_fails("not an uncompressed SigMF archive", self.write("a.sigmf", b"x" * 999))

    def test_metadata(self):
        self.write("a.sigmf-data", b"abcd")
        for pattern, text in (
                ("not valid JSON.*line 1", "{,"), ('no "global"', "[]"),
                ('datatype is "ci16_be"', metadata(datatype="ci16_be")),
                ("num_channels is 2", metadata(num_channels=2)),
                ('sample_rate is "2,4"', metadata(sample_rate="2,4")),
                ("must be above 0", metadata(sample_rate=0)),
                ("frequency changes", metadata([{"core:frequency": 1}, {"core:frequency": 2}]))):
            self.assert_fails(pattern, self.write("a.sigmf-meta", text))

    def test_options(self):
        path = self.write("a_1Msps.cu8", packed(SIGNAL, "cu8"))
        self.assert_fails("covers -500 kHz to 500 kHz", path, "--tune", "600k")
        self.assert_fails("200 samples to transform", path, "--decimate", 100)
        self.assert_fails("lasts 0.02 s", path, "--start", 1)
        self.assert_fails("'2,4M' is not a number", path, "--rate", "2,4M")
        self.assert_fails("sample rates are", path, self.write("b_2Msps.cu8", b"xx"))
        self.assert_fails("no such device", path, "--no-plot", "--device", "no such device")
        self.assert_fails("--tune needs a recording", "--tune", "1k")

    def test_output(self):
        path = self.write("a_1Msps.png", packed(SIGNAL, "cu8"))
        known = (path, "--format", "cu8")
        self.assert_fails("overwrite the recording", *known, "-o", path)
        self.assert_fails("cannot be written", *known, "-o", self.folder / "absent" / "a.png")
        self.assert_fails("must end in", *known, "-o", self.folder / "a.txt")
        with mock.patch.dict(sys.modules, {"gnuradio.cldsp.survey.picture": None}):
            self.assert_fails("needs Matplotlib", *known)


if __name__ == "__main__":
    support.main()
