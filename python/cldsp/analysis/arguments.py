# SPDX-License-Identifier: GPL-3.0-or-later
"""Kinds of values on a command line."""

import argparse
import math
import re
from typing import Callable, Sequence

from . import units


def hertz(text: str) -> float:
    try:
        return units.parse(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def within(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            limits = f"at least {low}" if high == math.inf else f"from {low} to {high}"
            raise argparse.ArgumentTypeError(f"it is {text}, but must be {limits}")
        return kind(text)
    return number


def add_sample_options(add: Callable[..., argparse.Action]) -> list[argparse.Action]:
    """Those that say what a file holds."""
    return [
        add("--format", type=str.lower,
            help="cf32, cs16, cs8, cu8 or the like (default: from the file, or its suffix)"),
        add("--rate", type=hertz, metavar="HZ",
            help="sample rate (default: from the file, or a name such as capture_2.4Msps.cu8)"),
        add("--center", type=hertz, metavar="HZ",
            help="the frequency that the radio was set to (default: from the file, or 0)"),
    ]


def join_negative_values(arguments: Sequence[str]) -> list[str]:
    """argparse would take the value in `--tune -200k` for an option."""
    joined: list[str] = []
    for each in arguments:
        if joined and joined[-1] in ("--tune", "--center") and re.match(r"-[\d.]", each):
            joined[-1] += "=" + each
        else:
            joined.append(each)
    return joined
