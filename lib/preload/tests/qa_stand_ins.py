# SPDX-License-Identifier: GPL-3.0-or-later
"""Every row of the table through its stand-in, against a stock block that stays stock.

GNU Radio's bindings call make() and the methods as any C++ does, and the library is preloaded.
"""

import contextlib
import io
import itertools
import tempfile
import time
from pathlib import Path
from unittest import mock

from gnuradio import blocks, cldsp, filter as filters, gr

import cases
import layer
import qa_twins
import support
from accelerated import needs_layer
from stock_graphs import preloaded
from table import write_stand_ins

TWINS = [each for each in qa_twins.TWINS if each.name != "channel_model"]


class qa_stand_ins(support.TestCase):
    def stock(self, twin, arguments):
        given = list(arguments.values())
        if twin.block.workload and twin.block.workload.newer_arguments:
            given = given[:len(qa_twins.parameters(twin.stock.__init__))]
        return twin.stock(*given)

    def moved_run(self, twin, made):
        graph = gr.top_block()
        with preloaded.as_compiled(), mock.patch.object(gr, "top_block", lambda: graph):
            outputs = twin.run(made)
        entry = next(each for each in preloaded.report(graph)["blocks"]
                     if each["name"].endswith(f"({made.unique_id()})"))
        self.assertTrue(entry["swapped"] and not entry["error"], entry)
        return outputs

    def call(self, method, plain, made, by_name):
        """What a `plain` stock block refuses, the one with a stand-in must refuse too."""
        try:
            cases.call(plain, method)
        except (AttributeError, IndexError, ValueError) as error:
            self.assertRaises(type(error), cases.call, made, method)
        else:
            cases.call(made, method)
            cases.call(by_name, method)

    def assert_as_twin(self, outputs, expected):
        for (values, _), (wanted, _) in zip(outputs, expected, strict=True):
            self.assert_close(values, wanted, 0)

    def test_every_class_has_its_twin_and_every_setter_reaches_it(self):
        """The twin by name is the answer here, and qa_twins.py compares that with stock."""
        for twin in TWINS:
            arguments = cases.constructions(twin.block)[0]
            for method in None, *twin.block.setters():
                with self.subTest(twin.name, setter=method and method.name):
                    by_name = twin.pair(arguments)[0]
                    with preloaded.as_compiled():
                        made = self.stock(twin, arguments)
                    if method:
                        self.call(method, self.stock(twin, arguments), made, by_name)
                    self.assert_as_twin(self.moved_run(twin, made), twin.run(by_name))

    def test_setters_and_getters_reach_a_twin_that_has_run(self):
        for twin in (each for each in TWINS if each.inputs and each.block.methods):
            arguments = cases.constructions(twin.block)[0]
            with self.subTest(twin.name):
                by_name = twin.pair(arguments)[0]
                with preloaded.as_compiled():
                    made = self.stock(twin, arguments)
                plain = self.stock(twin, arguments)
                self.moved_run(twin, made), twin.run(by_name), twin.run(plain)
                for method in twin.block.setters():
                    self.call(method, plain, made, by_name)
                self.assert_as_twin(self.moved_run(twin, made), twin.run(by_name))
                expected = twin.readings(by_name)
                for name, value in twin.readings(made).items():
                    self.assert_close(value, expected[name])

    @needs_layer
    def test_unlock_builds_nothing_and_makes_no_buffer(self):
        for scope, function in itertools.product((preloaded.as_compiled, cldsp.accelerate),
                                                 ("clCreateBuffer", "clCreateProgramWithSource")):
            with self.subTest(function, way=scope.__name__), scope():
                graph, sink = gr.top_block(), blocks.null_sink(4)
                graph.connect(blocks.null_source(8), blocks.throttle(8, 1e6),
                              filters.fft_filter_ccf(1, [0.01] * 300),
                              blocks.multiply_const_cc(2), blocks.complex_to_mag(), sink)
                graph.start()
                try:
                    self.await_items(sink)
                    alive = layer.count("buffers")
                    self.assertGreater(alive, 0)
                    # Each of the two inner edges may yet need a buffer, if its reader is held up.
                    allowed = 2 if function == "clCreateBuffer" else 0
                    layer.configure("fault", f"error:{allowed + 1}:{function}")
                    for _ in range(3):
                        graph.lock()
                        graph.unlock()
                        self.await_items(sink)
                    self.assertEqual(layer.struck(), "")
                    self.assertIn(layer.count("buffers") - alive, range(3))
                finally:
                    layer.configure("fault", "")
                    graph.stop()
                    graph.wait()
                self.assertLess(layer.count("buffers"), alive)

    def await_items(self, sink):
        wanted, deadline = sink.nitems_read(0) + 100_000, time.monotonic() + 120
        while sink.nitems_read(0) < wanted:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def test_a_class_that_cannot_be_expressed_stays_stock_and_the_build_says_why(self):
        header = """class BLOCKS_API conjugate_cc : virtual public sync_block {{
                    public: static sptr make(); {} }};"""
        for methods, cause in (("virtual void set_k(int k) = 0;", None),
                               ("virtual void k(int) = 0; virtual int k() = 0;", "overloaded"),
                               ("virtual void read(int& k) = 0;", "may write")):
            with tempfile.TemporaryDirectory() as folder, self.subTest(methods), \
                    contextlib.redirect_stderr(io.StringIO()) as said:
                Path(folder, "blocks").mkdir()
                Path(folder, "blocks/conjugate_cc.h").write_text(header.format(methods))
                code = write_stand_ins.stand_ins(Path(folder), ["blocks"])
                self.assertEqual("conjugate_cc::make" in code, cause is None)
                if cause:
                    self.assertRegex(said.getvalue(), f"conjugate_cc will stay stock: .*{cause}")
                else:
                    self.assertIn("conjugate_cc::set_k", code)


if __name__ == "__main__":
    support.main()
