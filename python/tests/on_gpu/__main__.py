# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the test suites and the benchmark on a GPU. Run it again to resume where it stopped."""

import argparse
import fcntl
import json
import os
import re
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import run

sys.path[0] = str(Path(__file__).resolve().parents[1])
from on_gpu.journal import FAILURES, Journal  # noqa: E402
from on_gpu.steps import Runner, Stopped  # noqa: E402

UNFINISHED = 3


def parse():
    parser = argparse.ArgumentParser(
        prog="on_gpu", description=__doc__,
        epilog=f"The status is 0 if all passed, 1 if a step failed, 2 if it could not start, and "
               f"{UNFINISHED} if steps are left.")
    add = parser.add_argument
    add("filter", nargs="?", default="", help="run only steps whose name matches this regular "
                                              "expression, such as ^suite or fft")
    add("--results", type=Path, default=Path("gpu-results"), help="the folder for them")
    add("--device", default=os.environ.get("CLDSP_DEVICE") or "gpu",
        help="P:D or part of a name (CLDSP_DEVICE, or gpu)")
    add("--size", choices=("quick", "medium", "full"),
        default=os.environ.get("CLDSP_TEST_SIZE", "full"), help="of the tests' cases (full)")
    add("--jobs", type=int, default=4, help="suites at once (4); timed steps run alone")
    add("--seconds", type=float, help="stop after so long")
    add("--timeout", type=float, default=300, help="seconds for one test or other step (300)")
    add("--retry", action="store_true", help="run again what has failed")
    add("--list", action="store_true", help="list the steps' names")
    options = parser.parse_args()
    if options.jobs < 1 or not options.timeout > 0:
        parser.error("--jobs and --timeout must be above 0")
    return options


def subject_of(options):
    """What the results depend on. Another process asks, so that this one holds no driver."""
    asked = run([sys.executable, "-c", "from gnuradio import cldsp\n"
                 "print(cldsp.multiply_ff(max_batch=1).device_name())"],
                capture_output=True, text=True)
    if asked.returncode != 0:
        raise ValueError(asked.stderr.strip().rpartition("Error: ")[2])
    return {"device": asked.stdout.strip().splitlines()[-1], "size": options.size,
            **{name: os.environ.get(name, "") for name in ("CLDSP_TRANSFER", "CLDSP_KERNELS")}}


def prepare(journal, options, names):
    """Starts the journal, or checks that it is of the same device and drops what must run again."""
    subject, records = subject_of(options), journal.records()
    if records and records[0] != subject:
        raise ValueError(f"{options.results} holds results for {records[0]}, but this run is for "
                         f"{subject}. Name another folder with --results.")
    journal.keep(lambda each: "step" not in each or "outcome" in each and not (
        options.retry and each["step"] in names and each["outcome"] in FAILURES))
    if not records:
        journal.add(**subject)
    print(subject["device"], flush=True)


def carry_out(step, journal):
    began = time.monotonic()
    try:
        result = step.run()
    except Stopped:
        return
    seconds = round(time.monotonic() - began, 1)
    journal.add(step=step.name, seconds=seconds, **result)
    print(f"{step.name:48}{result['outcome']:10}{seconds:6} s  {result.get('detail', '')}\n",
          end="", flush=True)


def summarize(runner, names):
    """Prints the failures, writes the benchmark's file, and returns the exit status."""
    done = runner.journal.steps()
    figures = [each["figures"] for each in done.values() if "figures" in each]
    if figures:
        (runner.folder / "bench.json").write_text(json.dumps(
            {**figures[0], "rows": [row for each in figures for row in each["rows"]]}, indent=2))
    failed = [name for name in names if name in done and done[name]["outcome"] in FAILURES]
    for name in names:
        if name in failed:
            print(f"{name} {done[name]['outcome']}; see {runner.log_of(name)}")
        for test, record in runner.journal.tests(name).items() if name.startswith("suite") else ():
            if record.get("outcome") in FAILURES:
                print(f"    {test} {record['outcome']}")
    left = sum(name not in done for name in names)
    print(f"{len(names) - len(failed) - left} steps passed, {len(failed)} failed, {left} left."
          + (" Run the same command to resume." if left else ""))
    return UNFINISHED if left else 1 if failed else 0


def main():
    options = parse()
    folder = options.results.resolve()
    journal = Journal(folder / "results.jsonl")
    runner = Runner(folder, journal, options.timeout)
    steps = [each for each in runner.steps() if re.search(options.filter, each.name)]
    names = [each.name for each in steps]
    if not steps:
        raise ValueError(f'no step matches "{options.filter}"; --list shows them')
    if options.list:
        print("\n".join(names))
        return 0

    os.environ.update(CLDSP_DEVICE=options.device, CLDSP_TEST_SIZE=options.size,
                      PYTHONDONTWRITEBYTECODE="1")
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    try:
        fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise ValueError(f"another run is using {options.results}") from None
    if options.seconds is not None:
        timer = threading.Timer(options.seconds, runner.stopping.set)
        timer.daemon = True
        timer.start()
    prepare(journal, options, names)
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda *_: runner.stopping.set())

    done = journal.steps()
    for is_timed, jobs in (False, options.jobs), (True, 1):
        with ThreadPoolExecutor(jobs) as pool:
            list(pool.map(lambda step: carry_out(step, journal),
                          [each for each in steps if each.is_timed == is_timed
                           and each.name not in done]))
    return summarize(runner, names)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (ValueError, OSError, re.error) as error:
        print(f"on_gpu: {error}", file=sys.stderr)
        sys.exit(2)
