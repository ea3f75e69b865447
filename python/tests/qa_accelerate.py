# SPDX-License-Identifier: GPL-3.0-or-later
"""Under accelerate(), a script holds stock blocks, and what it does to them reaches the twins."""

import gc
import multiprocessing
import os
import threading
from unittest import mock

import numpy as np
import pmt
from gnuradio import analog, blocks, cldsp, digital, filter as filters, gr
from gnuradio.blocks import multiply_const_cc as imported_early
from gnuradio.cldsp.swapping import registry
from gnuradio.fft import logpwrfft
from gnuradio.filter import pfb

import layer
import live
import support
from accelerated import TAPS, X, AcceleratedTest, entries_of, needs_layer, through, wired
from support import noise
from table import BLOCKS


class qa_constructors(AcceleratedTest):
    def test_every_twin_of_the_table_is_known(self):
        cldsp.accelerate().close()
        self.assertEqual({each.kind for each in registry.twins.values()},
                         {"channelizer_ccf",
                          *(name for each in BLOCKS if each.stock for name in each.classes())})

    def test_blocks_are_stocks_own_and_count_what_their_twins_do(self):
        with cldsp.accelerate():
            made = [imported_early(2), blocks.multiply_const_cc(k=2, vlen=1)]
            made.append(type(made[0])(1))
        self.assertEqual({type(each) for each in made}, {blocks.multiply_const_cc})
        self.assertFalse(hasattr(made[0], "stats"))
        self.assert_close(through(*made), 4 * X)
        self.assertEqual(made[1].stats()["linked_inputs"], [True])
        self.assertEqual((made[1].nitems_read(0), made[1].nitems_written(0)), (len(X), len(X)))
        self.assertRegex(self.said.getvalue(), r"\Acldsp: 3 blocks moved to [^\n]+\n\Z")

    @needs_layer
    def test_nothing_is_compiled_before_the_start_or_kept_after_the_end(self):
        gc.collect()
        before = layer.alive()
        with cldsp.accelerate():
            graph, _ = wired(filters.fir_filter_ccf(2, TAPS), imported_early(2))
        self.assertEqual(layer.alive(), before)
        graph.run()
        self.assertGreater(layer.count("kernels"), before["kernels"])
        del graph, _
        self.assertEqual(layer.alive(), before)

    def test_patches_on_a_stock_class_hold(self):
        cldsp.accelerate().close()
        kind = filters.fir_filter_ccf
        initialise, set_taps = kind.__init__, kind.set_taps
        with cldsp.accelerate(), mock.patch.multiple(
                kind, create=True, __init__=lambda block, taps: initialise(block, 1, taps),
                set_taps=lambda block, gain: set_taps(block, [gain]),
                double=lambda block: block.set_taps(2 * block.taps()[0])):
            made = kind([1])
            made.double()
            self.assert_close(through(made), 2 * X)
            made.double()
            self.assert_close(through(made), 4 * X)
        self.assertGreater(made.stats()["calls"], 0)

    def test_twins_join_the_context_of_blocks_by_name(self):
        for scope, settings in ((cldsp.shared_context(), {}),
                                (self.subTest(), {"CLDSP_SHARE_CONTEXT": "1"})):
            with mock.patch.dict(os.environ, settings), scope, cldsp.accelerate():
                made = [cldsp.multiply_const_cc(3), imported_early(2), cldsp.conjugate_cc()]
            self.assert_close(through(*made), 6 * X.conj())
            self.assertEqual([each.stats()["linked_inputs"] for each in made[1:]], [[True]] * 2)

    def test_threads_share_the_context(self):
        with cldsp.accelerate():
            made = [imported_early(2)]
            other = threading.Thread(target=lambda: made.append(imported_early(3)))
            other.start()
            other.join()
        self.assert_close(through(*made), 6 * X)
        self.assertEqual(made[1].stats()["linked_inputs"], [True])

    def test_what_stays_stock_and_why(self):
        class doubler(blocks.multiply_const_cc):
            def __init__(self):
                super().__init__(2)

        def chain():
            return [doubler(), filters.iir_filter_ccf([0.5], [1, 1.0001]), blocks.tag_gate(8),
                    blocks.rotator_cc(0.1), filters.fir_filter_ccf(1, TAPS)]

        with cldsp.accelerate(keep=["blocks.Rotator"]) as acceleration:
            y, entries = self.run_reported(acceleration, *chain())
        self.assert_close(y, through(*chain()))
        self.assertEqual([each["swapped"] for each in entries], [False] * 4 + [True])
        for entry, why in zip(entries, ("subclass", "unstable", "no twin", "keep")):
            self.assertIn(why, entry["reason"])
        self.assertIn("1 block moved to", self.said.getvalue())

    def test_stocks_own_errors_come_through(self):
        with cldsp.accelerate():
            self.assertRaises(TypeError, blocks.multiply_const_cc, "two")
            self.assertRaises(RuntimeError, blocks.file_source, 1, str(self.folder / "absent"))
            smoother = filters.single_pole_iir_filter_ff(0.5)
            self.assertRaises(IndexError, smoother.set_taps, 2)
            self.assertRaisesRegex(ValueError, "coerce", gr.top_block().connect, smoother, 3)

    def test_classes_with_no_hash_and_names_of_their_own(self):
        class odd(gr.top_block):
            __hash__, name = None, "mine"

        with cldsp.accelerate() as acceleration:
            graph = odd()
            graph.connect(support.source(X), imported_early(2), blocks.null_sink(8))
            graph.run()
        self.assertEqual(len(acceleration.report(graph)["blocks"]), 3)

    def test_no_device(self):
        with cldsp.accelerate("abacus"):
            self.assert_close(through(imported_early(2)), 2 * X)
        self.assertRegex(self.said.getvalue(), "0 blocks moved.*abacus")

    def test_a_swapped_noise_source_is_pointed_out(self):
        with cldsp.accelerate() as acceleration:
            graph = gr.top_block()
            graph.connect(analog.noise_source_f(analog.GR_GAUSSIAN, 1), blocks.null_sink(4))
        self.assertIn("another sequence", acceleration.report(graph)["blocks"][0]["reason"])

    def test_an_agc_has_the_limit_that_this_stock_gives_it(self):
        takes_it = "max_gain" in analog.agc_ff.__init__.__doc__
        for arguments in [(0.1, 1, 1), *[(0.1, 1, 1, 3)] * takes_it]:
            expected = analog.agc_ff(*arguments).max_gain()
            with cldsp.accelerate():
                made = analog.agc_ff(*arguments)
            through(made, x=X.real)
            self.assertEqual((made.last_error(), made.max_gain()), ("", expected))

    def test_getters_tell_the_twins_state(self):
        stock = analog.agc_cc(0.01, 3, 1)
        with cldsp.accelerate():
            made = analog.agc_cc(0.01, 3, 1)
        getter = made.gain
        self.assert_close(through(made), through(stock), 1e-4)
        self.assertGreater(made.stats()["calls"], 0)
        self.assertAlmostEqual(getter(), stock.gain(), 3)

    def test_a_method_that_only_stock_has_keeps_it_stock(self):
        with cldsp.accelerate() as acceleration:
            made = digital.costas_loop_cc(0.01, 2)
        made.advance_loop(0.5)
        self.assertIn("advance_loop", self.run_reported(acceleration, made)[1][0]["reason"])

    def test_inside_hierarchical_blocks(self):
        voice = support.convolve(noise(2000, np.float32), TAPS).astype(np.float32)
        fm = np.exp(0.3j * np.cumsum(voice)).astype(np.complex64)
        bits = noise(100, np.uint8)
        C, F = np.complex64, np.float32
        for make, x, out in support.by_size(
                [(lambda: analog.wfm_rcv(240_000, 5), fm, F),
                 (lambda: logpwrfft.logpwrfft_c(1e4, 64, 2, 50, 0.2, True), X, F)],
                [(lambda: digital.gmsk_mod(4), bits, C),
                 (lambda: analog.nbfm_rx(16000, 64000), fm, F),
                 (lambda: analog.fm_demod_cf(64000, 4, 5000, 3000, 4000), fm, F),
                 (lambda: analog.am_demod_cf(64000, 4, 3000, 4000), X, F),
                 (lambda: analog.wfm_tx(32000, 320_000), voice[:300], C),
                 (lambda: analog.nbfm_tx(16000, 64000), voice[:300], C),
                 (lambda: analog.fm_deemph(48000), voice, F),
                 (lambda: digital.gfsk_mod(4), bits, C),
                 (lambda: pfb.arb_resampler_ccf(0.7), X, C),
                 (lambda: pfb.arb_resampler_fff(1.3), voice, F)]):
            expected = through(make(), x=x, out=out)
            with self.subTest(type(make()).__name__), cldsp.accelerate() as acceleration:
                y, entries = self.run_reported(acceleration, make(), x=x, out=out)
                self.assertEqual([each["name"] for each in entries if not each["swapped"]
                                  and not each["kind"].startswith("packed_to")], [])
                both = min(len(y), len(expected))  # Stock's FFT filters keep a tail.
                self.assertGreater(both, 0.5 * len(y))
                self.assert_close(y[:both], expected[:both], 1e-3)

    def test_the_channelizer(self):
        def outputs():
            made = pfb.channelizer_ccf(4, TAPS)
            made.set_channel_map([3, 2, 0, 0])
            return made, support.run(made, X)

        stock, expected = outputs()
        with cldsp.accelerate():
            ours, actual = outputs()
        self.assertGreater(ours.pfb.stats()["calls"], 0)
        self.assert_close(ours.taps(), stock.taps(), 0)
        self.assert_close(np.array(actual)[:, :len(expected[0])], expected)

    def test_the_channelizer_designs_taps_and_delays_tags_as_stock(self):
        def outcome(keep):
            with cldsp.accelerate(keep=keep):
                made = pfb.channelizer_ccf(4, [], atten=30)
                made.declare_sample_delay(6)
                made.s2ss.set_min_output_buffer(4096)
                sinks = support.run_to_sinks(made, X, tags=map(support.tag, (0, 101, 333)))
            return np.shape(made.taps()), support.tags_of(sinks[1])

        self.assertEqual(outcome(""), outcome("channelizer_ccf"))

    def test_a_subclass_of_the_channelizer_stays_stock(self):
        with cldsp.accelerate():
            made = type("mine", (pfb.channelizer_ccf,), {})(4, TAPS)
        support.run(made, X)
        self.assertRegex(self.said.getvalue(), "0 blocks moved.*subclass")


class qa_giving_way(AcceleratedTest):
    def test_to_a_port_that_the_twin_lacks(self):
        def resampled():
            block = filters.mmse_resampler_cc(0, 1)
            graph, sink = wired(block)
            graph.connect(support.source(np.full(len(X), 1.5, np.float32)), (block, 1))
            graph.run()
            return sink.data()

        expected = resampled()
        with cldsp.accelerate():
            self.assert_close(resampled(), expected, 0)

    def test_to_a_value_that_only_stock_takes(self):
        with cldsp.accelerate() as acceleration:
            block = filters.iir_filter_ffd([1], [1, 0.5])
            block.set_block_alias("mine")
            graph, sink = wired(block, x=np.ones(5, np.float32))
            block.set_taps([1], [1, 2])
            graph.run()
        self.assertEqual((list(sink.data()), block.alias()), ([1, 3, 7, 15, 31], "mine"))
        self.assertIn("unstable", acceleration.report(graph)["blocks"][0]["reason"])

    def test_to_such_a_value_while_running(self):
        with cldsp.accelerate():
            block = filters.iir_filter_ffd([2], [1])
        graph, sink = gr.top_block(), blocks.vector_sink_f()
        source = live.hand_fed_source(np.float32)
        graph.connect(source, sink)
        with support.running(graph):
            graph.lock()
            graph.disconnect(source, sink)
            graph.connect(source, block, sink)
            graph.unlock()
            source.given.put(np.ones(2, np.float32))
            live.wait_until(lambda: len(sink.data()) == 2)
            block.set_taps([1], [1, 2])
            source.given.put(np.ones(3, np.float32))
            live.wait_until(lambda: len(sink.data()) == 5)
        self.assertEqual(list(sink.data()), [2, 2, 1, 3, 7])

    def test_to_such_a_value_beside_a_block_by_name(self):
        with cldsp.shared_context(), cldsp.accelerate():
            chain = filters.iir_filter_ffd([2], [1]), cldsp.multiply_const_ff(1)
        graph, sink = gr.top_block(), blocks.vector_sink_f()
        source = live.hand_fed_source(np.float32)
        graph.connect(source, *chain, sink)
        with support.running(graph):
            self.assertEqual(chain[1].stats()["linked_inputs"], [True])
            chain[0].set_taps([1], [1, 2])
            source.given.put(np.ones(3, np.float32))
            live.wait_until(lambda: len(sink.data()) == 3)
        self.assertEqual(list(sink.data()), [1, 3, 7])

    def test_messages_reach_the_twin_by_a_port_or_by_a_post(self):
        with cldsp.accelerate():
            block = blocks.delay(8, 1)
        graph, strobe = gr.top_block(), blocks.message_strobe(pmt.from_long(7), 1)
        graph.connect(blocks.null_source(8), block, blocks.null_sink(8))
        graph.msg_connect(strobe, "strobe", block, "dly")
        with support.running(graph):
            live.wait_until(lambda: block.dly() == 7)
            graph.lock()
            graph.msg_disconnect(strobe, "strobe", block, "dly")
            graph.unlock()
            self.assertTrue(pmt.is_null(strobe.message_subscribers(pmt.intern("strobe"))))
            live.wait_until(lambda: block.nitems_written(0) > 0)
            live.send(block.to_basic_block(), "dly", pmt.from_long(9), lambda: block.dly() == 9)
        self.assertGreater(block.stats()["calls"], 0)

    def test_a_setter_from_another_thread_during_the_start_is_not_lost(self):
        for _ in range(5):
            with cldsp.accelerate():
                block = imported_early(0)
            graph, sink, source = gr.top_block(), support.sink(X.dtype), live.hand_fed_source()
            graph.connect(source, block, sink)
            started, last = threading.Event(), [0]

            def count():
                while not hasattr(block, "stats") and not started.is_set():
                    last[0] += 1
                    block.set_k(last[0])

            setter = threading.Thread(target=count)
            setter.start()
            graph.start()
            started.set()
            setter.join()
            for each in (X[:1], None):
                source.given.put(each)
            graph.wait()
            self.assert_close(sink.data(), last[0] * X[:1])

    def test_with_the_values_as_they_were_given(self):
        with cldsp.accelerate():
            k = [2.0]
            made = blocks.multiply_const_vff(k), blocks.copy(4), blocks.add_const_vff(k)
        k[0] = 5
        made[2].set_k(k)
        k[0], getter = 100, made[0].k
        self.assertEqual(list(through(*made, x=np.ones(1, np.float32))), [7])
        made[0].set_k([3])
        self.assertEqual(getter(), [3])

    def test_after_a_disconnection_and_a_seek(self):
        with cldsp.accelerate(keep="source, typo"):
            graph, sink, gone = gr.top_block(), support.sink(np.uint8), blocks.repeat(1, 2)
            graph.source = blocks.file_source(1, str(self.write("a", b"abcdef")))
            graph.connect(graph.source, gone, sink)
            graph.disconnect(gone)
            graph.connect(graph.source, sink)
            graph.source.seek(2, 0)
            graph.source.seek(1, 1)
            graph.run()
        self.assertEqual(bytes(sink.data()), b"def")
        self.assertEqual(self.said.getvalue().count("keep has"), 1)

    def test_keep_by_attribute_and_by_hierarchical_block(self):
        with cldsp.accelerate(keep="second, fm_deemph") as acceleration:
            graph = gr.top_block()
            graph.first, graph.second = (filters.fir_filter_fff(1, TAPS) for _ in range(2))
            graph.connect(support.source(X.real), graph.first, graph.second, analog.fm_deemph(48e3),
                          support.sink(np.float32))
            graph.run()
        self.assertEqual([each["name"] for each in acceleration.report(graph)["blocks"]
                          if each["swapped"]], ["first"])

    def test_in_a_forked_child(self):
        with cldsp.accelerate():
            graph, sink = wired(imported_early(2), imported_early(3))

            def child():
                graph.run()
                self.assert_close(sink.data(), 6 * X)
                self.assert_close(through(filters.fir_filter_ccf(1, [2])), 2 * X)

            process = multiprocessing.get_context("fork").Process(target=child)
            process.start()
            process.join()
        self.assertEqual(process.exitcode, 0)

    def test_a_file_that_was_replaced_before_the_start(self):
        path = self.write("a", b"abc")
        with cldsp.accelerate():
            source = blocks.file_source(1, str(path))
        self.write("b", b"xyz").replace(path)
        graph, sink = gr.top_block(), support.sink(np.uint8)
        graph.connect(source, sink)
        graph.run()
        self.assertEqual(bytes(sink.data()), b"abc")


class qa_rewiring(AcceleratedTest):
    def test_after_a_copy_of_disconnect_all(self):
        graph, sink = gr.top_block(), support.sink(X.dtype)
        # From 3.10.6 on, GNU Radio makes such copies itself.
        graph.disconnect_all, graph.lock = graph._impl.disconnect_all, graph._impl.lock
        for gain in (2, 3):
            with cldsp.accelerate():
                block = imported_early(gain)
            graph.disconnect_all()
            sink.reset()
            graph.connect(support.source(X), block, sink)
            graph.run()
            graph.lock()
            graph.unlock()
            self.assert_close(sink.data(), gain * X)
            self.assertGreater(block.stats()["calls"], 0)

    def test_blocks_added_under_a_hierarchical_blocks_lock_are_placed_and_kept(self):
        with cldsp.accelerate(keep="kept") as acceleration:
            graph, sink, source = gr.top_block(), support.sink(X.dtype), live.hand_fed_source()
            inner = graph.inner = gr.hier_block2("inner", *[gr.io_signature(1, 1, 8)] * 2)
            inner.first = imported_early(2)
            inner.connect(inner, inner.first, inner)
            graph.connect(source, inner, sink)
            with support.running(graph):
                inner.lock()
                inner.kept, inner.moved = imported_early(3), imported_early(5)
                inner.disconnect(inner.first, inner)
                inner.connect(inner.first, inner.moved, inner.kept, inner)
                inner.unlock()
                source.given.put(X)
                live.wait_until(lambda: len(sink.data()) == len(X))
        self.assert_close(sink.data(), 30 * X)
        self.assertEqual({name for name, each in entries_of(acceleration, graph).items()
                          if each["swapped"]}, {"inner/first", "inner/moved"})

    def test_the_top_blocks_own_methods_tell_of_the_running_flowgraph(self):
        with cldsp.accelerate():
            graph = gr.top_block("mine")
            own_id = graph.unique_id()
            graph.connect(blocks.null_source(8), imported_early(2), blocks.null_sink(8))
        graph.start(1000)
        self.assertRaisesRegex(RuntimeError, "already running", graph.start, 1000)
        self.assertEqual((graph.name(), graph.unique_id(), graph.max_noutput_items(),
                          graph.edge_list().count("->")), ("mine", own_id, 1000, 2))
        graph.stop()
        graph.wait()

    def test_a_flowgraph_that_is_not_whole_gets_stocks_error(self):
        def error_of(scope):
            with scope, self.assertRaises(RuntimeError) as caught:
                graph = gr.top_block()
                graph.connect(blocks.null_source(8), blocks.multiply_conjugate_cc(),
                              blocks.null_sink(8))
                graph.run()
            return str(caught.exception).partition(":")[2]

        self.assertEqual(error_of(cldsp.accelerate()), error_of(self.subTest()))


if __name__ == "__main__":
    support.main()
