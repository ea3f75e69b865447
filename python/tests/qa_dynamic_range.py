# SPDX-License-Identifier: GPL-3.0-or-later
"""Each output of a filter is right for its own window, whatever lies just outside it."""

import numpy as np
from gnuradio import cldsp, filter as stock

import support
from support import by_size, noise, run, wide

C, F = np.complex64, np.float32
WINDOW_TOLERANCE = 1e-3  # Of the sum of |h||x|

# Input type, taps and decimation: a round trip, two passes, and transforms of several steps
SHAPES = by_size(small=[(F, 131, 1), (C, 200, 2)],
                 medium=[(C, 1024, 1), (F, 1024, 16)],
                 full=[(C, 40, 1), (C, 9000, 1), (F, 20000, 2)])


def tap_sets(count):
    """Taps that are flat, that fade to almost nothing at the ends, and that are mostly zeros."""
    place = np.arange(count) - count // 2
    fading = np.sinc(place / 4) * np.exp(-(7 * place / count) ** 2)
    return {"flat": np.ones(count, F), "fading": F(fading),
            "sparse": F(place == 3) - F(place == 9 - count // 2) / 1000}


def bursty(dtype, window):
    """Bursts of several kinds, over floors from 40 dB below them down to exact zeros."""
    pieces = []
    for seed, floor in enumerate(by_size([1e-4, 0], [1e-2, 1e-3, 3e-4, 1e-8])):
        burst = [noise(window // 3, dtype), np.ones(window + 1), [1]][seed % 3]
        pieces += [floor * noise(2 * window + 101, dtype, seed), burst]
    return np.concatenate(pieces).astype(dtype)


def sums(x, taps, decimation=1):
    """Direct sums in double precision, with a filter that starts from rest."""
    return np.convolve(wide(x), wide(taps))[:len(x) // decimation * decimation:decimation]


class qa_dynamic_range(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def assert_within_windows(self, y, x, taps, decimation=1, expected=None):
        """Of all outputs whose windows are finite. The others must not be."""
        finite = np.isfinite(x)
        x = np.where(finite, x, 0)
        whole = sums(~finite, np.ones(len(taps)), decimation) == 0
        np.testing.assert_array_equal(np.isfinite(y), whole)
        errors = np.abs(y - (sums(x, taps, decimation) if expected is None else expected))
        allowed = WINDOW_TOLERANCE * sums(np.abs(x), np.abs(taps), decimation)
        self.assertEqual(np.flatnonzero(whole & ~(errors <= allowed))[:5].tolist(), [])

    def test_beside_bursts(self):
        for dtype, count, decimation in SHAPES:
            make = cldsp.fir_filter_ccf if dtype is C else cldsp.fir_filter_fff
            x = bursty(dtype, count)[:1_000_000_000 // count]  # Or NumPy would take too long
            for name, taps in tap_sets(count).items():
                with self.subTest(name, taps=count, by=decimation):
                    self.assert_within_windows(run(make(decimation, taps), x), x, taps, decimation)

    def test_a_nan_or_an_infinity_spoils_only_its_windows(self):
        for dtype, count, decimation in SHAPES[:5]:
            make = cldsp.fir_filter_ccf if dtype is C else cldsp.fir_filter_fff
            x, taps = noise(9 * count, dtype), noise(count, F) / count
            x[[count, 4 * count, 7 * count]] = np.nan, -np.inf, 3e38
            for max_batch in (0, 2 * count + 1):
                with self.subTest(taps=count, by=decimation, max_batch=max_batch):
                    y = run(make(decimation, taps, max_batch=max_batch), x)
                    self.assert_within_windows(y, x, taps, decimation)

    def test_an_average_of_powers_before_a_step(self):
        x = F([1e-8] * 100 + [1] * 100)
        self.assert_within_windows(run(cldsp.moving_average_ff(64, 1 / 64), x), x, [1 / 64] * 64)

    @support.not_quick
    def test_each_stream_of_a_vector(self):
        taps = tap_sets(131)["fading"]
        first = bursty(F, 131)
        streams = [first, noise(len(first), F), first[::-1].copy()]
        streams[1][200] = np.nan
        y = run(cldsp.fir_filter_fff(1, taps, channels=3), np.transpose(streams).ravel())
        for index, x in enumerate(streams):
            self.assert_within_windows(y[index::3], x, taps)

    @support.not_quick
    def test_each_tuner_of_a_bank_after_retuning_one(self):
        taps, x = tap_sets(257)["fading"], bursty(C, 257)
        x[300] = np.inf
        bank = cldsp.ddc_bank_ccf(2, taps, [0.125, 0], 1)
        bank.set_center_freq(1, -0.25)
        for y, centre in zip(run(bank, x), (0.125, -0.25)):
            mixed = np.where(np.isfinite(x), x, 0) * support.tone(len(x), -centre)
            self.assert_within_windows(np.abs(y), x, taps, 2, np.abs(sums(mixed, taps, 2)))

    @support.not_quick
    def test_a_resampler_that_only_decimates(self):
        taps, x = tap_sets(301)["fading"], bursty(C, 301)
        y = run(cldsp.rational_resampler_ccf(1, 3, taps, max_batch=701), x)
        expected, most = (sums(*each)[300::3][:len(y)] for each in ((x, taps), (abs(x), abs(taps))))
        self.assertTrue(np.all(np.abs(y - expected) <= WINDOW_TOLERANCE * most))

    @support.not_quick
    def test_the_dc_blocker(self):
        impulse = F(np.arange(125) == 0)
        taps, x = run(stock.dc_blocker_ff(32), impulse), bursty(F, 125)
        self.assert_within_windows(run(cldsp.dc_blocker_ff(32), x), x, taps)


if __name__ == "__main__":
    support.main()
