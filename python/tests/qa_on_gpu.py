# SPDX-License-Identifier: GPL-3.0-or-later
"""The command that runs the suites on a GPU, here with made-up suites and on any device."""

import json
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent

# Each test leaves its name in a file as it starts.
HEAD = """
import os, time, unittest
class qa(unittest.TestCase):
    def setUp(self):
        with open("started", "a") as file:
            print(self.id()[-1], file=file, end="")
"""


class qa_on_gpu(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        shutil.copytree(HERE / "on_gpu", self.root / "python/tests/on_gpu")
        (self.root / "apps").symlink_to(HERE.parents[1] / "apps")

    def add_suite(self, **bodies):
        (self.root / "python/tests/qa_made_up.py").write_text(HEAD + "".join(
            f"    def test_{name}(self):\n        {body}\n" for name, body in bodies.items()))

    def start(self, *arguments):
        return subprocess.Popen([sys.executable, "python/tests/on_gpu", *arguments], cwd=self.root,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def finish(self, *arguments):
        with self.start(*arguments) as process:
            return process.communicate()[0], process.returncode

    def started(self):
        path = self.root / "started"
        return path.read_text() if path.exists() else ""

    def outcomes(self):
        lines = (self.root / "gpu-results/results.jsonl").read_text().splitlines()
        return {each["test"][-1]: each["outcome"] for each in map(json.loads, lines)
                if "test" in each and "outcome" in each}

    def test_each_outcome_is_kept_and_only_failures_are_retried(self):
        self.add_suite(a="pass", b="self.fail()", c="os.abort()", d="time.sleep(1000)",
                       e="self.skipTest('why')", f="with self.subTest(): 1 / 0", g="pass")
        said, status = self.finish("made_up", "--timeout=1.5")
        self.assertEqual(self.outcomes(), dict(a="passed", b="failed", c="crashed", d="timed out",
                                               e="skipped", f="failed", g="passed"))
        self.assertIn("qa_made_up.qa.test_c crashed", said)
        self.assertEqual((status, self.started()), (1, "abcdefg"))
        self.add_suite(**dict.fromkeys("abcdefg", "pass"))
        self.assertEqual((self.finish("made_up", "--retry")[1], self.started()), (0, "abcdefgbcdf"))

    def test_an_interrupted_run_resumes_within_its_suite(self):
        self.add_suite(a="pass", b="time.sleep(0 if os.path.exists('go') else 1000)", c="pass")
        with self.start("made_up") as process:
            while self.started() != "ab" and process.poll() is None:
                time.sleep(0.02)
            process.send_signal(signal.SIGINT)
            self.assertIn("1 left", process.communicate()[0])
        self.assertEqual((process.returncode, self.outcomes()), (3, {"a": "passed"}))
        (self.root / "go").touch()
        self.assertEqual((self.finish("made_up")[1], self.started()), (0, "abbc"))

    def test_a_suite_that_cannot_be_imported_fails(self):
        self.add_suite(a="pass\nimport nothing_of_this_name")
        self.assertEqual(self.finish("made_up")[1], 1)
        self.assertIn("nothing_of_this_name",
                      (self.root / "gpu-results/logs/suite-made_up.log").read_text())

    def test_rows_of_the_benchmark_add_up_across_runs_on_one_device(self):
        self.assertEqual(self.finish("retune/1$", "--seconds=0")[1], 3)
        for name in "retune/1$", "retune":
            self.assertEqual(self.finish(name)[1], 0)
        rows = json.loads((self.root / "gpu-results/bench.json").read_text())["rows"]
        self.assertEqual([each["name"] for each in rows], ["retune/1", "retune/64"])
        for arguments, cause in ((["--size=medium"], "holds results for"),
                                 (["--device=abacus"], "no OpenCL device matches"),
                                 (["no such step"], "no step matches")):
            said, status = self.finish(*arguments)
            self.assertEqual(status, 2)
            self.assertIn(cause, said)


if __name__ == "__main__":
    unittest.main()
