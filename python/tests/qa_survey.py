# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp-survey: its findings against NumPy, the files that it reads, and its errors."""

import json
import os
import signal
import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from gnuradio.cldsp.survey import command, noise_floor, scene
from gnuradio.cldsp.survey.flowgraph import Flowgraph, low_pass
from gnuradio.cldsp.survey.plan import Plan, Settings
from gnuradio.cldsp.survey.recording import open_recording
from gnuradio.fft import window

import support
from file_formats import RATE, auxi, capture, metadata, packed, wav
from planting import Band
from qa_correlators import band_limited
from recorded import FolderTest, call_main
from support import noise, tone

SIGNAL = 0.5 * tone(20000, 0.1234) + 0.02 * noise(20000)  # -6.02 dBFS at 123.4 kHz


class SurveyTest(FolderTest):
    def call(self, *arguments):
        return call_main(command.main, arguments)

    def survey(self, *arguments):
        status, out, err = self.call("--json", "--no-plot", *arguments)
        self.assertEqual(status, 0, err)
        return json.loads(out)

    def assert_finds_signal(self, *arguments, center=0.0):
        [found] = self.survey(*arguments)["signals"]
        self.assertAlmostEqual(found["frequency_hz"], center + 123.4e3, delta=5)
        self.assertAlmostEqual(found["power_dbfs"], -6.02, delta=0.02)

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

    def test_a_carrier_does_not_hide_the_delay(self):
        common, carrier = 0.05 * noise(50000), 0.3 * tone(50000, 0.1234)
        paths = [self.write(f"{lag}a_1Msps.cf32", packed(np.roll(common, lag) + carrier, "cf32"))
                 for lag in (0, 50)]
        pair = self.survey(*paths)["comparison"]
        self.assertAlmostEqual(pair["delay_samples"], 50, delta=0.05)
        self.assertEqual(pair["weighting"], "phat")
        self.assertIn("Try --weighting phat",
                      self.call("--no-plot", "--weighting", "none", *paths)[1])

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


class qa_list(SurveyTest):
    def listed(self, x, *options):
        x = x + 0.003 * noise(len(x))
        found = self.survey(self.write("a_250ksps.cf32", packed(x, "cf32")), *options)
        return [each["frequency_hz"] for each in found["signals"]], found["signals_left_out"]

    def test_how_many_are_left_out(self):
        x = sum(0.05 * tone(50000, (n - 8) / 20) for n in range(16))
        for options, counts in ((), (10, 6)), (("--signals", 0), (16, 0)), (
                ("--signals", 3), (3, 13)), (("--threshold", 60), (0, 0)):
            frequencies, left_out = self.listed(x, *options)
            self.assertEqual((len(frequencies), left_out), counts)
        self.assertIn("6 more left out", self.call(self.folder / "a_250ksps.cf32", "--no-plot")[1])

    def test_a_crowded_band_is_listed_and_annotated_whole(self):
        f = np.fft.fftfreq(1 << 17, 1 / 2e6)
        used = (abs(f % 120e3 - 60e3) < 50e3) & (abs(f) < 960e3)
        x = np.fft.ifft(np.fft.fft(0.003 * noise(len(f))) * np.where(used, 31.6, 1))
        found = self.survey(self.write("a_2Msps.cf32", packed(x, "cf32")),
                            "--annotate", self.folder / "a.sigmf-meta")
        self.assertEqual((len(found["signals"]), found["signals_left_out"]), (10, 6))
        written = json.loads((self.folder / "a.sigmf-meta").read_text())["annotations"]
        self.assert_close([each["core:freq_lower_edge"] for each in written],
                          np.arange(-950e3, 900e3, 120e3), 2e3, 1)

    def test_the_floor_is_the_noise_between_signals_and_not_a_stop_band(self):
        f = np.linspace(-0.5, 0.5, 1024)
        carrier, ripple = 1e3 * (abs(f - 0.1) < 0.002), np.random.default_rng(0).gamma(99, 1 / 99,
                                                                                       len(f))
        for name, shape in {"noise": 1, "crowded": 1 + 1e3 * (f % 0.06 > 0.006),
                            "one wide signal": 1 + 1e3 * (abs(f) < 0.42),
                            "narrow filter": np.where(abs(f) < 0.3, 1 + carrier, 1e-4),
                            "sloping edges": 1 / (1 + (f / 0.35) ** 24),
                            "notch": np.where(abs(f) < 0.003, 1e-3, 1 + carrier)}.items():
            with self.subTest(name):
                self.assertAlmostEqual(noise_floor.estimate(shape * ripple, 10, False), 1,
                                       delta=0.1)

    def test_a_keyed_carrier_is_one_signal_and_its_neighbour_another(self):
        bits = np.random.default_rng(3).integers(0, 2, 2000)
        for name, keying in (("plain", np.repeat(bits, 100)),
                             ("pulse widths", np.repeat([[1, bit, 0] for bit in bits], 35)),
                             ("square", np.resize(np.repeat([0, 1], 12), 200_000))):
            with self.subTest(name):
                x = 0.5 * keying * tone(len(keying), 0.04)
                self.assert_close(self.listed(x)[0], [10e3], 0.05)
                both = self.listed(x + 0.03 * tone(len(x), -0.293))[0]
                self.assert_close(both, [-73250, 10e3], 0.01)

    def test_bursts_have_their_times_and_their_power_while_on(self):
        band = (Band(2).add(0.3, 0.02, 100e3, 10e3, 26).add(1, 0.2, -150e3, 20e3, 26)
                .add(0, 2, 50e3, 5e3, 20, "tone"))
        path = self.write("a_1Msps.cf32", band.samples.tobytes())
        notes = self.folder / "a.sigmf-meta"
        for options in ("--annotate", notes), ("--annotate", notes, "--decimate", 2):
            found = self.survey(path, *options)["signals"]
            self.assertEqual([each["burst"] for each in found], [True, False, True])
            for row, planted in zip(found, sorted(band.planted, key=lambda each: each[2])):
                self.assert_close([row["start_s"], row["duration_s"]], planted[:2], 0.002, 1)
                self.assertAlmostEqual(row["power_dbfs"], planted.power_dbfs, delta=0.3)
            self.assert_close([[each["core:sample_start"], each["core:sample_count"]]
                               for each in json.loads(notes.read_text())["annotations"]],
                              [[0, 2e6], [3e5, 2e4], [1e6, 2e5]], 2000, 1)
        self.assertEqual({each["burst"] for each in self.survey(path, "--no-bursts")["signals"]},
                         {False})

    def test_a_burst_is_not_listed_again_as_steady_signals(self):
        band = Band(1).add(0, 0.01, 100e3, 10e3, 45).add(0.5, 0.05, 495e3, 40e3, 35)
        found = self.survey(self.write("a_1Msps.cf32", band.samples.tobytes()))["signals"]
        self.assertEqual({each["burst"] for each in found}, {True})

    def test_a_dc_spike_hides_no_burst(self):
        x = Band(0.5).add(0.1, 0.05, 1e3, 10e3, 20).samples + 0.1
        found = self.survey(self.write("a_1Msps.cf32", packed(x, "cf32")))["signals"]
        self.assertEqual(sorted(each["burst"] for each in found), [False, True])

    @support.not_quick
    def test_bursts_in_a_pipe_of_several_tiles(self):
        band = Band(30, 200e3).add(10.4, 0.2, 30e3, 10e3, 15).add(29.5, 0.1, -30e3, 10e3, 15)
        found = json.loads(subprocess.run(
            ["cldsp-survey", "-", "--format", "cs16", "--rate", "200k", "--json", "--no-plot"],
            input=packed(band.samples, "cs16"), capture_output=True, check=True).stdout)["signals"]
        self.assert_close([[each["start_s"], each["duration_s"]] for each in found],
                          [[29.5, 0.1], [10.4, 0.2]], 0.003, 1)

    def test_weak_channels_beside_a_strong_one_stay_apart(self):
        for levels in ([1, 1, 50, 1, 1], [2] * 8 + [3] + [2] * 7,
                       np.random.default_rng(1).uniform(2, 4, 16)):
            x = sum(level / 100 * tone(50000, (n - 8) / 20) for n, level in enumerate(levels))
            self.assertEqual(len(self.listed(x, "--signals", 0)[0]), len(levels))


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

    def notes(self, *arguments):
        return " ".join(self.survey(*arguments)["recordings"][0]["notes"])

    def test_wav_with_and_without_options(self):
        path = self.write("a.wav", wav(SIGNAL, "cf32", auxi(7_000_000)))
        self.assert_finds_signal(path, center=7e6)
        self.assert_finds_signal(path, "--format", "cf32", "--rate", "1M", "--start", 0.001,
                                 center=7e6)

    def test_real_samples_have_half_a_band(self):
        self.assert_finds_signal(self.write("a_1Msps.rf32", packed(SIGNAL, "rf32")))

    def test_an_ambiguous_centre_names_its_option(self):
        path = self.write("a_433_920MHz_1Msps.cf32", packed(SIGNAL, "cf32"))
        self.assertIn("pass --center", self.notes(path))
        self.assertEqual(self.notes(path, "--center", "433.92M"), "")

    def test_captures(self):
        self.write("a.sigmf-data", packed(np.concatenate([SIGNAL] * 3), "cs16"))
        path = self.write("a.sigmf-meta", metadata([
            capture(0, frequency=1e8), capture(20000, frequency=1e8 + 0.01, global_index=20100),
            capture(40000, frequency=2e8)]))
        self.assertEqual(self.survey(path)["recordings"][0]["samples"], 40000)
        self.assertRegex(self.notes(path), "100 samples were lost.*retuned in capture 2.*--capture")
        self.assert_finds_signal(path, "--capture", 0, center=1e8)
        self.assert_finds_signal(path, "--capture", 2, center=2e8)
        self.assert_finds_signal(path, "--start", 0.041, center=2e8)
        self.assert_fails("are 0 to 2", path, "--capture", 3)

    def test_channels(self):
        common = 0.5 * noise(20000)
        self.write("a.sigmf-data", packed(np.c_[SIGNAL, common, np.roll(common, 9)], "cf32"))
        path = self.write("a.sigmf-meta", metadata([], datatype="cf32_le", num_channels=3))
        self.assert_finds_signal(path)
        self.assertIn("--channel", self.notes(path))
        self.assertAlmostEqual(self.survey(path, "--channel", "1,2")["comparison"]["delay_samples"],
                               9, delta=0.01)

    def test_recordings_that_start_at_different_counts(self):
        for name, index in ("a", 0), ("b", 500):
            self.write(f"{name}.sigmf-data", packed(SIGNAL, "cs16"))
            self.write(f"{name}.sigmf-meta", metadata([capture(0, global_index=index)]))
        self.assertIn("500 samples later",
                      self.call("--no-plot", *(self.folder / n for n in "ab"))[2])

    def test_standard_input(self):
        known = "-", "--format", "cu8", "--rate", "1M"
        with self.piped_in(packed(SIGNAL, "cu8")):
            self.assert_finds_signal(*known)
        with self.piped_in(packed(SIGNAL, "cu8")):
            found = self.survey(*known, "--start", 0.001, "--duration", 0.01)
        self.assertEqual(found["recordings"][0]["samples"], 10000)
        with self.piped_in(b"ab"):
            self.assert_fails("1 samples to transform", *known, "--no-plot")
            self.assert_fails("standard input does not tell its format", "-")

    @support.not_quick
    def test_a_long_pipe_folds_the_waterfall(self):
        x = np.repeat(np.arange(1, 5) / 4, 30000) * tone(120000, 0.25)
        with self.piped_in(packed(x, "cf32")):
            plan = Plan([open_recording(Path("-"), "cf32", 1000)], Settings(fft_size=16))
            measured = Flowgraph(plan, "").run(lambda *progress: None)
        self.assertEqual((len(measured.waterfall), measured.row_seconds), (469, 0.256))
        self.assert_close(measured.waterfall[[0, 150, 300, -1], 12], (np.arange(1, 5) / 4) ** 2)

    def test_ctrl_c_ends_a_pipes_survey(self):
        with subprocess.Popen(["cldsp-survey", "-", "--format", "cf32", "--rate", "1M", "--json",
                               "--no-plot"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as survey:
            for _ in range(40):  # More than a pipe and its reader's ring hold
                survey.stdin.write(packed(0.5 * tone(500_000, 0.25), "cf32"))
            survey.send_signal(signal.SIGINT)
            found = json.load(survey.stdout)
        self.assertEqual(survey.returncode, 0)
        self.assertEqual(round(max(found["signals"], key=lambda each: each["power_dbfs"])
                               ["frequency_hz"]), 250_000)

    def test_annotations(self):
        def annotated(recording, name):
            self.survey(recording, "--annotate", self.folder / name, "--start", 0.001)
            return json.loads((self.folder / name).read_text("utf-8"))

        self.write("a.sigmf-data", packed(SIGNAL, "cs16"))
        own = {**json.loads(metadata(author="Zoë")), "annotations": [capture(5000, label="mine")]}
        path = self.write("a.sigmf-meta", json.dumps(own))
        for _ in range(2):
            written = annotated(path, path.name)
            found = written["annotations"].pop(0)
            self.assertEqual(written, own)
        self.assertEqual((found["core:sample_start"], found["core:sample_count"]), (1000, 19000))
        self.assertTrue(100.12e6 < found["core:freq_lower_edge"] < 100.1234e6
                        < found["core:freq_upper_edge"] < 100.127e6)

        sound = self.write("b.wav", wav(SIGNAL, "cs16", auxi(7_000_000), auxi(0)))
        edited = annotated(sound, "b.sigmf-meta")
        edited["annotations"].append(capture(5000, label="mine"))
        self.write("b.sigmf-meta", json.dumps(edited))
        self.assertEqual(annotated(sound, "b.sigmf-meta"), edited)
        self.assert_fails("overwrite other", path, "--annotate", self.folder / "b.sigmf-meta")
        self.assert_finds_signal(self.folder / "b.sigmf-meta", center=7e6)
        self.assertEqual(open_recording(self.folder / "b.sigmf-meta").samples, len(SIGNAL))
        self.assert_fails("overwrite other metadata", sound, "--no-plot", "--annotate", path)

    def test_picture_of_a_file_with_an_odd_name(self):
        name = os.fsdecode("$\\x$ 100% <é日本>".encode() + b"\xff_1Msps.CU8")
        picture = self.folder / "out.svg"
        status, _, err = self.call(self.write(name, packed(SIGNAL, "cu8")), "-o", picture)
        self.assertEqual(status, 0, err)
        for text in ("100% &lt;é日本&gt;", "Power (dBFS a bin)", "Time (ms)", "centre (kHz)"):
            self.assertIn(text, picture.read_text("utf-8"))

    @support.not_quick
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
        self.assert_fails("not a SigMF archive", self.write("a.sigmf", b"x" * 999))

    def test_metadata(self):
        self.write("a.sigmf-data", b"abcd")
        for pattern, text in (("not valid JSON.*line 1", "{,"),
                              ("must be above 0", metadata(sample_rate=0))):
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
