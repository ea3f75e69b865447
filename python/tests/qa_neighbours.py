# SPDX-License-Identifier: GPL-3.0-or-later
"""A stock block behaves beside ours as it does beside stock.

Each scene is a function that runs one flowgraph with its blocks made in a given way, so the same
scene made of stock blocks gives the answer. Time is only a guard against hangs.
"""

import gc
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr, pdu
from gnuradio.filter import firdes

import changed_taps
import support
from live import hand_fed_source, wait_until
from support import convolve, noise, running
from ways import LINKED, OURS, check_ran, making

C, F = np.complex64, np.float32
RING_BYTES = 65536  # This is the size of stock's ring, unless a block asks for more.


def run_until(graph, reader, count):
    with running(graph):
        wait_until(lambda: reader.nitems_read(0) >= count)


def wait_for_more(reader, count):
    goal = reader.nitems_read(0) + count
    wait_until(lambda: reader.nitems_read(0) >= goal)


def bypassed_filter(way):
    """Returns what a selector passes on from the bypass, while a filter feeds its idle input."""
    with making(way) as make:
        low_pass = make.fir_filter_ccf(1, [0.1] * 10)
    throttle, selector, sink = blocks.throttle(8, 2e6), blocks.selector(8, 0, 0), support.sink(C)
    graph = gr.top_block()
    graph.connect(support.source(noise(1009), repeat=True), throttle, selector, sink)
    graph.connect(throttle, low_pass, (selector, 1))
    run_until(graph, sink, 200_000)
    check_ran(way, low_pass)
    return np.array(sink.data()[:200_000])


def switched_filters(way):
    """Returns the output of a selector between gains of 1 and 2, and how many ones went in."""
    with making(way) as make:
        single, double = make.fir_filter_fff(1, [0.5, 0.5]), make.fir_filter_fff(1, [1, 1])
    throttle, selector, sink = blocks.throttle(4, 1e6), blocks.selector(4, 0, 0), support.sink(F)
    graph = gr.top_block()
    graph.connect(support.source(np.ones(1000, F), repeat=True), throttle, single, selector, sink)
    graph.connect(throttle, double, (selector, 1))
    with running(graph):
        for index in (0, 1, 0, 1):
            selector.set_input_index(index)
            wait_for_more(sink, 80_000)
    check_ran(way, single, double)
    return np.array(sink.data()), throttle.nitems_written(0)


class sipping_reader(gr.basic_block):
    """Takes little in each call, so that its ring fills, and notes the most that it is offered."""

    def __init__(self, vlen, outputs):
        item = (C, vlen) if vlen > 1 else C
        super().__init__("sipping_reader", [item], [item] * outputs)
        self.sip = max(1, 1000 // vlen)
        self.calls = self.most_inputs = self.most_outputs = 0

    def general_work(self, input_items, output_items):
        time.sleep(0.0005)
        room = [len(each) for each in output_items]
        self.most_inputs = max(self.most_inputs, len(input_items[0]))
        self.most_outputs = max([self.most_outputs, *room])
        self.calls += 1
        # Two calls in three take nothing, so that the writer has time to fill the ring again.
        count = 0 if self.calls % 3 else min(self.sip, len(input_items[0]), *room)
        self.consume_each(count)
        return count


def largest_offers(way, vlen, outputs):
    """Returns the most inputs, and the most room for outputs, that a reader has in one call."""
    with making(way) as make:
        writer = make.fft_vcc(vlen, True, []) if vlen > 1 else make.fir_filter_ccf(1, [0.1] * 10)
    graph, reader = gr.top_block(), sipping_reader(vlen, outputs)
    graph.connect(blocks.null_source(8 * vlen), writer, reader)
    for port in range(outputs):
        graph.connect((reader, port), blocks.null_sink(8 * vlen))
    run_until(graph, reader, 40 * reader.sip)
    check_ran(way, writer)
    return reader.most_inputs, reader.most_outputs


def frames_through_pdus(way):
    """Returns what arrives of 100 frames that are filtered, made PDUs and made a stream again."""
    with making(way) as make:
        low_pass = make.fir_filter_fff(1, [1 / 4000] * 4000)
    to_pdus = pdu.tagged_stream_to_pdu(gr.types.float_t, "length")
    to_stream = pdu.pdu_to_tagged_stream(gr.types.float_t, "length")
    graph, sink = gr.top_block(), support.sink(F)
    graph.connect(support.source(1 + noise(400_000, F)), low_pass,
                  blocks.stream_to_tagged_stream(4, 1, 4000, "length"), to_pdus)
    graph.msg_connect(to_pdus, "pdus", to_stream, "pdus")
    graph.connect(to_stream, sink)
    graph.run()
    check_ran(way, low_pass)
    return np.array(sink.data()).reshape(-1, 4000)


def circling_pdu(way):
    """Returns a PDU after each of 100 trips through a filter. No trip has other input to help."""
    with making(way) as make:
        smoother = make.fir_filter_ccf(1, [0.02, 0.98])
    to_stream = pdu.pdu_to_tagged_stream(gr.types.complex_t, "length")
    to_pdus = pdu.tagged_stream_to_pdu(gr.types.complex_t, "length")
    graph, sink = gr.top_block(), support.sink(C)
    graph.connect(to_stream, smoother, to_pdus)
    graph.connect(smoother, sink)
    graph.msg_connect(to_pdus, "pdus", to_stream, "pdus")
    with running(graph):
        to_stream._post(pmt.intern("pdus"),
                        pmt.cons(pmt.make_dict(), pmt.init_c32vector(100, noise(100).tolist())))
        wait_until(lambda: sink.nitems_read(0) >= 10_000)
    check_ran(way, smoother)
    return np.array(sink.data()[:10_000])


def hopping_tuner(way):
    """Returns the magnitudes of a carrier that gets through while `freq` messages keep coming.

    The messages stop at 50,000 outputs. If the stream keeps up, that takes 400 of them.
    """
    with making(way) as make:
        tuner = make.freq_xlating_fir_filter_ccf(4, firdes.low_pass(1, 1, 0.04, 0.005), 0, 1e6)
    graph, sink, key = gr.top_block(), support.sink(C), pmt.intern("freq")
    graph.connect(support.source(np.ones(1000, C), repeat=True), blocks.throttle(8, 1e6), tuner,
                  sink)
    with running(graph):
        wait_for_more(sink, 1000)
        first = sink.nitems_read(0)
        for hop in range(20_000):
            tuner._post(key, pmt.cons(key, pmt.from_double(1 + hop % 2)))
            time.sleep(0.0005)
            if (last := min(sink.nitems_read(0), first + 50_000)) == first + 50_000:
                break
        tuner._post(key, pmt.cons(key, pmt.from_double(3)))
        wait_until(lambda: tuner.center_freq() == 3)
    check_ran(way, tuner)
    return np.abs(sink.data()[first:last])


class scanner(gr.sync_block):
    """Tunes a carrier in and out, and counts the stale items that it reads after each retune."""

    def __init__(self, tuner, dwell):
        super().__init__("scanner", [C], None)
        self.tuner, self.dwell = tuner, dwell
        self.tuned_in, self.asked_at, self.due_at = True, None, dwell
        self.stale = []

    def work(self, input_items, output_items):
        x, start = input_items[0], self.nitems_read(0)
        end = start + len(x)
        if self.asked_at is not None:
            fresh = np.flatnonzero((np.abs(x) > 0.5) == self.tuned_in)
            if len(fresh):
                self.stale.append(start + int(fresh[0]) - self.asked_at)
                self.asked_at, self.due_at = None, end + self.dwell
        elif end >= self.due_at:
            self.tuned_in, self.asked_at = not self.tuned_in, end
            self.tuner.set_center_freq(0 if self.tuned_in else 1)
        return len(x)


def stale_items_after_retunes(way):
    with making(way) as make:
        tuner = make.freq_xlating_fir_filter_ccf(1, [0.1] * 10, 0, 10)
    graph, reader = gr.top_block(), scanner(tuner, 1_000_000)
    graph.connect(support.source(np.ones(1000, C), repeat=True), tuner, reader)
    with running(graph):
        wait_until(lambda: len(reader.stale) >= 5)
    check_ran(way, tuner)
    return reader.stale


def held_by_a_loop_of_messages(way):
    """Returns the most items seen between a stock mute and the reader whose messages it obeys."""
    with making(way) as make:
        low_pass = make.fir_filter_ccf(1, [0.1] * 10)
    graph, mute, reader = gr.top_block(), blocks.mute_cc(), backlog_meter()
    reader.upstream = mute
    graph.connect(blocks.null_source(8), mute, low_pass, reader)
    graph.msg_connect(reader, "out", mute, "set_mute")
    run_until(graph, reader, 3_000_000)
    check_ran(way, low_pass)
    return reader.most


class backlog_meter(gr.sync_block):
    def __init__(self):
        super().__init__("backlog_meter", [C], None)
        self.message_port_register_out(pmt.intern("out"))
        self.upstream, self.most = None, 0

    def work(self, input_items, output_items):
        self.most = max(self.most, self.upstream.nitems_written(0) - self.nitems_read(0))
        return len(input_items[0])


class closed_sink(gr.sync_block):
    def __init__(self):
        super().__init__("closed_sink", [F], None)

    def work(self, input_items, output_items):
        time.sleep(0.002)
        return 0


def fill_a_chain(way, length, goal):
    """Returns when a chain ahead of a sink that takes nothing holds `goal` items."""
    with making(way) as make:
        chain = [make.fir_filter_fff(1, [1]) for _ in range(length)]
    graph, source, sink = gr.top_block(), blocks.null_source(4), closed_sink()
    graph.connect(source, *chain, sink)
    with running(graph):
        wait_until(lambda: source.nitems_written(0) >= goal)
    check_ran(way, *chain)


def queued_at_slowed_throttle(way):
    """Returns the items on their way to a throttle that has gone from 10 MS/s to 100 kS/s."""
    with making(way) as make:
        chain = [make.fir_filter_ccf(1, [0.1] * 10) for _ in range(2)]
    source, throttle, sink = blocks.null_source(8), blocks.throttle(8, 10e6), blocks.null_sink(8)
    graph = gr.top_block()
    graph.connect(source, *chain, throttle, sink)
    with running(graph):
        wait_for_more(sink, 4_000_000)
        throttle.set_sample_rate(100e3)
        wait_for_more(sink, 20_000)
        queued = source.nitems_written(0) - sink.nitems_read(0)
    check_ran(way, *chain)
    return queued


def shared_mappings():
    """Counts this process's mappings of rings, which are GNU Radio's or ours."""
    return sum(any(name in line for name in ("SYSV", "gnuradio-", "cldsp ring"))
               and line.split()[1].endswith("s")
               for line in Path("/proc/self/maps").read_text().splitlines())


def chain_of_delays(way, length):
    """Returns the mappings that a running chain of filters adds, and its first outputs."""
    with making(way) as make:
        chain = [make.fir_filter_fff(1, [0, 1]) for _ in range(length)]
    graph, sink = gr.top_block(), support.sink(F)
    graph.connect(support.source(noise(1009, F), repeat=True), blocks.throttle(4, 1e6), *chain,
                  sink)
    gc.collect()
    before = shared_mappings()
    with running(graph):
        wait_until(lambda: sink.nitems_read(0) >= 20_000)
        added = shared_mappings() - before
    check_ran(way, *chain)
    return added, np.array(sink.data()[:20_000])


class slow_sink(gr.sync_block):
    def __init__(self, vlen):
        super().__init__("slow_sink", [(C, vlen)], None)
        self.taken = []

    def work(self, input_items, output_items):
        time.sleep(0.002)
        self.taken.append(input_items[0][:64].copy())
        return len(self.taken[-1])


def spectra_beside_a_faster_reader(way, batch=0):
    """Returns the spectra of a slow branch, whose writer also feeds a branch that runs ahead."""
    def limit(items):
        return {"max_batch": items} if batch else {}

    with making(way) as make:
        writer = make.multiply_const_cc(2, **limit(batch))
        group = make.stream_to_vector(8, 64, **limit(batch))
        transform = make.fft_vcc(64, True, [], **limit(batch // 64))
        add = make.add_cc(**limit(batch))
    graph, sink = gr.top_block(), slow_sink(64)
    graph.connect(support.source(noise(1 << 18)), writer, group, transform, sink)
    graph.connect(writer, add, blocks.null_sink(8))
    graph.connect(blocks.null_source(8), (add, 1))
    graph.run()
    check_ran(way, writer, transform, add)
    return np.concatenate(sink.taken)


class qa_neighbours(support.TestCase):
    def test_a_selector_bypasses_a_filter(self):
        stock = bypassed_filter("stock")
        for way in OURS:
            with self.subTest(way):
                self.assert_close(bypassed_filter(way), stock, 0)

    def test_a_selector_passes_on_only_what_the_filters_made(self):
        for way in ("stock", *OURS):
            with self.subTest(way):
                y, fed = switched_filters(way)
                # The first output is half of the gain.
                values, counts = np.unique(y[1:].round(4), return_counts=True)
                self.assertEqual(values.tolist(), [1, 2], counts)
                # Stock's selector can pass an idle writer, and then reads up to a ring again.
                self.assertLessEqual(len(y), fed + 3 * RING_BYTES // 4)

    def test_a_reader_is_offered_no_more_than_beside_stock(self):
        for vlen, outputs in ((1, 0), (1, 1), (8192, 1)):
            stock_inputs, stock_room = largest_offers("stock", vlen, outputs)
            for way in OURS:
                with self.subTest(way, vlen=vlen, outputs=outputs):
                    inputs, room = largest_offers(way, vlen, outputs)
                    self.assertLessEqual(inputs, stock_inputs)
                    self.assertLessEqual(room, stock_room)

    def test_the_end_of_the_stream_does_not_overtake_pdus(self):
        # GNU Radio drops the messages that wait when a flowgraph ends. That can cost even stock a
        # frame on a busy machine, so the best two of three runs count.
        def two_runs(way):
            runs = [frames_through_pdus(way) for _ in range(2)]
            if min(map(len, runs)) < 100:
                runs.append(frames_through_pdus(way))
            return sorted(runs, key=len)[-2:]

        _, stock = two_runs("stock")
        self.assertEqual(len(stock), 100)
        for way in OURS:
            with self.subTest(way):
                for frames in two_runs(way):
                    self.assert_close(frames, stock)

    def test_a_pdu_goes_round_through_a_filter(self):
        stock = circling_pdu("stock")
        for way in OURS:
            with self.subTest(way):
                self.assert_close(circling_pdu(way), stock)

    def test_the_stream_gets_through_a_flood_of_retunes(self):
        stock = hopping_tuner("stock")
        self.assertEqual(len(stock), 50_000)
        for way in OURS:
            with self.subTest(way):
                self.assert_close(hopping_tuner(way), stock)

    def test_a_reader_that_retunes_soon_sees_the_effect(self):
        # Chance decides how full a ring is at a retune, and two launches may be under way.
        limit = max(stale_items_after_retunes("stock")) + 3 * RING_BYTES // 8
        for way in OURS:
            with self.subTest(way):
                stale = stale_items_after_retunes(way)
                self.assertLessEqual(max(stale[1:]), limit, stale)

    def test_messages_to_a_stock_block_upstream_soon_take_effect(self):
        for way in ("stock", *OURS):
            with self.subTest(way):
                self.assertLessEqual(held_by_a_loop_of_messages(way), 3 * RING_BYTES // 8)

    def test_a_linked_chain_has_stocks_slack_against_a_pause(self):
        """Each of the seven edges holds all but a call or so of stock's ring."""
        for way in ("stock", *LINKED):
            with self.subTest(way):
                fill_a_chain(way, 6, 7 * (RING_BYTES // 4 - 100))

    @unittest.skipIf(os.environ.get("CLDSP_DEVICE") == "rusticl",
                     "its launches take longer than 15 ms, and they then set the limit")
    def test_little_is_queued_when_a_throttle_slows_down(self):
        limit = queued_at_slowed_throttle("stock") + 0.015 * 10e6
        for way in OURS:
            with self.subTest(way):
                # More may wait when launches take longer than that, as they do for moments on a
                # busy machine, so one run in three is enough.
                queued = [queued_at_slowed_throttle(way)]
                while queued[-1] > limit and len(queued) < 3:
                    queued.append(queued_at_slowed_throttle(way))
                self.assertLessEqual(queued[-1], limit, queued)

    def test_the_inner_edges_of_a_linked_chain_have_no_rings(self):
        stock_mappings, stock = chain_of_delays("stock", 40)
        self.assertGreater(stock_mappings, 40, "the count does not see stock's rings")
        for way in LINKED:
            with self.subTest(way):
                short_mappings, _ = chain_of_delays(way, 2)
                mappings, y = chain_of_delays(way, 40)
                self.assertLessEqual(mappings, short_mappings)
                self.assert_close(y, stock)

    def test_a_slow_branch_keeps_its_samples_while_another_runs_ahead(self):
        stock = spectra_beside_a_faster_reader("stock")
        cases = [(way, 0) for way in OURS]
        cases += [("by name in a shared context", batch) for batch in (1024, 4096)]
        for way, batch in cases:
            with self.subTest(way, max_batch=batch):
                self.assert_close(spectra_beside_a_faster_reader(way, batch), stock)


def recurse(x, forward, feedback):
    """Returns the outputs of a recursive filter that starts from rest, in double precision."""
    order = len(feedback) - 1
    y = np.concatenate([np.zeros(order), convolve(x, forward)])
    for index in range(order, len(y)):
        y[index] -= y[index - order:index] @ feedback[:0:-1]
    return y[order:]


class qa_new_taps_with_an_empty_cache(support.TestCase):
    """A general kernel serves until the fitted one is compiled, and then hands its state over."""

    def run_child(self, name, way):
        with tempfile.TemporaryDirectory() as folder:
            caches = dict.fromkeys(("POCL_CACHE_DIR", "XDG_CACHE_HOME", "CUDA_CACHE_PATH",
                                    "MESA_SHADER_CACHE_DIR"), folder)
            result = Path(folder, "result.npz")
            subprocess.run([sys.executable, changed_taps.__file__, name, way, result],
                           env=dict(os.environ, **caches), check=True, timeout=600)
            found = dict(np.load(result))
        if os.environ.get("CLDSP_DEVICE") == "portable computing":  # Others may compile at once.
            self.assertGreater(found["chunks_while_compiling"], 0, "no general kernel served")
        self.assertFalse({"fir_general", "linear_general"} & set(found["last_kernels"]))
        return found["x"], found["y"]

    def test_fir_filters(self):
        change = changed_taps.CHUNK
        for name, way in support.sample([("fir_filter_ccc", "twins"), ("fir_filter_fff", "by name"),
                                         ("fir_filter_ccf", "by name in a shared context")]):
            with self.subTest(name):
                _, decimation, [before], [after] = changed_taps.FILTERS[name]
                x, y = self.run_child(name, way)
                expected = np.concatenate([convolve(x, before)[:change],
                                           convolve(x, after)[change:]])
                self.assert_close(y, expected[::decimation])

    def test_a_fitted_kernel_that_comes_between_runs_keeps_the_tail(self):
        block, x = cldsp.fft_filter_fff(1, [1]), np.ones(1000, F)
        graph, source, sink = gr.top_block(), hand_fed_source(F), support.sink(F)
        graph.connect(source, block, sink)
        with running(graph):
            known = changed_taps.threads()
            block.set_taps([1 / 601] * 601)
            compiler = changed_taps.threads() - known
            source.given.put(x)
            wait_until(lambda: sink.nitems_read(0) == len(x))
        wait_until(lambda: not compiler & changed_taps.threads())
        graph.disconnect_all()
        self.assert_close(support.run(block, x), x)

    def test_iir_filters(self):
        change = changed_taps.CHUNK
        for name, way in support.sample([("iir_filter_ffd", "by name"),
                                         ("iir_filter_ccf", "by name in a shared context")]):
            with self.subTest(name):
                _, _, before, after = changed_taps.FILTERS[name]
                x, y = self.run_child(name, way)
                # New taps start from rest, as stock's do.
                self.assert_close(y, np.concatenate([recurse(x[:change], *before),
                                                     recurse(x[change:], *after)]))


if __name__ == "__main__":
    support.main()
