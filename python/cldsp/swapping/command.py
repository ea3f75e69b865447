# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp-run"""

import argparse
import builtins
import importlib.util
import os
import subprocess
import sys
import tempfile
import types
from pathlib import Path
from typing import Any

from gnuradio import cldsp

from . import outputs, programs, reports


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="cldsp-run", allow_abbrev=False,
        description="Runs a GNU Radio flowgraph or a compiled program as it is, with the stock "
                    "blocks that have twins on an OpenCL device. Whatever cannot move, or would "
                    "not gain, stays stock.",
        epilog="The exit status is the flowgraph's own, but 1 in place of 0 if a failure has cut a "
               "stream short, and 2 if the file or the device cannot be opened.")
    add = parser.add_argument
    add("--version", action="version", version=f"%(prog)s {cldsp.__version__}")
    add("--device", default="",
        help="gpu, cpu, P:D, or part of a name (default: the best GPU, else a CPU)")
    add("--keep", action="append", default=[], metavar="NAME",
        help="leave these blocks stock: a class such as fir_filter or agc_cc, or a block's name in "
             "the editor. It may be given more than once")
    add("--require-device", action="store_true",
        help="end with an error if there is no device or it fails, where stock blocks would "
             "otherwise take over")
    add("--plan", action="store_true",
        help="print where each block would run and the estimated costs, and do not run")
    add("--graph", metavar="FILE", type=Path,
        help="draw the flowgraph and its regions with Graphviz, as .svg, .png, .pdf or .dot")
    add("--report", action="store_true",
        help="at the end, tell where each block ran and why, and what holds the flowgraph back")
    add("--json", metavar="OUT", help="write that report as JSON to this file, or - to print it")
    add("file", metavar="FILE",
        help="a Python script, a .grc file, or a compiled program by its path or from PATH")
    add("arguments", metavar="ARGS", nargs=argparse.REMAINDER, help="the flowgraph's own")
    options = parser.parse_args()
    # argparse would drop a "--" that is the script's.
    given = sys.argv[len(sys.argv) - len(options.arguments):]
    if sys.argv[-len(given) - 1] == "--" and sys.argv[-len(given) - 2] == options.file:
        given.insert(0, "--")

    try:
        file = programs.locate(options.file)
        script = _compiled(file) if file.suffix.lower() == ".grc" else file
        source = None if programs.is_program(script) else script.read_bytes()
        tellers = _tellers(options, file)
    except OSError as error:
        parser.exit(2, f"cldsp-run: {error.filename}: {error.strerror}\n")
    except ValueError as error:
        parser.exit(2, f"cldsp-run: {error}\n")
    if (options.device or options.require_device) and not _can_open(options.device):
        parser.exit(2)
    keep = " ".join(options.keep).replace(",", " ").split()
    if source is None:
        request = programs.Request(options.device, keep, options.require_device, options.plan)
        try:
            programs.become(file, [options.file, *given], request, tellers)
        except OSError as error:
            parser.exit(2, f"cldsp-run: {file}: {error.strerror}\n")
        except ValueError as error:
            parser.exit(2, f"cldsp-run: {error}\n")

    cldsp.accelerate(options.device, keep, require_device=options.require_device)
    for each in tellers:
        reports.at_exit(each)
    if options.plan:
        outputs.end_with_plan()
    _run_script(source, script, file, given)


def _tellers(options: argparse.Namespace, file: Path) -> list[reports.Teller]:
    for written in (options.json, options.graph):
        if written and os.path.exists(written) and file.samefile(written):
            raise ValueError(f"writing {written} would overwrite the flowgraph")
    tellers = [outputs.json_writer(options.json)] if options.json else []
    if options.graph:
        tellers.append(outputs.graph_drawer(options.graph))
    if options.plan and options.json != "-":
        tellers.append(outputs.print_plan)
    elif options.report and not options.plan:
        tellers.append(reports.print_text)
    return tellers


def _run_script(source: bytes, script: Path, file: Path, given: list[str]) -> None:
    # As Python itself would run it, with a flowgraph's script beside the flowgraph, where GRC puts
    # it. multiprocessing and pickle look for its classes in __main__.
    seeming = file.with_name(script.name)
    module = types.ModuleType("__main__")
    module.__file__ = str(seeming.absolute())
    if script != file:  # A spawned child finds the real script by this.
        module.__spec__ = importlib.util.spec_from_file_location(script.stem, script)
    vars(module).update(__builtins__=builtins, __annotations__={}, __cached__=None)
    sys.modules["__main__"] = module
    sys.argv = [str(seeming), *given]
    sys.path[:0] = dict.fromkeys(str(each.resolve().parent) for each in (script, file))
    exec(compile(source, script.absolute(), "exec"), vars(module))


def _can_open(device: str) -> bool:
    """Asks in a child, since drivers that start here would be lost to the script's own children."""
    if (child := os.fork()) != 0:
        return os.waitpid(child, 0)[1] == 0
    status = 1
    try:
        cldsp.shared_context(device).open()
        status = 0
    except (ValueError, RuntimeError) as error:
        option = f"--device {device}" if device else "--require-device"
        print(f"cldsp-run: {option}: {error}", file=sys.stderr, flush=True)
    finally:
        os._exit(status)


_folders: list[Any] = []  # They last until the program ends.


def _compiled(flowgraph: Path) -> Path:
    flowgraph.open("rb").close()  # grcc has worse words for a file that is not there.
    _folders.append(tempfile.TemporaryDirectory(prefix="cldsp-run-"))
    folder = Path(_folders[-1].name)
    done = subprocess.run(["grcc", "--output", folder, flowgraph.absolute()], text=True,
                          errors="replace", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, check=False)
    # Embedded blocks get modules whose names start with the script's.
    script = min(folder.glob("*.py"), key=lambda each: len(each.name), default=None)
    if done.returncode != 0 or script is None:
        sys.exit(f"{done.stdout}cldsp-run: grcc made no Python program of {flowgraph}")
    return script
