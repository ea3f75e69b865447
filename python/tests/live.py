# SPDX-License-Identifier: GPL-3.0-or-later
"""For tests that change a block at a known item, while its flowgraph runs."""

import queue
import time

import numpy as np
import pmt
from gnuradio import gr

import support


class hand_fed_source(gr.sync_block):
    """Sends what the test gives it, when it gives it, and ends when it is given None."""

    def __init__(self, dtype=np.complex64, tags=()):
        super().__init__("hand_fed_source", None, [dtype])
        self.given = queue.Queue()
        self.pending = []
        self.tags = list(tags)

    def work(self, input_items, output_items):
        while self.tags:
            self.add_item_tag(0, support.tag(self.tags.pop()))
        if not len(self.pending):
            try:
                self.pending = self.given.get(timeout=0.005)
            except queue.Empty:
                return 0
        if self.pending is None:
            return -1
        count = min(len(self.pending), len(output_items[0]))
        output_items[0][:count], self.pending = self.pending[:count], self.pending[count:]
        return count


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "the stream has stalled"
        time.sleep(0.002)


def bytes_while_running(graph, *watched):
    """Each block's buffer_bytes once the flowgraph has started. Its source must not end."""
    with support.running(graph):
        return [each.stats()["buffer_bytes"] for each in watched]


def send(block, port, message, obeyed):
    block._post(pmt.intern(port), message)
    wait_until(obeyed)


def run_with_change(block, x, change, tags=()):
    """Calls `change` between the halves of x. Returns the output, or with `tags` its tags."""
    graph, source, sink = gr.top_block(), hand_fed_source(x.dtype, tags), support.sink(x.dtype)
    graph.connect(source, block, sink)
    first, second = np.split(x, 2)
    with support.running(graph):
        source.given.put(first)
        wait_until(lambda: block.nitems_read(0) == len(first))
        change()
        source.given.put(second)
        source.given.put(None)
        graph.wait()
    assert block.last_error() == "", block.last_error()
    return support.tags_of(sink) if tags else np.array(sink.data(), x.dtype)
