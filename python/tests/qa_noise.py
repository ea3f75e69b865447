# SPDX-License-Identifier: GPL-3.0-or-later
"""Noise has stock's statistics, and its seed alone decides its sequence."""

import numpy as np
from gnuradio import analog, channels, cldsp

import support
from support import run, take

F, C = np.float32, np.complex64
COUNT = 200_000


def gap_between(first, second):
    """The Kolmogorov-Smirnov distance."""
    levels = np.sort(np.concatenate([first, second]))
    return np.max(np.abs(np.searchsorted(np.sort(first), levels, "right") / len(first)
                         - np.searchsorted(np.sort(second), levels, "right") / len(second)))


class qa_noise(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def test_distributions_are_stocks(self):
        for kind in analog.GR_UNIFORM, analog.GR_GAUSSIAN, analog.GR_LAPLACIAN, analog.GR_IMPULSE:
            for letter, dtype in (("f", F), ("c", C))[:2 if int(kind) <= 201 else 1]:
                with self.subTest(kind=kind, type=letter):
                    ours, stock = (take(getattr(each, f"noise_source_{letter}")(kind, 3, 1), COUNT,
                                        dtype).view(F) for each in (cldsp, analog))
                    self.assertLess(gap_between(ours, stock), 0.006)
                    self.assertLess(gap_between(ours[ours != 0], stock[stock != 0]), 0.15)
                    self.assertAlmostEqual(np.mean(ours != 0) / np.mean(stock != 0), 1, delta=0.3)

    def test_it_is_white_and_seeds_are_unrelated(self):
        first, second = (take(cldsp.noise_source_c(analog.GR_GAUSSIAN, 1, seed), COUNT, C)
                         for seed in (0, 1))
        spectrum = np.fft.fft(first)
        for other, start in (spectrum, 1), (np.fft.fft(second), 0), (np.fft.fft(first.conj()), 0):
            self.assertLess(np.max(np.abs(np.fft.ifft(spectrum * other.conj())[start:])) / COUNT,
                            0.015)

    def test_cuts_do_not_change_the_sequence(self):
        for make in cldsp.noise_source_f, cldsp.fastnoise_source_f:
            self.assert_close(*(take(make(analog.GR_GAUSSIAN, 1, -5, max_batch=batch), 1000, F)
                                for batch in (0, 37)), 0)

    def test_fast_noise_picks_from_its_pool(self):
        block = cldsp.fastnoise_source_c(analog.GR_UNIFORM, 2, 3, 50)
        pool = set(block.samples())
        self.assertEqual(len(pool), 50)
        self.assertEqual(set(take(block, 5000, C).tolist()), pool)
        self.assertIn(block.sample(), pool)
        self.assertEqual({block.sample_unbiased() in pool for _ in range(30)}, {True, False})

    def test_refusals(self):
        self.assert_refused("GR_UNIFORM or GR_GAUSSIAN", cldsp.noise_source_c, analog.GR_IMPULSE, 1)
        self.assert_refused("samples is 0", cldsp.fastnoise_source_f, analog.GR_UNIFORM, 1, 0, 0)
        self.assert_refused("epsilon is 0", cldsp.channel_model, 0, 0, 0)

    def test_a_channels_noise(self):
        ours, stock = (run(each.channel_model(0.5, noise_seed=4), np.zeros(50_000, C)).view(F)
                       for each in (cldsp, channels))
        self.assertLess(gap_between(ours, stock), 0.02)


if __name__ == "__main__":
    support.main()
