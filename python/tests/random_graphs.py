# SPDX-License-Identifier: GPL-3.0-or-later
"""Seeded random flowgraphs that can be built from our blocks, from stock's, or from a mix."""

import random
from fractions import Fraction
from typing import Callable, NamedTuple

import numpy as np
from gnuradio import blocks, cldsp, fft, filter as filters, gr

import support

VLEN = 8


class Stream(NamedTuple):
    """What an edge carries. Only equal streams are joined, so that no graph can starve."""
    kind: str  # "c", "f", or "v" for vectors of complex samples
    rate: Fraction
    length: int


class Kind(NamedTuple):
    ours: Callable  # Takes max_batch
    stock: Callable
    takes: str
    gives: str
    inputs: int = 1
    up: int = 1
    down: int = 1
    remembers: bool = False  # Its state outlasts a run, as stock's does.


def twins(module, name, *arguments):
    return (lambda max_batch: getattr(cldsp, name)(*arguments, max_batch=max_batch),
            lambda: getattr(module, name)(*arguments))


def taps(count):
    values = support.noise(count, np.float32)
    return (values / np.linalg.norm(values)).tolist()


KINDS = [
    Kind(*twins(blocks, "multiply_const_cc", 0.6 - 0.8j), "c", "c"),
    Kind(*twins(blocks, "multiply_const_cc", 0.3j, VLEN), "v", "v"),
    Kind(*twins(blocks, "add_const_ff", 0.5), "f", "f"),
    Kind(*twins(blocks, "add_cc"), "c", "c", inputs=3),
    Kind(*twins(blocks, "multiply_conjugate_cc"), "c", "c", inputs=2),
    Kind(*twins(blocks, "complex_to_mag"), "c", "f"),
    Kind(*twins(blocks, "magphase_to_complex"), "f", "c", inputs=2),
    Kind(*twins(filters, "fir_filter_ccf", 1, taps(200)), "c", "c"),
    Kind(*twins(filters, "fir_filter_ccf", 3, taps(31)), "c", "c", down=3),
    Kind(*twins(filters, "fir_filter_fff", 2, taps(9)), "f", "f", down=2),
    Kind(*twins(fft, "fft_vcc", VLEN, True, [0.3] * VLEN, True), "v", "v"),
    Kind(lambda max_batch: cldsp.rational_resampler_ccf(3, 1, taps(3), max_batch=max_batch),
         lambda: filters.interp_fir_filter_ccf(3, taps(3)), "c", "c", up=3),
    Kind(*twins(blocks, "stream_to_vector", 8, VLEN), "c", "v", down=VLEN),
    Kind(*twins(blocks, "vector_to_stream", 8, VLEN), "v", "c", up=VLEN),
    Kind(*twins(blocks, "repeat", 4, 2), "f", "f", up=2),
    Kind(*twins(blocks, "integrate_ff", 5), "f", "f", down=5),
    Kind(*twins(filters, "single_pole_iir_filter_cc", 0.5), "c", "c", remembers=True),
]
COPIES = 2  # Of each kind in one graph


class Node(NamedTuple):
    kind: int
    copy: int
    feeds: list  # Indices of streams: 0 is the source, and node i makes stream i + 1
    ours: bool
    cut: int
    nested: bool


class Plan(NamedTuple):
    streams: list
    nodes: list
    watched: list  # The streams that go to a sink
    tags: list


def plan(seed):
    dice = random.Random(seed)
    streams = [Stream("c", Fraction(1), dice.choice([0, 1, 37, 1009, 9001, 20011, 20011]))]
    nodes = []
    for _ in range(dice.randint(3, 14)):
        first = dice.choice([len(streams) - 1, dice.randrange(len(streams))])
        stream = streams[first]
        index = dice.choice([i for i, kind in enumerate(KINDS) if kind.takes == stream.kind])
        kind, copy = KINDS[index], sum(node.kind == index for node in nodes)
        if copy == COPIES or stream.rate * kind.up > 3:
            continue
        equals = [i for i, each in enumerate(streams) if each == stream]
        nodes.append(Node(index, copy, [first, *dice.choices(equals, k=kind.inputs - 1)],
                          dice.random() < 0.8,
                          dice.choice([0, 0, 97, dice.randint(200, 5000)]), dice.random() < 0.2))
        streams.append(Stream(kind.gives, stream.rate * kind.up / kind.down,
                              stream.length // kind.down * kind.up))
    read = {feed for node in nodes for feed in node.feeds}
    watched = [i for i in range(len(streams)) if i not in read or dice.random() < 0.2]
    length = streams[0].length
    return Plan(streams, nodes, watched, sorted(dice.sample(range(length), min(length, 5))))


def make_pool():
    """Our blocks for any plan. Small batches give small rings, which the streams go round."""
    return {(index, copy): kind.ours((0, 1500)[copy] if index % 2 else (700, 0)[copy])
            for index, kind in enumerate(KINDS) for copy in range(COPIES)}


def nest(block, inputs):
    """The block inside a hierarchical one."""
    item, out = (signature.sizeof_stream_item(0)
                 for signature in (block.input_signature(), block.output_signature()))
    outer = gr.hier_block2("nest", gr.io_signature(inputs, inputs, item),
                           gr.io_signature(1, 1, out))
    for port in range(inputs):
        outer.connect((outer, port), (block, port))
    outer.connect(block, outer)
    return outer


def run(graph_plan, pool=None):
    """Returns (data, tags) for each watched stream. Without a pool, every block is stock's."""
    graph = gr.top_block()
    x = support.noise(graph_plan.streams[0].length) * np.float32(0.7)
    writers = [support.source(x, tags=map(support.tag, graph_plan.tags))]
    for node in graph_plan.nodes:
        block = pool[node.kind, node.copy] if pool and node.ours else KINDS[node.kind].stock()
        if pool and node.ours and KINDS[node.kind].remembers:
            support.run(block, np.zeros(50, x.dtype))  # Back to rest
        if pool:
            block.set_max_noutput_items(node.cut or 1 << 30)
        writers.append(nest(block, len(node.feeds)) if node.nested else block)
        for port, feed in enumerate(node.feeds):
            graph.connect(writers[feed], (writers[-1], port))
    sinks = []
    for index in graph_plan.watched:
        kind = graph_plan.streams[index].kind
        dtype = np.float32 if kind == "f" else x.dtype
        sinks.append(support.sink(dtype, VLEN if kind == "v" else 1))
        graph.connect(writers[index], sinks[-1])
    graph.run()
    errors = [pool[node.kind, node.copy].last_error() for node in graph_plan.nodes
              if pool and node.ours]
    assert not any(errors), errors
    return [(np.array(sink.data()), support.tags_of(sink)) for sink in sinks]
