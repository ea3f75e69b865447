# SPDX-License-Identifier: GPL-3.0-or-later
"""The correlator examples, run as programs."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import support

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

    def test_one_failed_worker_ends_the_split_correlator(self):
        done = self.start("split_correlator", "--workers", "", "abacus")
        self.assertEqual(done.returncode, 1)
        self.assertIn("abacus", done.stderr)


if __name__ == "__main__":
    support.main()
