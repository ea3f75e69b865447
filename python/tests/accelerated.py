# SPDX-License-Identifier: GPL-3.0-or-later
"""What the tests of accelerate() and cldsp-run share."""

import contextlib
import io
import os
import unittest
from unittest import mock

import numpy as np
from gnuradio import filter as filters, gr
from gnuradio.cldsp.swapping import flowgraphs

import layer
import support
from recorded import FolderTest

X = support.noise(4000)
TAPS = filters.firdes.low_pass(1, 1, 0.1, 0.1)
needs_layer = unittest.skipUnless(layer.PRESENT, "it needs the checking layer")


def wired(*chain, x=X, out=None):
    graph = gr.top_block()
    size = chain[-1].output_signature().sizeof_stream_item(0)
    sink = support.sink(out or x.dtype, size // np.dtype(out or x.dtype).itemsize)
    graph.connect(support.source(x), *chain, sink)
    return graph, sink


def through(*chain, **options):
    graph, sink = wired(*chain, **options)
    graph.run()
    return np.array(sink.data())


def entries_of(acceleration, graph, *made):
    """The report's entries by name, or those of blocks that no attribute holds."""
    every = {each["name"]: each for each in acceleration.report(graph)["blocks"]}
    return [next(entry for name, entry in every.items() if name.endswith(f"({each.unique_id()})"))
            for each in made] or every


class AcceleratedTest(FolderTest):
    """All blocks move that can, however short the streams are."""

    SETTINGS = {"CLDSP_PLACE": "all"}

    def setUp(self):
        super().setUp()
        flowgraphs._said.clear()
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        stack.enter_context(mock.patch.dict(os.environ, self.SETTINGS))
        self.said = stack.enter_context(contextlib.redirect_stderr(io.StringIO()))

    def run_reported(self, acceleration, *chain, **options):
        """The output, and the report's entries for the blocks between source and sink."""
        graph, sink = wired(*chain, **options)
        graph.run()
        return np.array(sink.data()), acceleration.report(graph)["blocks"][:-2]
