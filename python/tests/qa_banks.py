# SPDX-License-Identifier: GPL-3.0-or-later
"""The polyphase banks at real sizes, the correlation estimator's tags, and OFDM packets."""

import numpy as np
import pmt
from gnuradio import blocks, cldsp, digital, filter as filters, gr

import support
from digital_signals import through
from support import noise, run

STEPS = 40 if support.SMALL else 700


def prototype(channels, length=9):
    return noise(channels * length - 3, np.float32)


def listed(tags, without=()):
    return sorted({(each.offset, str(each.key), round(pmt.to_python(each.value), 3))
                   for each in tags if str(each.key) not in without})


class qa_banks(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def test_the_decimator_is_a_tuner_and_keeps_tags_on_their_items(self):
        for decim, length, channel in support.by_size([(5, 4, 3)], [(16, 64, 15)], [(1, 9, 0)]):
            with self.subTest(decim=decim):
                x, taps = noise(decim * STEPS), prototype(decim, length)
                moved = taps * np.exp(2j * np.pi * channel * np.arange(len(taps)) / decim)
                block = cldsp.pfb_decimator_ccf(decim, taps, channel, max_batch=STEPS // 3)
                [sink] = support.run_to_sinks(block, *x.reshape(-1, decim).T.copy(),
                                              tags=[support.tag(30)])
                self.assert_close(sink.data(), support.convolve(x, moved)[decim - 1::decim])
                self.assertEqual(support.tags_of(sink), [(30, "mark", "30")])

    def test_the_synthesizer_is_stocks(self):
        for channels, inputs, twox in support.by_size(
                [(6, 4, True)], [(64, 64, False), (8, 8, True)], [(7, 2, False), (1, 1, False)]):
            with self.subTest(channels=channels, twox=twox):
                x = [noise(STEPS, seed=port) for port in range(inputs)]
                places = np.random.default_rng(1).integers(0, channels * (1 + twox), inputs)
                pair = [module.pfb_synthesizer_ccf(channels, prototype(channels), twox, **more)
                        for module, more in ((cldsp, {"max_batch": 13}), (filters, {}))]
                for each in pair:
                    each.set_channel_map(places)
                self.assert_close(*(run(each, *x) for each in pair))

    def test_the_bare_channelizer_gives_its_first_outputs(self):
        for channels, rate in support.by_size([(6, 1.5)], [(64, 1)], [(10, 10)]):
            with self.subTest(channels=channels, rate=rate):
                x = noise(channels * STEPS).reshape(-1, channels).T.copy()
                pair = [module.pfb_channelizer_ccf(channels, prototype(channels), rate)
                        for module in (cldsp, filters)]
                for each in pair:
                    each.set_tag_propagation_policy(gr.TPP_DONT)
                    each.set_channel_map([5, 2, 5])
                for ours, theirs in zip(*(run(each, *x, outputs=3) for each in pair)):
                    self.assertGreater(len(theirs), STEPS // 2)
                    self.assert_close(ours[:len(theirs)], theirs)

    def test_filter_delay_with_one_input(self):
        x = noise(STEPS, np.float32)
        for taps in [1, 2, 3, 4], [1, -2, 3]:
            self.assert_close(*(run(module.filter_delay_fc(taps), x, out=np.complex64)
                                for module in (cldsp, filters)))

    def test_the_correlation_estimator_tags_as_stock_does(self):
        known = np.repeat(np.sign(noise(20, np.float32)), 2) * np.exp(0.1j * np.arange(40))
        x, starts = 0.05 * noise(1500), (100, 333, 378, 1000)
        for start in starts:
            x[start:start + 41] += np.convolve(known, [0.8, 0.4]) * np.exp(1j * start)
        marks = [support.tag(50)]
        theirs = through([digital.corr_est_cc(known, 2, 7, 0.6)], x, marks, 2)
        for most in 0, 1, 139:
            with self.subTest(max_batch=most):
                ours = through([cldsp.corr_est_cc(known, 2, 7, 0.6, max_batch=most)], x, marks, 2)
                for (_, tags), (_, stock_tags) in zip(ours, theirs):
                    found, wanted = (listed(each, ["amp_est"]) for each in (tags, stock_tags))
                    self.assertEqual([each[:2] for each in found], [each[:2] for each in wanted])
                    np.testing.assert_allclose(*([each[2] for each in side]
                                                 for side in (found, wanted)), 1e-4, 2e-3)
                scales = [each[2] for each in listed(ours[0][1]) if each[1] == "amp_est"]
                self.assert_close(scales, [1 / max(abs(x[i:i + 40])) for i in starts], 1e-3)

    def test_a_threshold_that_everything_passes(self):
        x = noise(STEPS * 3)
        found, wanted = (
            [each[0] for each in listed(through([block], x)[0][1]) if each[1] == "corr_start"]
            for block in (cldsp.corr_est_cc([1, 1j], 3, 0, 1e-9, max_batch=50),
                          digital.corr_est_cc([1, 1j], 3, 0, 1e-9)))
        self.assertEqual(found[:len(wanted) - 2], wanted[:-2])

    def test_ofdm_packets_are_stocks(self):
        lengths, x = [3, 1, 4, 2], noise(16 * 10)
        starts = np.cumsum([0, *lengths[:-1]]).tolist()
        tags = [support.tag(start, "len", pmt.from_long(length))
                for start, length in zip(starts, lengths)] + [support.tag(3), support.tag(6)]
        for size, rolloff, key in ((20, 0, "len"), (20, 3, "len"), ([4, 6, 5], 4, "len"),
                                   (20, 3, "")):
            theirs, stock_tags = through([digital.ofdm_cyclic_prefixer(16, size, rolloff, key)], x,
                                         sorted(tags, key=lambda each: each.offset))[0]
            for most in 0, 1, 3:
                with self.subTest(size=size, rolloff=rolloff, key=key, max_batch=most):
                    block = cldsp.ofdm_cyclic_prefixer(16, size, rolloff, key, max_batch=most)
                    ours, own_tags = through([block], x, tags)[0]
                    self.assert_close(ours, theirs)
                    # With several prefixes, stock's puts a tag a few samples off its symbol.
                    without = ["mark"] if isinstance(size, list) else []
                    self.assertEqual(listed(own_tags, without), listed(stock_tags, without))

    def test_an_ofdm_packet_without_its_tag_is_an_error(self):
        block = cldsp.ofdm_cyclic_prefixer(4, 6, 0, "len")
        through([blocks.stream_to_vector(8, 4), block], noise(40),
                [support.tag(0, "len", pmt.from_long(7))])
        self.assertRegex(block.last_error(), "symbol 7 begins a packet, but has no tag len")


if __name__ == "__main__":
    support.main()
