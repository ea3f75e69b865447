# SPDX-License-Identifier: GPL-3.0-or-later
"""The blocks that move items, against NumPy: odd sizes, changes while running, and links."""

import unittest

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr

import layer
import support
from live import run_with_change, send
from support import LARGE_PRIME, noise, run

F = np.float32


def rows(size, count=LARGE_PRIME // 4, seed=1):
    return noise(count * size, np.uint8, seed).reshape(count, size)


def through(chain, x, *readers):
    """What comes out of the blocks in a row. Each of `readers` taps the block of that index."""
    graph = gr.top_block()
    graph.connect(support.source(x), *chain)
    sinks = [support.sink(x.dtype, chain[index].output_signature().sizeof_stream_item(0)
                          // x.itemsize) for index in (-1, *readers)]
    for index, sink in zip((-1, *readers), sinks):
        graph.connect(chain[index], sink)
    graph.run()
    assert not any(each.last_error() for each in chain if hasattr(each, "last_error"))
    return [np.array(each.data(), x.dtype) for each in sinks]


class qa_reshaping(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def assert_same(self, actual, expected):
        np.testing.assert_array_equal(actual, np.ravel(expected))

    def test_any_item_size(self):
        for size in support.by_size([3, 16], [1, 6, 40]):
            x, other = rows(size), rows(size, seed=2)
            whole = len(x) // 6 * 6
            for block, expected in (
                    (cldsp.stream_to_vector(size, 6), x[:whole]),
                    (cldsp.delay(size, 100), np.vstack([np.zeros((100, size)), x])),
                    (cldsp.skiphead(size, 17), x[17:]), (cldsp.skiphead(size, 2 ** 63), []),
                    (cldsp.keep_one_in_n(size, 7), x[6::7]),
                    (cldsp.keep_m_in_n(size, 4, 6, 4),
                     x[:whole].reshape(-1, 6, size)[:, [0, 1, 4, 5]]),
                    (cldsp.repeat(size, 3), np.repeat(x, 3, 0))):
                with self.subTest(block.name(), size=size):
                    self.assert_same(run(block, x.ravel()), expected)
            blocks_of_two = [each[:whole].reshape(-1, 2 * size) for each in (x, other)]
            woven = run(cldsp.interleave(size, 2), x[:whole].ravel(), other[:whole].ravel())
            self.assert_same(woven, np.hstack(blocks_of_two))
            for actual, expected in zip(run(cldsp.deinterleave(size, 2), woven, outputs=2),
                                        blocks_of_two):
                self.assert_same(actual, expected)

    def test_the_ports_may_change_between_runs(self):
        x, block = noise(60, F), cldsp.deinterleave(4)
        for ports in (5, 2, 3):
            self.assert_same(np.transpose(run(block, x, outputs=ports)).ravel(), x)
        self.assertRaisesRegex(ValueError, "each input needs an output",
                               run, cldsp.delay(4, 1), x, x)

    def test_changes_while_running(self):
        x = noise(240, F)
        first, second = x[:120], x[120:]
        for block, change, expected in (
                (cldsp.delay(4, 2), lambda b: b.set_dly(5), [[0] * 2, first, [0] * 3, second]),
                (cldsp.delay(4, 9),
                 lambda b: send(b, "dly", pmt.from_long(4), lambda: b.dly() == 4),
                 [[0] * 9, first, second[5:]]),
                (cldsp.keep_one_in_n(4, 50), lambda b: b.set_n(1), [first[49::50], second]),
                (cldsp.repeat(4, 1, max_batch=8), lambda b: b.set_interpolation(30),
                 [first, np.repeat(second, 30)]),
                # The 20 that wait for the rest of their 50 make several of the new periods.
                (cldsp.keep_m_in_n(4, 1, 50, 0), lambda b: b.set_n(4),
                 [first[:100:50], x[100::4]])):
            with self.subTest(block.name()):
                self.assert_same(run_with_change(block, x, lambda: change(block)),
                                 np.concatenate(expected))

    def test_tags_follow_a_change_of_rate(self):
        for block, change, marks in (
                (cldsp.repeat(4, 2), lambda b: b.set_interpolation(5), {9: 18, 22: 44, 25: 59}),
                (cldsp.interp_fir_filter_fff(2, [1]), lambda b: b.set_interpolation(5),
                 {9: 18, 22: 44, 25: 59}),
                (cldsp.fir_filter_fff(4, [1]), lambda b: b.set_decimation(2),
                 {8: 2, 24: 7, 40: 15}),
                (cldsp.fir_filter_fff(1, [1]), lambda b: b.set_decimation(4), {8: 8, 38: 26}),
                (cldsp.integrate_ff(4), lambda b: b.set_decimation(10), {8: 2, 30: 6}),
                (cldsp.keep_m_in_n(4, 1, 4, 0), lambda b: b.set_n(2), {8: 2, 24: 7})):
            with self.subTest(block.name()):
                tags = run_with_change(block, noise(44, F), lambda: change(block), tags=marks)
                self.assertEqual([tag[0] for tag in tags], list(marks.values()))

    @support.not_small
    def test_a_thin_stream_may_become_thick(self):
        x, block = noise(40000, F), cldsp.keep_m_in_n(4, 1, 10000, 0)
        self.assert_same(run_with_change(block, x, lambda: block.set_m(10000)),
                         np.concatenate([x[:20000:10000], x[20000:]]))

    def test_a_delay_starts_each_run_with_zeros(self):
        block = cldsp.delay(4, 2)
        for x in [1, 2], [3], []:
            self.assert_same(run(block, F(x)), [0, 0, *x])

    @support.not_small
    def test_a_stream_meets_its_own_copy_after_a_long_delay(self):
        count = 3_000_000  # More than a ring holds otherwise
        graph, source = gr.top_block(), blocks.head(4, count + 64)
        total, skip, sink = blocks.add_ff(), blocks.skiphead(4, count - 2), support.sink(F)
        graph.connect(support.source(np.ones(1000, F), repeat=True), source, total, skip, sink)
        graph.connect(source, cldsp.delay(4, count), (total, 1))
        graph.run()
        self.assertEqual(list(sink.data())[:4], [1, 1, 2, 2])

    @support.not_small
    def test_regrouping_between_linked_blocks(self):
        x = noise(LARGE_PRIME)
        for batch, readers in (0, ()), (100, ()), (33, (1,)), (100, (0, 3)):
            chain = [cldsp.multiply_const_cc(2, max_batch=batch), cldsp.stream_to_vector(8, 12),
                     cldsp.multiply_const_cc(2, 12), cldsp.vector_to_stream(8, 12),
                     cldsp.stream_to_vector(8, 5), cldsp.vector_to_stream(8, 5),
                     cldsp.conjugate_cc()]
            whole = len(x) // 12 * 12
            last, *tapped = through(chain, x, *readers)
            self.assert_same(last, np.conj(4 * x[:whole // 5 * 5]))
            for index, values in zip(readers, tapped):
                self.assert_same(values, {0: 2 * x, 1: 2 * x[:whole], 3: 4 * x[:whole]}[index])

    @support.not_small
    def test_regrouping_at_the_head_of_a_chain(self):
        x = noise(LARGE_PRIME)
        [y] = through([cldsp.stream_to_vector(8, 7), cldsp.multiply_const_cc(2, 7)], x)
        self.assert_same(y, 2 * x[:len(x) // 7 * 7])

    @unittest.skipUnless(layer.PRESENT, "it counts launches with the checking layer")
    @support.not_small
    def test_regrouping_costs_no_launch(self):
        # With room for more, a reader that is late would copy several launches into one.
        ends = (cldsp.multiply_const_cc(2, max_batch=120),
                cldsp.multiply_const_cc(2, 12, max_batch=10))
        regrouping = cldsp.stream_to_vector(8, 12, max_batch=120)
        before = layer.count("launches")
        through([ends[0], regrouping, ends[1]], noise(1200))
        # The two ends are even fused across it.
        self.assertEqual(layer.count("launches") - before, ends[0].stats()["calls"])

    def test_limits(self):
        for cause, make, *arguments in (
                ("itemsize is 0", cldsp.repeat, 0, 1), ("repeat is 0", cldsp.repeat, 4, 0),
                ("delay is -1", cldsp.delay, 4, -1), ("delay is 2", cldsp.delay, 8, 2 * 10 ** 9),
                ("nitems_per_block", cldsp.stream_to_vector, 8, 2 ** 40),
                ("nstreams is 70000", cldsp.stream_to_streams, 4, 70000),
                ("m is 5", cldsp.keep_m_in_n, 4, 5, 4, 0), ("n is 0", cldsp.keep_one_in_n, 4, 0),
                ("blocksize is 0", cldsp.interleave, 4, 0), ("datasize", cldsp.swap_iq, 1, 2)):
            self.assert_refused(cause, make, *arguments)


if __name__ == "__main__":
    support.main()
