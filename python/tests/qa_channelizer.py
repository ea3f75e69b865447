# SPDX-License-Identifier: GPL-3.0-or-later
"""pfb_channelizer."""

import numpy as np
from gnuradio import blocks, cldsp, filter as stock, gr

import support
from support import LARGE_PRIME, by_size, convolve, noise, run, tone

C, F = np.complex64, np.float32


def channel(x, taps, channels, hop, which):
    times = (np.arange(len(x)) + hop + 1) * which % channels
    return convolve(x * np.exp(-2j * np.pi * times / channels), taps)[hop - 1::hop]


def stock_sinks(x, taps, channels, oversample_rate, tags):
    """The two blocks that make up pfb.channelizer_ccf."""
    graph = gr.top_block()
    split = blocks.stream_to_streams(gr.sizeof_gr_complex, channels)
    bank = stock.pfb_channelizer_ccf(channels, taps, oversample_rate)
    graph.connect(support.source(x, tags=tags), split)
    sinks = [support.sink(C) for _ in range(channels)]
    for port, sink in enumerate(sinks):
        graph.connect((split, port), (bank, port))
        graph.connect((bank, port), sink)
    graph.run()
    return sinks


class qa_channelizer(support.TestCase):
    def test_formula_at_every_length_and_cut(self):
        shapes = by_size(small=[(2, 2, 1), (4, 4, 47), (4, 1, 9), (6, 4, 20), (8, 3, 20)],
                         medium=[(64, 64, 2048), (64, 16, 100), (17, 17, 2500)],
                         full=[(1000, 125, 4000), (1000, 999, 3000), (65536, 65536, 140000)])
        for channels, hop, count in shapes:
            taps = noise(count, F)
            chosen = [channels - 1, 0, 1, channels // 2, 1]
            block = cldsp.pfb_channelizer(channels, taps, channels / hop, chosen)
            for length, cut in ((0, None), (1, None), (37, None), (LARGE_PRIME, None),
                                (min(LARGE_PRIME, 40 * hop + 1), 3)):
                with self.subTest(channels=channels, hop=hop, taps=count, length=length, cut=cut):
                    x = noise(length, C, 2)
                    self.assert_close(run(block, x, cut=cut),
                                      [channel(x, taps, channels, hop, c) for c in chosen],
                                      full_scale=np.linalg.norm(taps))

    @support.not_small
    def test_stock_values_at_every_oversampling_rate(self):
        x, taps = noise(600), noise(29, F)
        tags = [support.tag(offset) for offset in (0, 60, 300)]
        for hop in range(1, 7):
            with self.subTest(hop=hop):
                block = cldsp.pfb_channelizer(6, taps, F(6 / hop))
                ours = support.run_to_sinks(block, x, tags=tags)
                for mine, theirs in zip(ours, stock_sinks(x, taps, 6, 6 / hop, tags)):
                    self.assertEqual(len(mine.data()), 600 // hop)  # Stock loses its tail.
                    self.assert_close(mine.data()[:500 // hop], theirs.data()[:500 // hop])
                    self.assertEqual(support.tags_of(mine), support.tags_of(theirs))

    def test_tone_comes_out_of_its_mapped_port(self):
        block = cldsp.pfb_channelizer(4, [1 / 132] * 132, 1, [3, 1])
        ports = run(block, tone(200, -0.25))
        self.assert_close([np.abs(port[32:]) for port in ports], [[1] * 18, [0] * 18])
        self.assertEqual(block.stats()["bytes_from_device"], 2 * 50 * 8)

    def test_vector_output(self):
        x, taps = noise(211), noise(13, F)
        for chosen in ([], [2, 2, 0]):
            y = run(cldsp.pfb_channelizer(4, taps, 2, chosen, True), x)
            self.assert_close(y, np.transpose([channel(x, taps, 4, 2, c)
                                               for c in chosen or range(4)]).ravel())

    def test_setters(self):
        x, taps = noise(211), noise(13, F)
        block = cldsp.pfb_channelizer(4, [1], 1, [0, 1])
        block.set_channel_map([3, 2])
        block.set_taps(taps)
        self.assert_refused("channel map is 3", block.set_channel_map, [0, 1, 2])
        self.assert_refused("channel map is 4", block.set_channel_map, [0, 4])
        self.assertEqual((block.channel_map(), block.taps()), ([3, 2], taps.tolist()))
        self.assert_close(run(block, x), [channel(x, taps, 4, 4, c) for c in (3, 2)])

    def test_bad_arguments(self):
        make = cldsp.pfb_channelizer
        self.assert_refused("pfb_channelizer: num_channels is 1", make, 1, [1])
        self.assert_refused("num_channels is 65537", make, 65537, [1])
        self.assert_refused("taps is 0", make, 4, [])
        self.assert_refused("channel map is -1", make, 4, [1], 1, [-1])
        for rate in (0, 0.5, 1.5, 9):
            self.assert_refused("oversample_rate", make, 4, [1], rate)
        self.assert_refused("It is 1.33, and the nearest is 4 / 3", make, 4, [1], 1.33)
        self.assertAlmostEqual(make(4, [1], 1.33333).relative_rate(), 1 / 3)  # As stock takes it


if __name__ == "__main__":
    support.main()
