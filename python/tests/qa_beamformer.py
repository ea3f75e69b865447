# SPDX-License-Identifier: GPL-3.0-or-later
"""beamformer against NumPy, and against the X-engine."""

import numpy as np
from gnuradio import cldsp

import support
from qa_xengine import ports, random_samples
from support import by_size, noise, run

C, F = np.complex64, np.float32


def weighted(x, beams, integration=0, sample_format="cf32", max_batch=0):
    polarisations, antennas, _, channels = x.shape
    shape = beams, antennas, polarisations, channels
    block = cldsp.beamformer(antennas, polarisations, channels, beams, integration, sample_format,
                             max_batch=max_batch)
    w = noise(np.prod(shape), seed=7).reshape(shape)
    block.set_weights(w)
    return block, w


class qa_beamformer(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def test_voltages(self):
        for shape, beams, sample_format, batch in by_size(
                [((2, 3, 21, 5), 3, "cf32", 0), ((2, 3, 21, 5), 3, "ci4", 4)],
                [((1, 1, 9, 1), 1, "ci8", 0), ((1, 70, 50, 33), 17, "ci8", 7),
                 ((1, 2, 9, 40), 2, "ci4", 0)], [((2, 64, 100, 128), 16, "cf32", 0)]):
            with self.subTest(shape=shape, sample_format=sample_format):
                x = random_samples(shape, sample_format)
                block, w = weighted(x, beams, 0, sample_format, batch)
                self.assert_close(np.ravel(run(block, *ports(x, sample_format), out=C)),
                                  np.einsum("bapc,patc->btpc", w, x).ravel())

    def test_powers_are_the_weighted_visibilities(self):
        for polarisations, batch in by_size([(2, 0), (2, 3)], [(1, 16)]):
            x = random_samples((polarisations, 3, 43, 5), "cf32")
            block, w = weighted(x, 3, 10, max_batch=batch)
            v = run(cldsp.xengine(3, polarisations, 5, 10, full_matrix=True), *ports(x, "cf32"))
            sums = np.einsum("kapc,icabpq,kbqc->pqkic", w,
                             v.reshape(4, 5, 3, 3, polarisations, polarisations), w.conj())
            parts = [sums[0, 0].real] if polarisations == 1 else [
                sums[0, 0].real, sums[1, 1].real, sums[0, 1].real, sums[0, 1].imag]
            self.assert_close(run(block, *ports(x, "cf32"), out=F),
                              np.stack(parts, 2).reshape(3, -1))

    def test_the_first_antennas_tags_reach_each_beam_once(self):
        x = random_samples((2, 3, 43, 5), "cf32")
        sinks = support.run_to_sinks(weighted(x, 3, 10)[0], *ports(x, "cf32"), out=F,
                                     tags=[support.tag(19)])
        self.assertEqual(list(map(support.tags_of, sinks)), [[(1, "mark", "19")]] * 3)

    def test_weights_start_as_one_and_bad_ones_change_nothing(self):
        block, x = cldsp.beamformer(3, 2, 5, 3), random_samples((2, 3, 4, 5), "cf32")
        for cause, w in ((r"shape \(3, 2, 3, 5\).*\(3, 3, 2, 5\)", np.ones((3, 2, 3, 5))),
                         ("number of weights is 4", [1] * 4),
                         ("beam 2 for antenna 2 is nan", [1] * 89 + [np.nan])):
            self.assert_refused(cause, block.set_weights, w)
        self.assert_close(run(block, *ports(x, "cf32"))[2], x.sum(1).swapaxes(0, 1).ravel())
        self.assert_refused("number of weights", cldsp.beamformer, 512, 2, 4096, 1024)


if __name__ == "__main__":
    support.main()
