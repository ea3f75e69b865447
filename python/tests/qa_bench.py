# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp-bench as a program. Its figures are for people to judge, not for tests."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import support


def bench(*arguments):
    return subprocess.run(["cldsp-bench", "--seconds", "0.01", "--repeats", "1", *arguments],
                          capture_output=True, text=True)


class qa_bench(support.TestCase):
    def test_a_row_of_each_section_as_json_and_a_plot(self):
        names = ["flowgraph/multiply_cc", "growth/stream", "files/survey", "bus/round-trip",
                 "device/fft-1024", "realtime/slow-sink", "start/fft_vcc-1024"]
        with tempfile.TemporaryDirectory() as folder:
            picture = Path(folder, "débit & co.svg")
            done = bench("--json", "--plot", str(picture), "|".join(f"^{name}$" for name in names))
            self.assertEqual(done.returncode, 0, done.stderr)
            words = " ".join(ElementTree.parse(picture).getroot().itertext())
        rows = json.loads(done.stdout)["rows"]
        self.assertEqual([row["name"] for row in rows], names)
        for figure in ("median", "stock_default_rings", "stock_large_rings", "written_source",
                       "stock_written_source", "host_cores", "host_mib", "device_mib",
                       "kernel_percent", "transfer_percent"):
            self.assertGreater(rows[0][figure], 0, figure)
        self.assertIn(rows[0]["title"], words)

    def test_a_small_figure_keeps_three_digits(self):
        done = bench("^device/fft-1024$")  # A CPU does less than 1 GS/s.
        self.assertRegex(done.stdout, r" [0.]*[1-9](\.?\d){2,} GS/s")

    def test_a_failed_row_is_reported_and_fails_the_run(self):
        done = bench("--json", "--max-batch", "-1", "flowgraph/conjugate_cc")
        self.assertEqual(done.returncode, 1)
        self.assertIn("max_batch is -1", json.loads(done.stdout)["rows"][0]["failure"])

    @support.not_quick
    def test_every_unedited_script_runs(self):
        script = Path(__file__).resolve().parents[2] / "apps/bench/unedited.py"
        done = subprocess.run([sys.executable, script, "--seconds", "0.05", "--mebibytes", "4"],
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.count("MS/s"), 16)

    def test_bad_arguments(self):
        for arguments, cause in ((["no-such-row"], "no row matches"),
                                 (["--device", "no such card"], "no OpenCL device matches"),
                                 (["--plot", "/nonexistent/a.svg"], "cannot write /nonexistent")):
            done = bench(*arguments)
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    support.main()
