# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp-scan: what it finds of planted signals, the files that it writes, and bad input."""

import gzip
import io
import json
import os
import sqlite3
import tarfile
from unittest import mock

import numpy as np
from gnuradio import cldsp
from gnuradio.cldsp.scan import journal
from PIL import Image

import support
from file_formats import auxi, capture, metadata, packed, wav
from planting import Band
from scanning import ScanTest


class qa_finds(ScanTest):
    def test_the_faintest_that_are_promised(self):
        band = Band(0.4 if support.QUICK else 3).scatter(0.1, (0.01, 0.01), (5e3, 5e3), 10)
        rows = self.scan_band(band)
        found = sum(any(map(each.is_in, rows)) for each in band.planted)
        self.assertGreater(found, 0.98 * len(band.planted))
        self.assertLess(len(rows), 1.01 * len(band.planted))

    def test_kinds_of_signal_have_their_times_bands_and_powers(self):
        for kind in "noise", "tone", "chirp", "fm":
            with self.subTest(kind):
                self.assert_finds(Band(0.45).scatter(0.15, (0.02, 0.1), (10e3, 50e3), 25, [kind]))

    @support.not_quick
    def test_a_high_rate(self):
        self.assert_finds(Band(0.3, 20e6).add(0.05, 0.01, 3e6, 5e3, 13).add(0, 0.3, 6e6, 2e5, 10)
                          .add(0.14, 0.02, -4e6, 2e6, 10), decibels=2)

    def test_bursts_of_a_few_milliseconds(self):
        self.assert_finds(Band(0.3).scatter(0.05, (0.003, 0.005), (20e3, 50e3), 20), decibels=1.5)

    def test_side_lobes_and_the_tones_of_fsk_belong_to_their_signals(self):
        self.assert_finds(Band(0.6).add(0.05, 0.08, -200e3, 20e3, 25, "bpsk")
                          .add(0.15, 0.05, 100e3, 60e3, 15, "fsk")
                          .add(0.25, 0.1, 300e3, 9e3, 15, "fsk")
                          .add(0.4, 0.05, 50e3, 5e3, 60, "tone"))

    def test_a_crowded_band(self):
        band = Band(0.8)
        for channel in range(-20, 20):
            start = band.random.uniform(0, 0.2)
            for duration in band.random.uniform(0.03, 0.25, 2):
                band.add(start, duration, channel * 12.5e3 + 3e3, 8e3, band.random.uniform(10, 25))
                start += duration + 0.03
        self.assert_finds(band)

    def test_channels_that_fall_away_from_the_strongest_are_not_its_side_lobes(self):
        band = Band(0.3)
        for channel, snr in enumerate((18, 24, 30, 24, 18)):
            band.add(0, 0.3, 100e3 + 25e3 * channel, 16e3, snr)
        self.assert_finds(band)

    def test_a_carrier_at_the_centre_for_most_of_the_time(self):
        band = Band(0.5).add(0.1, 0.33, 0, 5e3, 30, "tone")
        band.samples += 0.01j
        self.assert_finds(band)

    def test_rounding_errors_are_no_signals(self):
        band = Band(0.3)
        band.samples[:] = 0
        self.assert_finds(band.add(0.1, 0.05, 100e3, 10e3, 30))

    def test_steady_signals_a_burst_across_one_and_a_dc_spike(self):
        band = (Band(1).add(0, 1, -300e3, 150e3, 12).add(0, 1, 200.3e3, 5e3, 25, "tone")
                .add(0.2, 0.02, 200e3, 100e3, 15).add(0.5, 0.1, 0, 10e3, 12)
                .add(0.8, 0.05, 0, 5e3, 20, "tone"))
        band.samples += 0.2 + 0.1j
        self.assert_finds(band)

    def test_the_floor_follows_the_band(self):
        for name, gain in support.sample(list({
                "ripple and edges": lambda f: 10 ** (0.15 * np.sin(19 * f))
                / np.sqrt(1 + (f / 0.42) ** 40),
                "notch": lambda f: np.where(abs(f) < 0.004, 0.03, 1),
                "tilt": lambda f: 10 ** (0.6 * f),
                "stop band": lambda f: np.where(abs(f) < 0.4, 1, 0.01)}.items())):
            with self.subTest(name):
                self.assert_finds(Band(1).add(0, 1, 150e3, 150e3, 12).add(0, 1, -300e3, 5e3, 12)
                                  .add(0.5, 0.02, -150e3, 10e3, 10).shape(gain), decibels=6)

    def test_false_alarms_keep_to_their_rate(self):
        band = Band(2 if support.QUICK else 16)
        self.assertEqual(self.scan_band(band), [])
        allowed = 1e5 * 1e-9 * len(band.samples)
        self.assertTrue(allowed / 20 < len(self.scan_band(band, "--false-alarms", 1e5)) < allowed)

    def test_silence_and_a_dropout(self):
        band = Band(0.5).add(0.3, 0.05, 1e5, 2e4, 15)
        band.samples[50_000:200_000] = 0
        self.assert_finds(band)
        self.assertEqual(self.scan(self.write("zeros_1Msps.cf32", bytes(800_000))), [])

    def test_gap(self):
        band = Band(0.2).add(0.05, 0.02, 1e5, 2e4, 15).add(0.08, 0.02, 1e5, 2e4, 15)
        self.assert_finds(band)
        [both] = self.scan_band(band, "--gap", 0.02)
        self.assertAlmostEqual(both["duration_s"], 0.05, delta=0.002)

    def test_seams_change_nothing(self):
        """Rows of 256 samples make four tiles of this."""
        band = Band(32, 200e3).add(0, 32, -50e3, 5e3, 20, "tone")
        for seam in 8, 16, 24:
            band.add(seam - 0.02, 0.05, 30e3, 10e3, 15).add(seam - 0.001, 0.3, 70e3, 10e3, 15)
        self.assertEqual(self.assert_finds(band), self.scan_band(band, "--part", 1))

    @support.not_quick
    def test_real_adsb_frames(self):
        path = support.recording("adsb_2Msps.cu8")
        rows = self.scan(path, "--fft-size", 16, "--gap", 0)
        level = np.abs((np.fromfile(path, np.uint8) - 127.5).view(np.complex128)) / 127.5
        preamble = np.where(np.isin(np.arange(16), [0, 2, 7, 9]), 1 / 4, -1 / 12)
        frames = []
        for start in np.flatnonzero(np.correlate(level[:-240], preamble) > 0.05):
            word = int("".join(map(str, (level[start + 16:start + 240:2]
                                         > level[start + 17:start + 240:2]).astype(int))), 2)
            rest = word if word >> 107 == 17 else 1
            while rest.bit_length() > 24:
                rest ^= 0x1FFF409 << rest.bit_length() - 25
            frames += [start] * (rest == 0)
        self.assertAlmostEqual(len(frames), 158, delta=3)
        # The pauses between the frames have been cut out of this file, so many run together.
        lengths = [min((row["samples"] for row in rows
                        if -32 <= each - row["first_sample"] <= row["samples"] - 208), default=0)
                   for each in frames]
        self.assertLessEqual(lengths.count(0), 3)
        self.assertGreater(sum(0 < each < 480 for each in lengths), 70)


BURST = Band(0.1).add(0.03, 0.04, 123e3, 20e3, 20)


class qa_files(ScanTest):
    def test_formats(self):
        x = BURST.samples
        self.write("a.sigmf-data", packed(x, "cs16"))
        self.write("a.sigmf-meta", metadata([capture(0, frequency=0)]))
        packing = io.BytesIO()
        with tarfile.open(fileobj=packing, mode="w") as archive:
            for name in "a.sigmf-meta", "a.sigmf-data":
                archive.add(self.folder / name, f"a/{name}")
        files = {"b.sigmf.gz": gzip.compress(packing.getvalue(), 1),
                 "c.wav": wav(x, "cs16", auxi(0)), "d_1Msps.cu8": packed(x, "cu8"),
                 "e_1Msps.cs16_be": packed(x, "cs16_be"), "f_1Msps.rf32": packed(x, "rf32")}
        for name, contents in list(files.items())[:2 if support.QUICK else None]:
            with self.subTest(name):
                self.assert_rows(self.scan(self.write(name, contents)), BURST.planted)

    @support.not_quick
    def test_channels(self):
        other = Band(0.1, seed=2).add(0.01, 0.02, -200e3, 20e3, 20)
        self.write("a.sigmf-data", packed(np.c_[BURST.samples, other.samples], "cf32"))
        path = self.write("a.sigmf-meta", metadata([], datatype="cf32_le", num_channels=2))
        rows = self.scan(path, "--extract")
        self.assertEqual([each["channel"] for each in rows], [0, 1])
        self.assert_rows(rows, BURST.planted + other.planted)

    def test_retuned_captures_their_annotations_and_cut_outs(self):
        tone = Band(0.1, seed=2).add(0.02, 0.05, -250e3, 5e3, 40, "tone")
        tone.add(0.02, 0.05, -235e3, 5e3, 40, "tone")
        both = np.r_[BURST.samples, tone.samples]
        self.write("a.sigmf-data", packed(both, "cf32"))
        own = json.loads(metadata([capture(0, frequency=1e8, datetime="2024-01-01T00:00:00Z"),
                                   capture(100_000, frequency=2e8,
                                           datetime="2024-01-01T00:01:00Z")], datatype="cf32_le"))
        path = self.write("a.sigmf-meta", json.dumps({**own, "annotations": [capture(5)]}))
        before = {each: each.read_bytes() for each in self.folder.glob("a.*")}
        rows = self.scan(self.folder, "--extract", out=self.folder)
        self.assertEqual({each: each.read_bytes() for each in before}, before)
        self.assert_rows(rows, [BURST.planted[0]._replace(frequency_hz=100.123e6)] + [
            each._replace(start_s=0.12, frequency_hz=2e8 + each.frequency_hz)
            for each in tone.planted])
        self.assertRegex(rows[1]["start_utc"], r"2024-01-01T00:01:00.0(19|20)")

        written = self.folder / "annotations/a.sigmf-meta"
        self.assertTrue(path.with_suffix(".sigmf-data").samefile(
            cldsp.describe_recording(written).data_file))
        mine, *found = json.loads(written.read_text())["annotations"]
        self.assertEqual(mine, capture(5))
        self.assert_close([each["core:sample_start"] for each in found], [3e4, 12e4, 12e4], 500, 1)
        self.assertTrue(100.11e6 < found[0]["core:freq_lower_edge"] < 100.115e6)

        # The tone that was planted, at the cut-out's times and less its centre
        row = min(rows[1:], key=lambda each: each["frequency_hz"])
        info = cldsp.describe_recording(self.folder / row["file"])
        x = np.fromfile(info.data_file, np.complex64)
        self.assertLess(info.sample_rate, 12e3)
        times = info.start_time - 1704067260 + np.arange(len(x)) / info.sample_rate
        on = (times > 0.023) & (times < 0.067)
        self.assertTrue(times[0] < 0.02 and times[-1] > 0.07)
        expected = np.exp(2j * np.pi * (2e8 - 250e3 - info.center_freq) * times[on])
        expected *= 10 ** (tone.planted[0].power_dbfs / 20)
        self.assert_close(x[on] * np.exp(1j * np.angle(np.vdot(x[on], expected))), expected, 0.04)

    @support.not_quick
    def test_a_long_cut_out_has_no_joints(self):
        band = Band(5).add(0, 5, 111_111, 5e3, 50, "tone")
        [row] = self.scan_band(band, "--extract")
        x = np.fromfile((self.out / row["file"]).with_suffix(".sigmf-data"), np.complex64)[20:-20]
        turns = x[1:] / x[:-1]
        self.assert_close(turns, np.full_like(turns, np.mean(turns)), 0.03)

    def test_the_picture_boxes_the_signal(self):
        self.scan_band(BURST)
        with Image.open(self.out / "pictures/band.png") as picture:
            pixels = np.array(picture.convert("RGB"))
        lines, columns = np.nonzero(np.all(pixels == (80, 255, 170), axis=2))
        self.assert_close([lines.min(), lines.max(), columns.min()],
                          [30 + 0.3 * 640, 30 + 0.7 * 640, 70 + 0.613 * 1024], 10, 1)
        self.assertGreater(pixels[350, 708].sum(), pixels[100, 708].sum() + 100)

    def test_odd_names_stay_text_and_apart(self):
        names = ["=cmd|x,\"y\";1.cf32", "-1.cf32", "a/é 日本.cf32", "b/é 日本.cf32",
                 os.fsdecode(b"\xff\n.cf32")]
        for name in names:
            (self.folder / name).parent.mkdir(exist_ok=True)
            self.write(name, BURST.samples.tobytes())
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        rows = self.scan(".", "a", "--rate", "1M", "--extract")
        self.assertEqual({each["recording"] for each in rows},
                         {"./" + names[0], "./-1.cf32", *names[2:4], "./\\xff\n.cf32"})
        self.assertEqual(len({(self.out / each["file"]).stat().st_ino for each in rows}), 5)

    def test_bad_files_are_reported_and_the_rest_go_on(self):
        self.write("good_1Msps.cf32", BURST.samples.tobytes())
        self.write("notes.txt", "no recording")
        bad = {"empty_1Msps.cu8": (b"", "too few"), "norate.cu8": (bytes(999), "--rate"),
               "unknown.bin": (bytes(999), "--format"), "broken.sigmf-meta": ("{,", "JSON"),
               "nan_1Msps.cf32": (b"\xff" * 800_000, "really cf32")}
        for name, (contents, _) in bad.items():
            self.write(name, contents)
        status, out, err = self.call(self.folder, self.folder / "absent.cu8", "--out", self.out)
        self.assertEqual(status, 1)
        self.assertRegex(out, "1 signal in .*1 recording scanned.*6 failed")
        for name, (_, cause) in {**bad, "absent.cu8": (None, "No such file")}.items():
            self.assertRegex(err, f"{name}.*{cause}")
        self.assert_rows(self.rows(), BURST.planted)

    def test_what_would_harm_or_cannot_work_is_refused(self):
        (self.folder / "signals").mkdir()
        path = self.write("signals/a_1Msps.cf32", BURST.samples.tobytes())
        for pattern, arguments in (("among the results", ["--out", self.folder]),
                                   ("no such device", ["--device", "no such device"]),
                                   ("power of two", ["--fft-size", 100])):
            status, _, err = self.call(path, "--out", self.out, *arguments)
            self.assertIn(status, (1, 2))
            self.assertIn(pattern, err)
        other = journal.Journal(self.out / ".cldsp-scan/journal.sqlite")
        self.addCleanup(other.close)
        self.assertIn("another cldsp-scan", self.call(path, "--out", self.out)[2])

    def test_the_users_own_files_are_never_overwritten(self):
        path = self.write("a_1Msps.cf32", BURST.samples.tobytes())
        for name in "signals.csv", "pictures/a_1Msps.png", "annotations/a_1Msps.sigmf-data":
            self.renew_out()
            (own := self.out / name).parent.mkdir(exist_ok=True)
            own.write_text("mine")
            status, _, err = self.call(path, "--out", self.out)
            self.assertEqual((status, own.read_text()), (1, "mine"))
            self.assertIn("is there already", err)

    def test_linked_folders_moved_recordings_and_deleted_results(self):
        for name in "night", "all":
            (self.folder / name).mkdir()
        self.write("night/a_1Msps.cf32", BURST.samples.tobytes())
        (self.folder / "all/link").symlink_to(self.folder / "night")
        (self.folder / "night/loop").symlink_to(self.folder / "all")
        [first] = self.scan(self.folder / "all", "--extract")
        (self.out / first["file"]).unlink()
        self.assertEqual(self.scan(self.folder / "all", "--extract", out=self.out), [first])
        self.assertTrue((self.out / first["file"]).exists())
        moved = (self.folder / "night").rename(self.folder / "day") / "a_1Msps.cf32"
        self.assertEqual(self.scan(moved, "--extract", out=self.out),
                         [{**first, "recording": str(moved)}])

    def test_a_second_run_does_only_what_is_new(self):
        path = self.write("a_1Msps.cf32", BURST.samples.tobytes())
        [first] = self.scan(path, out=self.out)
        with mock.patch("gnuradio.cldsp.scan.parts.scan", side_effect=AssertionError):
            [second] = self.scan(path, "--extract", out=self.out)
        self.assertEqual(second, {**first, "file": "signals/a_1Msps/000001.sigmf-meta"})
        path.write_bytes(Band(0.11).samples.tobytes())
        self.assertEqual(self.scan(path, out=self.out), [])
        self.assertFalse((self.out / second["file"]).exists())

    def test_a_stop_at_any_step_loses_and_repeats_nothing(self):
        for name in "ab":
            self.write(f"{name}_1Msps.cf32", BURST.samples.tobytes())
        arguments = *sorted(self.folder.glob("*.cf32")), "--extract"
        self.scan(*arguments)
        whole = self.results()
        for step in support.thinned(["list_signals", "add_part", "note_drawn", "note_cut"], 3):
            with self.subTest(step):
                self.renew_out()
                with mock.patch.object(journal.Entry, step,
                                       side_effect=sqlite3.OperationalError("disk is full")):
                    self.assertIn("disk is full", self.call(*arguments, "--out", self.out)[2])
                self.scan(*arguments, out=self.out)
                self.assertEqual(self.results(), whole)


if __name__ == "__main__":
    support.main()
