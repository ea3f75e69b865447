# SPDX-License-Identifier: GPL-3.0-or-later
"""freq_xlating_fir_filter and ddc_bank_ccf."""

import numpy as np
import pmt
from gnuradio import blocks, cldsp, filter as stock, gr

import support
from support import LARGE_PRIME, LENGTHS, by_size, convolve, noise, run, tone

C, F = np.complex64, np.float32
RATE = 1e6


def translated(x, taps, decimation, frequency):
    """As in stock, the mixer's phase is counted from the middle of the taps."""
    times = np.arange(len(x)) + (len(taps) - 1) / 2
    mixed = x * np.exp(-2j * np.pi * frequency / RATE * times)
    return convolve(mixed, taps)[::decimation][:len(x) // decimation]


class qa_freq_xlating(support.TestCase):
    def test_formula_at_every_length_and_cut(self):
        shapes = by_size(small=[(9, 1), (33, 5), (200, 2)], medium=[(1024, 16), (300, 1)])
        for make, tap in ((cldsp.freq_xlating_fir_filter_ccf, F),
                          (cldsp.freq_xlating_fir_filter_ccc, C)):
            for count, decimation in shapes:
                taps = noise(count, tap)
                for length, cut in [*((length, None) for length in LENGTHS), (211, 7)]:
                    with self.subTest(taps=count, decimation=decimation, length=length, cut=cut):
                        x = noise(length, C, 2)
                        block = make(decimation, taps, -123456.7, RATE)
                        self.assert_close(run(block, x, cut=cut),
                                          translated(x, taps, decimation, -123456.7),
                                          full_scale=np.linalg.norm(taps))

    def test_stock_values_and_tags(self):
        # Short, since stock's single-precision rotator drifts.
        x, taps = noise(211), noise(32, F)
        tags = [support.tag(offset) for offset in (0, 3, 104)]
        ours, theirs = (
            support.run_to_sinks(module.freq_xlating_fir_filter_ccf(5, taps, 31250, RATE), x,
                                 tags=tags)[0] for module in (cldsp, stock))
        self.assert_close(ours.data(), theirs.data())
        self.assertEqual(support.tags_of(ours), support.tags_of(theirs))

    def test_wanted_tone_comes_out_constant(self):
        x = tone(LARGE_PRIME, 0.1) + tone(LARGE_PRIME, 0.3)
        y = run(cldsp.freq_xlating_fir_filter_ccf(10, [0.1] * 10, 100e3, RATE), x)
        self.assert_close(y[1:], np.full(LARGE_PRIME // 10 - 1, np.exp(-0.9j * np.pi)))

    def test_retuning_tags_and_moves_the_phase_as_stock_does(self):
        x, taps = noise(200), noise(9, F)
        results = []
        for module in (cldsp, stock):
            block = module.freq_xlating_fir_filter_ccf(4, taps, 10e3, RATE)
            run(block, x)
            block.set_center_freq(-31e3)
            results += support.run_to_sinks(block, x)
        self.assert_close(*(sink.data() for sink in results))
        self.assertEqual(*map(support.tags_of, results))

    def test_new_taps_are_tagged_as_stock_tags_them(self):
        tags = []
        for module in (cldsp, stock):
            block = module.freq_xlating_fir_filter_ccf(4, [1, 1], 10e3, RATE)
            block.set_taps([1, 2])
            tags += map(support.tags_of, support.run_to_sinks(block, noise(200)))
        self.assertEqual([len(each) for each in tags], [1, 1])
        self.assertEqual(*tags)

    def test_messages_retune(self):
        key = pmt.intern("freq")
        for message in (pmt.cons(key, pmt.from_double(5e3)),
                        pmt.dict_add(pmt.make_dict(), key, pmt.from_long(5000))):
            block = cldsp.freq_xlating_fir_filter_ccf(1, [1], 0, RATE)
            block.to_basic_block()._post(key, pmt.cons(key, pmt.PMT_T))  # Only logged
            block.to_basic_block()._post(key, message)
            self.assert_close(run(block, tone(37, 0.005)), np.ones(37))

    def test_setters(self):
        x, taps = noise(211), noise(5, F)
        block = cldsp.freq_xlating_fir_filter_ccf(2, [1], 0, RATE)
        block.set_center_freq(0.1)
        block.set_taps(taps)
        self.assertEqual((block.center_freq(), block.taps()), (0.1, taps.tolist()))
        self.assert_refused("centre frequency is nan", block.set_center_freq, float("nan"))
        self.assert_close(np.abs(run(block, x)), np.abs(translated(x, taps, 2, 0.1)))

    def test_bad_arguments(self):
        self.assert_refused("freq_xlating_fir_filter_ccf: the sample rate is 0",
                            cldsp.freq_xlating_fir_filter_ccf, 1, [1], 0, 0)


class qa_ddc_bank(support.TestCase):
    def test_each_output_is_a_translating_filter(self):
        shapes = by_size(small=[(3, 9, 4), (2, 140, 2)], medium=[(16, 1024, 64)],
                         full=[(256, 64, 32), (3, 500, 1)])
        for channels, count, decimation in shapes:
            with self.subTest(channels=channels, taps=count, decimation=decimation):
                frequencies = (noise(channels, F).astype(float) * RATE / 2).tolist()
                x, taps = noise(min(LARGE_PRIME, 20011)), noise(count, F)
                block = cldsp.ddc_bank_ccf(decimation, taps, frequencies, RATE)
                self.assert_close(run(block, x, cut=101),
                                  [translated(x, taps, decimation, f) for f in frequencies])
                self.assertEqual(block.stats()["bytes_to_device"], x.nbytes)

    def test_retuning_one_channel_leaves_the_others(self):
        x = noise(200)
        block = cldsp.ddc_bank_ccf(4, [1], [1e3, 2e3], RATE)
        first = run(block, x[:100])
        block.set_center_freq(1, -7e3)
        second = run(block, x[100:])
        self.assertEqual(block.center_freqs(), [1e3, -7e3])
        self.assert_close(np.concatenate([first[0], second[0]]), translated(x, [1], 4, 1e3))
        start = np.exp(-2j * np.pi * 2e3 / RATE * 100)
        self.assert_close(second[1], start * translated(x[100:], [1], 4, -7e3))

    def test_retuning_one_channel_is_as_retuning_all(self):
        x = noise(400)
        for count, decimation in ((9, 4), (140, 2)):  # Both methods
            one, every = (cldsp.ddc_bank_ccf(decimation, noise(count, F), [1e3, 2e4, 3e5], RATE)
                          for _ in range(2))
            for channel, frequency in ((1, -7e4), (2, 5e3), (1, 1e5)):
                self.assert_close(run(one, x), run(every, x))
                one.set_center_freq(channel, frequency)
                every.set_center_freqs(one.center_freqs())
            self.assert_close(run(one, x), run(every, x))

    def test_every_output_must_be_connected(self):
        graph = gr.top_block()
        graph.connect(support.source(noise(4)), cldsp.ddc_bank_ccf(1, [1], [0, 1], RATE),
                      blocks.null_sink(8))
        self.assertRaisesRegex(RuntimeError, "insufficient connected output ports", graph.run)

    def test_bad_arguments(self):
        self.assert_refused("frequencies is 0", cldsp.ddc_bank_ccf, 1, [1], [], RATE)
        self.assert_refused("frequencies is 257", cldsp.ddc_bank_ccf, 1, [1], [0] * 257, RATE)
        block = cldsp.ddc_bank_ccf(1, [1], [0, 1], RATE)
        self.assert_refused("channel is 2", block.set_center_freq, 2, 0)
        self.assert_refused("frequencies is 1", block.set_center_freqs, [0])
        block.set_center_freqs([5, 6])
        self.assertEqual(block.center_freqs(), [5, 6])


if __name__ == "__main__":
    support.main()
