# SPDX-License-Identifier: GPL-3.0-or-later
"""Twins for other people's blocks."""

import os
import subprocess

import numpy as np
from gnuradio import blocks, cldsp, gr

import live
import support
from accelerated import X, AcceleratedTest, through, wired

SOURCE = """kernel void pairs(global const float2* in, global float2* out, float gain)
{
    size_t i = get_global_id(0);
    out[i] = gain * (in[2 * i] + in[2 * i + 1]);
}"""
SUMS = X[::2] + X[1::2]


class pairs_twin(cldsp.kernel):
    def __init__(self, gain):
        super().__init__(SOURCE, "pairs", ["complex"], ["complex"], [gain], decimation=2)

    def set_gain(self, gain):
        self.set_arg("gain", gain)


def registered(make_twin):
    """A new class of Python blocks that has that twin."""
    class pairs(gr.decim_block):
        def __init__(self, gain):
            super().__init__("pairs", [np.complex64], [np.complex64], 2)
            self.gain, self.calls = gain, 0

        def negate(self):
            self.gain = -self.gain

        def work(self, input_items, output_items):
            self.calls += 1
            output_items[0][:] = self.gain * input_items[0].reshape(-1, 2).sum(1)
            return len(output_items[0])

    cldsp.register_twin(pairs, make_twin)
    return pairs


class qa_register_twin(AcceleratedTest):
    def test_a_python_block_joins_the_region_and_takes_assignments(self):
        with cldsp.accelerate():
            chain = blocks.conjugate_cc(), registered(pairs_twin)(gain=2), blocks.conjugate_cc()
        self.assert_close(through(*chain), 2 * SUMS)
        chain[1].gain = 3
        self.assert_close(through(*chain), 3 * SUMS)
        self.assertEqual((chain[1].calls, chain[1].nitems_written(0)), (0, len(SUMS)))
        self.assertEqual(chain[2].stats()["linked_inputs"], [True])

    def test_a_chain_counts_as_one_and_gives_way_to_a_change_that_it_lacks(self):
        kind = registered(lambda gain: [cldsp.integrate_cc(2), cldsp.multiply_const_cc(gain)])
        with cldsp.accelerate():
            block = kind(2)
        graph, source, sink = gr.top_block(), live.hand_fed_source(), support.sink(X.dtype)
        graph.connect(source, block, sink)
        with support.running(graph):
            graph.lock()
            graph.unlock()
            source.given.put(X)
            live.wait_until(lambda: len(sink.data()) == len(SUMS) == block.nitems_read(0) // 2)
            self.assertEqual((block.calls, block.nitems_written(0)), (0, len(SUMS)))
            block.negate()
            source.given.put(X)
            live.wait_until(lambda: len(sink.data()) == len(X))
        self.assert_close(sink.data(), np.r_[2 * SUMS, -2 * SUMS])

    def test_a_hierarchical_block(self):
        class twice_over(gr.hier_block2):
            def __init__(self):
                super().__init__("twice_over", *[gr.io_signature(1, 1, 8)] * 2)
                self.gain, total = blocks.multiply_const_cc(1), blocks.add_cc()
                self.connect(self, self.gain, total, self)
                self.connect(self, (total, 1))

        cldsp.register_twin(twice_over, lambda: cldsp.multiply_const_cc(2))
        with cldsp.accelerate() as acceleration:
            block = twice_over()
        y, entries = self.run_reported(acceleration, block)
        self.assert_close(y, 2 * X)
        self.assertEqual([(each["kind"], each["swapped"]) for each in entries],
                         [("twice_over", True)])
        block.gain.set_k(4)
        self.assert_close(through(block), 5 * X)

    def test_a_twin_that_does_not_fit_leaves_the_block_stock(self):
        for make_twin, why in ((lambda gain: 1 / 0, "division by zero"),
                               (lambda gain: blocks.copy(8), "no block of cldsp"),
                               (lambda gain: cldsp.abs_ff(), "items of 4 bytes"),
                               (lambda gain: cldsp.multiply_conjugate_cc(), "have 1 inputs")):
            with self.subTest(why), cldsp.accelerate() as acceleration:
                y, [entry] = self.run_reported(acceleration, registered(make_twin)(2))
                self.assert_close(y, 2 * SUMS)
                self.assertIn(why, entry["reason"])

    def test_only_classes_of_blocks_can_have_twins(self):
        self.assertRaisesRegex(TypeError, "not a class", cldsp.register_twin, int, pairs_twin)
        self.assertRaisesRegex(TypeError, "cannot be called", cldsp.register_twin, blocks.copy, 3)

    def test_outside_an_acceleration_nothing_changes(self):
        block = registered(pairs_twin)(2)
        graph, _ = wired(block)
        graph.run()
        self.assertGreater(block.calls, 0)

    def test_packages_register_through_entry_points(self):
        (self.folder / "mine-1.dist-info").mkdir()
        self.write("mine-1.dist-info/METADATA", "Name: mine\nVersion: 1\n")
        self.write("mine-1.dist-info/entry_points.txt",
                   "[gnuradio.cldsp.twins]\nbad = absent:register\ngood = mine:register\n")
        self.write("mine.py", "from gnuradio import blocks, cldsp\ndef register():\n"
                   "    cldsp.register_twin(blocks.copy, lambda size: cldsp.delay(size, 0))")
        script = self.write("job.py", "from gnuradio import blocks, gr\ngraph = gr.top_block()\n"
                                      "graph.connect(blocks.vector_source_f([1]), blocks.copy(4), "
                                      "blocks.vector_sink_f())\ngraph.run()")
        path = os.pathsep.join([str(self.folder), *filter(None, [os.getenv("PYTHONPATH")])])
        done = subprocess.run(["cldsp-run", script], text=True, capture_output=True,
                              env={**os.environ, "PYTHONPATH": path})
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stderr, "(?s)absent:register are left out.*1 block moved")


if __name__ == "__main__":
    support.main()
