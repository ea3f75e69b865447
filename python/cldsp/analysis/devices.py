# SPDX-License-Identifier: GPL-3.0-or-later
"""Spreads the detector's work over the devices of this machine, and over threads on each."""

import contextlib
import os
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Callable, Iterable, Iterator, Sequence, TypeVar

from gnuradio import cldsp, gr

from ..cldsp_python import _detection

Item = TypeVar("Item")
Result = TypeVar("Result")


class Device:
    """Each of its threads has a worker of lib/detection, with a queue and buffers of its own."""

    def __init__(self, selector: str) -> None:
        self._device = _detection.device(selector)
        self.name: str = self._device.name()
        self.workers: int = self._device.workers()
        self.users = 0
        self._own = threading.local()
        self._threads = ThreadPoolExecutor(self.workers, "cldsp-detector")

    def submit(self, work: Callable[[Any, Item], Result], item: Item) -> "Future[Result]":
        def run() -> Result:
            if not hasattr(self._own, "worker"):
                self._own.worker = _detection.worker(self._device)
            return work(self._own.worker, item)
        return self._threads.submit(run)

    def map(self, work: Callable[[Any, Item], Result],
            items: Iterable[Item]) -> Iterator[tuple[Item, Result]]:
        """Each item and what `work` makes of it, in order. Only a few are in hand at a time."""
        started: deque[tuple[Item, Future[Result]]] = deque()
        for item in items:
            started.append((item, self.submit(work, item)))
            if len(started) > 2 * self.workers:
                yield started[0][0], started.popleft()[1].result()
        for item, result in started:
            yield item, result.result()

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)


_lock = threading.Lock()
_opened: dict[tuple[str, ...], list[Device]] = {}


def opened(selectors: Sequence[str]) -> list[Device]:
    """Without any selector: the device that the preferences name, else all GPUs, else a CPU."""
    key = tuple(selectors)
    with _lock:
        if key not in _opened:
            named = os.environ.get("CLDSP_DEVICE") or gr.prefs().get_string("cldsp", "device", "")
            if not selectors and not named:
                selectors = [each.selector for each in cldsp.devices() if each.type == "gpu"]
            _opened[key] = [Device(each) for each in selectors or [""]]
        return _opened[key]


@contextlib.contextmanager
def least_busy(selectors: Sequence[str]) -> Iterator[Device]:
    devices = opened(selectors)
    with _lock:
        chosen = min(devices, key=lambda each: each.users / each.workers)
        chosen.users += 1
    try:
        yield chosen
    finally:
        with _lock:
            chosen.users -= 1


def close() -> None:
    """Drops the work that has not begun."""
    with _lock:
        devices = [each for some in _opened.values() for each in some]
        _opened.clear()
    for each in devices:
        each.close()
