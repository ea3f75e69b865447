# SPDX-License-Identifier: GPL-3.0-or-later
"""agc2, whose pieces must meet at their seams, and the feed-forward AGC."""

import numpy as np
from gnuradio import analog, cldsp

import support
from support import noise, run

COUNT = {"small": 2600, "quick": 40_000, "medium": 40_000, "full": 400_000}[support.SIZE]


def bursts(dtype):
    """Silence, weak noise and strong bursts in turn."""
    levels = np.repeat(np.resize([0.02, 5, 0, 1, 20, 0.3], 40), -(-COUNT // 40))[:COUNT]
    return (noise(COUNT, dtype) * levels).astype(dtype)


class qa_levels(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def compare(self, x, *arguments, max_gain=65536, max_batch=0):
        name = "agc2_cc" if np.iscomplexobj(x) else "agc2_ff"
        ours = getattr(cldsp, name)(*arguments, max_batch=max_batch)
        theirs = getattr(analog, name)(*arguments)
        for each in ours, theirs:
            each.set_max_gain(max_gain)
        actual, expected = run(ours, x), run(theirs, x)
        finite = np.isfinite(expected)
        self.assertEqual(np.isfinite(actual).tolist(), finite.tolist())
        # Each output is held to its own size, and not to that of the strongest burst.
        scale = np.abs(expected[finite]) + 1e-30
        self.assert_close(actual[finite] / scale, expected[finite] / scale)
        if finite[-1]:
            self.assert_close(ours.gain(), theirs.gain())

    def test_every_rate_and_level_is_the_serial_loop(self):
        for dtype in support.sample([np.complex64, np.float32]):
            for rates in (0.1, 0.01), (1e-3, 1e-4):
                for level in 1e-3, 1, 8:
                    with self.subTest(dtype=dtype, rates=rates, level=level):
                        self.compare(level * noise(COUNT, dtype), *rates)

    def test_bursts_and_silence(self):
        for dtype in np.complex64, np.float32:
            for rates, max_gain in ((0.1, 0.01), 65536), ((0.1, 0.01), 3), ((1e-3, 1e-4), 0):
                with self.subTest(dtype=dtype, rates=rates, max_gain=max_gain):
                    self.compare(bursts(dtype), *rates, max_gain=max_gain)

    def test_a_steady_tone_and_an_overdriven_loop(self):
        self.compare(0.3 * support.tone(COUNT, 0.25))
        self.compare(100 * noise(COUNT), 0.5, 0.2)

    def test_launches_of_any_size(self):
        for most in support.by_size([2100], [9001]):
            self.compare(bursts(np.complex64), max_batch=most)

    def test_a_nan_lasts_and_an_infinity_passes(self):
        for spoiler in np.nan, np.inf:
            x = noise(COUNT)
            x[COUNT // 3] = spoiler
            self.compare(x)

    def test_the_feed_forward_agc_has_any_window(self):
        x = bursts(np.complex64)[:10_000]
        for length in support.by_size([1, 2, 65], [64, 1000]):
            with self.subTest(length):
                self.assert_close(run(cldsp.feedforward_agc_cc(length, 3, max_batch=777), x),
                                  run(analog.feedforward_agc_cc(length, 3), x))


if __name__ == "__main__":
    support.main()
