# SPDX-License-Identifier: GPL-3.0-or-later
"""The scans against double precision and stock: long memories, sharp filters, hard driving."""

import numpy as np
from gnuradio import analog, blocks, cldsp, filter as filters

import support
from live import run_with_change
from support import noise, run, wide

F, C = np.float32, np.complex64
LONG = {"small": 700, "quick": 50_000, "medium": 50_000, "full": 2_500_000}[support.SIZE]
SHORT = min(LONG, 30_000)


def smoothed(x, alpha):
    """y += alpha (x - y) in closed form, for a few time constants."""
    decay = np.exp(np.arange(len(x)) * np.log1p(-alpha))
    return alpha * decay * np.cumsum(wide(x) / decay)


def butterworth(order, cutoff):
    """A low-pass by the bilinear transform. The cutoff is in cycles a sample."""
    turned = np.tan(np.pi * cutoff) * np.exp(1j * np.pi * (2 * np.arange(order) + order + 1)
                                             / (2 * order))
    feedback = np.poly((1 + turned) / (1 - turned)).real
    return np.poly([-1] * order) * np.sum(feedback) / 2 ** order, feedback


def bursts(count, dtype, length):
    """Noise that is by turns loud and faint, for uneven times around `length`."""
    turns = np.cumsum(np.random.default_rng(5).random(count) < 1 / length) % 2
    return (noise(count, dtype) * np.where(turns, 1, 0.01)).astype(dtype)


def agc_model(x, rate, reference, gain, most):
    out, (rate, reference) = [], wide(F([rate, reference]))
    for sample in wide(x).tolist():
        out.append(sample * gain)
        gain += rate * (reference - abs(out[-1]))
        gain = min(gain, most) if most > 0 else gain
    return np.array(out)


class qa_recurrences(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def test_a_time_constant_of_a_million(self):
        x = 1 + noise(LONG)
        for batch, count in (0, LONG), (3, min(LONG, 3000)):
            block = cldsp.single_pole_iir_filter_cc(1e-6, max_batch=batch)
            self.assert_close(run(block, x[:count]), smoothed(x[:count], 1e-6), 2e-7)
        self.assert_close(run(cldsp.rms_cf(1e-6), x, out=F),
                          np.sqrt(smoothed(np.abs(wide(x)) ** 2, 1e-6)), 3e-7)

    def test_steps_below_a_floats_rounding_add_up_across_launches(self):
        block, count = cldsp.single_pole_iir_filter_ff(1, max_batch=1), min(LONG, 1000)
        run(block, F([1]))
        block.set_taps(1e-8)
        self.assertAlmostEqual(1 - run(block, np.zeros(count, F))[-1], count * 1e-8, delta=6e-8)

    def test_filters_against_stocks_doubles(self):
        x = 0.5 + noise(LONG, F)
        for name, forward, feedback in (
                ("order 2, slow", *butterworth(2, 2e-6)), ("integrator", [1], [1, -1]),
                *support.by_size([], [
                    ("order 6, sharp", *butterworth(6, 0.01)), ("order 12", *butterworth(12, 0.1)),
                    ("oscillator", [1], [1, -2 * np.cos(0.1), 1]), ("no poles", [1, 2, 3], [1]),
                    ("comb", [1], [1, *[0] * 39, 0.9]), ("lasting comb", [1], [1, 0, 0, 0, 1]),
                    ("padded", [1], [1, -1, 0, 0]),
                    ("many zeros", noise(50, F), [1, -0.9])])):
            with self.subTest(name):
                part = x if len(feedback) < 8 else x[:SHORT]
                taps = list(map(float, forward)), list(map(float, feedback)), False
                self.assert_close(run(cldsp.iir_filter_ffd(*taps), part),
                                  run(filters.iir_filter_ffd(*taps), part))

    def test_what_cannot_be_right_is_refused(self):
        self.assert_refused("unstable.*oldstyle", cldsp.iir_filter_ffd, *butterworth(2, 0.01))
        self.assert_refused("too sharp", cldsp.iir_filter_ffd, *butterworth(6, 0.002), False)
        self.assert_refused("order is 65", cldsp.iir_filter_ccf, [1], [1] + [0] * 64 + [0.5])
        self.assert_refused("fbtaps", cldsp.iir_filter_ffd, [1], [1, np.nan])
        self.assert_refused("alpha is 2", cldsp.rms_ff, 2)

    def test_new_taps_start_from_rest(self):
        x, block = noise(200, F), cldsp.iir_filter_ffd([1, 1], [1, 0.9])
        y = run_with_change(block, x, lambda: block.set_taps([1, -1], [1, 0.5]))
        self.assert_close(y[100:], run(filters.iir_filter_ffd([1, -1], [1, 0.5]), x[100:]))

    def test_a_new_alpha_clears_the_mean_square(self):
        block = cldsp.rms_ff(0.5)
        y = run_with_change(block, np.ones(20, F), lambda: block.set_alpha(0.25))
        self.assert_close(y[10:], np.sqrt(smoothed(np.ones(10), 0.25)))

    @support.not_quick
    def test_a_filter_without_poles_forgets_a_nan(self):
        y = run(cldsp.iir_filter_ffd([1, 2], [1]), F([1, np.nan, 1, 1, 1]))
        np.testing.assert_array_equal(y, [1, np.nan, np.nan, 3, 3])

    def test_squelches_tell_an_infinite_power_from_a_nan_as_stock_does(self):
        for name in "simple_squelch_cc", "pwr_squelch_cc":
            for spoiler in np.inf, np.nan, 1e30:
                with self.subTest(name, spoiler=spoiler):
                    x = bursts(SHORT, C, 100)
                    x[50] = spoiler
                    ours, theirs = (run(getattr(module, name)(-20, 0.25), x)[51:]
                                    for module in (cldsp, analog))
                    np.testing.assert_array_equal(ours, theirs)

    def test_agc(self):
        x = bursts(SHORT, C, 2000)
        spiked = x.copy()
        spiked[[SHORT // 3, SHORT // 3 + 1, SHORT - 5]] = 150  # Each turns the gain negative.
        for name, given, *settings in (
                ("slow", x, 1e-6, 1, 3, 0), ("at its limit", x, 0.01, 2, 1, 5),
                ("silence", np.where(abs(x) < 0.1, 0, x), 0.5, 1, 1, 65536),
                ("overdriven", spiked, 0.01, 1, 0.5, 1.5), ("negative", x, 0.01, 1, -0.5, 0),
                ("always overdriven", support.tone(SHORT, 0.1), 1.5, 1, 0.5, 0)):
            with self.subTest(name):
                self.assert_close(run(cldsp.agc_cc(*settings), given), agc_model(given, *settings))

    @support.only_full
    def test_a_slow_agc_reaches_its_aim(self):
        rate = float(F(1e-6))
        gain = 2 - np.exp(np.arange(LONG) * np.log1p(-rate / 2))
        self.assert_close(run(cldsp.agc_ff(rate), np.full(LONG, 0.5, F)), gain / 2, 3e-7)

    def test_squelch_as_stock(self):
        for ramp, gate, length, batch in support.by_size(
                [(0, True, 40, 0), (5, True, 100, 0), (50, False, 300, 77)],
                [(0, False, 3, 0), (1, True, 3, 1001), (4000, False, 5000, 0)]):
            with self.subTest(ramp=ramp, gate=gate, length=length):
                x = bursts(SHORT, C, length)
                pair = (cldsp.pwr_squelch_cc(-10, 0.5, ramp, gate, max_batch=batch),
                        analog.pwr_squelch_cc(-10, 0.5, ramp, gate))
                [ours], [stock] = (support.run_to_sinks(each, x) for each in pair)
                self.assert_close(ours.data(), stock.data(), 1e-6)
                self.assertEqual(support.tags_of(ours), support.tags_of(stock))
                self.assertGreater(len(ours.tags()), 1)
                self.assertEqual(*(each.unmuted() for each in pair))

    def test_a_ramp_may_change_while_open(self):
        block, x = cldsp.pwr_squelch_ff(-10, 1), F([1, 1, 1, 1, 1, 0.1, 0.1, 0.1])
        self.assert_close(run_with_change(block, x, lambda: block.set_ramp(2)),
                          [1, 1, 1, 1, 1, 0.1, 0.05, 0])

    def test_a_threshold_remembers_for_long(self):
        x = np.zeros(LONG, F)
        x[[5, LONG // 2, LONG - 9]] = 2, -2, 2
        self.assert_close(*(run(each.threshold_ff(-1, 1, 0.5), x) for each in (cldsp, blocks)), 0)

    def test_phases_do_not_drift(self):
        x = 1 + noise(LONG, F)
        self.assert_close(run(cldsp.frequency_modulator_fc(2.5), x, out=C),
                          np.exp(2.5j * np.cumsum(wide(x))), 2e-6)
        self.assert_close(run(cldsp.vco_c(48e3, 1e6, 2), x, out=C),
                          2 * np.exp(1j * 1e6 / 48e3 * (np.cumsum(wide(x)) - x)), 2e-6)


if __name__ == "__main__":
    support.main()
