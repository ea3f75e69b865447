# SPDX-License-Identifier: GPL-3.0-or-later
"""power_spectrum_cf."""

import numpy as np
from gnuradio import cldsp

import support
from support import LARGE_PRIME, by_size, noise, run, tone, wide

F = np.float32


def spectra(x, size, window, overlap, average, peak_hold):
    starts = range(0, len(x) - size + 1, size - overlap)
    starts = starts[:len(starts) // average * average]
    frames = np.array([wide(x[start:start + size]) for start in starts]).reshape(-1, size)
    powers = np.abs(np.fft.fft(frames * window) / np.sum(wide(window))) ** 2
    groups = np.fft.fftshift(powers, axes=1).reshape(-1, average, size)
    return (groups.max(axis=1) if peak_hold else groups.mean(axis=1)).ravel()


class qa_power_spectrum(support.TestCase):
    def test_formula_at_every_length_and_batch(self):
        shapes = by_size(small=[(16, 0, 1), (16, 11, 3), (15, 5, 4)],
                         medium=[(1024, 512, 5)], full=[(4096, 0, 16), (64, 63, 1000)])
        for size, overlap, average in shapes:
            window = (np.hanning(size) + 0.1).astype(F)
            for peak_hold in (False, True):
                # Batches of a frame or two split each average over many launches.
                for max_batch, lengths in ((0, (0, size - 1, size, LARGE_PRIME)),
                                           (2 * (size - overlap), (min(LARGE_PRIME, 20 * size),))):
                    block = cldsp.power_spectrum_cf(size, window, overlap, average, False,
                                                    peak_hold, max_batch=max_batch)
                    for length in lengths:
                        with self.subTest(size=size, overlap=overlap, peak=peak_hold, n=length):
                            x = noise(length)
                            self.assert_close(run(block, x, out=F),
                                              spectra(x, size, window, overlap, average, peak_hold))

    def test_full_scale_tone_reads_0_db(self):
        for window in ([], np.blackman(64)):
            y = run(cldsp.power_spectrum_cf(64, window, average=2), tone(128, -5 / 64), out=F)
            self.assertEqual(np.argmax(y), 32 - 5)
            self.assertAlmostEqual(np.max(y), 0, delta=1e-4)

    def test_silence_has_a_finite_floor(self):
        y = run(cldsp.power_spectrum_cf(16, []), np.zeros(16, np.complex64), out=F)
        self.assert_close(y, np.full(16, 10 * np.log10(np.finfo(F).tiny)))

    def test_only_finished_spectra_come_back(self):
        block = cldsp.power_spectrum_cf(16, [], 8, 4)
        y = run(block, noise(211), out=F)
        self.assertEqual((block.stats()["bytes_to_device"], block.stats()["bytes_from_device"]),
                         (211 * 8, y.nbytes))

    @support.only_full
    def test_long_average_does_not_lose_precision(self):
        x = np.full(300000, 0.3, np.complex64)
        self.assert_close(run(cldsp.power_spectrum_cf(1, [], 0, len(x), False), x, out=F), [0.09])

    def test_bad_arguments(self):
        make = cldsp.power_spectrum_cf
        self.assert_refused("overlap is 16", make, 16, [], 16)
        self.assert_refused("average is 0", make, 16, [], 0, 0)
        self.assert_refused("window has 2 values", make, 16, [1, 1])
        self.assert_refused("window's sum is 0", make, 2, [1, -1])


if __name__ == "__main__":
    support.main()
