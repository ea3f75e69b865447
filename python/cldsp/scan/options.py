# SPDX-License-Identifier: GPL-3.0-or-later
"""The command line."""

import argparse
import math
from pathlib import Path
from typing import Sequence

from gnuradio import cldsp

from ..analysis import detector
from ..analysis.arguments import add_sample_options, join_negative_values, within


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="cldsp-scan", allow_abbrev=False,
        description="Finds every transmission in IQ recordings, on all local GPUs or on a Dask "
                    "cluster. It writes DIR/signals.csv, SigMF annotations and pictures. Run it "
                    "again with the same DIR to go on where it was stopped.",
        epilog="Frequencies may be written as 2400000, 2.4e6 or 2.4M. The exit status is 1 if any "
               "recording could not be scanned.")
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH",
                        help="a WAV, SigMF or raw IQ file, or a folder of them")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR",
                        help="the folder for the results")
    parser.add_argument("--extract", action="store_true",
                        help="tune and decimate each signal into a SigMF recording of its own")
    parser.add_argument("--version", action="version", version=f"%(prog)s {cldsp.__version__}")

    add = parser.add_argument_group("recordings").add_argument
    add_sample_options(add)
    add("--channel", type=within(int, 0, 1 << 30), metavar="N",
        help="of recordings that have several, from 0 (default: all)")

    add = parser.add_argument_group("detection").add_argument
    add("--false-alarms", type=within(float, 1e-9, 1e5), metavar="N",
        default=detector.Settings().false_alarms,
        help="how many to allow in 10^9 samples of noise (default: %(default)s)")
    add("--fft-size", type=_fft_size, metavar="N",
        help="a power of two; smaller tells shorter bursts apart, and larger narrower signals "
             "(default: bins of about 1 kHz, and so steps of about 1 ms)")
    add("--gap", type=within(float, 0, 3600), metavar="S",
        help="the longest pause within one transmission, in seconds (default: two steps)")

    add = parser.add_argument_group("where it runs").add_argument
    add("--device", action="append", default=[],
        help="gpu, cpu, P:D, or part of a name; may be repeated (default: all GPUs, else a CPU)")
    add("--scheduler", metavar="ADDRESS",
        help="a Dask scheduler, whose workers see the recordings and DIR under the same paths")
    add("--part", type=within(float, 1, math.inf), metavar="SAMPLES", default=2 ** 27,
        help="the size of a task, which does not change the results (default: %(default)s)")
    return parser.parse_intermixed_args(join_negative_values(arguments))


def _fft_size(text: str) -> int:
    if not text.isdecimal() or int(text) & (int(text) - 1) or not (
            detector.LEAST_SIZE <= int(text) <= detector.MOST_SIZE):
        raise argparse.ArgumentTypeError(f"it is {text}, but must be a power of two from "
                                         f"{detector.LEAST_SIZE} to {detector.MOST_SIZE}")
    return int(text)
