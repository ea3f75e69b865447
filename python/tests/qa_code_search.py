# SPDX-License-Identifier: GPL-3.0-or-later
"""code_search against its formula."""

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr

import support
from support import by_size, noise, wide

RATE = 1e4
DOPPLERS = [-700, -12.5, 0, 333]


def searches(block, x):
    graph, store = gr.top_block(), blocks.message_debug()
    graph.connect(support.source(x), block)
    graph.msg_connect(block, "found", store, "store")
    graph.run()
    assert block.last_error() == "", block.last_error()
    return [pmt.to_python(pmt.car(store.get_message(i))) for i in range(store.num_messages())]


def surface(x, codes):
    """S[k][f][l], over all the frames of x."""
    size = codes.shape[1]
    mixed = (wide(x) * np.exp(-2j * np.pi * np.outer(DOPPLERS, np.arange(len(x))) / RATE))
    spectra = np.fft.fft(mixed.reshape(len(DOPPLERS), -1, size))
    return np.sum(np.abs(np.fft.ifft(spectra * np.fft.fft(codes).conj()[:, None, None])) ** 2, 2)


class qa_code_search(support.TestCase):
    def test_formula(self):
        for size, noncoherent, decimation, batch in by_size(
                [(16, 1, 1, 0), (16, 3, 2, 40)], [(31, 2, 3, 0), (1000, 2, 1, 0)]):
            with self.subTest(size=size, noncoherent=noncoherent, decimation=decimation):
                codes, length = noise(3 * size, seed=2).reshape(3, size), size * noncoherent
                x = noise(length * (2 * decimation + 1) + 5)
                found = searches(cldsp.code_search(codes, RATE, DOPPLERS, noncoherent, decimation,
                                                   max_batch=batch), x)
                self.assertEqual([each["offset"] for each in found],
                                 [0, length * decimation, 2 * length * decimation])
                for each in found:
                    s = surface(x[each["offset"]:][:length], codes).reshape(3, -1)
                    shift, lag = np.divmod(np.argmax(s, 1), size)
                    self.assert_close(each["delay"], lag, 0)
                    self.assert_close(each["doppler"], np.take(DOPPLERS, shift), 0)
                    self.assert_close(each["ratio"], s.max(1) / s.mean(1))

    def test_a_planted_code_and_silence(self):
        code = np.sign(noise(16, np.float32))
        x = np.r_[np.roll(code, 5) * support.tone(16, -700 / RATE), np.zeros(16)]
        planted, silent = searches(cldsp.code_search([code], RATE, DOPPLERS),
                                   x.astype(np.complex64))
        self.assertEqual((planted["delay"][0], planted["doppler"][0], silent["ratio"][0]),
                         (5, -700, 0))

    def test_bad_arguments(self):
        for cause, *arguments in (
                ("number of codes is 0", [], RATE, [0]), ("code 1 is 1", [[1, 1], [1]], RATE, [0]),
                ("number of dopplers is 0", [[1]], RATE, []),
                ("doppler is nan", [[1]], 1, [np.nan]),
                ("samp_rate is 0", [[1]], 0, [0]), ("noncoherent is 0", [[1]], 1, [0], 0),
                ("times the length", np.ones((100, 4000)), 1, np.zeros(1000))):
            self.assert_refused(cause, cldsp.code_search, *arguments)


if __name__ == "__main__":
    support.main()
