# SPDX-License-Identifier: GPL-3.0-or-later
"""Feeds the jobs' tasks to an executor, a few at a time, and hands their results back."""

import sqlite3
import time
from collections import Counter, deque
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Callable, Iterator, Sequence

from ..analysis.progress import Progress
from .executors import ClusterError, Workers
from .jobs import Job, Task
from .recordings import Report

_TICK = 0.5  # Seconds between looks at the progress and at the number of workers


class Feeder:
    def __init__(self, jobs: Sequence[Job], workers: Workers, report: Report,
                 note: Callable[[str], None]) -> None:
        self._samples_done = 0
        self._jobs, self._workers, self._report, self._note = jobs, workers, report, note
        self._steps = {job: job.steps() for job in jobs}  # Until a job has ended or failed
        self._offers: deque[tuple[Job, Iterator[Task]]] = deque((job, iter(())) for job in jobs)
        self._running: dict[Future[Any], tuple[Job, Task]] = {}
        self._open = Counter(jobs)  # A job's running tasks, and one more while it offers any

    def run(self, progress: Progress) -> None:
        began = time.monotonic()
        looked, threads = -_TICK, -1
        while self._offers or self._running:
            if (now := time.monotonic() - began) - looked >= _TICK:
                looked, before, threads = now, threads, self._workers.threads()
                if threads == 0 and before != 0:
                    self._note("the cluster has no workers, so the scan waits for some")
                progress.total = self._samples_done + sum(each.samples_left for each in self._steps)
                progress.update(self._samples_done, now)
            while self._offers and len(self._running) < 2 * max(threads, 1):
                self._guarded(self._offers[0][0], self._start_one)
            for each in wait(self._running, _TICK, FIRST_COMPLETED).done:
                if each.cancelled():
                    raise ClusterError("the scheduler has gone, or has cancelled a task")
                self._guarded(self._running[each][0], lambda: self._finish(each))

    def _guarded(self, job: Job, action: Callable[[], None]) -> None:
        """A failure ends only the job, unless it is the journal's."""
        try:
            action()
        except sqlite3.Error:
            raise
        except Exception as error:  # A worker may raise any.
            self._offers = deque(each for each in self._offers if each[0] is not job)
            if self._steps.pop(job, None):
                self._report(job.recording.named, error)

    def _start_one(self) -> None:
        job, tasks = self._offers[0]
        if task := next(tasks, None):
            self._running[self._workers.executor.submit(task.work)] = job, task
            self._open[job] += 1
        else:
            self._offers.popleft()
            self._close_one(job)

    def _finish(self, future: "Future[Any]") -> None:
        job, task = self._running.pop(future)
        task.keep(future.result())
        self._samples_done += task.samples
        job.samples_left -= task.samples
        self._close_one(job)

    def _close_one(self, job: Job) -> None:
        """A job that has begun goes on before the next begins."""
        self._open[job] -= 1
        if self._open[job] == 0 and job in self._steps:
            if tasks := next(self._steps[job], None):
                self._offers.appendleft((job, tasks))
                self._open[job] = 1
            else:
                del self._steps[job]
