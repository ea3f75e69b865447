# SPDX-License-Identifier: GPL-3.0-or-later
"""xengine."""

import os

import numpy as np
from gnuradio import cldsp

import support
from support import by_size, noise, run

C = np.complex64


def random_samples(shape, sample_format):
    """Complex values indexed [polarisation, antenna, time, channel], extremes included."""
    count = int(np.prod(shape))
    if sample_format == "cf32":
        return support.wide(noise(count)).reshape(shape)
    parts = noise(2 * count, np.int8) >> (4 if sample_format == "ci4" else 0)
    return (parts[:count] + 1j * parts[count:]).reshape(shape)


def ports(x, sample_format):
    if sample_format == "cf32":
        return [each.astype(C) for polarisation in x for each in polarisation]
    parts = np.stack([x.real, x.imag], -1).astype(np.int8)
    if sample_format == "ci8":
        return [each for polarisation in parts for each in polarisation]
    return list(np.moveaxis(parts[..., 0] << 4 | parts[..., 1] & 15, 0, -1))


def visibilities(x, integration, full_matrix):
    """Doubles hold these sums exactly for the integer formats."""
    polarisations, antennas, steps, channels = x.shape
    count = steps // integration
    x = x[:, :, :count * integration].reshape(polarisations, antennas, count, integration, channels)
    rows = x.transpose(2, 4, 1, 0, 3).reshape(
        count, channels, antennas * polarisations, integration)
    matrix = (rows @ rows.conj().swapaxes(2, 3)).reshape(
        count, channels, antennas, polarisations, antennas, polarisations).swapaxes(3, 4)
    a, b = np.tril_indices(antennas)
    return (matrix if full_matrix else matrix[:, :, a, b]).ravel()


class qa_xengine(support.TestCase):
    def check(self, x, integration, sample_format, full_matrix=False, max_batch=0):
        polarisations, antennas, _, channels = x.shape
        block = cldsp.xengine(antennas, polarisations, channels, integration, sample_format,
                              full_matrix, max_batch=max_batch)
        actual = run(block, *ports(x, sample_format), out=C)
        expected = visibilities(x, integration, full_matrix)
        if sample_format == "cf32":
            self.assert_close(actual, expected)
        else:
            np.testing.assert_array_equal(actual, expected.astype(C))
        return actual

    def test_formula(self):
        # Polarisations, antennas, steps, channels; and the integration.
        shapes = by_size(small=[((1, 1, 3, 1), 1), ((2, 3, 75, 2), 37), ((1, 5, 4, 3), 5)],
                         medium=[((2, 9, 700, 5), 333), ((1, 67, 130, 3), 64)],
                         full=[((2, 70, 100, 4), 50)])
        for shape, integration in shapes:
            for sample_format in ("cf32", "ci8", "ci4"):
                x = random_samples(shape, sample_format)
                # A small batch splits each integration over several launches.
                for full_matrix, max_batch in ((False, 0), (False, 17), (True, 0), (True, 17)):
                    with self.subTest(sample_format, shape=shape, full=full_matrix, n=max_batch):
                        self.check(x, integration, sample_format, full_matrix, max_batch)

    def test_autocorrelations_are_exactly_hermitian(self):
        self.assertEqual(run(cldsp.xengine(1, 1, 1, 1), np.array([0.1 + 0.7j], C))[0].imag, 0)
        x = random_samples((2, 3, 75, 2), "cf32")
        for max_batch in (0, 17):
            matrix = self.check(x, 37, "cf32", True, max_batch).reshape(-1, 3, 3, 2, 2)
            np.testing.assert_array_equal(matrix, matrix.transpose(0, 2, 1, 4, 3).conj())
            own = self.check(x, 37, "cf32", False, max_batch).reshape(-1, 6, 2, 2)[:, [0, 2, 5]]
            np.testing.assert_array_equal(own, own.swapaxes(2, 3).conj())

    @support.only_full
    def test_512_antennas(self):
        self.check(random_samples((2, 512, 40, 1), "ci4"), 40, "ci4")

    @support.not_small
    def test_integer_sums_are_exact_past_32_bits(self):
        for antennas in (1, 16):  # The second is enough for tensor cores.
            x = np.full((1, antennas, 65536, 1), -128 - 128j)
            self.assertEqual(self.check(x, 65536, "ci8")[0], 2 ** 31)

    @support.only_full
    def test_long_float_integration(self):
        self.check(np.full((1, 1, 1_000_003, 1), complex(C(0.3 + 0.1j))), 1_000_003, "cf32")

    @support.only_full
    def test_33_antennas_by_1024_channels(self):
        x = np.broadcast_to(np.arange(1, 34).reshape(1, 33, 1, 1) + 0j, (1, 33, 16, 1024))
        a, b = np.tril_indices(33)
        for sample_format in ("cf32", "ci8"):
            np.testing.assert_array_equal(self.check(x, 16, sample_format),
                                          np.tile(16 * (a + 1) * (b + 1), 1024))

    @support.not_small
    def test_effelsberg_sums(self):
        raw = np.fromfile(support.recording("effelsberg.dada"), np.int8, offset=4096).reshape(-1, 4)
        result = run(cldsp.xengine(1, 2, 1, 16000, "ci8"), raw[:, :2], raw[:, 2:], out=C)
        self.assertEqual(result.tolist(), [328042, 5091 - 3187j, 5091 + 3187j, 295054])

    def test_tags(self):
        inputs = ports(random_samples((1, 2, 35, 3), "ci8"), "ci8")
        block = cldsp.xengine(2, 1, 3, 10, "CI8", max_batch=4)
        [sink] = support.run_to_sinks(block, *inputs, out=C,
                                      tags=[support.tag(19), support.tag(31)])
        self.assertEqual(support.tags_of(sink),
                         [(0, "first_sample", "0"), (3, "first_sample", "10"),
                          (3, "mark", "19"), (6, "first_sample", "20")])

    def test_tensor_cores_only_where_they_can_be(self):
        block = cldsp.xengine(16, 2, 1, 1, "ci8")
        if block.device_name().startswith("NVIDIA H"):  # Hopper is known to have them.
            self.assertEqual(block.uses_tensor_cores(), os.environ.get("CLDSP_KERNELS") != "cpu")
        elif not block.device_name().startswith("NVIDIA"):  # Mesa has the name in brackets.
            self.assertFalse(block.uses_tensor_cores())
        self.assertFalse(cldsp.xengine(16, 2, 1, 1, "cf32").uses_tensor_cores())

    def test_shape_too_large_is_refused_with_its_size(self):
        with self.assertRaisesRegex(RuntimeError, r"this shape needs \d+ MiB.* 525312 MiB"):
            cldsp.xengine(512, 2, 65536, 1000, "ci8")

    def test_bad_arguments(self):
        self.assert_refused("num_antennas is 513", cldsp.xengine, 513, 1, 1, 1)
        self.assert_refused("num_polarizations is 3", cldsp.xengine, 2, 3, 1, 1)
        self.assert_refused("num_channels is 0", cldsp.xengine, 2, 1, 0, 1)
        self.assert_refused("integration is 0", cldsp.xengine, 2, 1, 1, 0)
        self.assert_refused('"ci16"', cldsp.xengine, 2, 1, 1, 1, "ci16")


if __name__ == "__main__":
    support.main()
