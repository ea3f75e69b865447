# SPDX-License-Identifier: GPL-3.0-or-later
"""xcorrelate_c, xcorrelate_f and xcorrelate_vcc."""

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr

import support
from support import by_size, noise, run, wide

C, F = np.complex64, np.float32
FRAME, MAX_LAG = (96, 12) if support.SMALL else (1000, 100)


def findings(block, *inputs, cut=None):
    """The block's PDUs as dicts of Python values, with the PDU's vector under "vector"."""
    graph = gr.top_block()
    support.feed(graph, block, inputs)
    store = blocks.message_debug()
    graph.msg_connect(block, "corr", store, "store")
    if cut:
        block.set_max_noutput_items(cut)
    graph.run()
    assert block.last_error() == "", block.last_error()
    messages = [store.get_message(i) for i in range(store.num_messages())]
    assert all(pmt.is_pdu(each) for each in messages)
    return [{**pmt.to_python(pmt.car(each)), "vector": pmt.to_python(pmt.cdr(each))}
            for each in messages]


def band_limited(count, width, delay=0.0):
    """The same noise, `width` of the band wide, `delay` samples later."""
    frequencies = np.fft.fftfreq(count)
    spectrum = np.fft.fft(noise(count)) * (np.abs(frequencies) < width / 2)
    return np.fft.ifft(spectrum * np.exp(-2j * np.pi * frequencies * delay)).astype(C)


class qa_xcorrelate(support.TestCase):
    def test_score_and_phase_follow_the_formula(self):
        x = noise(FRAME)
        y = (np.roll(x, 7) * np.exp(0.5j) + noise(FRAME, C, 2)).astype(C)
        # With no other lag allowed, the delay is pinned and the rest can be checked exactly.
        [found] = findings(cldsp.xcorrelate_c(2, FRAME - 7, 0), x[:-7], y[7:])
        product = np.vdot(wide(x[:-7]), wide(y[7:]))
        norms = np.linalg.norm(wide(x[:-7])) * np.linalg.norm(wide(y[7:]))
        self.assert_close([found["delay"][0], found["score"][0], found["phase"][0]],
                          [0, abs(product) / norms, np.angle(product)], full_scale=1)

    def test_every_frame_of_every_input(self):
        frames = 3 if support.SMALL else 150
        delays, phases = [10, -MAX_LAG, 0], [1.0, -2.5, 0]
        x = noise(FRAME * frames + 37)
        inputs = [x, *((np.roll(x, d) * np.exp(1j * p)).astype(C) for d, p in zip(delays, phases))]
        for cut in (None, 61):
            found = findings(cldsp.xcorrelate_c(4, FRAME, MAX_LAG), *inputs, cut=cut)
            self.assertEqual([each["offset"] for each in found], [i * FRAME for i in range(frames)])
            # The peak's neighbours are noise of 1 / sqrt(FRAME), which the fraction picks up.
            blur = 3 / np.sqrt(FRAME)
            for each in found:
                np.testing.assert_allclose(each["delay"], delays, atol=blur / 2)
                np.testing.assert_allclose(each["phase"], phases, atol=blur ** 2)
                np.testing.assert_allclose(each["score"], 1, atol=blur ** 2)
                np.testing.assert_array_equal(each["vector"], each["delay"])

    @support.not_small
    def test_fractions_of_a_sample(self):
        for width, weighting in support.sample([(0.8, "none"), (0.2, "none"), (1.0, "PHAT")]):
            delays = [3.25, -20.5, 0.9]
            inputs = [band_limited(8192, width, delay) for delay in (0, *delays)]
            with self.subTest(width=width, weighting=weighting):
                [found] = findings(cldsp.xcorrelate_c(4, 8192, 512, 1, weighting), *inputs)
                np.testing.assert_allclose(found["delay"], delays, atol=0.02)
                np.testing.assert_allclose(found["phase"], 0, atol=0.02)
                self.assertGreater(min(found["score"]), 0.9)

    @support.not_small
    @support.not_quick
    def test_broad_peaks_are_not_pulled_toward_zero(self):
        delays = [40, -300.5, 12.25]
        for width, slack in (0.02, 0.02), (0.005, 0.1), (0.002, 0.5):
            inputs = [band_limited(8 * 8192, width, delay) for delay in (0, *delays)]
            for make, streams in ((cldsp.xcorrelate_c, inputs),
                                  (cldsp.xcorrelate_f, [each.real for each in inputs])):
                with self.subTest(width=width, block=make.__name__):
                    found = [each["delay"] for each in findings(make(4, 8192, 512), *streams)]
                    np.testing.assert_allclose(found, [delays] * 8, atol=slack)

    def test_a_tone_gives_its_phase_at_zero_lag(self):
        x = support.tone(FRAME, 0.1234)
        [found] = findings(cldsp.xcorrelate_c(2, FRAME, MAX_LAG), x, x * C(np.exp(1j)))
        # A peak 1e-4 high under roundings of 1e-7 is blurred by the root of their ratio.
        self.assert_close([found["delay"][0], found["phase"][0]], [0, 1], np.sqrt(1e-3))

    @support.not_quick
    def test_a_few_overlapping_samples_do_not_win(self):
        x = noise(FRAME)
        [found] = findings(cldsp.xcorrelate_c(2, FRAME, FRAME - 1), x,
                           np.roll(x, 5) + noise(FRAME, C, 2))
        self.assertEqual(round(found["delay"][0]), 5)

    @support.not_quick
    def test_score_of_an_overlap_far_weaker_than_the_frame(self):
        x, y = np.zeros((2, FRAME), C)
        x[:20] = y[MAX_LAG:MAX_LAG + 20] = noise(20)
        x[-1] = 1000  # It meets only zeros.
        [found] = findings(cldsp.xcorrelate_c(2, FRAME, MAX_LAG), x, y)
        self.assert_close([found["delay"][0], found["score"][0]], [MAX_LAG, 1], 1e-3, 1)

    @support.not_small
    @support.not_quick
    def test_whitening_of_a_strong_signal_in_part_of_the_band(self):
        for level in 1e-2, 1e-3, 1e-5, 0:
            x, y = (band_limited(8 * 8192, 0.2, delay) + F(level) * noise(8 * 8192, C, seed)
                    for delay, seed in ((0, 2), (40, 3)))
            with self.subTest(level=level):
                found = findings(cldsp.xcorrelate_c(2, 8192, 512, 1, "phat"), x, y)
                # The whitened noise moves it about within the peak, whose nulls are 5 samples off.
                np.testing.assert_allclose([each["delay"][0] for each in found], [40] * 8, atol=2.5)

    @support.not_small
    def test_whitening_ignores_a_strong_common_tone(self):
        x, hum = noise(FRAME), 30 * support.tone(FRAME, 0.01) * np.hanning(FRAME).astype(F)
        plain, white = (findings(cldsp.xcorrelate_c(2, FRAME, MAX_LAG, 1, weighting),
                                 x + hum, np.roll(x, 50) + hum)[0]["delay"][0]
                        for weighting in ("none", "phat"))
        self.assertAlmostEqual(plain, 0, delta=5)
        self.assertAlmostEqual(white, 50, delta=0.1)

    def test_real_inputs_and_inversion(self):
        x = noise(FRAME, F)
        [found] = findings(cldsp.xcorrelate_f(3, FRAME, MAX_LAG), x, np.roll(x, 5), -np.roll(x, -3))
        self.assertEqual(np.round(found["delay"]).tolist(), [5, -3])
        self.assert_close(found["phase"], [0, np.pi])

    def test_unrelated_and_silent_inputs_score_low(self):
        [found] = findings(cldsp.xcorrelate_c(3, FRAME, MAX_LAG), noise(FRAME),
                           noise(FRAME, C, 2), np.zeros(FRAME, C))
        self.assertLess(found["score"][0], 4 / np.sqrt(FRAME))
        self.assertEqual((found["score"][1], found["delay"][1], found["phase"][1]), (0, 0, 0))

    def test_decimation_picks_whole_frames(self):
        x = noise(FRAME * 7).reshape(7, FRAME)
        y = np.array([np.roll(frame, delay) for delay, frame in enumerate(x)])
        for max_batch in (0, FRAME, 2 * FRAME):
            block = cldsp.xcorrelate_c(2, FRAME, MAX_LAG, 3, max_batch=max_batch)
            self.assertEqual([(each["offset"], round(each["delay"][0]))
                              for each in findings(block, x, y)],
                             [(0, 0), (3 * FRAME, 3), (6 * FRAME, 6)])

    @support.not_quick
    def test_less_than_a_frame_gives_nothing(self):
        for length in (0, 1, 37):
            self.assertEqual(findings(cldsp.xcorrelate_c(2, FRAME, 4), *[noise(length)] * 2), [])

    def test_bad_arguments(self):
        self.assert_refused("xcorrelate_c: num_inputs is 1", cldsp.xcorrelate_c, 1, 64, 4)
        self.assert_refused("max_lag is 64", cldsp.xcorrelate_f, 2, 64, 64)
        self.assert_refused("frame_length is 0", cldsp.xcorrelate_f, 2, 0, 0)
        self.assert_refused("decimation is 0", cldsp.xcorrelate_c, 2, 64, 4, 0)
        self.assert_refused('"scot"', cldsp.xcorrelate_c, 2, 64, 4, 1, "scot")


class qa_xcorrelate_vcc(support.TestCase):
    def test_formula(self):
        for size in support.sample(by_size(small=[15, 1, 32], medium=[1024])):
            inputs = [noise(size * 5, C, seed).reshape(5, size) for seed in range(3)]
            lags = np.arange(size) - size // 2
            expected = [np.stack([np.sum(np.roll(wide(y), -lag, 1) * np.conj(inputs[0]), 1)
                                  for lag in lags], 1).ravel() for y in inputs[1:]]
            with self.subTest(size=size):
                self.assert_close(run(cldsp.xcorrelate_vcc(size, 3), *inputs, cut=2), expected)
                spectra = [np.fft.fft(each).astype(C) for each in inputs]
                self.assert_close(run(cldsp.xcorrelate_vcc(size, 3, True), *spectra), expected)

    def test_late_input_peaks_right_of_the_middle(self):
        x = noise(32)
        self.assertEqual(np.argmax(abs(run(cldsp.xcorrelate_vcc(32, 2), x, np.roll(x, 5)))), 21)

    def test_bad_arguments(self):
        self.assert_refused("num_inputs is 1", cldsp.xcorrelate_vcc, 32, 1)
        self.assert_refused("fft_size is 0", cldsp.xcorrelate_vcc, 0, 2)


if __name__ == "__main__":
    support.main()
