# SPDX-License-Identifier: GPL-3.0-or-later
"""Gives a program its last words when SIGTERM ends it."""

import ctypes
import os
import signal
import threading
from typing import Callable


def before_sigterm(action: Callable[[], None]) -> None:
    """Calls `action` when SIGTERM comes, and then lets the signal end the process.

    A program that handles SIGTERM itself, now or later, keeps its own handler.
    """
    if (threading.current_thread() is not threading.main_thread()
            or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL):
        return
    ending = threading.Lock()

    def end(*_: object) -> None:
        with ending:
            try:
                action()
            finally:
                # Python's own signal() is for the main thread alone.
                ctypes.CDLL(None).signal(int(signal.SIGTERM), None)
                signal.raise_signal(signal.SIGTERM)

    # Python runs handlers only between statements of the main thread, which may be deep in a GUI's
    # event loop. So a second thread listens for the signal too.
    def listen() -> None:
        while numbers := os.read(heard, 64):
            if signal.SIGTERM in numbers and signal.getsignal(signal.SIGTERM) is end:
                end()

    def leave_child_alone() -> None:
        if (earlier := signal.set_wakeup_fd(-1)) != told:
            signal.set_wakeup_fd(earlier)
        if signal.getsignal(signal.SIGTERM) is end:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)

    heard, told = os.pipe()
    os.set_blocking(told, False)
    signal.signal(signal.SIGTERM, end)
    if (taken := signal.set_wakeup_fd(told)) != -1:
        signal.set_wakeup_fd(taken)
    os.register_at_fork(after_in_child=leave_child_alone)
    threading.Thread(target=listen, name="cldsp SIGTERM", daemon=True).start()
