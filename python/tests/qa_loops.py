# SPDX-License-Identifier: GPL-3.0-or-later
"""Carrier and clock loops, by what a receiver needs of them.

Rounding tips a loop's decisions, and so parts any two runs of it. qa_twins.py compares narrow loops
sample by sample. These are wide ones.
"""

import numpy as np
import pmt
from gnuradio import analog, cldsp, digital, filter as filters, gr

import support
from digital_signals import SPS, decided, error_rate, pulse, symbols, through, transmitted

COUNT = 700 if support.SMALL else 3000
LOCKED = COUNT // 2
QPSK, BPSK = digital.constellation_qpsk().base(), digital.constellation_bpsk().base()
BANK = pulse(32 * SPS, 32)
# Signal levels, errors of the clock, and seeds, which set the time of the first symbol
CONDITIONS = support.by_size([(1, 2e-4, 3)], [(0.5, -1e-3, 40)], [(1.4, 0, 25), (0.7, 5e-4, 9)])


def synchronizer(detector, kind, slicer=None, **more):
    return lambda module, **own: getattr(module, f"symbol_sync_{kind}")(
        getattr(digital, f"TED_{detector}"), SPS, 0.03, slicer=slicer, max_deviation=0.05,
        **more, **own)


# For each, whether its input has passed a matched filter
CLOCKS = dict(support.by_size(
    [("gardner_cc", (synchronizer("GARDNER", "cc"), True)),
     ("mm_ff", (lambda m, **own: m.clock_recovery_mm_ff(SPS, 2e-3, 0.5, 0.1, 0.005, **own), True)),
     ("pfb_ccf", (lambda m, **own: m.pfb_clock_sync_ccf(SPS, 0.06, BANK, 32, 16, **own), False))],
    [("mm_cc", (lambda m, **own: m.clock_recovery_mm_cc(SPS, 2e-3, 0.5, 0.1, 0.005, **own), True)),
     ("pfb_fff", (lambda m, **own: m.pfb_clock_sync_fff(SPS, 0.06, BANK, 32, 16, **own), False)),
     ("mm_sync_cc", (synchronizer("MUELLER_AND_MULLER", "cc", QPSK), True))],
    [("modified_mm_ff", (synchronizer("MOD_MUELLER_AND_MULLER", "ff", BPSK), True)),
     ("zero_crossing_cc", (synchronizer("ZERO_CROSSING", "cc", QPSK), True)),
     ("early_late_ff", (synchronizer("EARLY_LATE", "ff"), True)),
     ("slope_cc", (synchronizer("SIGNAL_TIMES_SLOPE_ML", "cc", interp_type=digital.IR_PFB_MF,
                                n_filters=32, taps=BANK, ted_gain=0.1), False))]))


def signal_for(name, sent=None, seed=0, **conditions):
    """Its symbols and its samples. A loop for real samples gets BPSK."""
    is_real = name.endswith("ff")
    sent = symbols(COUNT, 2 if is_real else 4, seed) if sent is None else sent
    x = transmitted(sent, seed=seed, matched=CLOCKS[name][1], **conditions)
    return sent, x.real.copy() if is_real else x


def receiver(module):
    """For QPSK at any level, with an offset in frequency."""
    of = {name: cldsp if module is cldsp else stock
          for name, stock in (("analog", analog), ("digital", digital), ("filter", filters))}
    return [of["analog"].agc2_cc(0.05, 0.01, 1, 1),
            of["digital"].fll_band_edge_cc(SPS, 0.35, 11 * SPS, 0.02),
            of["filter"].fir_filter_ccf(1, pulse()), synchronizer("GARDNER", "cc")(of["digital"]),
            of["digital"].costas_loop_cc(0.06, 4)]


def offsets_of(tags, key="mark"):
    return np.array([each.offset for each in tags if str(each.key) == key], int)


class qa_loops(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def test_clocks_give_stocks_symbols_once_locked(self):
        for name, (make, _) in CLOCKS.items():
            for level, clock_error, seed in CONDITIONS:
                with self.subTest(name, level=level, clock_error=clock_error):
                    sent, x = signal_for(name, level=level, clock_error=clock_error, seed=seed)
                    ours, theirs = (through([make(m)], x)[0][0] for m in (cldsp, digital))
                    self.assertGreaterEqual(len(ours), len(theirs) - 1)
                    both = slice(LOCKED, len(theirs) - 1)
                    self.assertEqual(decided(ours[both]).tolist(), decided(theirs[both]).tolist())
                    self.assertEqual(error_rate(ours[both], sent), 0)

    @support.not_small
    def test_error_rates_lie_within_stocks_spread(self):
        for name, (make, _) in CLOCKS.items():
            with self.subTest(name):
                signals = [signal_for(name, snr_db=4 if name.endswith("ff") else 8, seed=seed)
                           for seed in range(4)]
                ours, theirs = ([error_rate(through([make(m)], x)[0][0][LOCKED:], sent)
                                 for sent, x in signals] for m in (cldsp, digital))
                self.assertTrue(0 < np.median(theirs) < 0.05, theirs)
                self.assertTrue(min(theirs) <= np.median(ours) <= max(theirs), (ours, theirs))

    def test_clocks_recover_after_noise_silence_and_wild_samples(self):
        for name, (make, _) in CLOCKS.items():
            sent, x = signal_for(name)
            noise = support.noise(COUNT, x.dtype)
            wild = np.resize([np.nan, 1e30, -np.inf, 1e4, -3e3, 50], 200).astype(x.dtype)
            for gap, between in {"noise": noise, "silence": 0 * noise, "wild": wild}.items():
                with self.subTest(name, gap=gap):
                    y = through([make(cldsp)], np.concatenate([x[:COUNT], between, x]))[0][0]
                    self.assertEqual(error_rate(y[-COUNT // 4:-20], sent), 0)

    def test_a_clocks_outputs_do_not_depend_on_its_launches(self):
        for name, (make, _) in CLOCKS.items():
            with self.subTest(name):
                x = signal_for(name, snr_db=0)[1][:COUNT]
                x[COUNT // 2:] *= 30  # It now runs as fast as it may, and also backwards.
                tags = [support.tag(offset) for offset in range(0, COUNT, 97)]
                (whole, all_tags), *others = (
                    through([make(cldsp, max_batch=most)], x, tags, cut=cut)[0]
                    for most, cut in ((0, None), (7, None), (300, 1)))
                for values, found in others:
                    self.assertEqual(values.tolist(), whole.tolist())
                    self.assertEqual(offsets_of(found).tolist(), offsets_of(all_tags).tolist())

    def test_tags_land_where_stocks_do(self):
        tags = [support.tag(offset) for offset in range(100, SPS * (COUNT - 100), 333)]
        for name, (make, _) in CLOCKS.items():
            with self.subTest(name):
                x = signal_for(name, seed=5)[1]
                ours, theirs = (offsets_of(through([make(m)], x, tags)[0][1])
                                for m in (cldsp, digital))
                # These stock blocks leave their tags to the scheduler, which goes by a mean rate.
                by_rate = name in ("mm_ff", "mm_cc", "pfb_fff")
                self.assertEqual(len(ours), len(tags))
                self.assert_close(ours, theirs, by_rate, full_scale=1)

    def test_tags_set_the_time(self):
        """The loops are too narrow to find it by themselves."""
        x = transmitted(symbols(300, 4, 1), matched=True)
        period = pmt.make_tuple(pmt.from_double(0.25), pmt.from_double(SPS + 0.01))
        tags = [support.tag(201, "time_est", pmt.from_double(0.3)), support.tag(240),
                support.tag(502, "time_est", pmt.from_double(-0.4)), support.tag(555),
                support.tag(803, "clock_est", period), support.tag(900)]
        makers = [lambda m, **own: m.symbol_sync_cc(digital.TED_GARDNER, SPS, 1e-4, **own),
                  lambda m, **own: m.pfb_clock_sync_ccf(SPS, 1e-5, BANK, 32, 16.5, **own)]
        for index, make in enumerate(makers):
            theirs, stock_tags = through([make(digital)], x, tags)[0]
            for most in 0, 5:
                with self.subTest(index, max_batch=most):
                    ours, own_tags = through([make(cldsp, max_batch=most)], x, tags)[0]
                    self.assert_close(ours[:240], theirs[:240], 1e-3)
                    self.assertEqual(offsets_of(own_tags).tolist(), offsets_of(stock_tags).tolist())
            self.assertFalse(np.allclose(through([make(digital)], x)[0][0][:240], theirs[:240]))

    def test_plls_lock_as_stocks_do(self):
        for name in support.sample(["pll_carriertracking_cc", "pll_refout_cc", "pll_freqdet_cf"]):
            for level, radians in support.by_size([(1, 0.2)], [(1e-3, -0.45)], [(300, 0.01)]):
                with self.subTest(name, level=level):
                    tone = transmitted(np.ones(COUNT // 4), level, radians=radians)
                    x = np.concatenate([level * support.noise(500), np.zeros(500, "c8"), tone])
                    ours, theirs = (through([getattr(m, name)(0.06, 0.5, -0.5)], x)[0][0]
                                    for m in (cldsp, analog))
                    self.assert_close(ours[-COUNT // 2:], theirs[-COUNT // 2:], 2e-4)

    def test_a_pll_squelches_until_it_locks(self):
        x = np.concatenate([0.1 * support.noise(300), support.tone(400, 0.01)])
        results = []
        for module in cldsp, analog:
            loop = module.pll_carriertracking_cc(0.03, 0.2, -0.2)
            self.assertEqual((loop.set_lock_threshold(0.5), loop.squelch_enable(True)), (0.5, True))
            self.assertFalse(loop.lock_detector())
            results.append(through([loop], x)[0][0])
            self.assertTrue(loop.lock_detector())
        self.assertFalse(np.any(results[0][:300]))
        self.assert_close(*results, 2e-4)

    @support.not_small
    def test_a_whole_receiver_decodes_what_stocks_does(self):
        sent = symbols(2 * COUNT, 4, 2)
        for level, radians in support.by_size([(0.3, 0.04)], [(3, -0.1)], [(1, 0)]):
            with self.subTest(level=level, radians=radians):
                x = np.concatenate([transmitted(sent[:500], level, -20), np.zeros(100, "c8"),
                                    transmitted(sent, level, 22, radians, 3e-4)])
                for module in digital, cldsp:
                    y = through(receiver(module), x)[0][0]
                    self.assertEqual(error_rate(y[-LOCKED:], sent), 0, module.__name__)

    @support.not_small
    def test_receivers_side_by_side_share_launches_and_have_their_own_counts(self):
        sent = [symbols(2 * COUNT, 4, index) for index in range(5)]
        signals = [transmitted(each, 1, 22, 0.01 * index, -1e-3 * index, index)[:7 * COUNT]
                   for index, each in enumerate(sent)]
        graph, dealer = gr.top_block(), cldsp.stream_to_streams(8, 5)
        graph.connect(support.source(np.transpose(signals).ravel()), dealer)
        chains, sinks = [receiver(cldsp) for _ in sent], [support.sink(np.complex64) for _ in sent]
        for port, (chain, sink) in enumerate(zip(chains, sinks)):
            graph.connect((dealer, port), *chain, sink)
        graph.run()
        counts = [len(sink.data()) for sink in sinks]
        self.assertEqual(counts, sorted(set(counts), reverse=True))
        for chain, sink, wanted in zip(chains, sinks, sent):
            self.assertEqual(error_rate(np.array(sink.data())[-LOCKED:], wanted), 0)
            self.assertEqual([each.stats()["batched"] for each in chain], [5] * 5)

    def test_bad_arguments_are_named(self):
        gardner = digital.TED_GARDNER
        # Its sectors are not those of its points.
        odd = digital.constellation_psk([1, 1j, -1, -0.2j], [], 4).base()
        for pattern, make, *arguments in (
                ("needs a slicer", cldsp.symbol_sync_cc, digital.TED_ZERO_CROSSING, 4, 0.1),
                ("nearest point", cldsp.symbol_sync_cc, digital.TED_ZERO_CROSSING, 4, 0.1, 1, 1, 1,
                 1, odd),
                ("no timing error detector", cldsp.symbol_sync_ff, digital.TED_NONE, 4, 0.1),
                ("sps", cldsp.symbol_sync_ff, gardner, 0.5, 0.1),
                ("slopes", cldsp.pfb_clock_sync_ccf, 4, 0.1, [1] * 64),
                ("mu", cldsp.clock_recovery_mm_ff, 4, 0, 1.5, 0, 0),
                ("filter_size", cldsp.fll_band_edge_cc, 4, 0.3, 2000, 0.1),
                ("greatest frequency", cldsp.pll_refout_cc, 0.1, np.nan, 0)):
            with self.subTest(pattern):
                self.assert_refused(pattern, make, *arguments)


if __name__ == "__main__":
    support.main()
