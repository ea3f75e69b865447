# SPDX-License-Identifier: GPL-3.0-or-later
"""Where tasks run: on threads of this process, or on the workers of a Dask cluster."""

import contextlib
import logging
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Callable, Iterator, NamedTuple, Sequence

from ..analysis import devices
from . import parts

_CONNECT_SECONDS = 10


class ClusterError(Exception):
    """The scan cannot go on, whatever the recordings are."""


class Workers(NamedTuple):
    executor: Executor
    threads: Callable[[], int]  # How many tasks can run at once
    name: str


@contextlib.contextmanager
def local(selectors: Sequence[str]) -> Iterator[Workers]:
    """It opens no port, which even a Dask cluster within one process does."""
    with contextlib.ExitStack() as stack:
        stack.callback(parts.close_readers)
        stack.callback(devices.close)
        found = devices.opened(selectors)
        threads = sum(each.workers for each in found)
        executor = ThreadPoolExecutor(threads, "cldsp-task")
        stack.callback(executor.shutdown, wait=False, cancel_futures=True)
        yield Workers(executor, lambda: threads, " and ".join(each.name for each in found))


@contextlib.contextmanager
def cluster(address: str) -> Iterator[Workers]:
    try:
        import distributed
    except ImportError as error:
        raise ClusterError(f"--scheduler needs Dask ({error}); install python3-distributed, or "
                           "conda's distributed") from error
    for name in "distributed", "distributed.client":  # Dask gives the second a level of its own.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(f"no Dask scheduler answers at {address}: {error}") from error

    def count() -> int:
        try:
            return int(sum(client.nthreads().values()))
        except (OSError, AttributeError) as error:  # A closed client has no scheduler.
            raise ClusterError(f"the scheduler at {address} has gone") from error

    with client:
        yield Workers(client.get_executor(pure=False), count, f"the cluster at {address}")
