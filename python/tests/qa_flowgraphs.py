# SPDX-License-Identifier: GPL-3.0-or-later
"""Our blocks among others: fan-out, forks, changes while running, and whole receivers."""

import contextlib
import threading
import time
from pathlib import Path

import numpy as np
from gnuradio import analog, blocks, cldsp, filter as filters, gr

import support
from live import hand_fed_source, wait_until
from support import LARGE_PRIME, convolve, noise, run, tone

C, F = np.complex64, np.float32

# Stock's add loses what is left over of its SIMD vectors when one input ends first.
WHOLE_VECTORS = LARGE_PRIME // 16 * 16


def large_rings():
    """Our rings of 2 MiB or more. Newer GNU Radios report no ring's size."""
    found = set()
    for line in Path("/proc/self/maps").read_text().splitlines():
        span, access, _, device, inode = line.split()[:5]
        start, end = (int(address, 16) for address in span.split("-"))
        if access == "rw-s" and "cldsp" in line and end - start >= 2 << 20:
            found.add((device, inode))
    return found


def run_in_halves(block, x, change):
    """Calls `change` once the running block has finished the first half of x, and no more."""
    graph, source = gr.top_block(), hand_fed_source()
    sinks = [support.sink(C) for _ in range(block.output_signature().min_streams())]
    graph.connect(source, block)
    for port, sink in enumerate(sinks):
        graph.connect((block, port), sink)
    with support.running(graph):
        for fed, half in enumerate(np.split(x, 2), 1):
            source.given.put(half)
            wait_until(lambda: block.nitems_read(0) == fed * len(half) and all(
                sink.nitems_read(0) == round(fed * len(half) * block.relative_rate())
                for sink in sinks))
            if fed == 1:
                change()
    return [np.split(np.array(sink.data()), 2) for sink in sinks]


class qa_topologies(support.TestCase):
    def test_sine_times_cosine_fanned_out(self):
        for cuts in ([0], [0, 37, 1000, 4099]):
            graph, heads, references = gr.top_block(), [], []
            for waveform, frequency in ((analog.GR_SIN_WAVE, 1e3), (analog.GR_COS_WAVE, 2.5e3)):
                heads.append(blocks.head(8, min(LARGE_PRIME, 50021)))
                references.append(support.sink(C))
                graph.connect(analog.sig_source_c(32e3, waveform, frequency, 1), heads[-1],
                              references[-1])
            sinks = [support.sink(C) for _ in cuts]
            for cut, sink in zip(cuts, sinks):
                block = cldsp.multiply_cc()
                if cut:
                    block.set_max_noutput_items(cut)
                graph.connect(heads[0], block, sink)
                graph.connect(heads[1], (block, 1))
            graph.run()
            self.assertEqual(len(references[0].data()), min(LARGE_PRIME, 50021))
            for sink in sinks:
                self.assert_close(sink.data(), np.multiply(*(each.data() for each in references)))

    def test_fork_and_rejoin_around_a_block(self):
        """The fork lies before a stock block, so the other branch has only a small ring."""
        x = noise(WHOLE_VECTORS)
        for delay in (0, 6000):  # One branch must run this far ahead of the other.
            graph, source, sink = gr.top_block(), support.source(x), support.sink(C)
            total = blocks.add_cc()
            graph.connect(source, blocks.copy(8), cldsp.multiply_const_cc(2), total, sink)
            graph.connect(source, blocks.skiphead(8, delay), (total, 1))
            graph.run()
            self.assert_close(sink.data(), 2 * x[:len(x) - delay] + x[delay:])

    @support.only_full
    def test_fork_around_a_block_that_needs_much_input_first(self):
        """The other branch must hold 20,000 items, far more than a default ring."""
        x, late = noise(48000), [0] * 20000 + [1]
        for writer, joiner in ((blocks, blocks), (blocks, cldsp), (cldsp, blocks), (cldsp, cldsp)):
            graph, sink = gr.top_block(), support.sink(C)
            fork, join = writer.conjugate_cc(), joiner.sub_cc()
            graph.connect(support.source(x), fork, cldsp.rational_resampler_ccf(1, 1, late), join,
                          sink)
            graph.connect(fork, (join, 1))
            graph.run()
            self.assert_close(sink.data(), np.zeros(28000), full_scale=1)

    def test_writer_does_not_fill_the_ring_for_a_stalled_or_finished_reader(self):
        """That would be seconds of delay, or of waiting for a radio to end."""
        for sibling in (False, True):
            graph, source, block = gr.top_block(), blocks.null_source(8), cldsp.conjugate_cc()
            graph.connect(source, *([] if sibling else [block]), blocks.head(8, 100),
                          blocks.null_sink(8))
            if sibling:
                graph.connect(source, block, blocks.null_sink(8))
            graph.run()
            self.assertLess(source.nitems_written(0), 100_000)

    def test_reader_that_needs_more_than_it_declares(self):
        x = noise(WHOLE_VECTORS)
        graph, sink = gr.top_block(), support.sink(C)
        block, total = cldsp.multiply_const_cc(1), blocks.add_cc()
        graph.connect(support.source(x), block, total, sink)
        graph.connect(block, blocks.skiphead(8, 8000), (total, 1))
        graph.run()
        self.assert_close(sink.data(), x[:-8000] + x[8000:])

    def test_reader_that_needs_more_than_a_stock_ring(self):
        x, length = noise(60000), 20000
        graph, sink = gr.top_block(), support.sink(C)
        packets = blocks.tagged_stream_mux(8, "length")
        packets.set_min_output_buffer(2 * length)
        graph.connect(support.source(x), blocks.stream_to_tagged_stream(8, 1, length, "length"),
                      cldsp.conjugate_cc(), packets, sink)
        graph.run()
        self.assert_close(sink.data(), np.conj(x))

    def test_stock_neighbours_keep_their_history_and_early_tags(self):
        """Our blocks replace the rings while others are starting."""
        class tagging_source(hand_fed_source):
            def start(self):
                self.add_item_tag(0, support.tag(2))
                return True

        x, taps = noise(100), noise(9, F).tolist()
        graph, source, sink = gr.top_block(), tagging_source(), support.sink(C)
        late = filters.fir_filter_ccf(1, taps)
        late.declare_sample_delay(4)
        graph.connect(source, cldsp.multiply_const_cc(1), late, sink)
        source.given.put(x)
        with support.running(graph):
            wait_until(lambda: sink.nitems_read(0) == len(x))
        self.assert_close(sink.data(), convolve(x, taps))
        self.assertEqual(support.tags_of(sink), [(6, "mark", "2")])

    def test_frame_larger_than_the_ring_that_it_joins(self):
        graph, source, sink = gr.top_block(), hand_fed_source(), support.sink(C)
        graph.connect(source, blocks.null_sink(8))
        x, taps = noise(60000), noise(33, F)
        with support.running(graph):
            graph.lock()
            graph.connect(source, cldsp.fir_filter_ccf(20000, taps), sink)
            graph.unlock()
            source.given.put(x)
            wait_until(lambda: sink.nitems_read(0) == 3)
        self.assert_close(sink.data(), convolve(x, taps)[::20000])

    def test_ring_limits_of_the_user(self):
        x = noise(LARGE_PRIME)
        # The input's ring is large either way.
        for limit, large in (("set_max_output_buffer", 1), ("set_min_output_buffer", 2)):
            block, before = cldsp.conjugate_cc(), large_rings()
            getattr(block, limit)(1024)
            np.testing.assert_array_equal(run(block, x), np.conj(x))
            self.assertEqual(len(large_rings() - before), large)

    def test_calls_are_large_with_default_settings(self):
        items = 1 << 17  # Sixteen default rings
        graph, block, sink = gr.top_block(), cldsp.conjugate_cc(), support.long_sink(C)
        source = blocks.vector_source_c([1j] * items)
        source.set_output_multiple(items)  # All at once, so that timing plays no part
        graph.connect(source, block, blocks.stream_to_vector(8, items),
                      blocks.vector_to_stream(8, items), sink)
        graph.run()
        np.testing.assert_array_equal(sink.data(), np.full(items, -1j))
        self.assertEqual((block.stats()["calls"], block.stats()["mean_batch"]), (1, items))

    def test_rings_are_large_with_default_settings(self):
        graph, block = gr.top_block(), cldsp.conjugate_cc()
        graph.connect(blocks.null_source(8), block, blocks.head(8, 1), blocks.null_sink(8))
        before = large_rings()
        graph.run()
        self.assertEqual(len(large_rings() - before), 2)


class call_recorder(gr.sync_block):
    """Notes how many items had come at each call."""

    def __init__(self):
        super().__init__("call_recorder", [C], None)
        self.totals = []

    def work(self, input_items, output_items):
        self.totals.append(self.nitems_read(0) + len(input_items[0]))
        return len(input_items[0])


class stalled_sink(gr.sync_block):
    """Takes nothing, and counts how often it was asked."""

    def __init__(self):
        super().__init__("stalled_sink", [C], None)
        self.calls = 0

    def work(self, input_items, output_items):
        self.calls += 1
        time.sleep(0.001)
        return 0


class gate(gr.sync_block):
    """Stays in work() until it is opened."""

    def __init__(self):
        super().__init__("gate", [C], [C])
        self.entered, self.opened = threading.Event(), threading.Event()

    def work(self, input_items, output_items):
        self.entered.set()
        self.opened.wait()
        output_items[0][:] = input_items[0]
        return len(output_items[0])


class qa_backlog(support.TestCase):
    """Upper bounds that hold whenever they are read. tests/qa_pacer.cc has the policy."""

    def assert_holds_at_most(self, items, source, sink):
        goal = sink.calls + 300
        wait_until(lambda: sink.calls > goal)
        self.assertLessEqual(source.nitems_written(0), items)

    def test_a_stalled_sink_beside_a_free_one(self):
        graph, source, sink = gr.top_block(), blocks.null_source(8), stalled_sink()
        block = cldsp.conjugate_cc()
        graph.connect(source, block, sink)
        graph.connect(block, blocks.null_sink(8))
        with support.running(graph):
            self.assert_holds_at_most(2 * 8192, source, sink)

    def test_the_free_input_of_a_mixer_whose_other_has_paused(self):
        graph, source, sink = gr.top_block(), blocks.null_source(8), stalled_sink()
        block, live = cldsp.multiply_cc(), hand_fed_source()
        graph.connect(live, block, sink)
        graph.connect(source, (block, 1))
        live.given.put(noise(100))
        with support.running(graph):
            self.assert_holds_at_most(8192 + 100, source, sink)

    def test_a_fork_whose_thin_branch_is_at_work(self):
        graph, source, clock = gr.top_block(), blocks.null_source(8), stalled_sink()
        slow, join = gate(), cldsp.add_cc()
        graph.connect(source, blocks.keep_one_in_n(8, 100), slow, blocks.repeat(8, 100), join,
                      blocks.null_sink(8))
        graph.connect(source, (join, 1))
        graph.connect(blocks.null_source(8), clock)
        with support.running(graph):
            try:
                self.assert_holds_at_most(8192, source, clock)
            finally:
                slow.opened.set()

    def test_a_reader_that_stays_in_work_does_not_stop_its_writer(self):
        graph, source, reader = gr.top_block(), hand_fed_source(), gate()
        block = cldsp.keep_one_in_n(8, 4)
        graph.connect(source, block, reader, blocks.null_sink(8))
        source.given.put(noise(4))
        with support.running(graph):
            try:
                wait_until(reader.entered.is_set)
                for fed in range(5, 13):  # Three calls in four give nothing.
                    source.given.put(noise(1))
                    wait_until(lambda: block.nitems_read(0) == fed)
                wait_until(lambda: block.nitems_written(0) == 3)
            finally:
                reader.opened.set()

    def test_a_long_delay_keeps_its_zeros_back(self):
        graph, block, sink = gr.top_block(), cldsp.delay(8, 100_000), stalled_sink()
        graph.connect(blocks.null_source(8), block, sink)
        with support.running(graph):
            self.assert_holds_at_most(8192, block, sink)

    def test_small_rings_stay_small(self):
        graph, sink = gr.top_block(), stalled_sink()
        chain = blocks.null_source(8), cldsp.conjugate_cc(), cldsp.conjugate_cc()
        for block in chain:
            block.set_max_output_buffer(0, 512)
        graph.connect(*chain, sink)
        before = large_rings()
        with support.running(graph):
            self.assert_holds_at_most(3 * 512, chain[0], sink)
            self.assertEqual(large_rings(), before)

    def test_a_ring_holds_what_stock_would_once_our_block_has_left(self):
        graph, source, sink = gr.top_block(), blocks.null_source(8), stalled_sink()
        block = cldsp.conjugate_cc()
        graph.connect(source, block, blocks.null_sink(8))
        with support.running(graph):
            wait_until(lambda: block.nitems_read(0) > 1 << 22)
            graph.lock()
            graph.disconnect_all()
            graph.connect(source, sink)
            graph.unlock()
            self.assert_holds_at_most(8192, source, sink)


class qa_scheduler_settings(support.TestCase):
    def test_output_multiple(self):
        x, taps = noise(1009), noise(12, F)
        for name, arguments, multiple in (
                ("conjugate_cc", (), 64), ("fir_filter_ccf", (3, taps), 100),
                ("interp_fir_filter_ccf", (3, taps), 7),
                ("rational_resampler_ccf", (3, 2, taps), 2),
                ("rational_resampler_ccf", (3, 2, taps), 1000)):
            whole = run(getattr(cldsp, name)(*arguments), x)
            for scope in (contextlib.nullcontext, cldsp.shared_context):
                with self.subTest(name, multiple=multiple), scope():
                    block = getattr(cldsp, name)(*arguments, max_batch=37)
                    block.set_output_multiple(multiple)
                    graph, sink, calls = gr.top_block(), support.sink(C), call_recorder()
                    graph.connect(support.source(x), block, cldsp.multiply_const_cc(1), sink)
                    graph.connect(block, calls)
                    graph.run()
                    self.assert_close(sink.data(), whole[:len(whole) // multiple * multiple])
                    self.assertEqual({total % multiple for total in calls.totals}, {0})
                    self.assertEqual(block.output_multiple(), multiple)

    def test_relative_rate_moves_tags_as_in_stock(self):
        tags = []
        for block in (cldsp.multiply_const_cc(1), blocks.multiply_const_cc(1)):
            block.set_relative_rate(0.5)
            tags += map(support.tags_of,
                        support.run_to_sinks(block, noise(100), tags=[support.tag(40)]))
        self.assertEqual(tags, [[(20, "mark", "40")]] * 2)

    def test_history_is_refused(self):
        block = cldsp.conjugate_cc()
        block.set_history(3)
        self.assert_refused("conjugate_cc: set_history", run, block, noise(5))


class qa_changes_while_running(support.TestCase):
    def test_taps_change_between_two_outputs(self):
        x, before, after = noise(2400), noise(300, F), noise(7, F)
        block = cldsp.fir_filter_ccf(3, before)
        [(first, second)] = run_in_halves(block, x, lambda: block.set_taps(after))
        self.assert_close(first, convolve(x, before)[:1200:3])
        self.assert_close(second, convolve(x, after)[1200::3])

    def test_history_and_phase_outlast_an_unlock(self):
        x, taps = noise(1206), noise(12, F)
        for make in (lambda: cldsp.fir_filter_ccf(1, [0, 0, 0, 1]),
                     lambda: cldsp.freq_xlating_fir_filter_ccf(3, taps, 0.1, 1),
                     lambda: cldsp.rational_resampler_ccf(3, 2, taps),
                     lambda: cldsp.pfb_channelizer(4, taps, 2, [1])):
            first, whole = len(run(make(), x[:603])), run(make(), x)
            for scope in (contextlib.nullcontext, cldsp.shared_context):
                with scope():
                    chain = cldsp.multiply_const_cc(1), make()
                graph, source, sink = gr.top_block(), hand_fed_source(), support.sink(C)
                graph.connect(source, *chain, sink)
                with self.subTest(chain[1].name()), support.running(graph):
                    source.given.put(x[:603])
                    wait_until(lambda: (chain[1].nitems_read(0), len(sink.data())) == (603, first))
                    graph.lock()
                    graph.unlock()
                    source.given.put(x[603:])
                    wait_until(lambda: len(sink.data()) >= len(whole))
                    self.assert_close(sink.data(), whole)

    def test_another_input_after_an_unlock_starts_afresh(self):
        graph, sink, block = gr.top_block(), support.sink(C), cldsp.fir_filter_ccf(1, [0, 1])
        sources = hand_fed_source(), hand_fed_source()
        graph.connect(sources[0], block, sink)
        with support.running(graph):
            sources[0].given.put(np.array([1, 2], C))
            wait_until(lambda: len(sink.data()) == 2)
            graph.lock()
            graph.disconnect(sources[0], block)
            graph.connect(sources[1], block)
            graph.unlock()
            sources[1].given.put(np.array([3, 4], C))
            wait_until(lambda: len(sink.data()) == 4)
        self.assertEqual(sink.data(), [0, 1, 0, 3])

    def test_longer_taps_see_the_samples_from_before_the_change(self):
        for before, count, batch in (1, 2400, 0), (11, 2400, 7), (11, 40000, 0), (11, 40000, 3000):
            with self.subTest(before=before, count=count, batch=batch):
                x, after = noise(count), noise(8000, F)
                block = cldsp.fir_filter_ccf(1, [1] * before, max_batch=batch)
                [(_, second)] = run_in_halves(block, x, lambda: (block.set_taps([1, 2]),
                                                                 block.set_taps(after)))
                self.assert_close(second, convolve(x, after)[count // 2:])

    def test_far_longer_taps_see_zeros_beyond_the_spare_samples(self):
        x, after = noise(20_000), noise(9000, F)
        block = cldsp.fir_filter_ccf(1, [1] * 11)
        [(_, second)] = run_in_halves(block, x, lambda: block.set_taps(after))
        self.assert_close(second, convolve(x[10_000 - 8202:], after)[8202:])

    def test_retuning_bends_the_phase_without_a_jump(self):
        block = cldsp.ddc_bank_ccf(4, np.hanning(9), [10e3, 10e3], 1e6)
        steady, retuned = run_in_halves(block, tone(400, 0.01),
                                        lambda: block.set_center_freq(1, 11e3))
        for halves, offset in ((steady, 0), (retuned, -1e3)):
            y = np.concatenate(halves)[2:]
            hertz = np.angle(y[1:] * np.conj(y[:-1])) / (2 * np.pi * 4) * 1e6
            self.assert_close(hertz, [0] * 48 + [offset] * 49, full_scale=1e4)

    def test_each_freq_tag_is_on_the_first_retuned_sample(self):
        """Retunes land wherever they may; any place must be the tag's."""
        graph, sink = gr.top_block(), support.sink(C)
        block = cldsp.freq_xlating_fir_filter_ccf(1, [1], 0, 1000, max_batch=64)
        graph.connect(support.source(np.ones(64, C), repeat=True), block, sink)
        with support.running(graph):
            for frequency in range(1, 201):
                block.set_center_freq(frequency)
            goal = block.nitems_written(0) + 200
            wait_until(lambda: sink.nitems_read(0) > goal)
        y = np.array(sink.data())
        expected = np.zeros(len(y) - 1)
        for offset, _, value in support.tags_of(sink):
            expected[offset:] = float(value)
        self.assertEqual(expected[-1], 200)
        self.assert_close(np.angle(y[:-1] * np.conj(y[1:])) * 1000 / (2 * np.pi), expected,
                          full_scale=500)

    def test_channel_map_changes_between_two_outputs(self):
        x, taps = noise(420), noise(29, F)
        block = cldsp.pfb_channelizer(4, taps, 2, [1])
        [halves] = run_in_halves(block, x,
                                 lambda: (block.set_channel_map([3]), block.set_taps(taps)))
        every = run(cldsp.pfb_channelizer(4, taps, 2), x)
        self.assert_close(halves, [every[1][:105], every[3][105:]])


class qa_receivers(support.TestCase):
    def test_fm_receiver_matches_stock(self):
        times = np.arange(LARGE_PRIME) / 2.4e6
        signal = np.exp(2j * np.pi * 300e3 * times + 75j * np.sin(2 * np.pi * 1e3 * times))
        raw = np.round(127.5 + 120 * signal.view(float)).astype(np.uint8)
        taps = filters.firdes.low_pass(1, 2.4e6, 100e3, 25e3)

        def receive(front, data, tuner, demodulator, resampler):
            graph, sink = gr.top_block(), support.sink(F)
            graph.connect(support.source(data), *front,
                          tuner.freq_xlating_fir_filter_ccf(10, taps, 300e3, 2.4e6),
                          demodulator.quadrature_demod_cf(240e3 / (2 * np.pi * 75e3)),
                          resampler.rational_resampler_fff(1, 5), sink)
            graph.run()
            return np.array(sink.data())

        stock = receive([], ((raw - 127.5) / 127.5).astype(F).view(C), filters, analog, filters)
        for scope in (contextlib.nullcontext, cldsp.shared_context):
            with scope():
                audio = receive([cldsp.interleaved_uchar_to_complex()], raw, cldsp, cldsp, cldsp)
            self.assertAlmostEqual(len(audio), len(stock), delta=2)  # Stock's resampler ends early.
            self.assert_close(audio[:len(stock) - 2], stock[:-2])
            self.assertAlmostEqual(np.max(audio[40:]), 1, delta=0.01)

    def test_adsb_frames_in_a_real_recording(self):
        preamble = np.full(16, -1 / 12)
        preamble[[0, 2, 7, 9]] = 1 / 4
        graph, sinks = gr.top_block(), [support.sink(F), support.sink(F)]
        magnitude = cldsp.complex_to_mag()
        graph.connect(blocks.file_source(1, str(support.recording("adsb_2Msps.cu8"))),
                      cldsp.interleaved_uchar_to_complex(), magnitude, sinks[0])
        graph.connect(magnitude, cldsp.fir_filter_fff(1, preamble[::-1]), sinks[1])
        graph.run()
        m, match = (np.array(sink.data()) for sink in sinks)
        self.assertEqual((len(m), len(match)), (356868, 356868))

        frames = {}
        for n in np.flatnonzero(match[:-225] > 0.05):
            bits = m[n + 1:n + 225:2] > m[n + 2:n + 226:2]
            frame = remainder = int.from_bytes(np.packbits(bits).tobytes(), "big")
            while remainder >> 24:
                remainder ^= 0x1FFF409 << remainder.bit_length() - 25
            if frame >> 107 == 0b10001 and remainder == 0:
                frames[n] = f"{frame:028x}"
        self.assertIn(len(frames), range(155, 162))
        self.assertEqual(min(frames.items()), (809, "8f4d2023587f345e35837e2218b2"))
        self.assertEqual({frame[2:8] for frame in frames.values()}, {"4d2023"})


if __name__ == "__main__":
    support.main()
