# SPDX-License-Identifier: GPL-3.0-or-later
"""Every element-wise block against NumPy and against its stock twin, from one table."""

from functools import reduce
from typing import Callable, NamedTuple

import numpy as np
from gnuradio import analog, blocks, cldsp

import support
from support import LARGE_PRIME, LENGTHS, noise, run, wide
from table.model import ROUGH

C, F, I = np.complex64, np.float32, np.int32  # noqa: E741


class Row(NamedTuple):
    name: str
    arguments: tuple
    inputs: list
    out: type
    formula: Callable
    stock_tolerance: float = support.TOLERANCE


def pairs(x):
    x = x[:len(x) // 2 * 2]
    return x[0::2] + 1j * x[1::2]


def phase_steps(x):
    return np.angle(x * np.conj(np.concatenate([[0], x[:-1]])) + 0.0)[:len(x)]


def arithmetic(suffix, dtype, k):
    return [
        Row("multiply" + suffix, (), [dtype] * 3, dtype, lambda a, b, c: a * b * c),
        Row("add" + suffix, (), [dtype] * 2, dtype, lambda a, b: a + b),
        Row("sub" + suffix, (), [dtype] * 3, dtype, lambda a, b, c: a - b - c),
        Row("multiply_const" + suffix, (k,), [dtype], dtype, lambda a: a * k),
        Row("add_const" + suffix, (k,), [dtype], dtype, lambda a: a + k),
    ]


TABLE = [
    *arithmetic("_cc", C, 0.5 - 2j),
    *arithmetic("_ff", F, -1.25),
    *arithmetic("_ii", I, -618),
    Row("multiply_conjugate_cc", (), [C, C], C, lambda a, b: a * np.conj(b)),
    Row("conjugate_cc", (), [C], C, np.conj),
    Row("nlog10_ff", (10, 1, 3), [F], F,
        lambda a: 10 * np.log10(np.maximum(a, np.finfo(F).tiny)) + 3),
    Row("complex_to_mag", (), [C], F, np.abs),
    Row("complex_to_mag_squared", (), [C], F, lambda a: np.abs(a) ** 2),
    Row("complex_to_arg", (), [C], F, np.angle, ROUGH),
    Row("complex_to_magphase", (), [C], F, lambda a: [np.abs(a), np.angle(a)], ROUGH),
    Row("magphase_to_complex", (), [F, F], C, lambda a, b: a * np.exp(1j * b)),
    Row("interleaved_short_to_complex", (), [np.int16], C, pairs),
    Row("interleaved_short_to_complex", (False, True, 32768), [np.int16], C,
        lambda a: 1j * np.conj(pairs(a)) / 32768),
    Row("interleaved_char_to_complex", (False, 127), [np.int8], C, lambda a: pairs(a) / 127),
    Row("interleaved_uchar_to_complex", (), [np.uint8], C, lambda a: pairs((a - 127.5) / 127.5)),
    Row("quadrature_demod_cf", (1.5,), [C], F, lambda a: 1.5 * phase_steps(a), ROUGH),
]


def signals(row, length):
    return [noise(length, dtype, seed) for seed, dtype in enumerate(row.inputs)]


class qa_elementwise(support.TestCase):
    def check(self, row, block, length, **options):
        inputs = signals(row, length)
        actual = run(block, *inputs, out=row.out, **options)
        if row.out == I:  # Exact, and wrapping
            np.testing.assert_array_equal(actual, row.formula(*inputs).astype(I))
        else:
            self.assert_close(actual, row.formula(*map(wide, inputs)))

    def test_formula_at_every_length_and_cut(self):
        for row in TABLE:
            block = getattr(cldsp, row.name)(*row.arguments)
            for length, cut in [*((length, None) for length in LENGTHS), (101, 1), (101, 7)]:
                with self.subTest(row.name, length=length, cut=cut):
                    self.check(row, block, length, cut=cut)

    @support.not_small
    def test_stock_values_and_tags(self):
        tags = [support.tag(offset) for offset in (0, 1, 500, 1003)]
        for row in TABLE:
            twin = getattr(blocks, row.name, None) or getattr(analog, row.name, None)
            if row.name == "interleaved_uchar_to_complex":
                continue  # Our own
            with self.subTest(row.name):
                ours, stock = (
                    support.run_to_sinks(make(*row.arguments), *signals(row, 1010), out=row.out,
                                         tags=tags)
                    for make in (getattr(cldsp, row.name), twin))
                for mine, theirs in zip(ours, stock):
                    self.assert_close(mine.data(), theirs.data(), row.stock_tolerance)
                    self.assertEqual(support.tags_of(mine), support.tags_of(theirs))

    def test_vectors(self):
        for row in TABLE:
            make = getattr(cldsp, row.name)
            if "vlen" in make.__init__.__doc__:
                with self.subTest(row.name):
                    block = make(10, 3, 3) if row.name == "nlog10_ff" else make(*row.arguments, 3)
                    self.check(row, block, 3 * 37)

    def test_vector_input_takes_pairs_as_items(self):
        for make, dtype in ((cldsp.interleaved_short_to_complex, np.int16),
                            (cldsp.interleaved_char_to_complex, np.int8)):
            x = noise(74, dtype)
            block = make(True)
            self.assertEqual(block.input_signature().sizeof_stream_item(0), 2 * x.itemsize)
            np.testing.assert_array_equal(run(block, x, out=C), pairs(wide(x)))

    def test_packed_samples_cross_the_bus_packed(self):
        block = cldsp.interleaved_uchar_to_complex()
        run(block, noise(200, np.uint8), out=C)
        self.assertEqual(block.stats()["bytes_to_device"], 200)

    def test_one_block_takes_1_then_64_then_2_inputs(self):
        block = cldsp.add_ff()
        for count in (1, 64, 2):
            inputs = [noise(min(LARGE_PRIME, 5003), F, seed) for seed in range(count)]
            self.assert_close(run(block, *inputs), reduce(np.add, map(wide, inputs)))

    def test_shortest_input_ends_the_stream(self):
        a, b = noise(100), noise(37)
        self.assert_close(run(cldsp.multiply_cc(), a, b), wide(a[:37]) * b)

    def test_setters(self):
        x = noise(37)
        scale = cldsp.multiply_const_cc(1)
        scale.set_k(2j)
        self.assertEqual(scale.k(), 2j)
        self.assert_close(run(scale, x), 2j * x)

        demodulator = cldsp.quadrature_demod_cf(1)
        demodulator.set_gain(3)
        self.assertEqual(demodulator.gain(), 3)
        self.assert_close(run(demodulator, x, out=F), 3 * phase_steps(wide(x)))

        unpacker = cldsp.interleaved_short_to_complex()
        unpacker.set_swap(True)
        unpacker.set_scale_factor(4)
        self.assert_refused("scale_factor", unpacker.set_scale_factor, 0)
        self.assertEqual(run(unpacker, np.array([4, 8], np.int16), out=C).tolist(), [2 + 1j])

    def test_tiny_gains_keep_their_precision(self):
        x = noise(101)
        self.assert_close(run(cldsp.quadrature_demod_cf(4e-7), x, out=F),
                          4e-7 * phase_steps(wide(x)), 1e-6)
        self.assert_close(run(cldsp.nlog10_ff(4e-7), np.abs(x)),
                          4e-7 * np.log10(wide(np.abs(x))), 1e-6)

    def test_angle_of_any_zero_is_zero(self):
        zeros = np.array([complex(re, im) for re in (0.0, -0.0) for im in (0.0, -0.0)], C)
        self.assertEqual(run(cldsp.complex_to_arg(), zeros, out=F).tolist(), [0] * 4)
        self.assertEqual(run(cldsp.quadrature_demod_cf(1), np.array([-1 - 1j], C), out=F)[0], 0)

    def test_angle_all_round_the_circle_at_any_level(self):
        circle = np.exp(1j * np.linspace(-3.14159, 3.14159, 1001))
        x = np.concatenate([circle * 1e-30, circle, circle * 1e30,
                            [1 + 1j, -1 + 1j, 1j, -1j, -1, complex(np.inf, np.inf)]]).astype(C)
        np.testing.assert_allclose(run(cldsp.complex_to_arg(), x, out=F), np.angle(wide(x)),
                                   rtol=0, atol=4e-7)
        unknown = np.array([complex(np.nan, 1), complex(1, np.nan)], C)
        self.assertEqual(run(cldsp.complex_to_arg(), unknown, out=F).tolist(), [0, 0])

    def test_the_logarithm_of_anything_is_finite(self):
        limits = np.finfo(F)
        self.assert_close(run(cldsp.nlog10_ff(), F([np.nan, -np.nan, np.inf, -np.inf, -1, 0, 10])),
                          np.log10([limits.max] * 3 + [limits.tiny] * 3 + [10]))

    def test_bad_arguments(self):
        self.assert_refused("cldsp.multiply_cc: vlen is 0", cldsp.multiply_cc, 0)
        self.assert_refused("cldsp.add_ff: max_batch is -1", cldsp.add_ff, max_batch=-1)
        self.assert_refused("interleaved_char_to_complex: .*scale_factor",
                            cldsp.interleaved_char_to_complex, False, 0)


if __name__ == "__main__":
    support.main()
