# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp-scan when it is killed, and on a Dask cluster of real processes on the loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import support
from file_formats import packed
from planting import Band
from scanning import ScanTest

PATIENCE = 120  # Seconds


class ProcessTest(ScanTest):
    def setUp(self):
        """Each file has four tiles, and so four parts, with a burst across each seam."""
        super().setUp()
        band = Band(32, 200e3).add(0, 32, -50e3, 5e3, 20, "tone")
        for seam in 8, 16, 24:
            band.add(seam - 0.02, 0.05, 30e3, 10e3, 15)
        for name in "abc":
            self.write(f"{name}_200ksps.cu8", packed(band.samples, "cu8"))
        self.arguments = self.folder, "--extract"
        rows = self.scan(*self.arguments)
        self.assert_rows(rows[:4], band.planted)
        self.assertEqual(len(rows), 12)
        self.expected = self.results()
        self.renew_out()

    def start(self, *words):
        process = self.enter(subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL,
                                              stderr=subprocess.PIPE, text=True))
        self.addCleanup(process.kill)
        return process

    def enter(self, manager):
        self.addCleanup(manager.__exit__, None, None, None)
        return manager.__enter__()

    def start_scan(self, *options):
        return self.start("cldsp-scan", *self.arguments, "--part", 1, "--out", self.out, *options)

    def wait_until(self, holds):
        end = time.monotonic() + PATIENCE
        while not holds():
            self.assertLess(time.monotonic(), end)
            time.sleep(0.002)

    def assert_ends_well(self, scan):
        self.assertEqual(scan.wait(PATIENCE), 0, scan.stderr.read())
        self.assertEqual(self.results(), self.expected)


def open_files(process):
    try:
        return [os.readlink(each) for each in Path(f"/proc/{process.pid}/fd").iterdir()]
    except FileNotFoundError:  # One has been closed meanwhile.
        return []


class qa_one_machine(ProcessTest):
    def test_it_goes_on_after_a_kill_and_opens_no_socket(self):
        for how, sign in ((signal.SIGKILL, "pictures/a_200ksps.png"),
                          (signal.SIGINT, "signals/a_200ksps/000001.sigmf-data")):
            with self.subTest(how):
                self.renew_out()
                scan = self.start_scan()
                self.wait_until((self.out / sign).exists)
                self.assertEqual([each for each in open_files(scan) if "socket:" in each], [])
                scan.send_signal(how)
                self.assertIn(scan.wait(PATIENCE), (-how, 130))
                self.scan(*self.arguments, out=self.out)
                self.assertEqual(self.results(), self.expected)


class qa_cluster(ProcessTest):
    def dask(self, part, *words):
        return self.start(sys.executable, "-m", f"distributed.cli.dask_{part}", "--host",
                          "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0",
                          "--scheduler-file", self.folder / ".scheduler", *words)

    def start_cluster(self, workers):
        self.scheduler = self.dask("scheduler", "--port", 0)
        self.workers = [self.dask("worker", "--no-nanny", "--nthreads", 1, "--local-directory",
                                  self.folder / ".dask") for _ in range(workers)]
        for each in self.workers:
            self.assertTrue(any("Registered to" in line for line in each.stderr))
        return json.loads((self.folder / ".scheduler").read_text())["address"]

    def is_reading(self, worker):
        return any(each.endswith(".cu8") for each in open_files(worker))

    def test_two_workers_give_what_one_process_does(self):
        self.assert_ends_well(self.start_scan("--scheduler", self.start_cluster(2)))
        self.assertTrue(all(map(self.is_reading, self.workers)))

    def test_a_worker_is_killed_in_a_file(self):
        scan = self.start_scan("--scheduler", self.start_cluster(2))
        self.wait_until(lambda: self.is_reading(self.workers[0]))
        self.workers[0].kill()
        self.assert_ends_well(scan)

    def test_the_scheduler_goes(self):
        scan = self.start_scan("--scheduler", self.start_cluster(1))
        self.wait_until(lambda: self.is_reading(self.workers[0]))
        self.scheduler.kill()
        self.assertEqual(scan.wait(PATIENCE), 1)
        self.assertRegex(scan.stderr.read(), "scheduler .*has gone")
        self.workers[0].kill()
        self.scan(*self.arguments, out=self.out)
        self.assertEqual(self.results(), self.expected)

    def test_no_scheduler_answers(self):
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            status, _, err = self.call(self.folder, "--out", self.out, "--scheduler",
                                       f"127.0.0.1:{unused.getsockname()[1]}")
        self.assertEqual(status, 1)
        self.assertIn("no Dask scheduler answers", err)


if __name__ == "__main__":
    support.main()
