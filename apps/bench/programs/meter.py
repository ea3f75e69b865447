# SPDX-License-Identifier: GPL-3.0-or-later
"""Measures a running flowgraph from inside its process."""

import time
from collections.abc import Callable

from .stand_ins import StandIns

PATIENCE = 60  # In seconds. It has to cover compiling kernels.


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"{what} did not come within {PATIENCE} s")
        time.sleep(0.001)


def _reading(count: Callable[[], float]) -> tuple[float, float, float]:
    """Samples, time and the other threads' CPU time, just after the count has taken a step.

    Reading at a step keeps the size of a buffer or a batch out of the result.
    """
    before = count()
    wait_until(lambda: count() != before, "the next sample")
    return count(), time.monotonic(), time.process_time() - time.thread_time()


def measure(stand_ins: StandIns) -> dict[str, float]:
    """`first` is on the system's monotonic clock. `cores` is CPU time for a second of signal."""
    def delivered() -> int:
        return min(int(each.nitems_read(0)) for each in stand_ins.outputs)

    job = stand_ins.job
    wait_until(lambda: delivered() > 0, "the first sample")
    first = time.monotonic()
    for throttle, rate in stand_ins.throttles:
        throttle.set_sample_rate(rate)  # Otherwise it would race to make up for a slow start.
    time.sleep(job.seconds / 2)
    start, before = _reading(stand_ins.samples), delivered()
    time.sleep(job.seconds)
    samples, seconds, cpu = (b - a for a, b in zip(start, _reading(stand_ins.samples)))
    # A program that takes samples and gives nothing has no rate.
    wait_until(lambda: delivered() > before, "more output")
    return {"first": first, "rate": samples / seconds, "cores": cpu * job.rate / samples}
