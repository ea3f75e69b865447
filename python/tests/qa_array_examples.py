# SPDX-License-Identifier: GPL-3.0-or-later
"""The correlator examples, run as programs."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

import support
from qa_observations import EXPORTS

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


class qa_array_examples(support.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, name, *arguments):
        return subprocess.run([sys.executable, EXAMPLES / f"{name}.py", *arguments],
                              cwd=self.folder, capture_output=True, text=True)

    def found_by(self, name, *arguments):
        done = self.start(name, *arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return float(done.stdout.split("found")[-1])

    def test_fx_correlator(self):
        self.assertAlmostEqual(self.found_by("fx_correlator", "--delay=-12.4", "--plot=a.svg"),
                               -12.4, delta=0.02)
        self.assertIn("Phase (degrees)", (self.folder / "a.svg").read_text())

    def test_direction_finding(self):
        self.assertAlmostEqual(self.found_by("direction_finding", "--bearing=-41"), -41, delta=0.3)

    def test_split_correlator_equals_one_process(self):
        self.found_by("fx_correlator", "--no-plot", "--save=one.npy")
        self.assertAlmostEqual(self.found_by("split_correlator", "--save=split.npy"), 3.7,
                               delta=0.02)
        one, split = (np.load(self.folder / name) for name in ("one.npy", "split.npy"))
        self.assertEqual(one.shape, (4, 64, 3, 1))
        self.assert_close(split, one)

    def printed_by(self, name, *arguments):
        done = self.start(name, *arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [line.split() for line in done.stdout.splitlines()]

    def test_kurtosis_flagger(self):
        noise, carrier, bursts, flagged = self.printed_by("kurtosis_flagger")
        self.assert_close([float(noise[1]), float(noise[3].rstrip(",")), float(carrier[1])],
                          [1, 2 / 32, 0], 0.007)
        self.assertGreater(float(bursts[1]), 2)
        self.assertEqual(flagged[1:], ["7", "40", "200"])

    def test_gps_search(self):
        rows = self.printed_by("gps_search", support.recording("gnss_4Msps.cf32"), "--plot=a.svg")
        self.assertEqual([list(map(float, each)) for each in rows[1:]],
                         [[2, 873, 8000, 12.3], [12, 510, 7250, 22.9], [25, 686, 9000, 89.7],
                          [29, 3705, 9750, 124.2]])
        self.assertIn("+9750 Hz", (self.folder / "a.svg").read_text())

    @unittest.skipUnless(EXPORTS, "it needs h5py and astropy")
    @support.not_quick
    def test_the_tracked_source_has_the_phase_of_its_place(self):
        import h5py
        self.printed_by("tracking_correlator")
        with h5py.File(self.folder / "tracking.uvh5") as file:
            data, uvw = file["Data/visdata"][()], file["Header/uvw_array"][()]
            wavelengths = 299792458 / file["Header/freq_array"][()]
        east, north = np.radians([0.02 * np.cos(np.radians(40.01)), 0.01])
        # pyuvdata's visibilities go as exp(+2 pi j (u l + v m)).
        turned = data[:, 1:, 0] * np.exp(-2j * np.pi * np.outer(uvw @ [east, north, 0],
                                                                1 / wavelengths[1:]))
        self.assertEqual(data.shape, (40, 16, 4))
        self.assertLess(np.max(np.abs(np.angle(turned.sum(axis=1), deg=True))), 1)

    @unittest.skipUnless("CLDSP_PYUVDATA" in os.environ, "scripts/with-runtime provides pyuvdata")
    def test_pyuvdata_rephases_to_the_source(self):
        self.printed_by("tracking_correlator")
        done = subprocess.run([os.environ["CLDSP_PYUVDATA"], "-I",
                               Path(__file__).with_name("rephase.py"),
                               "tracking.uvh5", "250.02", "40.01"], cwd=self.folder,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        metres_off, before, after = map(float, done.stdout.split())
        self.assertLess(metres_off, 0.002)
        self.assertGreater(before, 90)
        self.assertLess(after, 1)

    @support.not_quick
    def test_one_failed_worker_ends_the_split_correlator(self):
        done = self.start("split_correlator", "--workers", "", "abacus")
        self.assertEqual(done.returncode, 1)
        self.assertIn("abacus", done.stderr)


if __name__ == "__main__":
    support.main()
