# SPDX-License-Identifier: GPL-3.0-or-later
"""fir_filter, fft_filter and rational_resampler."""

import numpy as np
from gnuradio import cldsp, filter as stock

import support
from support import LARGE_PRIME, LENGTHS, by_size, convolve, noise, run

C, F = np.complex64, np.float32
TYPES = {"ccf": (C, F), "ccc": (C, C), "fff": (F, F)}

# Taps and decimation: both methods, each with and without decimation.
SHAPES = by_size(small=[(1, 1), (9, 1), (33, 5), (131, 1), (200, 2)],
                 medium=[(3, 7), (1024, 1), (1024, 16)],
                 full=[(4097, 1), (5001, 3), (20000, 1), (70000, 1), (4000, 1000)])


def filtered(x, taps, decimation):
    return convolve(x, taps)[::decimation][:len(x) // decimation]


def resampled(x, taps, up, down):
    """Outputs start once the longest phase is full, and wait for half their period."""
    spread = np.zeros(len(x) * up, x.dtype)
    spread[::up] = x
    history = (len(taps) - 1) // up
    unready = max(-(-down // (2 * up)) - history, 0) if down > 1 else 0
    return convolve(spread, taps)[history * up:max(len(x) - unready, 0) * up:down]


class qa_fir(support.TestCase):
    def test_formula_at_every_length_and_cut(self):
        for suffix, (sample, tap) in TYPES.items():
            for count, decimation in SHAPES:
                taps = noise(count, tap)
                block = getattr(cldsp, "fir_filter_" + suffix)(decimation, taps)
                cuts = [(min(LARGE_PRIME, 1009), 97)] + ([(41, 1)] if count < 100 else [])
                for length, cut in [*((length, None) for length in LENGTHS), *cuts]:
                    with self.subTest(suffix, taps=count, by=decimation, length=length, cut=cut):
                        x = noise(length, sample, 2)
                        self.assert_close(run(block, x, cut=cut), filtered(x, taps, decimation),
                                          full_scale=np.linalg.norm(taps))

    @support.not_quick
    def test_fft_filter_gives_the_same_outputs(self):
        for suffix, (sample, tap) in TYPES.items():
            taps, x = noise(200, tap), noise(LARGE_PRIME, sample)
            block = getattr(cldsp, "fft_filter_" + suffix)(2, taps, 3)
            self.assert_close(run(block, x), filtered(x, taps, 2))
            self.assertEqual((block.nthreads(), block.decimation()), (3, 2))

    @support.not_quick
    @support.not_small
    def test_phases_that_share_a_group_at_each_size_of_transform(self):
        for dtype, per_phase, decimation in ((C, 100, 3), (F, 200, 50), (C, 400, 7), (C, 700, 2)):
            with self.subTest(per_phase=per_phase, decimation=decimation):
                taps = noise(per_phase * decimation, F)
                x = noise(5003 * decimation, dtype)
                make = cldsp.fir_filter_ccf if dtype is C else cldsp.fir_filter_fff
                self.assert_close(run(make(decimation, taps), x), filtered(x, taps, decimation))

    def test_stock_values_and_tags(self):
        x, taps = noise(211), noise(33, F)
        tags = [support.tag(offset) for offset in (0, 1, 2, 3, 104, 207, 209, 210)]
        ours, theirs = (support.run_to_sinks(make(5, taps), x, tags=tags, cut=3)[0]
                        for make in (cldsp.fir_filter_ccf, stock.fir_filter_ccf))
        self.assert_close(ours.data(), theirs.data())
        self.assertEqual(support.tags_of(ours), support.tags_of(theirs))

    def test_five_taps_decimated_by_32(self):
        for make in (cldsp.fir_filter_fff, cldsp.fft_filter_fff):
            self.assertEqual(run(make(32, [1] * 5), np.full(2048, 0.5, F)).tolist(),
                             [0.5] + [2.5] * 63)

    def test_tags_are_decimated(self):
        tags = [support.tag(offset) for offset in range(0, 8000, 25)]
        [sink] = support.run_to_sinks(cldsp.fir_filter_fff(5, [1]), np.zeros(8000, F), tags=tags)
        self.assertEqual([tag[0] for tag in support.tags_of(sink)], list(range(0, 1600, 5)))

    def test_small_batches(self):
        x, taps = noise(211), noise(33, F)
        for max_batch in (1, 12):
            block = cldsp.fir_filter_ccf(5, taps, max_batch=max_batch)
            self.assert_close(run(block, x), filtered(x, taps, 5))
            self.assertLessEqual(block.stats()["mean_batch"], max(max_batch, 5))

    @support.only_full
    def test_a_million_taps(self):
        # Equal taps on a constant are the worst case for rounding in a long sum.
        taps = np.full(1 << 20, 1e-6, F)
        x = noise(1_200_007) / 8 + C(0.7)
        for decimation in (1, 1 << 16):
            with self.subTest(decimation=decimation):
                self.assert_close(run(cldsp.fir_filter_ccf(decimation, taps), x),
                                  filtered(x, taps, decimation))

    def test_set_taps_between_runs(self):
        x = noise(211)
        block = cldsp.fir_filter_ccc(1, [1])
        for count in (131, 4):
            taps = noise(count)
            block.set_taps(taps)
            self.assertEqual(block.taps(), taps.tolist())
            self.assert_close(run(block, x), convolve(x, taps))

    def test_fft_filter_goes_on_in_the_next_run_unless_its_taps_are_new(self):
        x, taps = noise(210), noise(33, F)
        block = cldsp.fft_filter_ccf(5, taps)
        self.assert_close(np.concatenate([run(block, piece) for piece in x.reshape(14, -1)]),
                          filtered(x, taps, 5))
        block.set_taps(-taps)
        self.assert_close(run(block, x), filtered(x, -taps, 5))

    def test_taps_may_come_later(self):
        for block in cldsp.fir_filter_ccf(2, []), cldsp.freq_xlating_fir_filter_ccf(2, [], 0, 1):
            self.assertEqual(block.taps(), [])
            self.assertEqual(run(block, np.ones(4, C)).tolist(), [0, 0])
            block.set_taps([3])
            self.assert_close(run(block, np.ones(4, C)), [3, 3])

    def test_refused_taps_change_nothing(self):
        block = cldsp.fft_filter_fff(1, [2])
        self.assert_refused("fft_filter_fff: the number of taps is 0", block.set_taps, [])
        self.assertEqual(block.taps(), [2])
        self.assertEqual(run(block, np.ones(3, F)).tolist(), [2] * 3)

    def test_bad_arguments(self):
        self.assert_refused("decimation is 0", cldsp.fir_filter_ccf, 0, [1])
        self.assert_refused("taps is 0", cldsp.fft_filter_ccf, 1, [])
        self.assert_refused("taps is 1048577", cldsp.fir_filter_fff, 1, [0.0] * (2 ** 20 + 1))


class qa_interpolator(support.TestCase):
    def test_formula_at_every_length_and_cut(self):
        for suffix, dtype, tap_type in (("ccf", C, F), ("ccc", C, C), ("fff", F, F)):
            for up, count in by_size(small=[(3, 13)], medium=[(1, 5), (8, 3)], full=[(4, 1001)]):
                taps = noise(count, tap_type)
                block = getattr(cldsp, "interp_fir_filter_" + suffix)(up, taps)
                for length, cut in ((0, None), (1, None), (37, up), (min(LARGE_PRIME, 5003), None)):
                    with self.subTest(suffix, up=up, length=length):
                        x = noise(length, dtype, 2)
                        stuffed = np.kron(x, np.eye(up)[0])
                        self.assert_close(run(block, x, cut=cut), support.convolve(stuffed, taps))

    def test_bad_arguments(self):
        self.assert_refused("interpolation is 0", cldsp.interp_fir_filter_fff, 0, [1])
        self.assert_refused("number of taps", cldsp.interp_fir_filter_fff, 2, [])


class qa_resampler(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def test_formula_at_every_length_and_cut(self):
        shapes = by_size(small=[(3, 2, 12), (1, 5, 12), (5, 1, 13)],
                         medium=[(2, 7, 3), (4, 6, 7), (24, 125, 4100)],
                         full=[(1, 2, 1001), (160, 147, 5000)])
        for make, dtype in ((cldsp.rational_resampler_ccf, C), (cldsp.rational_resampler_fff, F)):
            for up, down, count in shapes:
                taps = noise(count, F)
                longest = min(LARGE_PRIME, 5003)
                for length, cut in [(0, None), (1, None), (37, 1), (longest, None), (longest, 53)]:
                    with self.subTest(up=up, down=down, length=length, cut=cut):
                        x = noise(length, dtype, 2)
                        self.assert_close(run(make(up, down, taps), x, cut=cut),
                                          resampled(x, taps, up, down),
                                          full_scale=np.linalg.norm(taps))

    @support.not_small
    def test_stock_design_values_and_tags(self):
        x = noise(5003)
        tags = [support.tag(offset) for offset in (0, 1, 1000, 2503)]
        for up, down, bandwidth in ((4, 6, 0), (3, 2, 0.3), (24, 125, 0.45)):
            with self.subTest(up=up, down=down):
                pair = [make(up, down, [], bandwidth)
                        for make in (cldsp.rational_resampler_ccf, stock.rational_resampler_ccf)]
                self.assert_close(*(each.taps() for each in pair))
                self.assertEqual(*((each.interpolation(), each.decimation()) for each in pair))
                ours, theirs = (support.run_to_sinks(each, x, tags=tags)[0] for each in pair)
                # Stock stops up to two outputs early or late, depending on its call sizes.
                self.assertAlmostEqual(len(ours.data()), len(theirs.data()), delta=2)
                common = len(ours.data()) - 2
                self.assert_close(ours.data()[:common], theirs.data()[:common])
                self.assertEqual(support.tags_of(ours), support.tags_of(theirs))

    def test_short_taps_lose_no_tags_in_small_launches(self):
        tags = [support.tag(offset) for offset in range(0, 203, 7)]
        for max_batch in (0, 1):
            block = cldsp.rational_resampler_fff(1, 50, [1] * 3, max_batch=max_batch)
            [sink] = support.run_to_sinks(block, np.zeros(203, F), tags=tags)
            self.assertEqual([tag[0] for tag in support.tags_of(sink)],
                             [(offset + 25) // 50 for offset in range(0, 175, 7)])

    def test_cap_on_calls_below_the_interpolation(self):
        x = noise(37)
        self.assert_close(run(cldsp.rational_resampler_ccf(3, 1, [1] * 3), x, cut=1), x.repeat(3))

    def test_bad_arguments(self):
        make = cldsp.rational_resampler_fff
        self.assert_refused("interpolation is 0", make, 0, 1)
        self.assert_refused("decimation is 0", make, 1, 0, [1])
        self.assert_refused("fractional_bw", make, 1, 2, [], 0.5)
        self.assert_refused("number of taps for this ratio", make, 3, 16000000)


if __name__ == "__main__":
    support.main()
