# SPDX-License-Identifier: GPL-3.0-or-later
"""The command line."""

import argparse
import math
import re
from dataclasses import fields
from pathlib import Path
from typing import Sequence

from gnuradio import cldsp

from ..analysis.arguments import add_sample_options, hertz, join_negative_values, within
from . import plan


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="cldsp-survey", allow_abbrev=False,
        description="Draws the spectrum and waterfall of an IQ recording on an OpenCL device, and "
                    "finds the delay and phase of a second receiver's recording against it. With "
                    "no file, it surveys a made-up scene and checks what it finds.",
        epilog="Frequencies may be written as 2400000, 2.4e6 or 2.4M.")
    parser.add_argument("recording", nargs="?", type=Path,
                        help="a WAV, SigMF or raw IQ file, a pipe, or - for standard input")
    parser.add_argument("second", nargs="?", type=Path, help="the same band from another receiver")
    parser.add_argument("--version", action="version", version=f"%(prog)s {cldsp.__version__}")
    parser.add_argument("--device", default="",
                        help="gpu, cpu, P:D, or part of a name (default: the best GPU, else a CPU)")
    need_a_file = _add_recording_options(parser) + _add_analysis_options(parser)

    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="print the results as JSON")
    need_a_file.append(group.add_argument(
        "--annotate", type=Path, metavar="FILE",
        help="write all signals into this .sigmf-meta file, which may be the recording's own"))
    choice = group.add_mutually_exclusive_group()
    choice.add_argument("-o", "--output", type=Path, metavar="FILE",
                        help="the picture: .png, .svg or .pdf (default: NAME-survey.png, here)")
    choice.add_argument("--no-plot", action="store_true", help="draw no picture")

    options = parser.parse_intermixed_args(join_negative_values(arguments))
    for action in need_a_file:
        if options.recording is None and getattr(options, action.dest) is not None:
            parser.error(f"{action.option_strings[0]} needs a recording; the scene sets its own")
    return options


def settings_of(options: argparse.Namespace) -> plan.Settings:
    given = {each.name: getattr(options, each.name) for each in fields(plan.Settings)}
    return plan.Settings(**{name: value for name, value in given.items() if value is not None})


def _add_recording_options(parser: argparse.ArgumentParser) -> list[argparse.Action]:
    add = parser.add_argument_group("recordings").add_argument
    return [
        *add_sample_options(add),
        add("--channel", type=_channels, metavar="N[,M]",
            help="of a recording that has several, from 0; or two to compare (default: 0)"),
        add("--capture", type=within(int, 0, math.inf), metavar="N",
            help="of a recording that has several, from 0 (default: all until it is retuned)"),
        add("--start", type=within(float, 0, math.inf), metavar="S", help="seconds to skip"),
        add("--duration", type=within(float, 1e-9, math.inf), metavar="S",
            help="seconds to survey (default: all)"),
    ]


def _add_analysis_options(parser: argparse.ArgumentParser) -> list[argparse.Action]:
    add = parser.add_argument_group("analysis").add_argument
    usual = plan.Settings()
    return [
        add("--tune", type=hertz, metavar="HZ",
            help="the frequency to put in the middle (default: --center)"),
        add("--decimate", dest="decimation", type=within(int, 1, plan.MAX_DECIMATION), metavar="N",
            help="filter, and keep 1/N of the band"),
        add("--fft-size", type=within(int, 16, plan.MAX_FFT_SIZE), metavar="N",
            help=f"bins in the spectrum (default: {usual.fft_size})"),
        add("--max-lag", type=within(int, 0, plan.MAX_LAG), metavar="N",
            help=f"the longest delay to look for, in samples (default: {usual.max_lag})"),
        add("--weighting", type=str.lower, choices=("auto", "none", "phat"),
            help="phat whitens the band first, so that a carrier or DC offset cannot hide the "
                 f"delay; auto does so if one dominates (default: {usual.weighting})"),
        add("--threshold", type=within(float, 0.1, 300), metavar="DB",
            help=f"how far a signal stands above the noise floor (default: {usual.threshold:g})"),
        add("--signals", type=within(int, 0, math.inf), metavar="N",
            help=f"list the strongest so many; 0 lists all (default: {usual.signals})"),
        add("--no-bursts", dest="bursts", action="store_const", const=False,
            help="list only what raises the mean spectrum, which is faster"),
    ]


def _channels(text: str) -> list[int]:
    if not re.fullmatch(r"[0-9]{1,9}(,[0-9]{1,9})?", text):
        raise argparse.ArgumentTypeError(f"it is {text!r}, but must be like 1, or 0,1 for a pair")
    return [int(each) for each in text.split(",")]
