# SPDX-License-Identifier: GPL-3.0-or-later
"""Many channels in one block, each against the stock block, and silence that stays silent."""

import numpy as np
from gnuradio import analog, cldsp, filter as filters

import support
from support import noise, run

F, C = np.float32, np.complex64
ITEMS = 120 if support.SMALL else 2500
LONG_TAPS = noise(300, F, 9).tolist()

# The module, the name, the types in and out, and the arguments
CASES = support.by_size([
    (filters, "fir_filter_fff", F, F, (3, LONG_TAPS[:60])),
    (filters, "fft_filter_fff", F, F, (1, LONG_TAPS)),
    (filters, "rational_resampler_ccf", C, C, (3, 2, LONG_TAPS[:20])),
    (analog, "quadrature_demod_cf", C, F, (2,)),
    (filters, "iir_filter_ffd", F, F, ([1, 0.5], [1, 0.9])),
    (analog, "agc_cc", C, C, (0.05, 2, 1)),
    (analog, "pwr_squelch_cc", C, C, (-2, 0.2, 4, False)),
], [
    (filters, "fir_filter_fcc", F, C, (2, [1j * each for each in LONG_TAPS])),
    (filters, "fir_filter_ccf", C, C, (1, LONG_TAPS[:9])),
    (filters, "dc_blocker_cc", C, C, (8, True)),
    (filters, "dc_blocker_ff", F, F, (100, False)),
    (analog, "agc_ff", F, F, (1.2, 1, 1)),
    (analog, "pwr_squelch_ff", F, F, (-5, 0.2, 0, False)),
])


def gapped(count, dtype, gap):
    """Bursts between runs of zeros that are just shorter and longer than `gap`, and far longer."""
    x = noise(count, dtype)
    start = 10
    for length in (gap - 1, gap, gap + 1, 3 * gap + 7, count):
        x[start:start + length] = 0
        start += length + 23
    return x


class qa_channels(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def test_each_channel_is_the_plain_block(self):
        for module, name, given, made, arguments in CASES:
            for channels in support.by_size([3], [2], [300]):
                with self.subTest(name, channels=channels):
                    x = noise(ITEMS * channels, given).reshape(-1, channels)
                    block = getattr(cldsp, name)(*arguments, channels=channels)
                    y = run(block, x.ravel(), out=made, cut=1000).reshape(-1, channels)
                    for channel in (0, channels // 2, channels - 1):
                        plain = run(getattr(module, name.replace("fft_", "fir_"))(*arguments),
                                    x[:, channel].copy(), out=made)
                        both = min(len(y), len(plain))
                        self.assertAlmostEqual(len(y), len(plain), delta=3)
                        self.assert_close(y[:both, channel], plain[:both])

    def test_what_channels_cannot_do_is_refused(self):
        self.assert_refused("gate=True needs channels=1", cldsp.pwr_squelch_cc, 0, gate=True,
                            channels=2)
        for _, name, _, _, arguments in CASES:
            for channels in (0, 2 ** 24 + 1):
                self.assert_refused("channels is", getattr(cldsp, name), *arguments,
                                    channels=channels)
        self.assert_refused("taps times", cldsp.fir_filter_fff, 1, LONG_TAPS, channels=10 ** 6)

    def test_a_bank_of_tuners_as_a_vector(self):
        x = noise(4 * ITEMS)
        for taps in LONG_TAPS[:8], LONG_TAPS:
            settings = 4, taps, [0.1, -0.2, 0.3], 1
            self.assert_close(run(cldsp.ddc_bank_ccf(*settings, vector_output=True), x),
                              np.transpose(run(cldsp.ddc_bank_ccf(*settings), x)).ravel(), 0)

    def test_a_window_of_zeros_gives_zero(self):
        short = LONG_TAPS[:40]
        for name, given, made, length, down, arguments in support.by_size([
                ("fir_filter_ccf", C, C, 40, 1, (1, short)),
                ("fir_filter_fff", F, F, 300, 1, (1, LONG_TAPS))], [
                ("freq_xlating_fir_filter_fcf", F, C, 300, 3, (3, LONG_TAPS, 0.1, 1)),
                ("fir_filter_ccf", C, C, 1500, 5, (5, LONG_TAPS * 5)),
                ("fir_filter_ccf", C, C, 9000, 1, (1, LONG_TAPS * 30)),
                ("dc_blocker_cc", C, C, 125, 1, (32,))]):
            with self.subTest(name, length=length):
                x = gapped(9 * length + 200, given, length)
                y = run(getattr(cldsp, name)(*arguments), x, out=made)
                heard = np.convolve(x != 0, np.ones(length))[:len(x):down][:len(y)] > 0
                np.testing.assert_array_equal(y[~heard], 0)
                self.assertGreater(np.mean(y[heard] != 0), 0.99)
                if name != "dc_blocker_cc":
                    self.assert_close(y, run(getattr(filters, name)(*arguments), x, out=made), 1e-3)

    def test_silence_in_one_channel_of_many(self):
        x = np.transpose([gapped(3000, F, 300), noise(3000, F)]).ravel()
        y = run(cldsp.fir_filter_fff(1, LONG_TAPS, channels=2), x).reshape(-1, 2)
        np.testing.assert_array_equal(y[-300:] == 0, [[True, False]] * 300)

    @support.not_small
    def test_a_demodulator_is_quiet_between_bursts(self):
        burst = np.exp(1j * np.cumsum(0.39 * np.sin(0.01 * np.arange(2000))))
        x = np.tile(np.append(burst, np.zeros(1000)), 3).astype(C)
        taps = filters.firdes.low_pass(1, 48e3, 6e3, 500)
        ours, stock = (run(second.quadrature_demod_cf(1), run(first.fir_filter_ccf(1, taps), x),
                           out=F) for first, second in ((cldsp, cldsp), (filters, analog)))
        np.testing.assert_array_equal(ours.reshape(3, -1)[:, 2000 + len(taps):], 0)
        self.assert_close(ours[300:1900], stock[300:1900], 1e-3)


if __name__ == "__main__":
    support.main()
