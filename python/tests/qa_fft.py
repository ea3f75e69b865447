# SPDX-License-Identifier: GPL-3.0-or-later
"""fft_vcc and fft_vfc."""

import itertools
import locale
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from gnuradio import cldsp, fft as stock

import support
from support import by_size, noise, run, wide

C, F = np.complex64, np.float32


def transformed(x, size, forward=True, window=(), shift=False):
    rows = wide(x).reshape(-1, size) * (wide(window) if len(window) else 1)
    if forward:
        spectra = np.fft.fft(rows)
        return (np.fft.fftshift(spectra, axes=1) if shift else spectra).ravel()
    return (np.fft.ifft(np.fft.ifftshift(rows, axes=1) if shift else rows) * size).ravel()


class qa_fft(support.TestCase):
    def test_sizes(self):
        sizes = by_size(small=[1, 2, 3, 7, 8, 15, 16, 32, 100, 486, 512, 1024],
                        medium=[4, 17, 256, 1000, 4096, 40000],
                        full=[5, 64, 128, 640, 1009, 2048, 3125, 4000, 6561, 8192, 10240, 11250,
                              12288, 16384, 32768, 65536, 65537, 234375, 1 << 20])
        for size in sizes:
            block = cldsp.fft_vcc(size, True, [])
            most = 2 if support.SMALL else max(2, min(40000 // size, 1009))
            for vectors, cut in ((0, None), (1, None), (most, None), (min(most, 37), 1)):
                with self.subTest(size=size, vectors=vectors, cut=cut):
                    x = noise(size * vectors)
                    self.assert_close(run(block, x, cut=cut), transformed(x, size))

    def test_direction_window_and_shift(self):
        forms = list(itertools.product((21, 30), ((cldsp.fft_vcc, C), (cldsp.fft_vfc, F)),
                                       (True, False)))
        for size, (make, dtype), forward in forms[1:6:2] if support.QUICK else forms:
            for window, shift in itertools.product(([], noise(size, F)), (False, True)):
                with self.subTest(make.__name__, size=size, forward=forward, shift=shift):
                    x = noise(size * 3, dtype)
                    self.assert_close(run(make(size, forward, window, shift), x, out=C),
                                      transformed(x, size, forward, window, shift))

    def test_stock_values_and_tags(self):
        x, window = noise(15 * 5), noise(15, F).tolist()
        for forward in (True, False):
            ours, theirs = (
                support.run_to_sinks(make(15, forward, window, True), x, tags=[support.tag(3)])[0]
                for make in (cldsp.fft_vcc, stock.fft_vcc))
            self.assert_close(ours.data(), theirs.data())
            self.assertEqual(support.tags_of(ours), support.tags_of(theirs))

    def test_set_window(self):
        x, window = noise(32), noise(16, F)
        block = cldsp.fft_vcc(16, True, [])
        self.assertTrue(block.set_window(window))
        self.assertFalse(block.set_window([1, 2]))
        self.assert_close(run(block, x), transformed(x, 16, window=window))
        self.assertTrue(block.set_window([]))
        self.assert_close(run(block, x), transformed(x, 16))

    @support.only_full
    def test_comma_locale(self):
        folder = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, folder)
        if subprocess.call(f"localedef -i de_DE -f UTF-8 {folder}/de_DE.UTF-8", shell=True):
            self.skipTest("localedef cannot make a German locale; install the locales package")
        os.environ["LOCPATH"] = folder
        self.addCleanup(locale.setlocale, locale.LC_ALL, locale.setlocale(locale.LC_ALL))
        self.addCleanup(os.environ.pop, "LOCPATH")
        locale.setlocale(locale.LC_ALL, "de_DE.UTF-8")

        for size in (6000, 7000):  # Our kernel, and VkFFT's
            x = noise(size * 2)
            self.assert_close(run(cldsp.fft_vcc(size, True, []), x), transformed(x, size))
            self.assertEqual(locale.localeconv()["decimal_point"], ",")

    @support.only_full
    def test_eight_threads_make_and_destroy_blocks(self):
        def job(seed):
            for size in (15, 1024, 1001):
                x = noise(size * 3, C, seed)
                self.assert_close(run(cldsp.fft_vcc(size, True, []), x), transformed(x, size))

        with ThreadPoolExecutor(8) as pool:
            self.assertEqual(len(list(pool.map(job, range(8)))), 8)

    def test_bad_arguments(self):
        self.assert_refused("fft_vcc: fft_size is 0", cldsp.fft_vcc, 0, True, [])
        self.assert_refused("fft_size is 16777217", cldsp.fft_vfc, 2 ** 24 + 1, True, [])
        self.assert_refused("window has 3 values.* 8", cldsp.fft_vcc, 8, True, [1, 1, 1])


if __name__ == "__main__":
    support.main()
