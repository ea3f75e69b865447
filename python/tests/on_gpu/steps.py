# SPDX-License-Identifier: GPL-3.0-or-later
"""The steps of a run, and how each is carried out."""

import collections
import contextlib
import functools
import json
import os
import runpy
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

from .journal import FAILURES

TESTS = Path(__file__).resolve().parents[1]
ROOT = TESTS.parents[1]
BENCH = ROOT / "apps/bench"

# Every other suite in the folder runs, so a new one needs no entry.
NOT_ON_A_GPU = {
    # These need the checking layer, or a driver that poses as another.
    "compilers", "faults", "machines", "takeover", "troubleshooting",
    # These test GRC, the manual, the module's interface and the benchmark's own programs.
    "bench", "clenabled_grc", "examples", "grc", "gui_examples", "manual", "on_gpu", "programs",
    "python_api", "stock_examples",
    # These use no device, or test decisions for devices whose costs are given.
    "aligner", "file_source", "placing", "visibilities"}

# As under CTest: the tests ignore the user's preferences, and a slow compiler is no error.
TEST_SETTINGS = {"CLDSP_PATIENCE": "100000", "CLDSP_SHARE_CONTEXT": "0"}

Step = collections.namedtuple("Step", "name run is_timed")


class Stopped(Exception):
    """The run's time is up, or it was interrupted."""


class Runner:
    def __init__(self, folder, journal, limit):
        self.folder, self.journal, self.limit = folder, journal, limit
        self.stopping = threading.Event()

    def log_of(self, name):
        return self.folder / "logs" / f"{name.replace('/', '-')}.log"

    def execute(self, name, command, limit=None, output=None, **settings):
        """Runs a program with its messages in the step's log. Returns its outcome."""
        if self.stopping.is_set():
            raise Stopped
        deadline = time.monotonic() + (limit or self.limit)
        with open(self.log_of(name), "ab") as log:
            process = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL,
                                       stdout=output or log, stderr=log, start_new_session=True,
                                       env={**os.environ, **settings})
        try:
            while process.poll() is None:
                if self.stopping.wait(0.02):
                    raise Stopped
                if time.monotonic() > deadline:
                    return "timed out"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # The group has the program's children too.
            process.wait()
        return "crashed" if process.returncode < 0 else "failed" if process.returncode else "passed"

    def program(self, command, name, **settings):
        return {"outcome": self.execute(name, command, **settings)}

    def suite(self, module, name):
        """A test that ends its process is recorded as such, and the others run in a new process."""
        command = [sys.executable, "-m", "on_gpu.suite", self.journal.path, name, module,
                   self.limit]
        path = os.pathsep.join(filter(None, (str(TESTS), str(ROOT), os.environ.get("PYTHONPATH"))))
        while True:
            outcome = self.execute(name, command, float("inf"), PYTHONPATH=path, **TEST_SETTINGS)
            tests = self.journal.tests(name).values()
            unfinished = [each for each in tests if "outcome" not in each]
            if not unfinished:
                break
            for each in unfinished:
                late = time.time() - each["began"] >= self.limit
                self.journal.add(step=name, test=each["test"],
                                 outcome="timed out" if late else "crashed")
        counts = collections.Counter(each["outcome"] for each in tests)
        if outcome == "passed" and any(counts[each] for each in FAILURES):
            outcome = "failed"
        return {"outcome": outcome,
                "detail": ", ".join(f"{count} {kind}" for kind, count in sorted(counts.items()))}

    def benchmark_row(self, row, name):
        path = self.log_of(name).with_suffix(".json")
        with open(path, "wb") as output:
            outcome = self.execute(name, ["cldsp-bench", "--json", "--seconds=0.1", "--repeats=3",
                                          f"^{row}$"], output=output)
        text = path.read_text()
        path.unlink()
        if outcome not in ("passed", "failed") or not text:
            return {"outcome": outcome}
        figures = json.loads(text)
        found = figures["rows"][0]
        if outcome == "passed":
            self.log_of(name).unlink()
        return {"outcome": outcome, "figures": figures,
                "detail": found.get("failure") or f"{found['median']:.4g} {found['unit']}"}

    def steps(self):
        """All steps in their order: the tests, and then whatever is timed."""
        def step(name, method, subject, is_timed, **settings):
            return Step(name, functools.partial(method, subject, name, **settings), is_timed)

        for file in sorted(TESTS.glob("qa_*.py")):
            if file.stem[3:] not in NOT_ON_A_GPU:
                yield step(f"suite/{file.stem[3:]}", self.suite, file.stem, False)
        if shutil.which("cldsp-unit-tests"):  # It is not installed, so only a build folder has it.
            yield step("suite/units", self.program, ["cldsp-unit-tests"], False, **TEST_SETTINGS)
        yield step("report", self.program,
                   ["test-clenabled", "--report", self.folder / "report.json"], True)
        rows = subprocess.run(["cldsp-bench", "--list"], capture_output=True, text=True, check=True)
        for row in rows.stdout.split():
            yield step(f"bench/{row}", self.benchmark_row, row, True)
        for job in runpy.run_path(str(BENCH / "stock_jobs.py"))["JOBS"]:
            yield step(f"script/{job}", self.program, [sys.executable, BENCH / "unedited.py", job],
                       True)
