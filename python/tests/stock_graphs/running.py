# SPDX-License-Identifier: GPL-3.0-or-later
"""Builds a flowgraph from its description and runs it."""

import contextlib
import threading
import time

import numpy as np
from gnuradio import blocks, gr

import support
from ways import accelerate_on_any_device
from . import preloaded
from .description import SIZES
from .vocabulary import make_block


class Nest(gr.hier_block2):
    def __init__(self, inner, input_sizes, output_sizes):
        def signature(sizes):
            return gr.io_signature.makev(len(sizes), len(sizes), sizes or [0])
        gr.hier_block2.__init__(self, "nest", signature(input_sizes), signature(output_sizes))
        self.inner = inner
        for port in range(len(input_sizes)):
            self.connect((self, port), (inner, port))
        for port in range(len(output_sizes)):
            self.connect((inner, port), (self, port))


def run(graph, accelerated, patience):
    """Returns the values and tags by sink, and the number of blocks that ran on the device.

    The first is None if no sink got an item for `patience` seconds.
    """
    top, made, sinks = gr.top_block(), [], []

    def size(kind, vlen):
        return SIZES[kind] * vlen

    scope = (contextlib.nullcontext if not accelerated
             else preloaded.as_compiled if preloaded.PRESENT else accelerate_on_any_device)
    with scope() as acceleration:
        for node in graph.nodes:
            block = make_block(node.text)
            for _ in range(node.nested):
                block = Nest(block, [size(*graph.nodes[n].types[p]) for n, p in node.inputs],
                             [size(*each) for each in node.types])
            made.append(block)
            for port, (writer, output) in enumerate(node.inputs):
                top.connect((made[writer], output), (block, port))
    for writer, output in graph.sinks:
        kind, vlen = graph.nodes[writer].types[output]
        sinks.append(getattr(blocks, f"vector_sink_{kind}")(vlen))
        top.connect((made[writer], output), sinks[-1])
    with scope() if preloaded.PRESENT else contextlib.nullcontext():
        top.start(graph.largest_call)
    waiter = threading.Thread(target=top.wait, daemon=True)
    waiter.start()
    seen, since, hung = None, time.monotonic(), False
    while waiter.join(0.2) or waiter.is_alive():
        if seen != (seen := [each.nitems_read(0) for each in sinks]):
            since = time.monotonic()
        if time.monotonic() - since > patience and not hung:
            hung = True
            top.stop()
    entries = (acceleration or preloaded).report(top)["blocks"] if accelerated else []
    for each in entries:
        if each["error"]:
            raise RuntimeError(f"{each['name']}: {each['error']}")
    results = {end: (np.array(sink.data()), support.tags_of(sink))
               for end, sink in zip(graph.sinks, sinks)}
    return None if hung else results, sum(bool(each["device"]) for each in entries)
