# SPDX-License-Identifier: GPL-3.0-or-later
"""Every twin in the table of blocks against its stock block."""

import importlib

import numpy as np
from gnuradio import blocks, cldsp, gr

import cases
import support
from table import BLOCKS
from table.model import dtype_of

ITEMS = 106 if support.SMALL else 1010
TAGS = (0, 1, ITEMS // 2, ITEMS - 7)
# Caps on a call, and on a launch
CUTS = support.by_size(small=[(7, 0), (0, 13)], medium=[(1, 0), (97, 64)])


class Twin:
    """One class of ours, and its namesake."""

    def __init__(self, block, name, type_values):
        self.block, self.name = block, name
        self.stock = getattr(importlib.import_module(f"gnuradio.{block.stock.module}"), name)
        self.inputs, self.outputs = (
            [dtype_of(port, type_values) for port in ports if port["domain"] == "stream"]
            for ports in (block.inputs, block.outputs))

    def pair(self, arguments, max_batch=0):
        return (getattr(cldsp, self.name)(*arguments.values(), max_batch=max_batch),
                self.stock(*arguments.values()))

    def run(self, made, cut=0):
        """Each output's values, a row for an item, and its tags."""
        graph, sinks = gr.top_block(), []
        signature = made.input_signature()
        for port in range(3 if signature.max_streams() < 0 else signature.max_streams()):
            kind = self.inputs[min(port, len(self.inputs) - 1)]
            vlen = signature.sizeof_stream_item(port) // np.dtype(support.DTYPES[kind]).itemsize
            tags = [support.tag(offset) for offset in TAGS if port == 0]
            graph.connect(support.source(support.stimulus(kind, ITEMS * vlen, port), vlen, tags),
                          (made, port))
        for port, kind in enumerate(self.outputs):
            size = made.output_signature().sizeof_stream_item(port)
            vlen = size // np.dtype(support.DTYPES[kind]).itemsize
            sinks.append((support.sink(support.DTYPES[kind], vlen), vlen))
            graph.connect((made, port), *([] if self.inputs else [blocks.head(size, ITEMS)]),
                          sinks[-1][0])
        if cut:
            made.set_max_noutput_items(cut)
        graph.run()
        return [(np.reshape(sink.data(), (-1, vlen)), support.tags_of(sink))
                for sink, vlen in sinks]

    def readings(self, made):
        """What our getters give, as far as `made` has them."""
        return {each.name: np.ravel(np.array(getattr(made, each.name)(), complex))
                for each in self.block.methods if not each.arguments and hasattr(made, each.name)}


TWINS = [Twin(block, name, type_values) for block in BLOCKS if block.stock
         for name, type_values in block.classes().items()]


def same(first, second):
    return all(np.array_equal(a[0], b[0]) for a, b in zip(first, second))


class qa_twins(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def compare(self, twin, ours, theirs, cut=0, turned=False):
        """Returns stock's outputs. Ours may be `turned` by a constant phase."""
        rule = twin.block.stock
        results, expected = twin.run(ours, cut), twin.run(theirs)
        self.assertEqual(ours.last_error(), "")
        for (values, tags), (stock_values, stock_tags) in zip(results, expected):
            self.assertAlmostEqual(len(values), len(stock_values), delta=rule.tail)
            both = min(len(values), len(stock_values))
            self.assertGreater(both, 0)
            turn = np.exp(1j * np.angle(np.vdot(values, stock_values))) if turned else 1
            self.assert_close(values[:both] * turn, stock_values[:both], rule.tolerance)
            self.assertEqual(*([tag for tag in each if tag[0] < both]
                               for each in (tags, stock_tags)))
        return expected

    def test_every_choice(self):
        for twin in TWINS:
            for arguments in cases.constructions(twin.block):
                with self.subTest(twin.name, **arguments):
                    self.compare(twin, *twin.pair(arguments))

    def test_awkward_call_sizes(self):
        for twin in TWINS:
            for cut, max_batch in CUTS:
                with self.subTest(twin.name, cut=cut, max_batch=max_batch):
                    self.compare(twin, *twin.pair(cases.constructions(twin.block)[0], max_batch),
                                 cut)

    def test_every_setter(self):
        for twin in TWINS:
            arguments = cases.constructions(twin.block)[0]
            unchanged = twin.run(twin.stock(*arguments.values()))
            for method in twin.block.setters():
                with self.subTest(twin.name, setter=method.name):
                    ours, theirs = twin.pair(arguments)
                    before = twin.readings(ours)
                    cases.call(ours, method)
                    if method.stock_shifts:
                        theirs = twin.stock(*{**arguments, method.field: method.trial[0]}.values())
                    else:
                        cases.call(theirs, method)
                    after = twin.readings(ours)
                    for name, value in twin.readings(theirs).items():
                        self.assert_close(after[name], value)
                    outputs = self.compare(twin, ours, theirs,
                                           turned=method.stock_shifts and twin.block.retunes)
                    self.assertTrue(not same(outputs, unchanged) or str(before) != str(after),
                                    "the table's trial changes nothing")


if __name__ == "__main__":
    support.main()
