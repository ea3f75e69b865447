# SPDX-License-Identifier: GPL-3.0-or-later
"""Fused chains, batches and banks of tuners give what stock's blocks give, and do get merged."""

import functools
import os
import time
from unittest import mock

import numpy as np
import pmt
from gnuradio import analog, blocks, cldsp, fft, filter as filters, gr

import support
from live import hand_fed_source, wait_until

ROUND = 256 if support.SMALL else 4096
X = support.noise(6 * ROUND + 37)
TAPS = np.float32(filters.firdes.low_pass(1, 20, 0.7, 0.6))  # 81 of them


class Stock:
    """Stock's blocks under the names that they have in cldsp."""

    def __getattr__(self, name):
        return next(getattr(each, name) for each in (blocks, filters, analog, fft)
                    if hasattr(each, name))


class Ours:
    """Our blocks, with launches that are small enough to be batched."""

    def __getattr__(self, name):
        return functools.partial(getattr(cldsp, name), max_batch=ROUND)


def wire(graph, source, chain):
    size = chain[-1].output_signature().sizeof_stream_item(0)
    graph.connect(source, *chain, sink := blocks.vector_sink_f(size // 4))
    return sink


class Bench:
    """Chains on one source, or each on its own, which are fed piece by piece."""

    def __init__(self, make, library, apart=False):
        with cldsp.shared_context():
            self.chains = make(library)
        self.graph = gr.top_block()
        self.sources = [hand_fed_source(tags=(3 + place, 2 * ROUND + 50 * place))
                        for place in range(len(self.chains) if apart else 1)]
        self.sinks = [wire(self.graph, self.sources[place if apart else 0], chain)
                      for place, chain in enumerate(self.chains)]
        self.fed = 0

    def feed(self, x):
        for start in range(0, len(x), ROUND):
            for source in self.sources:
                source.given.put(x[start:start + ROUND])
            self.fed += len(x[start:start + ROUND])
            wait_until(lambda: all(self.fed - chain[0].nitems_read(0) < 64
                                   or getattr(chain[0], "last_error", str)()
                                   for chain in self.chains))
            # A chain whose sink lags would sit out a round, and leave its batch.
            wait_until(lambda: all(sink.nitems_read(0) == chain[-1].nitems_written(0)
                                   for sink, chain in zip(self.sinks, self.chains)))

    def end(self):
        for source in self.sources:
            source.given.put(None)
        self.graph.wait()

    def stats(self, key, step=0):
        return [chain[step].stats()[key] for chain in self.chains]

    def outputs(self):
        return [np.float32(sink.data()) for sink in self.sinks]


class MergingTest(support.TestCase):
    def run_bench(self, make, library, x=X, **options):
        bench = Bench(make, library, **options)
        with support.running(bench.graph):
            bench.feed(x)
            bench.end()
        return bench

    def compare(self, make, x=X, tolerance=support.TOLERANCE, **options):
        """Runs the chains as stock's blocks and as ours, and returns the second Bench."""
        stock, ours = (self.run_bench(make, each, x, **options) for each in (Stock(), Ours()))
        for want, got in zip(stock.outputs(), ours.outputs()):
            self.assertGreater(len(want), 0)
            self.assertEqual(len(got), len(want))
            np.testing.assert_allclose(got, want, 0, tolerance * max(1, np.abs(want).max()))
        for want, got in zip(stock.sinks, ours.sinks):
            self.assertEqual(support.tags_of(got), support.tags_of(want))
        return ours


def six_steps(lib):
    return [[lib.multiply_const_cc(0.5 + 0.1j), lib.add_const_cc(0.1), lib.conjugate_cc(),
             lib.complex_to_mag_squared(), lib.multiply_const_ff(2), lib.add_const_ff(1)]]


class qa_fusing(MergingTest):
    def test_a_chain_is_one_kernel(self):
        self.assertEqual(self.compare(six_steps).stats("fused", 3), [6])

    def test_a_demodulator_with_its_history_begins_a_chain(self):
        bench = self.compare(lambda lib: [[lib.multiply_const_cc(2), lib.quadrature_demod_cf(0.3),
                                           lib.abs_ff(), lib.add_const_ff(1)]])
        self.assertEqual([each.stats()["fused"] for each in bench.chains[0]], [1, 3, 3, 3])

    def test_steps_join_the_loads_and_stores_of_a_transform(self):
        bench = self.compare(lambda lib: [[
            lib.multiply_const_cc(0.5j), lib.stream_to_vector(8, 64),
            lib.multiply_const_vcc(support.noise(64).tolist()),
            lib.fft_vcc(64, True, [], True), lib.complex_to_mag_squared(64),
            lib.multiply_const_ff(0.1, 64)]], X[:6 * ROUND])
        self.assertEqual(bench.stats("fused", 3), [6])

    def test_steps_join_the_loads_of_a_sum_and_the_stores_of_a_filter(self):
        bench = self.compare(lambda lib: [
            [lib.conjugate_cc(), lib.complex_to_mag_squared(), lib.integrate_ff(1000)],
            [lib.fir_filter_ccf(4, TAPS), lib.complex_to_mag(), lib.add_const_ff(1)]], X[:-37])
        self.assertEqual(bench.stats("fused"), [3, 3])

    def test_a_tree_with_inputs_from_several_places(self):
        a, b, lib = support.noise(20 * ROUND), support.noise(20 * ROUND, seed=2), Ours()
        graph, sink = gr.top_block(), support.sink(np.complex64)
        with cldsp.shared_context():
            turn, join, total = lib.rotator_cc(0.3), lib.multiply_conjugate_cc(), lib.add_cc()
            late = cldsp.delay(8, 5)
        first = support.source(a)
        graph.connect(first, turn, join, total, sink)
        graph.connect(support.source(b), (join, 1))
        graph.connect(first, late, (total, 1))
        graph.run()
        want = a * np.exp(0.3j * np.arange(len(a))) * b.conj() + np.r_[np.zeros(5), a[:-5]]
        self.assert_close(sink.data(), want)
        self.assertEqual(turn.stats()["fused"], 3)

    def test_setters_take_effect_at_once_and_the_chain_stays_fused(self):
        bench = Bench(lambda lib: [[lib.fir_filter_ccf(1, [1]), lib.multiply_const_cc(2),
                                    lib.add_const_cc(1)]], cldsp)
        with support.running(bench.graph):
            bench.feed(X[:ROUND])
            bench.chains[0][1].set_k(3)
            bench.chains[0][0].set_taps([0, 1])
            bench.feed(X[ROUND:])
            bench.end()
        self.assert_close(bench.outputs()[0].view(np.complex64),
                          np.r_[2 * X[:ROUND], 3 * X[ROUND - 1:-1]] + 1)
        self.assertEqual(bench.stats("fused"), [3])

    def test_a_chain_with_too_many_arguments_is_cut(self):
        count = 40 if support.SMALL else 120
        bench = self.compare(lambda lib: [[lib.add_const_cc(0.5) for _ in range(count)]])
        self.assertTrue(8 < bench.stats("fused")[0] < count)

    def test_the_setting_turns_it_off_or_is_refused(self):
        with mock.patch.dict(os.environ, CLDSP_MERGE="batch, share"):
            self.assertEqual(self.compare(six_steps).stats("fused"), [1])
        with mock.patch.dict(os.environ, CLDSP_MERGE="fuse,bach"):
            self.assertRaisesRegex(ValueError, "CLDSP_MERGE.*bach", cldsp.conjugate_cc)


def bursts(count):
    return support.noise(count) * np.float32(np.where(np.arange(count) % 700 < 300, 1, 0.01))


class qa_batching(MergingTest):
    def test_like_chains_keep_their_own_parameters_states_and_tags(self):
        self.compare(lambda lib: [
            [lib.single_pole_iir_filter_cc(0.1 + 0.1 * place), lib.complex_to_real(),
             lib.multiply_const_ff(place + 1), lib.fir_filter_fff(2, TAPS[place:])]
            for place in range(6)], X[:-1], apart=True)

    def test_like_chains_take_one_launch_for_each_step(self):
        bench = self.compare(lambda lib: [
            [lib.multiply_const_cc(place + 1), lib.complex_to_imag(),
             lib.fir_filter_fff(2, TAPS * place), lib.single_pole_iir_filter_ff(0.1 * place + 0.1)]
            for place in range(5)], X[:-37])
        for step in range(4):
            self.assertEqual(bench.stats("batched", step), [5] * 5)

    def test_chains_behind_a_stock_block_with_many_outputs(self):
        graph, parts = gr.top_block(), blocks.deinterleave(8)
        x = support.noise(8 * 40 * ROUND)
        graph.connect(support.source(x), parts)
        with cldsp.shared_context():
            gains = [Ours().multiply_const_cc(place) for place in range(8)]
        sinks = [wire(graph, (parts, place), [each]) for place, each in enumerate(gains)]
        graph.run()
        for place, sink in enumerate(sinks):
            self.assert_close(np.float32(sink.data()).view(np.complex64), place * x[place::8])
        self.assertGreater(max(each.stats()["batched"] for each in gains), 3)

    def test_squelches_tag_their_own_bursts(self):
        bench = self.compare(lambda lib: [
            [lib.pwr_squelch_cc(-6 - 3 * place, 0.1, 0, False), lib.multiply_const_cc(2)]
            for place in range(5)], bursts(6 * ROUND))
        self.assertEqual(bench.stats("batched"), [5] * 5)

    def test_gates_drop_their_own_items(self):
        def make(lib):
            return [[lib.pwr_squelch_cc(-6 - 3 * place, 0.1, 0, True)] for place in range(5)]
        stock, ours = (self.run_bench(make, each, bursts(6 * ROUND)) for each in (Stock(), Ours()))
        for want, got in zip(stock.outputs(), ours.outputs()):
            np.testing.assert_array_equal(got, want)
        self.assertEqual(ours.stats("batched"), [5] * 5)

    def test_a_squelch_that_chatters_loses_no_tag(self):
        x = np.complex64(np.arange(4 * ROUND) // 3 % 2)
        x[:ROUND] = 0
        bench = self.compare(lambda lib: [[lib.pwr_squelch_cc(-3 - place, 1, 0, False)]
                                          for place in range(4)], x)
        self.assertGreater(len(bench.sinks[0].tags()), ROUND / 2)

    def test_a_setter_changes_one_member_alone(self):
        bench = Bench(lambda lib: [[lib.fir_filter_ccf(1, [1, 1])] for _ in range(6)], Ours())
        longer = np.float32([0] * 300 + [1])
        with support.running(bench.graph):
            bench.feed(X[:3 * ROUND])
            bench.chains[1][0].set_taps([2, 0])
            bench.chains[4][0].set_taps(longer[-min(301, ROUND):])
            bench.feed(X[3 * ROUND:])
            bench.end()
        for place, got in enumerate(bench.outputs()):
            taps = {1: [2, 0], 4: longer[-min(301, ROUND):]}.get(place, [1, 1])
            before, after = (support.convolve(X, each) for each in ([1, 1], taps))
            self.assert_close(got.view(np.complex64), np.r_[before[:3 * ROUND], after[3 * ROUND:]])
        self.assertGreaterEqual(bench.stats("batched")[0], 4, bench.stats("batched"))


def tuned(x, taps, cycles, decimation):
    """What freq_xlating_fir_filter gives."""
    shifted = taps * np.exp(2j * np.pi * cycles * np.arange(len(taps)))
    times = np.arange(len(x) // decimation) * decimation
    return support.convolve(x, shifted)[times] * np.exp(
        -2j * np.pi * cycles * (times + (len(taps) - 1) / 2))


CYCLES = np.random.default_rng(5).uniform(-0.5, 0.5, 48)


def tuners(count, taps=TAPS, decimation=8):
    return lambda lib: [[lib.freq_xlating_fir_filter_ccf(decimation, taps, each, 1)]
                        for each in CYCLES[:count]]


class qa_sharing_a_bank(MergingTest):
    def test_tuners_at_any_frequencies_by_each_method(self):
        long = np.float32(np.hanning(700) / 350)
        cases = [(3, TAPS, 8), (48, TAPS, 32)] + support.by_size([], [(3, long, 4), (48, long, 64)])
        for count, taps, decimation in cases:
            with self.subTest(count=count, taps=len(taps)):
                bench = self.run_bench(tuners(count, taps, decimation), cldsp)
                for cycles, got in zip(CYCLES, bench.outputs()):
                    self.assert_close(got.view(np.complex64), tuned(X, taps, cycles, decimation))
                self.assertEqual(bench.stats("shared"), [count] * count)

    def test_values_and_tags_are_stocks(self):
        # Stock's phase drifts, as it keeps the step in single precision.
        self.compare(tuners(5), X[:2 * ROUND + 200], 2e-3)

    def test_rotators_ahead_of_filters_and_taps_that_are_shifted(self):
        def shifted(cycles):
            return TAPS * np.exp(2j * np.pi * cycles * (np.arange(len(TAPS)) - 40))
        bench = self.run_bench(lambda lib: [
            *([lib.rotator_cc(2 * np.pi * each), lib.fir_filter_ccf(8, TAPS)]
              for each in CYCLES[:3]),
            *([lib.fft_filter_ccc(8, shifted(each))] for each in CYCLES[3:6]),
            [lib.fft_filter_ccc(8, shifted(0.1) * np.linspace(1, 1.001, len(TAPS)))]], cldsp)
        wanted = [support.convolve(X * support.tone(len(X), each), TAPS) for each in CYCLES[:3]]
        wanted += [support.convolve(X, shifted(each)) for each in CYCLES[3:6]]
        for got, want in zip(bench.outputs(), wanted):
            self.assert_close(got.view(np.complex64), want[:len(X) // 8 * 8:8])
        self.assertEqual(bench.stats("shared", -1), [6] * 6 + [1])

    def changed(self, make, change, merge):
        """The Bench after a run with a change in it."""
        with mock.patch.dict(os.environ, CLDSP_MERGE=merge):
            bench = Bench(make, cldsp)
            with support.running(bench.graph):
                bench.feed(X[:2 * ROUND])
                wait_until(lambda: bench.sinks[0].nitems_read(0) == 2 * ROUND // 8)
                change(bench)
                for _ in range(1 if support.SMALL else 3):
                    bench.feed(X[:-37])
                bench.end()
        return bench

    def check_change(self, make, change):
        apart, merged = (self.changed(make, change, each) for each in ("none", "all"))
        for want, got in zip(apart.outputs(), merged.outputs()):
            self.assert_close(got, want)
        for want, got in zip(apart.sinks, merged.sinks):
            self.assertEqual(support.tags_of(got), support.tags_of(want))
        self.assertEqual(set(apart.stats("shared", -1)), {1})
        return merged.stats("shared", -1)

    def test_a_retune_touches_no_other_tuner(self):
        self.assertEqual(
            self.check_change(tuners(48), lambda bench: bench.chains[7][0].set_center_freq(0.123)),
            [48] * 48)

    @support.not_small
    def test_a_rotator_that_is_retuned_keeps_its_history_and_comes_back(self):
        def make(lib):
            return [[lib.rotator_cc(each), lib.fir_filter_ccf(8, TAPS)] for each in CYCLES[:4]]

        def change(bench):
            bench.chains[1][0].set_phase_inc(1.5)
            later = pmt.dict_add(pmt.to_pmt({"inc": -0.7}), pmt.intern("offset"),
                                 pmt.from_uint64(3 * ROUND + 11))
            bench.chains[2][0]._post(pmt.intern("cmd"), later)
            wait_until(lambda: bench.chains[2][0].nmsgs(pmt.intern("cmd")) == 0)
            time.sleep(0.05)
        self.assertEqual(self.check_change(make, change), [4] * 4)

    def test_a_tuner_with_other_taps_runs_alone(self):
        self.assertEqual(
            self.check_change(tuners(4), lambda bench: bench.chains[2][0].set_taps(np.ones(200))),
            [3, 3, 1, 3])

    @support.not_small
    def test_the_bank_follows_when_all_get_new_taps(self):
        bench = Bench(tuners(4), cldsp)
        taps = np.float32(np.hanning(50))
        with support.running(bench.graph):
            bench.feed(X[:ROUND])
            for chain in bench.chains:
                chain[0].set_taps(taps)
            bench.feed(X[:ROUND])
            self.assertEqual(bench.stats("shared"), [1] * 4)
            wait_until(lambda: bench.feed(X[:ROUND]) or bench.stats("shared") == [4] * 4)
            bench.feed(X[:ROUND])
            bench.end()
        x = np.resize(X[:ROUND], bench.fed)
        for cycles, got in zip(CYCLES, bench.outputs()):
            # The mixer keeps its phase, and so the delay of the first taps.
            turn = np.exp(-2j * np.pi * cycles * (len(TAPS) - len(taps)) / 2)
            self.assert_close(got.view(np.complex64)[ROUND // 8:],
                              turn * tuned(x, taps, cycles, 8)[ROUND // 8:])

    def test_the_history_survives_an_unlock(self):
        def relock(bench):
            bench.graph.lock()
            bench.graph.unlock()
            bench.fed = 0
        shared = self.check_change(tuners(4), relock)
        self.assertEqual(shared, [1 if support.SMALL else 4] * 4)

    @support.not_small
    def test_a_tuner_whose_reader_waits_for_another_does_not_stop_the_bank(self):
        graph, source, x = gr.top_block(), support.source(X), X[:len(X) // 4 * 4]
        with cldsp.shared_context():
            made = [chain[0] for chain in tuners(3, TAPS, 4)(cldsp)]
        join, sink = blocks.stream_mux(8, [2000, 2000]), support.sink(np.complex64)
        for port, each in enumerate(made):
            each.set_max_output_buffer(512)
            graph.connect(source, each, (join, port) if port < 2 else blocks.null_sink(8))
        graph.connect(join, sink)
        with support.running(graph):
            wait_until(lambda: sink.nitems_read(0) >= 12000)
        turns = [tuned(x, TAPS, each, 4)[:6000].reshape(3, 2000) for each in CYCLES[:2]]
        self.assert_close(sink.data()[:12000], np.hstack(turns).ravel())

    def test_a_burst_or_a_nan_spoils_only_its_own_windows(self):
        x = X.copy()
        x[ROUND + 100], x[3 * ROUND:3 * ROUND + 5] = np.nan, 1e6
        bench = self.run_bench(tuners(48, TAPS, 32), cldsp, x)
        times = np.arange(len(x) // 32) * 32
        spoilt = (times >= ROUND + 100) & (times < ROUND + 100 + len(TAPS))
        x[ROUND + 100] = 0
        scale = np.convolve(np.abs(support.wide(x)), np.abs(TAPS))[times]
        for cycles, got in zip(CYCLES, bench.outputs()):
            got = got.view(np.complex64)
            np.testing.assert_array_equal(~np.isfinite(got), spoilt)
            error = np.abs(got - tuned(x, TAPS, cycles, 32))
            self.assertLess((error / scale)[~spoilt].max(), 1e-3)


if __name__ == "__main__":
    support.main()
