# SPDX-License-Identifier: GPL-3.0-or-later
"""Keeps the report of each flowgraph until the program ends."""

import atexit
import functools
import os
import sys
import weakref
from typing import Any, Callable

from ..cldsp_python import _placing
from . import flowgraphs
from .termination import before_sigterm

Teller = Callable[[list[str]], None]  # It is given each flowgraph's report, as JSON.

_tellers: list[Teller] = []
_reports: dict[int, str] = {}
_running: "weakref.WeakValueDictionary[int, Any]" = weakref.WeakValueDictionary()


def at_exit(tell: Teller) -> None:
    if not _tellers:
        # A block that sleeps in work(), as a throttle or a radio does, sets the pace too.
        os.environ.update(GR_CONF_PERFCOUNTERS_ON="True", GR_CONF_PERFCOUNTERS_CLOCK="monotonic")
        flowgraphs.before_start.append(_note_start)
        flowgraphs.after_wait.append(_note_report)
        atexit.register(_tell_in, os.getpid())
        before_sigterm(functools.partial(_tell_in, os.getpid()))
    if tell not in _tellers:
        _tellers.append(tell)


def tell_now() -> None:
    for graph in list(_running.values()):
        _note_report(graph)
    for tell in _tellers:
        tell(list(_reports.values()))


def print_text(every: list[str]) -> None:
    print(_placing.reports_as_text(every), file=sys.stderr, flush=True)


def _note_start(graph: Any) -> None:
    _running[graph._impl.unique_id()] = graph


def _note_report(graph: Any) -> None:
    try:
        _reports[graph._impl.unique_id()] = graph._impl.report()
    except (ValueError, RuntimeError) as error:  # Its start has failed, or the process has forked.
        flowgraphs.say(f"there is no report of {graph._impl.name()}: {error}")
    _running.pop(graph._impl.unique_id(), None)


def _tell_in(process: int) -> None:
    if process == os.getpid():
        tell_now()
