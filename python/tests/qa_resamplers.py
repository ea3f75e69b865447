# SPDX-License-Identifier: GPL-3.0-or-later
"""Resampling by any ratio against formulas, and changes of rate while running."""

import numpy as np
import pmt
from gnuradio import cldsp, filter as filters

import support
from live import run_with_change, send
from support import LARGE_PRIME, convolve, noise, run

F, C = np.float32, np.complex64


def arbitrary(x, block, taps, count):
    """Each output from the two phases beside it, in double precision."""
    phases = block.interpolation_rate()
    places = len(taps) // 2 % phases + np.arange(count) * (block.decimation_rate()
                                                           + block.fractional_rate())
    raised = np.zeros(len(x) * phases, x.dtype)
    raised[::phases] = x
    whole = places.astype(int)
    slopes = np.append(np.diff(support.wide(taps)), 0)
    return convolve(raised, taps)[whole] + places % 1 * convolve(raised, slopes)[whole]


class qa_resamplers(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def test_any_rate(self):
        x = noise(min(LARGE_PRIME, 200_003))
        for rate, count, phases in support.by_size([(0.731, 50, 8), (3.7, 3, 5)],
                                                   [(0.002, 9000, 4), (1, 64, 32)]):
            with self.subTest(rate=rate):
                taps = noise(count, C, 2)
                block = cldsp.pfb_arb_resampler_ccc(rate, taps, phases)
                y = run(block, x)
                self.assertAlmostEqual(len(y), rate * len(x), delta=max(rate, 1))
                self.assert_close(y, arbitrary(x, block, taps, len(y)))

    def test_cuts_change_neither_values_nor_tags(self):
        x, tags = noise(200, F), [support.tag(offset) for offset in range(200)]
        for rate in (0.11, 0.5, 4.3):
            results = [support.run_to_sinks(
                cldsp.pfb_arb_resampler_fff(rate, np.hanning(20), 4, max_batch=batch), x, cut=cut,
                tags=tags)[0] for cut, batch in ((0, 0), (1, 0), (0, 1))]
            for each in results[1:]:
                self.assertEqual(each.data(), results[0].data())
                self.assertEqual(support.tags_of(each), support.tags_of(results[0]))
            self.assertGreater(len(results[0].tags()), 190)

    def test_time_runs_on_through_a_change_of_ratio(self):
        x = np.sin(0.05 * np.arange(400)).astype(F)
        block = cldsp.mmse_resampler_ff(0, 4, max_batch=16)
        message = pmt.to_pmt({"resamp_ratio": 0.25})
        y = run_with_change(block, x, lambda: send(block, "msg_in", message,
                                                   lambda: block.resamp_ratio() == 0.25))
        times = np.concatenate([np.arange(0, 196, 4), np.arange(196, 393, 0.25)])
        self.assert_close(y, np.sin(0.05 * (times + 3)), 1e-3)

    def test_a_filters_rate_changes_while_running(self):
        x, taps = noise(220), [1, 2, 3, 4]
        y = convolve(x, taps)
        block = cldsp.fir_filter_ccf(25, taps, max_batch=50)
        self.assert_close(run_with_change(block, x, lambda: block.set_decimation(3)),
                          np.concatenate([y[:100:25], y[100::3]]))
        block = cldsp.fir_filter_ccf(1, taps, max_batch=4)
        self.assert_close(run_with_change(block, x, lambda: block.set_decimation(55)),
                          np.concatenate([y[:110], y[110::55]]))

    def test_an_idle_filter_takes_a_factor_beyond_stocks_ring(self):
        block = cldsp.interp_fir_filter_fff(2, [1, 1])
        y = run_with_change(block, np.ones(4, F), lambda: block.set_interpolation(20000))
        self.assertEqual((len(y), y.sum()), (4 + 2 * 20000, 8))

    def test_a_rate_that_the_rings_cannot_take_is_refused(self):
        block = cldsp.interp_fir_filter_fff(1, [1], max_batch=4)
        y = run_with_change(block, np.ones(8, F), lambda: self.assert_refused(
            "Stop it first", block.set_interpolation, 50))
        self.assert_close(y, [1] * 8)
        block.set_interpolation(50)
        self.assertEqual(len(run(block, np.ones(8, F))), 400)

    @support.only_full
    def test_a_ratio_that_needs_millions_of_taps(self):
        x = noise(3000)
        ours, stock = (run(each.rational_resampler_ccf(44100, 240001), x)
                       for each in (cldsp, filters))
        self.assert_close(ours[:500], stock[:500])

    def test_limits(self):
        self.assert_refused("rate is 0", cldsp.pfb_arb_resampler_ccf, 0, [1])
        self.assert_refused("taps is 0", cldsp.pfb_arb_resampler_ccf, 1, [])
        self.assert_refused("filter_size", cldsp.pfb_arb_resampler_ccf, 1, [1], 10 ** 6)
        self.assert_refused("phase_shift", cldsp.mmse_resampler_cc, 1.5, 1)
        self.assert_refused("resamp_ratio", cldsp.mmse_resampler_cc(0, 1).set_resamp_ratio, -1)


if __name__ == "__main__":
    support.main()
