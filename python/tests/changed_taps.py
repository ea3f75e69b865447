# SPDX-License-Identifier: GPL-3.0-or-later
"""Gives a running filter taps of another length, and feeds it all through the compilation.

    changed_taps.py FILTER WAY RESULT.npz

It is a program of its own because a driver reads the place of its kernel cache only once.
"""

import os
import sys
import time

import numpy as np
from gnuradio import gr

import layer
import support
import ways
from live import hand_fed_source, wait_until

C, F = np.complex64, np.float32
CHUNK = 600


def low_pass(*poles):
    """Returns the forward and feedback taps of a filter with these poles and a gain of 1 at DC."""
    forward, feedback = np.poly([-1] * len(poles)), np.poly(poles).real
    return forward * feedback.sum() / forward.sum(), feedback


# Each filter has its type of sample, its decimation, and the arguments of set_taps() before and
# after the change. A recursive filter has no decimation. Each change needs another kernel: for
# complex taps, for a transform in place of the direct form or the reverse, or for another order.
FILTERS = {
    "fir_filter_ccc": (C, 3, [support.noise(11, F)], [support.noise(31, C)]),
    "fir_filter_ccf": (C, 1, [support.noise(5, F)], [support.noise(500, F)]),
    "fir_filter_fff": (F, 2, [support.noise(200, F)], [support.noise(7, F)]),
    "iir_filter_ffd": (F, None, low_pass(0.5),
                       low_pass(0.7, 0.75 + 0.15j, 0.75 - 0.15j, 0.87 + 0.27j, 0.87 - 0.27j)),
    "iir_filter_ccf": (C, None, low_pass(0.2, 0.3, 0.2 + 0.6j, 0.2 - 0.6j),
                       low_pass(0.9 + 0.1j, 0.9 - 0.1j)),
}


def threads():
    return set(os.listdir("/proc/self/task"))


def main(name, way, result):
    dtype, decimation, before, after = FILTERS[name]
    before, after = ([each.tolist() for each in taps] for taps in (before, after))
    with ways.making(way) as make:
        block = getattr(make, name)(*([decimation, *before] if decimation else [*before, False]))
    graph, source, sink = gr.top_block(), hand_fed_source(dtype), support.sink(dtype)
    graph.connect(source, block, sink)
    chunks = []

    def feed():
        chunks.append(support.noise(CHUNK, dtype, seed=len(chunks)))
        source.given.put(chunks[-1])
        wait_until(lambda: sink.nitems_read(0) == len(chunks) * CHUNK // (decimation or 1))

    with support.running(graph):
        feed()
        known = threads()
        block.set_taps(*after)
        # The thread that the setter starts ends when the fitted kernel has taken over.
        compiler, chunks_while_compiling = threads() - known, 0
        deadline = time.monotonic() + 300
        while compiler and compiler <= threads():
            assert time.monotonic() < deadline, "the compilation does not end"
            feed()
            chunks_while_compiling += compiler <= threads()
            time.sleep(0.02)
        feed()
        feed()
        kernels = [layer.name_of(each) for each in layer.kernels()] if layer.PRESENT else []
    ways.check_ran(way, block)
    np.savez(result, x=np.concatenate(chunks), y=np.array(sink.data(), dtype),
             chunks_while_compiling=chunks_while_compiling, last_kernels=np.array(kernels, str))


if __name__ == "__main__":
    main(*sys.argv[1:])
