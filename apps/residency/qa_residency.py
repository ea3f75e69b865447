# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs test-clresidency, which must be on the path, with the checking layer in OPENCL_LAYERS."""

import json
import os
import signal
import subprocess
import unittest


def run(*arguments, program="test-clresidency", **settings):
    """Keyword arguments are settings of the checking layer, and switch it on."""
    environment = dict(os.environ, CLDSP_CHECKER_ON_FINDING="log")
    if not settings:
        del environment["OPENCL_LAYERS"]
    environment.update({f"CLDSP_CHECKER_{name.upper()}": v for name, v in settings.items()})
    return subprocess.run([program, *arguments], env=environment, capture_output=True, text=True)


def results(*arguments, **settings):
    done = run("--json", *arguments, **settings)
    return done.returncode, {case["name"]: case for case in json.loads(done.stdout)["cases"]}


class qa_residency(unittest.TestCase):
    def test_model_flags_each_unsafe_case_and_no_safe_one(self):
        status, cases = results("--model")
        for pattern, rule in [("A", "fragment-overlap"), ("B", "wrapper-reuse"),
                              ("C1", "wrapper-reuse"), ("C2", "fragment-overlap")]:
            for name in (pattern, pattern + "-shared"):
                case = cases.pop(name)
                self.assertEqual((case["result"], case["rules"]), ("flagged", [rule]), name)
        # Which of the two collisions it is depends on which branch writes first.
        ring = set(cases.pop("flowgraph-ring")["rules"])
        self.assertIn("foreign-pointer", ring)
        self.assertTrue(ring & {"wrapper-reuse", "fragment-overlap"}, ring)

        # The model sees this race only if the calls happen to overlap.
        self.assertLessEqual(set(cases.pop("D")["rules"]), {"map-table-race"})

        self.assertEqual(len(cases), 21)
        for name, case in cases.items():
            self.assertEqual(case["result"], "pass", case)
            self.assertEqual(case["safe"], not name.endswith("-blocking"))
        self.assertEqual(status, 0)

    def test_every_case_passes_on_a_sound_driver(self):
        status, cases = results("--rounds", "20")
        self.assertEqual({case["result"] for case in cases.values()}, {"pass"})
        self.assertEqual((len(cases), status), (31, 0))

    def test_table_says_that_it_is_a_model(self):
        table = run("--model", "--case", "B").stdout
        self.assertRegex(table, r"Driver: .*version")
        self.assertRegex(table, r"B +unsafe .* flagged \(wrapper-reuse\)")
        self.assertIn("This is a model", table)

    def test_progress_is_shown_beside_json(self):
        done = run("--json", "--case", "A", "B")
        self.assertRegex(done.stderr, r"1/2 +A +unsafe .* pass\n +2/2 +B ")
        self.assertEqual(json.loads(done.stdout)["rounds"], 1000)

    def test_only_a_safe_case_decides_the_status(self):
        for name, expected in [("C1", 0), ("C1-staged", 1)]:
            status, cases = results("--case", name, "--rounds", "5", fault="corrupt:3")
            self.assertEqual((cases[name]["result"], status), ("wrong data", expected))

    def test_flowgraph_notices_wrong_data(self):
        # Eight buffers are read back as they are made; the ninth read is of samples. The bit that
        # it loses is the highest of an exponent.
        _, cases = results("--case", "flowgraph-ring", "--rounds", "5", fault="corrupt:9",
                           ignore="neo")
        self.assertEqual(cases["flowgraph-ring"]["result"], "wrong data")

    def test_signal(self):
        status, cases = results("--case", "A", "A-private", on_finding="abort")
        self.assertEqual(cases["A"]["result"], "signal")
        self.assertRegex(cases["A"]["detail"], f"^{int(signal.SIGABRT)},")
        self.assertEqual((cases["A-private"]["result"], status), ("pass", 0))

    def test_time_limit(self):
        status, cases = results("--case", "C1-mapped", "--rounds", str(10**12), "--timeout", "0.2")
        self.assertEqual((cases["C1-mapped"]["result"], status), ("time-out", 1))

    def test_gpu_runs_unsafe_cases_only_when_asked(self):
        for flags, expected in [((), "skipped"), (("--unsafe",), "pass")]:
            _, cases = results("--device", "gpu", "--case", "A", "A-staged", *flags,
                               pose="nvidia", ignore="neo")
            self.assertEqual([case["result"] for case in cases.values()], [expected, "pass"])

    def test_bad_arguments(self):
        for arguments, cause in [(["--case", "Z"], "no case"), (["--rounds", "0"], "positive"),
                                 (["--device", "9:9"], "no OpenCL device"), (["A"], "positional")]:
            done = run(*arguments)
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)

    def test_standalone_source(self):
        self.assertEqual(run("C2-staged", "5", program="opencl_cases").stdout, "passed\n")
        self.assertEqual(run("A-blocking", program="opencl_cases").returncode, 2)


if __name__ == "__main__":
    unittest.main()
