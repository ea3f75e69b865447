# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a script from GRC twice as stock, then accelerated, and compares what its sinks get.

Its one argument is the script. It prints a line as each stage ends, and then its findings as JSON.
"""

import inspect
import json
import os
import random
import runpy
import sys
import time
from unittest import mock

import numpy as np
from gnuradio import cldsp, gr

BYTES = 8192  # Of each stream
# Their noise has another sequence, and rounding tips the loop's decisions.
KEPT = "noise_source", "fastnoise_source", "channel_model", "costas_loop"


class tap(gr.sync_block):
    """Keeps the first bytes, and never ends, which would end its writer."""

    def __init__(self, size):
        super().__init__("tap", [(np.uint8, (size,))], None)
        self.kept = b""

    def work(self, input_items, output_items):
        if len(self.kept) < BYTES:
            self.kept += input_items[0][:BYTES].tobytes()
        return len(input_items[0])


def run(kind, wanted=None):
    """What goes into each sink, and the flowgraph. It waits for the bytes that are `wanted`."""
    random.seed(1)
    np.random.seed(1)
    with mock.patch.object(gr.top_block, "connect", autospec=True,
                           side_effect=gr.top_block.connect) as connect:
        graph, taps = kind(), {}
    names = {id(value): name for name, value in vars(graph).items()}
    for _, (source, port), (sink, _) in (each.args for each in connect.call_args_list):
        name = f"{names[id(source)]}:{port}"
        if sink.output_signature().max_streams() == 0 and name not in taps:
            taps[name] = tap(source.output_signature().sizeof_stream_item(port))
            graph.connect((source, port), taps[name])
    graph.start()
    # Stock gets a while to show what it can. A filter or a frame may hold back some of that.
    deadline = time.monotonic() + (120 if wanted else 1.5)
    while time.monotonic() < deadline and any(
            len(each.kept) < (wanted[name] // 2 if wanted else BYTES)
            for name, each in taps.items()):
        time.sleep(0.01)
    graph.stop()
    graph.wait()
    return {name: each.kept[:BYTES] for name, each in taps.items()}, graph


def agree(first, second, tolerance):
    """Bytes are compared as floats where they are not the same."""
    length = min(len(first), len(second))
    if first[:length] == second[:length]:
        return True
    a, b = (np.frombuffer(each[:length // 4 * 4], np.float32) for each in (first, second))
    with np.errstate(all="ignore"):
        scale = np.max(np.abs(b[np.isfinite(b)]), initial=0)
        return tolerance > 0 and np.allclose(a, b, 0, tolerance * scale, equal_nan=True)


def main(script):
    sys.path.insert(0, os.path.dirname(script))
    names = runpy.run_path(script)
    kind = inspect.signature(names["main"]).parameters["top_block_cls"].default
    names["application"] = names["Qt"].QApplication([]) if "Qt" in names else None
    os.environ["CLDSP_PLACE"] = "all"

    expected, _ = run(kind)
    again, _ = run(kind)
    print("\nstock runs", flush=True)
    with cldsp.accelerate(keep=KEPT) as acceleration:
        actual, graph = run(kind, {name: min(len(each), len(again[name]))
                                   for name, each in expected.items()})
    report = acceleration.report(graph)
    steady = [name for name in expected if expected[name] and agree(again[name], expected[name], 0)]
    if not any(each["swapped"] for each in report["blocks"]):
        steady = []  # It was a third stock run, and some of those differ by chance.
    print("\n" + json.dumps({
        "swapped": sum(each["swapped"] for each in report["blocks"]),
        "errors": [each["error"] for each in report["blocks"] if each["error"]],
        "compared": len(steady),
        "short": [name for name in steady
                  if len(actual[name]) < min(len(expected[name]), len(again[name])) // 2],
        "different": [name for name in steady if not agree(actual[name], expected[name], 1e-3)],
    }), flush=True)
    os._exit(0)  # Some widgets crash as Python takes them apart.


if __name__ == "__main__":
    main(sys.argv[1])
