# SPDX-License-Identifier: GPL-3.0-or-later
"""What cldsp-run writes for --json, --graph and --plan."""

import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from gnuradio import blocks

from ..cldsp_python import _placing
from . import flowgraphs, reports


def json_writer(name: str) -> reports.Teller:
    out = sys.stdout if name == "-" else open(name, "w", encoding="ascii")
    return lambda every: print(
        json.dumps({"flowgraphs": list(map(json.loads, every))}, indent=2), file=out, flush=True)


def graph_drawer(path: Path) -> reports.Teller:
    """Of the flowgraph that ran longest. The file's ending names its format."""
    form = path.suffix[1:].lower()
    is_source = form in ("", "dot", "gv")
    if not is_source and not shutil.which("dot"):
        raise ValueError(f"{path} needs Graphviz's dot. Install graphviz, or name a .dot file")
    if not is_source and _run_dot(form, "digraph {}").returncode != 0:
        raise ValueError(f"Graphviz cannot write .{form} files. Try .svg, .png or .pdf")
    out = path.open("wb")

    def draw(every: list[str]) -> None:
        with out:
            if longest := max(every, key=lambda each: float(json.loads(each)["seconds"]),
                              default=""):
                source = _placing.report_as_graph(longest)
                out.write(source.encode() if is_source else _run_dot(form, source).stdout)

    return draw


def _run_dot(form: str, source: str) -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run(["dot", f"-T{form}"], input=source.encode(), capture_output=True,
                          check=False)


def print_plan(every: list[str]) -> None:
    print(_placing.reports_as_text(every), flush=True)


def end_with_plan() -> None:
    """The program ends where its first flowgraph would start."""
    def end(graph: Any) -> None:
        reports.tell_now()
        sys.stdout.flush()
        os._exit(0)

    flowgraphs.before_start.append(end)
    _divert(blocks.file_sink, 1)
    _divert(blocks.file_meta_sink, 1)
    _divert(blocks.wavfile_sink, 0)


def _divert(sink: Any, place: int) -> None:
    """Such a block empties its file as soon as it is made."""
    original = sink.__init__

    @functools.wraps(original)
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        with tempfile.TemporaryDirectory(prefix="cldsp-run-") as folder:
            scratch = os.path.join(folder, "unused")
            if len(args) > place:
                original(self, *args[:place], scratch, *args[place + 1:], **kwargs)
            else:
                original(self, *args, **{**kwargs, "filename": scratch})

    sink.__init__ = __init__
