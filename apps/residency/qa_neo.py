# SPDX-License-Identifier: GPL-3.0-or-later
"""test-clresidency on Intel's real driver. Run it within scripts/with-neo."""

import os
import signal
import unittest

from qa_residency import results

OLD = "/20.44/" in os.environ["OCL_ICD_VENDORS"]


def outcome(case):
    """The signal that ended it, or else the result."""
    if case["result"] == "signal":
        return signal.Signals(int(case["detail"].partition(",")[0]))
    return case["result"]


class qa_neo(unittest.TestCase):
    def unsafe(self, *names, rounds=1000):
        status, cases = results("--unsafe", "--rounds", str(rounds), "--case", *names)
        self.assertEqual((status, len(cases)), (0, len(names)))
        return cases.values()

    def test_overlapping_ranges_abort(self):
        for case in self.unsafe("A", "A-shared"):
            self.assertEqual(outcome(case), signal.SIGABRT, case)
            self.assertRegex(case["output"], rf"(?s)Abort was called at {250 if OLD else 251} line"
                                             r".*host_ptr_manager\.cpp")

    def test_identical_ranges_are_a_segmentation_fault_in_the_old_driver(self):
        for case in self.unsafe("B", "B-shared"):
            self.assertEqual(outcome(case), signal.SIGSEGV if OLD else "pass", case)

    def test_races_do_not_pass(self):
        """They end at the first collision, which comes early even on one core."""
        races = ["C2", "C2-shared", "flowgraph-ring", *(["C1", "C1-shared"] if OLD else [])]
        for case in self.unsafe(*races, rounds=100000):
            self.assertIn(outcome(case), (signal.SIGABRT, signal.SIGSEGV, "wrong data"), case)

    def test_safe_cases_pass(self):
        status, cases = results("--rounds", "1000")
        safe = {name: case for name, case in cases.items() if case["safe"]}
        self.assertEqual((len(safe), status), (19, 0))
        for name, case in safe.items():
            self.assertEqual(case["result"], "pass", case)
            self.assertEqual("counted only" in case["detail"], name.startswith("flowgraph"), case)

    def test_their_data_is_verified(self):
        for name in ("C1-private", "C1-staged", "C1-mapped"):
            status, cases = results("--case", name, "--rounds", "5", fault="corrupt:3")
            self.assertEqual((cases[name]["result"], status), ("wrong data", 1))


if __name__ == "__main__":
    unittest.main()
