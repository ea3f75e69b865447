# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs those tests of one suite that have no outcome in the journal yet, and records each.

Arguments: the journal, the step's name, the suite's module, and the seconds allowed to a test.
"""

import faulthandler
import importlib
import sys
import time
import unittest
from pathlib import Path

from .journal import Journal


class Recorder(unittest.TextTestResult):
    def __init__(self, journal, step, limit):
        super().__init__(unittest.TextTestRunner().stream, False, 2)
        self.journal, self.step, self.limit = journal, step, limit
        self.seen = 0, 0, 0

    def startTest(self, test):
        self.record_fixtures()
        super().startTest(test)
        self.began = time.time()
        self.journal.add(step=self.step, test=test.id(), began=self.began)
        # This works even if the test hangs in a driver, and prints the stack of each thread.
        faulthandler.dump_traceback_later(self.limit, exit=True)

    def stopTest(self, test):
        # The new limit is for the fixtures that run before the next test.
        faulthandler.dump_traceback_later(self.limit, exit=True)
        super().stopTest(test)
        faults, skips = self.take_news()
        skips = [(each, why) for each, why in skips if each is test]  # Others are of subtests.
        self.journal.add(step=self.step, test=test.id(), seconds=round(time.time() - self.began, 2),
                         outcome="failed" if faults else "skipped" if skips else "passed",
                         detail="\n".join(f"{each}\n{text}" for each, text in faults or skips))

    def record_fixtures(self):
        """Records what has failed or been skipped outside a test, as in setUpClass()."""
        for outcome, found in zip(("failed", "skipped"), self.take_news()):
            for fixture, text in found:
                self.journal.add(step=self.step, test=fixture.id(), outcome=outcome, detail=text)

    def take_news(self):
        lists = self.errors, self.failures, self.skipped
        errors, failures, skips = (each[seen:] for each, seen in zip(lists, self.seen))
        self.seen = tuple(map(len, lists))
        return errors + failures, skips


def tests_in(suite):
    for each in suite:
        yield from tests_in(each) if isinstance(each, unittest.TestSuite) else [each]


def main(path, step, module, limit):
    faulthandler.enable()
    faulthandler.dump_traceback_later(float(limit), exit=True)
    journal = Journal(Path(path))
    done = {name for name, record in journal.tests(step).items() if "outcome" in record}
    found = unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(module))
    recorder = Recorder(journal, step, float(limit))
    unittest.TestSuite(each for each in tests_in(found) if each.id() not in done).run(recorder)
    recorder.record_fixtures()
    recorder.printErrors()


if __name__ == "__main__":
    main(*sys.argv[1:])
