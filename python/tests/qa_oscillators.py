# SPDX-License-Identifier: GPL-3.0-or-later
"""sig_source and rotator_cc."""

import itertools

import numpy as np
import pmt
from gnuradio import analog, blocks, cldsp

import support
from support import LARGE_PRIME, LENGTHS, noise, run, take

C, F, INT = np.complex64, np.float32, np.int32
SOURCES = (("c", C, 0.5 - 2j), ("f", F, -0.25), ("i", INT, -300))
COSINE = analog.GR_COS_WAVE
WAVES = (analog.GR_CONST_WAVE, analog.GR_SIN_WAVE, COSINE, analog.GR_SQR_WAVE, analog.GR_TRI_WAVE,
         analog.GR_SAW_WAVE)
EXACT = 1e-6  # Of full scale: -120 dB


def post(block, message):
    block.to_basic_block()._post(pmt.intern("cmd"), message)


def exact_tone(count, numerator, denominator):
    return np.exp(2j * np.pi * (numerator * np.arange(count) % denominator) / denominator)


def worst_spur_db(x, carrier_bin):
    spectrum = np.abs(np.fft.fft(support.wide(x)))
    return 20 * np.log10(np.max(np.delete(spectrum, carrier_bin)) / spectrum[carrier_bin])


class qa_sig_source(support.TestCase):
    def test_every_waveform_is_stock(self):
        for letter, dtype, offset in SOURCES:
            ours = getattr(cldsp, "sig_source_" + letter)(1, COSINE, 0, 0)
            for wave in WAVES:
                for frequency in (1234.5, -1234.5):
                    with self.subTest(letter, wave=wave, frequency=frequency):
                        ours.set_sampling_freq(48e3)
                        ours.set_waveform(wave)
                        ours.set_frequency(frequency)
                        ours.set_amplitude(1000.7)
                        ours.set_offset(offset)
                        ours.set_phase(0.3)
                        theirs = getattr(analog, "sig_source_" + letter)(
                            48e3, wave, frequency, 1000.7, offset, 0.3)
                        actual, expected = take(ours, 101, dtype), take(theirs, 101, dtype)
                        if dtype == INT:  # Stock's table can tip a value over a whole number.
                            self.assert_close(actual, expected, 1, full_scale=1)
                            self.assertLessEqual(np.count_nonzero(actual != expected), 2)
                        else:
                            self.assert_close(actual, expected)

    def test_formula_however_it_is_cut(self):
        for count, batch in ((LARGE_PRIME, 0), (211, 7)):
            block = cldsp.sig_source_c(1e6, COSINE, -123457, 2, 1j, 1.5, max_batch=batch)
            self.assert_close(take(block, count),
                              2 * np.exp(1.5j) * exact_tone(count, -123457, 10**6) + 1j, EXACT)

    @support.only_full
    def test_no_drift(self):
        block = cldsp.sig_source_c(1e6, COSINE, 123457, 1)
        late = take(block, 1000, skip=20 * 10**6)
        self.assert_close(late, exact_tone(1000, 123457, 10**6), EXACT)

    @support.not_small
    def test_spurs(self):
        block = cldsp.sig_source_c(10007, COSINE, 1234, 1)
        self.assertLess(worst_spur_db(take(block, 10007), 1234), -120)

    def test_square_wave_keeps_its_edges(self):
        block = cldsp.sig_source_f(10, analog.GR_SQR_WAVE, 1, 1)
        self.assertEqual(take(block, 200, F).tolist(), ([0] * 5 + [1] * 5) * 20)

    def test_samples_that_fall_on_an_edge_are_stock(self):
        for letter, dtype, _ in SOURCES:
            ours = getattr(cldsp, "sig_source_" + letter)(1, COSINE, 0, 64)
            for wave, period, frequency in itertools.product(WAVES[3:], (4, 8, 32), (1, -1)):
                with self.subTest(letter, wave=wave, period=period, frequency=frequency):
                    ours.set_sampling_freq(period)
                    ours.set_waveform(wave)
                    ours.set_frequency(frequency)
                    ours.set_phase(0)
                    theirs = getattr(analog, "sig_source_" + letter)(period, wave, frequency, 64)
                    self.assert_close(take(ours, 70, dtype), take(theirs, 70, dtype),
                                      1 / 64 if dtype == INT else support.TOLERANCE, 64)
        self.assertEqual(take(cldsp.sig_source_c(8, analog.GR_SQR_WAVE, 1, 1), 8)[6], 1)

    def test_a_constant_needs_no_sample_rate(self):
        """GRC's Constant Source is written so."""
        for letter, dtype, _ in SOURCES:
            block = getattr(cldsp, "sig_source_" + letter)(0, analog.GR_CONST_WAVE, 0, 0, 1)
            self.assert_refused("the sample rate is 0", block.set_waveform, COSINE)
            self.assertEqual(take(block, 5, dtype).tolist(), [1] * 5)

    def test_a_negative_sample_rate_is_stock(self):
        self.assert_close(*(take(module.sig_source_c(-10, COSINE, 1, 1), 20)
                            for module in (cldsp, analog)))

    def test_large_integers_are_exact(self):
        block = cldsp.sig_source_i(4, analog.GR_SQR_WAVE, 1, 2**30 + 1, 2**29 + 1)
        self.assertEqual(take(block, 4, INT).tolist(), [2**29 + 1] * 2 + [2**30 + 2**29 + 2] * 2)
        block.set_waveform(analog.GR_TRI_WAVE)
        block.set_amplitude(3)
        block.set_phase(0)
        self.assertEqual((take(block, 4, INT) - 2**29).tolist(), [4, 2, 1, 2])

    def test_retuning_keeps_the_phase(self):
        block = cldsp.sig_source_c(1000, COSINE, 123, 1)
        take(block, 10)
        made = block.stats()["bytes_from_device"] // 8
        block.set_frequency(-7)
        start = np.exp(2j * np.pi * (123 * made % 1000) / 1000)
        self.assertAlmostEqual(np.exp(1j * block.phase()), start, 5)
        self.assert_close(take(block, 37), start * exact_tone(37, -7, 1000), EXACT)

    def test_messages(self):
        block = cldsp.sig_source_c(1000, COSINE, 1, 1)
        for ignored in (pmt.PMT_T, pmt.make_dict(), pmt.to_pmt({"freq": "high", "colour": 1})):
            post(block, ignored)
        post(block, pmt.to_pmt({"ampl": 2, "offset": 1j, "phase": 0.5}))
        post(block, pmt.cons(pmt.intern("freq"), pmt.from_double(50)))
        self.assert_close(take(block, 37), 2 * np.exp(0.5j) * exact_tone(37, 50, 1000) + 1j)
        self.assertEqual((block.sampling_freq(), block.waveform(), block.frequency(),
                          block.amplitude(), block.offset()), (1000, COSINE, 50, 2, 1j))

    def test_bad_arguments(self):
        self.assert_refused("sig_source_f: the sample rate is 0",
                            cldsp.sig_source_f, 0, COSINE, 1, 1)
        self.assert_refused("waveform is 7", cldsp.sig_source_f, 1, analog.gr_waveform_t(7), 1, 1)
        block = cldsp.sig_source_i(1, COSINE, 0.25, 1)
        self.assert_refused("amplitude is 3e", block.set_amplitude, 3e9)
        self.assert_refused("frequency is nan", block.set_frequency, float("nan"))
        self.assert_refused("phase is inf", block.set_phase, float("inf"))
        self.assertEqual((block.frequency(), block.amplitude()), (0.25, 1))


class qa_rotator(support.TestCase):
    def test_formula_at_every_length_and_cut(self):
        for length, cut in [*((length, None) for length in LENGTHS), (211, 7)]:
            with self.subTest(length=length, cut=cut):
                x = noise(length)
                self.assert_close(run(cldsp.rotator_cc(-2.345678), x, cut=cut),
                                  x * np.exp(-2.345678j * np.arange(length)), EXACT)

    @support.not_small
    def test_spurs(self):
        y = run(cldsp.rotator_cc(2 * np.pi * 1234 / 10007), np.ones(10007, C))
        self.assertLess(worst_spur_db(y, 1234), -120)

    def test_setter_keeps_the_phase(self):
        block = cldsp.rotator_cc(0.1)
        run(block, noise(10))
        block.set_phase_inc(-0.3)
        self.assert_close(run(block, np.ones(37, C)), np.exp(1j * (1 - 0.3 * np.arange(37))))
        self.assert_refused("rotator_cc: the phase increment is nan", block.set_phase_inc, np.nan)

    def test_scheduled_updates_and_tags_are_stock(self):
        x = noise(211)
        for tagged, cut in ((True, None), (True, 16), (False, None)):
            sinks = []
            for block in (cldsp.rotator_cc(0.5, tagged), blocks.rotator_cc(0.5, tagged)):
                post(block, pmt.to_pmt({"inc": 0.25}))
                for offset, increment in ((150, -1.0), (32, 0.125), (33, 2.0), (5000, 3.0)):
                    post(block, pmt.dict_add(pmt.to_pmt({"inc": increment}), pmt.intern("offset"),
                                             pmt.from_uint64(offset)))
                sinks += support.run_to_sinks(block, x, cut=cut, tags=[support.tag(40)])
            ours, theirs = sinks
            self.assert_close(ours.data(), theirs.data())
            self.assertEqual(support.tags_of(ours), support.tags_of(theirs))
            self.assertEqual(len(ours.tags()), 5 if tagged else 1)

    def test_bad_messages_change_nothing(self):
        block = cldsp.rotator_cc()
        for message in (1.0, {"offset": 3}, {"inc": "fast"}, {"inc": 1.0, "offset": -1}):
            post(block, pmt.to_pmt(message))
        self.assert_close(run(block, noise(37)), noise(37), EXACT)


if __name__ == "__main__":
    support.main()
