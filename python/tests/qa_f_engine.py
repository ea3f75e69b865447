# SPDX-License-Identifier: GPL-3.0-or-later
"""f_engine against its formula in double precision, with exact phases."""

from fractions import Fraction

import numpy as np
from gnuradio import cldsp

import support
from live import run_with_change
from support import by_size, noise, run, wide

C = np.complex64
RATE, SKY = 1e6, 1.42e9


def model(x, channels, taps, models=((0, 0, 0),), gains=1, reach=0):
    """`models` has the arguments of set_delay, in the order of their samples."""
    real = not np.iscomplexobj(x)
    size = channels * (2 if real else 1)
    bins = np.arange(channels) - (0 if real else channels // 2)
    padded, spectra = np.concatenate([np.zeros(len(taps) + reach), wide(x)]), []
    for newest in range(size - 1, len(x) - reach, size):
        centre = newest - Fraction(len(taps) - 1, 2)
        delay, rate, since = map(Fraction, [each for each in ((0, 0, 0), *models)
                                            if each[2] <= max(centre, 0)][-1])
        late = delay + rate * (centre - since) / Fraction(RATE)
        shift = round(late * Fraction(RATE))
        times = newest - np.arange(len(taps))
        spectrum = np.exp(-2j * np.pi * np.outer(bins, times + 1) / size) @ (
            wide(taps) * padded[len(taps) + reach + times + shift])
        turns = float(Fraction(SKY) * late % 1) + bins / size * float(late * Fraction(RATE) - shift)
        spectra.append(gains * spectrum * np.exp(2j * np.pi * turns))
    return np.ravel(spectra)


class qa_f_engine(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def test_without_delay_it_is_a_channelizer(self):
        for channels, length in by_size([(8, 29)], [(1, 3), (5, 5), (100, 4000), (1024, 4096)]):
            x, taps = noise(23 * channels + 3), noise(length, np.float32)
            expected = model(x, channels, taps)
            self.assert_close(run(cldsp.f_engine(channels, taps, RATE, SKY), x), expected)
            if channels > 1:
                rising = np.fft.fftshift(range(channels))
                self.assert_close(run(cldsp.pfb_channelizer(channels, taps, 1, rising, True), x),
                                  expected)

    def test_models_that_are_queued_drift_and_jump(self):
        x, taps, gains = noise(800), noise(29, np.float32), noise(8)
        models = [(3.3e-6, 0.01, 0), (-8.2e-6, 0, 300), (-7.7e-6, -0.003, 301), (1e-7, 1e-9, 650)]
        for batch in 0, 24:
            block = cldsp.f_engine(8, taps, RATE, SKY, 9e-6, max_batch=batch)
            block.set_gains(gains)
            for each in models[::-1]:
                block.set_delay(*each)
            self.assert_close(run(block, x), model(x, 8, taps, models, gains, 9))

    def test_a_model_from_a_million_million_samples_ago(self):
        x, taps, old = noise(400), noise(29, np.float32), (-4e-3, 4.0012345e-9, -10 ** 12)
        block = cldsp.f_engine(8, taps, RATE, SKY, 9e-6)
        block.set_delay(*old)
        self.assert_close(run(block, x), model(x, 8, taps, [old], reach=9))

    def test_a_late_antenna_comes_into_step(self):
        time, late = np.arange(2000) / RATE, 5.37e-6
        taps = np.sinc((np.arange(64) - 31.5) / 8) * np.hamming(64)
        spectra = []
        for delay in 0, late:
            block = cldsp.f_engine(8, taps, RATE, SKY, 1e-5)
            block.set_delay(delay)
            x = np.exp(2j * np.pi * (RATE / 4 * (time - delay) - SKY * delay))
            spectra.append(run(block, x.astype(C)).reshape(-1, 8)[10:, 6])
        self.assert_close(*spectra)

    def test_a_model_whose_sample_has_passed_takes_effect_at_once(self):
        x = noise(160)
        block = cldsp.f_engine(1, [1], RATE, SKY, 4e-7)
        block.set_delay(1e-10, 0, 20)
        self.assert_close(run_with_change(block, x, lambda: block.set_delay(-3e-10)),
                          model(x, 1, [1], [(1e-10, 0, 20), (-3e-10, 0, 80)]))

    def test_formats(self):
        taps = noise(29, np.float32)
        for name, dtype in by_size([("ci8", np.int8), ("RI8", np.int8)],
                                   [("ci16", np.int16), ("rf32", np.float32)]):
            raw = noise(400, dtype)
            x = wide(raw).view(complex) if name[0] == "c" else wide(raw)
            self.assert_close(run(cldsp.f_engine(8, taps, RATE, SKY, 0, name), raw, out=C),
                              model(x, 8, taps))
        block = cldsp.f_engine(8, taps, RATE, SKY, output_format="ci8")
        block.set_gains([50])
        expected = model(noise(400), 8, taps, gains=50).view(float)
        self.assertGreater(np.max(expected), 128)
        self.assert_close(run(block, noise(400), out=np.uint8).view(np.int8),
                          np.clip(expected, -128, 127), 0.501, 1)

    def test_a_delay_that_drifts_too_far_ends_the_stream(self):
        block = cldsp.f_engine(8, [1] * 8, RATE, SKY, 2e-6)
        block.set_delay(0, 0.01)
        self.assertRaisesRegex(AssertionError, "by sample 248 the delay, which max_delay limits",
                               run, block, noise(800))

    def test_bad_values_change_nothing(self):
        block = cldsp.f_engine(8, [1] * 8, RATE, SKY, 1e-6)
        for cause, call, *arguments in (
                ("max_delay limits, is 2e-06", block.set_delay, 2e-6),
                ("is -2e-06", block.set_delay, -2e-6, 0, 10 ** 6),
                ("delay is nan", block.set_delay, np.nan),
                ("rate is inf", block.set_delay, 0, np.inf),
                ("delay by now", block.set_delay, 0, 1e-3, -10 ** 6),
                ("number of gains is 7", block.set_gains, [1] * 7),
                (r"shape \(2, 4\)", block.set_gains, np.ones((2, 4))),
                ("gain is nan", block.set_gains, [np.nan]),
                ("input_format", cldsp.f_engine, 8, [1], RATE, SKY, 0, "ci4"),
                ("output_format", cldsp.f_engine, 8, [1], RATE, SKY, 0, "ci8", "rf32"),
                ("max_delay is 100", cldsp.f_engine, 8, [1], RATE, SKY, 100)):
            self.assert_refused(cause, call, *arguments)
        self.assert_close(run(block, noise(81)), model(noise(81), 8, np.ones(8), reach=1))

    def test_formats_have_the_names_of_recordings_too(self):
        for name, size in ("CS16", 4), ("ci16_le", 4), ("rs8", 1):
            block = cldsp.f_engine(8, [1] * 8, RATE, SKY, 0, name)
            self.assertEqual(block.input_signature().sizeof_stream_item(0), size)
        for name in "ci16_be", "cu8":
            self.assert_refused("must be cf32, ci16, ci8, rf32 or ri8", cldsp.f_engine, 8, [1],
                                RATE, SKY, 0, name)
        self.assert_refused("must be like cf32", cldsp.describe_recording, __file__, "ci4")


if __name__ == "__main__":
    support.main()
