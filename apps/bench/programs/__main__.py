# SPDX-License-Identifier: GPL-3.0-or-later
"""Times programs that Debian packages, with a file for the radio, stock and under cldsp-run."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from programs.catalogue import PROGRAMS  # noqa: E402
from programs.launch import Failure, Launcher  # noqa: E402

Row = dict[str, Any]

# This row is the whole run of a program, from start to exit, on a recording of 5 s.
SHORT_JOB = "gr_satellites_short"
ROWS = {**{name: name for name in PROGRAMS}, SHORT_JOB: "gr_satellites_fsk"}
# Each figure's heading, the unit that it is printed in, and the mode of the run that gives it
FIGURES = {"rate": ("Rate, MS/s", 1e6, "free"), "cores": ("Cores at its pace", 1, "paced"),
           "first": ("First sample, s", 1, "paced"), "wall": ("Whole run, s", 1, "once")}
COLUMNS = "rate", "cores", "first"
SIDES = "stock", "accelerated"


def measure(launcher: Launcher, name: str, seconds: float, repeats: int) -> Row:
    """The median of each figure on each side, and their ratio, which is above 1 for a gain."""
    keys = ("wall",) if name == SHORT_JOB else COLUMNS
    row: Row = {"moved": {}}
    for mode in dict.fromkeys(FIGURES[key][2] for key in keys):
        if mode != "free":  # Start-up counts here, so kernels and FFT plans are cached first.
            for accelerated in False, True:
                launcher.run(ROWS[name], accelerated, mode)
        pairs = [[launcher.run(ROWS[name], accelerated, mode, seconds)
                  for accelerated in (False, True)] for _ in range(repeats)]
        row["moved"][mode] = pairs[-1][1].moved
        for key in (each for each in keys if FIGURES[each][2] == mode):
            runs = [[run.figures[key] for run in side] for side in zip(*pairs)]
            stock, ours = median(runs[0]), median(runs[1])
            row[key] = {"stock": stock, "accelerated": ours, "runs": dict(zip(SIDES, runs)),
                        "ratio": ours / stock if key == "rate" else stock / ours}
    if "rate" in row:
        row["radio_rate"] = PROGRAMS[name].rate
    return row


def cells(row: Row, key: str) -> str:
    figure, unit = row[key], FIGURES[key][1]
    return (f"{figure['stock'] / unit:11.3g}{figure['accelerated'] / unit:8.3g}"
            f"{figure['ratio']:7.3g}")


def describe(row: Row) -> str:
    if "skipped" in row:
        return f"  Skipped: it needs the package {row['skipped']}."
    if "failure" in row:
        return f"  Failed: {row['failure']}"
    moved = "/".join(map(str, row["moved"].values()))
    if "wall" in row:
        return f"{moved:>7}{cells(row, 'wall')}  seconds from start to exit"
    slow = [side for side in SIDES if row["rate"][side] < row["radio_rate"]]
    return (f"{moved:>7}" + "".join(cells(row, key) for key in COLUMNS)
            + (f"  Slower than its radio: {', '.join(slow)}" if slow else ""))


def summarise(rows: list[Row]) -> Row:
    ratios = {key: [row[key]["ratio"] for row in rows if key in row] for key in COLUMNS}
    return {key: {"median": median(each), "best": max(each), "worst": min(each)}
            for key, each in ratios.items() if each}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="programs", description=__doc__,
        epilog="A ratio above 1 is a gain. Moved counts the blocks on the device, free-running and "
               "paced. The exit status is 1 if a program failed.")
    add = parser.add_argument
    add("names", metavar="NAME", nargs="*", help="the programs to run (default: all)")
    add("--seconds", type=float, default=2, help="the length of each measurement (default: 2)")
    add("--repeats", type=int, default=1, help="take the median of this many runs (default: 1)")
    add("--json", metavar="OUT", type=argparse.FileType("w"), help="also write the figures here")
    add("--list", action="store_true", help="list the programs and their files")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in ROWS]:
        parser.error(f"there is no program {unknown[0]}; --list names them")
    if not (0 < options.seconds < 3600 and options.repeats > 0):
        parser.error("--seconds must be between 0 and 3600, and --repeats at least 1")
    return options


def main() -> int:
    options = parse()
    names = options.names or list(ROWS)
    if options.list:
        for name in names:
            program = PROGRAMS[ROWS[name]]
            missing = program.missing_package()
            print(f"{name:24}{program.path}" + (f" (needs {missing})" if missing else ""))
        return 0
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as folder:
        try:
            launcher = Launcher(Path(folder))
        except Failure as error:
            sys.exit(f"programs: {error}")
        print(" " * 31 + "".join(f"{FIGURES[key][0]:>26}" for key in COLUMNS))
        print(f"{'Moved':>31}" + f"{'stock':>11}{'ours':>8}{'ratio':>7}" * len(COLUMNS))
        for name in names:
            missing = PROGRAMS[ROWS[name]].missing_package()
            try:
                row = ({"skipped": missing} if missing
                       else measure(launcher, name, options.seconds, options.repeats))
            except Failure as error:
                row = {"failure": str(error)}
            rows.append({"name": name, **row})
            print(f"{name:24}{describe(row)}", flush=True)
    summary = summarise(rows)
    for statistic in ("median", "best", "worst") if summary else ():
        print(f"{statistic.capitalize():31}"
              + "".join(f"{summary[key][statistic]:26.3g}" for key in COLUMNS))
    if options.json:
        print(json.dumps({"rows": rows, "ratios": summary}, indent=2), file=options.json,
              flush=True)
    return int(any("failure" in row for row in rows))


if __name__ == "__main__":
    sys.exit(main())
