# SPDX-License-Identifier: GPL-3.0-or-later
"""Numbers with SI prefixes, read and written."""

import math
import re

_PREFIXES = {"G": 1e9, "M": 1e6, "k": 1e3, "": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9}


def parse(text: str) -> float:
    """Reads 2400000, 2.4e6, 2.4M or 2.4 MHz."""
    match = re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*([GMkK]?)(?:Hz|sps|S/s)?",
                         text.strip())
    value = float(match[1]) * _PREFIXES[match[2].replace("K", "k")] if match else math.nan
    if not math.isfinite(value):
        raise ValueError(f"{text!r} is not a number such as 2400000, 2.4e6 or 2.4M")
    return value


def prefix_for(value: float) -> tuple[str, float]:
    """The prefix that suits a value, and its factor."""
    return next((pair for pair in _PREFIXES.items() if abs(value) >= pair[1]), ("", 1.0))


def show(value: float, unit: str, digits: int = 4) -> str:
    prefix, factor = prefix_for(value)
    return f"{value / factor:.{digits}g} {prefix}{unit}"
