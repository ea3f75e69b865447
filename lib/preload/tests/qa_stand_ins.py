# SPDX-License-Identifier: GPL-3.0-or-later
"""Every row of the table through its stand-in, against a stock block that stays stock.

GNU Radio's bindings call make() and the methods as any C++ does, and the library is preloaded.
"""

import contextlib
import io
import tempfile
from pathlib import Path
from unittest import mock

from gnuradio import gr

import cases
import qa_twins
import support
from stock_graphs import preloaded
from table import write_stand_ins

TWINS = [each for each in qa_twins.TWINS if each.name != "channel_model"]


class qa_stand_ins(support.TestCase):
    def setUp(self):
        self.graphs, make = [], gr.top_block
        patch = mock.patch.object(gr, "top_block",
                                  lambda: self.graphs.append(make()) or self.graphs[-1])
        patch.start()
        self.addCleanup(patch.stop)

    def stock(self, twin, arguments):
        given = list(arguments.values())
        if twin.block.workload and twin.block.workload.newer_arguments:
            given = given[:len(qa_twins.parameters(twin.stock.__init__))]
        return twin.stock(*given)

    def moved_run(self, twin, made):
        with preloaded.as_compiled():
            outputs = twin.run(made)
        entry = next(each for each in preloaded.report(self.graphs[-1])["blocks"]
                     if each["name"].endswith(f"({made.unique_id()})"))
        self.assertTrue(entry["swapped"] and not entry["error"], entry)
        return outputs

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
                    if method and not hasattr(made, method.name):
                        continue
                    for each in (made, by_name) if method else ():
                        cases.call(each, method)
                    self.assert_as_twin(self.moved_run(twin, made), twin.run(by_name))

    def test_setters_and_getters_reach_a_twin_that_has_run(self):
        for twin in (each for each in TWINS if each.inputs and each.block.methods):
            arguments = cases.constructions(twin.block)[0]
            with self.subTest(twin.name):
                by_name = twin.pair(arguments)[0]
                with preloaded.as_compiled():
                    made = self.stock(twin, arguments)
                self.moved_run(twin, made), twin.run(by_name)
                for method in twin.block.setters():
                    for each in (made, by_name) if hasattr(made, method.name) else ():
                        cases.call(each, method)
                self.assert_as_twin(self.moved_run(twin, made), twin.run(by_name))
                expected = twin.readings(by_name)
                for name, value in twin.readings(made).items():
                    self.assert_close(value, expected[name])

    def test_a_class_that_cannot_be_expressed_stays_stock_and_the_build_says_why(self):
        header = """class BLOCKS_API conjugate_cc : virtual public sync_block {{
                    public: static sptr make(); {} }};"""
        for methods, cause in (("virtual void set_k(int k) = 0;", None),
                               ("virtual void k(int) = 0; virtual int k() = 0;", "overloaded"),
                               ("virtual void read(int& k) = 0;", "may write"),
                               ("static sptr make(int k);", "make.. is overloaded")):
            with tempfile.TemporaryDirectory() as folder, self.subTest(methods), \
                    contextlib.redirect_stderr(io.StringIO()) as said:
                Path(folder, "blocks").mkdir()
                Path(folder, "blocks/conjugate_cc.h").write_text(header.format(methods))
                code = write_stand_ins.stand_ins(Path(folder), ["blocks"])
                self.assertEqual("conjugate_cc::make" in code, cause is None)
                if cause:
                    self.assertRegex(said.getvalue(), f"blocks::conjugate_cc will stay stock: .*{cause}")
                else:
                    self.assertIn("conjugate_cc::set_k", code)


if __name__ == "__main__":
    support.main()
