# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells on standard error how far the work has got."""

import sys
from typing import Optional

from . import units

_LOG_INTERVAL = 5  # Seconds between lines, where they cannot overwrite each other


class Progress:
    def __init__(self, total: Optional[int]) -> None:
        self.total = total
        self._live = sys.stderr.isatty()
        self._next_line = _LOG_INTERVAL

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._live:
            print("\r\033[K", end="", file=sys.stderr, flush=True)

    def update(self, samples: int, seconds: float) -> None:
        if samples == 0:
            return
        rate = samples / seconds
        line = (f"{samples / self.total:4.0%}  {units.show(rate, 'S/s')}, "
                f"{(self.total - samples) / rate:.0f} s left" if self.total else
                f"{samples:,} samples, {units.show(rate, 'S/s')}; Ctrl-C ends the survey")
        if self._live:
            print(f"\r{line}\033[K", end="", file=sys.stderr, flush=True)
        elif seconds >= self._next_line:
            self._next_line += _LOG_INTERVAL
            print(line, file=sys.stderr, flush=True)
