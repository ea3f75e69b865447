# SPDX-License-Identifier: GPL-3.0-or-later
"""What a child process is told. It is apart from the catalogue so that children start quickly."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    script: str
    arguments: list[str]
    signal: str  # The path of the signal's file
    # "free" and "paced" repeat the signal and measure. "once" plays it once and keeps the output.
    mode: str
    seconds: float
    # The rest are as in catalogue.Program.
    rate: float
    output: str
    pace: str
    last_block: str
    audio_channels: int
    enough: int
