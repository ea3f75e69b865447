# SPDX-License-Identifier: GPL-3.0-or-later
"""When a region of twins cannot go on, its stock blocks do, and no item is lost or repeated."""

import contextlib
import threading

import numpy as np
import pmt
from gnuradio import blocks, cldsp, filter as filters, gr
from gnuradio.filter import pfb

import layer
import live
import support
from accelerated import TAPS, AcceleratedTest, entries_of, needs_layer, wired

X = support.noise(90_000)
MARKS = range(0, len(X) - 5000, 1777)
SETTLING = 150  # Outputs that may depend on the state that was lost


@contextlib.contextmanager
def fault(kind):
    layer.configure("fault", kind)
    try:
        yield
    finally:
        layer.configure("fault", "")


class gate(gr.sync_block):
    """Takes nothing until it is opened, so that results pile up in the region before it."""

    def __init__(self):
        super().__init__("gate", [np.complex64], [np.complex64])
        self.opened = threading.Event()

    def work(self, input_items, output_items):
        count = len(output_items[0]) * self.opened.wait(0.002)
        output_items[0][:count] = input_items[0][:count]
        return count


def in_a_row(*makers):
    def build(graph, source):
        made = [each() for each in makers]
        graph.connect(source, *made)
        return made[-1], made
    return build


def fork_and_join(graph, source):
    first, late, early = blocks.multiply_const_cc(2), blocks.delay(8, 40), blocks.skiphead(8, 3000)
    total = blocks.add_cc()
    graph.connect(source, first, late, total)
    graph.connect(first, early, (total, 1))
    late.set_tag_propagation_policy(gr.TPP_DONT)  # So that each tag arrives once
    return total, [first]


def one_channel(graph, source):
    bank, gain = pfb.channelizer_ccf(2, TAPS), blocks.multiply_const_cc(2)
    graph.connect(source, bank, gain)
    graph.connect((bank, 1), blocks.null_sink(8))
    return gain, [gain]


def switched(graph, source):
    """The selector's idle ports lead from and to other twins."""
    selector, head = blocks.selector(8, 1, 1), blocks.head(8, 80_000)
    probe = blocks.probe_signal_c()
    graph.connect(source, blocks.conjugate_cc(), (selector, 0), blocks.null_sink(8))
    graph.connect(source, blocks.multiply_const_cc(2), (selector, 1))
    last = filters.fir_filter_ccf(2, TAPS)
    graph.connect((selector, 1), blocks.copy(8), head, last, probe)
    return last, [last]


GRAPHS = {
    "two decimators": in_a_row(lambda: filters.fir_filter_ccf(3, TAPS),
                               lambda: blocks.multiply_const_cc(2),
                               lambda: filters.fir_filter_ccf(2, TAPS)),
    "frames": in_a_row(lambda: blocks.conjugate_cc(), lambda: blocks.stream_to_vector(8, 100),
                       lambda: blocks.multiply_const_cc(2, 100),
                       lambda: blocks.vector_to_stream(8, 100), lambda: blocks.integrate_cc(3)),
    "a resampler": in_a_row(lambda: blocks.multiply_const_cc(2),
                            lambda: filters.rational_resampler_ccf(2, 3, TAPS),
                            lambda: blocks.conjugate_cc()),
    "a fork that rejoins": fork_and_join,
    "a channelizer": one_channel,
    "plumbing": switched,
}


class qa_takeover(AcceleratedTest):
    def build(self, make, held=False):
        """A flowgraph with a branch of stock blocks beside the one that `make` gives."""
        graph, source = gr.top_block(), live.hand_fed_source(tags=MARKS)
        raw, sink, graph.gate = support.sink(X.dtype), support.sink(X.dtype), gate()
        graph.connect(source, raw)
        last, made = make(graph, source)
        graph.connect(last, graph.gate, sink)
        if not held:
            graph.gate.opened.set()
        return graph, source, raw, sink, made

    def stock_run(self, make):
        graph, source, _, sink, _ = self.build(make)
        for each in X, None:
            source.given.put(each)
        graph.run()
        return sink

    def assert_goes_on(self, sink, expected, raw, tail=0):
        """Apart from the outputs that follow the tag, all is as in a run on stock blocks."""
        self.assert_close(raw.data(), X, 0)
        tags = support.tags_of(sink)
        [(at, _, _)] = [each for each in tags if each[1] == "cldsp_takeover"]
        y, wanted = np.array(sink.data()), np.array(expected.data())
        self.assertAlmostEqual(len(y), len(wanted), delta=tail)
        steady = np.r_[:at, at + SETTLING:min(len(y), len(wanted))]
        self.assert_close(y[steady], wanted[steady])
        self.assertEqual([each[2] for each in tags if each[1] == "mark"],
                         [each[2] for each in support.tags_of(expected)])
        return at

    @needs_layer
    def test_wherever_the_device_is_lost(self):
        for name, make in GRAPHS.items():
            expected = self.stock_run(make)
            tail = 3 if name == "a resampler" else 0  # A resampler's tail varies.
            for number in support.thinned((1, 2, 3, 5, 8, 13, 21), 4):
                with self.subTest(name, number=number), cldsp.accelerate() as acceleration:
                    graph, source, raw, sink, made = self.build(make)
                    graph.start()
                    source.given.put(X[:20_001])
                    live.wait_until(lambda: sink.nitems_read(0) > 2000)
                    with fault(f"lost:{number}"):
                        for each in *np.array_split(X[20_001:], 30), None:
                            source.given.put(each)
                        graph.wait()
                    self.assertGreater(self.assert_goes_on(sink, expected, raw, tail), 2000)
                    [entry] = entries_of(acceleration, graph, made[0])
                    self.assertRegex(entry["error"], "^the device failed.*CL_OUT_OF_RESOURCES")
                    self.assertEqual((entry["swapped"], entry["device"]), (False, None))

    def test_results_that_wait_on_the_device_are_made_again(self):
        def make(graph, source):
            return in_a_row(lambda: blocks.multiply_const_cc(2),
                            lambda: filters.fir_filter_ccf(2, TAPS),
                            lambda: filters.iir_filter_ccf([1], [1]))(graph, source)

        expected = self.stock_run(make)
        with cldsp.accelerate():
            graph, source, raw, sink, made = self.build(make, held=True)
        graph.start()
        for each in X, None:
            source.given.put(each)
        live.wait_until(lambda: made[0].nitems_read(0) > 2 * made[2].nitems_written(0) + 10_000)
        made[2].set_taps([1], [1, 2])  # Only stock's takes an unstable filter.
        made[2].set_taps([1], [1])
        graph.gate.opened.set()
        graph.wait()
        self.assert_goes_on(sink, expected, raw)
        self.assertEqual(made[0].nitems_read(0), len(X))

    @needs_layer
    def test_whichever_call_fails_during_the_start(self):
        for kind, stride in (("lost", 11), ("error", 29)):
            for number in range(1, 10_000, stride * (5 if support.QUICK else 1)):
                with cldsp.accelerate():
                    graph, sink = wired(blocks.multiply_const_cc(2), blocks.conjugate_cc())
                with fault(f"{kind}:{number}"):
                    graph.run()
                    struck = layer.struck()
                self.assert_close(sink.data(), 2 * support.noise(4000).conj())
                if not struck:
                    break
            self.assertGreater(number, 50)

    @needs_layer
    def test_stock_has_the_last_settings_and_runs_on_after_an_unlock(self):
        with cldsp.accelerate():
            tuner = filters.freq_xlating_fir_filter_ccf(1, [1], 0, 1)
        graph, source, sink = gr.top_block(), live.hand_fed_source(), support.sink(X.dtype)
        graph.connect(source, tuner, sink)

        def turn():
            """Of the phase from one output to the next, in cycles."""
            sink.reset()
            source.given.put(np.ones(4, np.complex64))
            live.wait_until(lambda: len(sink.data()) == 4)
            return round(-np.angle(sink.data()[3] / sink.data()[2]) / (2 * np.pi), 4)

        def retune(frequency):
            message = pmt.dict_add(pmt.make_dict(), pmt.intern("freq"), pmt.from_double(frequency))
            live.send(tuner, "freq", message, lambda: tuner.center_freq() == frequency)

        with support.running(graph):
            retune(0.375)
            tuner.set_taps([2])
            retune(0.125)
            with fault("lost:1"):
                self.assertEqual((turn(), round(abs(sink.data()[3]), 4)), (0.125, 2))
            retune(0.25)
            self.assertEqual(turn(), 0.25)
            graph.lock()
            graph.unlock()
            tuner.set_center_freq(0.0625)
            self.assertEqual(turn(), 0.0625)

    @needs_layer
    def test_a_required_device_that_fails_is_an_error(self):
        with cldsp.accelerate(require_device=True):
            block = blocks.multiply_const_cc(2)
        graph, sink = wired(block)
        with fault("lost:1"):
            self.assertRaisesRegex(RuntimeError, "CL_OUT_OF_RESOURCES", graph.start)
        graph.run()
        self.assertGreater(block.stats()["calls"], 0)

    def test_the_end_of_a_reader_ends_the_stream(self):
        with cldsp.accelerate():
            block, graph = filters.iir_filter_ccf([1], [1]), gr.top_block()
            graph.gate, sink = gate(), support.sink(X.dtype)
            graph.connect(blocks.null_source(8), block, graph.gate, blocks.head(8, 100_000), sink)
        graph.start()
        block.set_taps([1], [1, 2])
        graph.gate.opened.set()
        graph.wait()
        self.assertEqual((len(sink.data()), len(sink.tags())), (100_000, 1))


if __name__ == "__main__":
    support.main()
