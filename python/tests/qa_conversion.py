# SPDX-License-Identifier: GPL-3.0-or-later
"""Rounding and clipping, sums, peaks and tables, where noise would not show a mistake."""

import numpy as np
import pmt
from gnuradio import blocks, cldsp, digital, gr

import support
from live import run_with_change, send
from support import LARGE_PRIME, noise, run

F, C = np.float32, np.complex64
EDGES = np.tile(F([0.5, 1.5, 2.5, -0.5, -1.5, 127.5, -128.6, 254.5, 255.5, 300, 32767.5, 4e4, -4e4,
                   3e9, -3e9, -0.0]), 8)


class qa_conversion(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def assert_as_stock(self, module, name, arguments, *inputs, **options):
        np.testing.assert_array_equal(*(run(getattr(owner, name)(*arguments), *inputs, **options)
                                        for owner in (cldsp, module)))

    def test_rounding_and_clipping(self):
        for kind, dtype in ("char", np.uint8), ("uchar", np.uint8), ("short", np.int16), (
                "int", np.int32):
            with self.subTest(kind):
                self.assert_as_stock(blocks, f"float_to_{kind}", (), EDGES, out=dtype)
                if kind in ("char", "short"):
                    self.assert_as_stock(blocks, f"complex_to_interleaved_{kind}", (),
                                         EDGES.view(C), out=dtype)
        self.assert_as_stock(digital, "binary_slicer_fb", (), np.append(EDGES, F([0, np.nan])),
                             out=np.uint8)
        self.assert_as_stock(blocks, "abs_ff", (), EDGES)
        self.assert_close(run(cldsp.int_to_float(), np.int32([-2 ** 31, 2 ** 31 - 1]), out=F),
                          [-2 ** 31, 2 ** 31])

    def test_unsigned_bytes_with_a_scale_and_a_bias(self):
        block = cldsp.float_to_uchar(2, 0.5, 3)
        for scale, bias in (0.5, 3), (-2, 128):
            np.testing.assert_array_equal(run(block, EDGES, out=np.uint8),
                                          np.clip(np.rint(EDGES * scale + bias), 0, 255))
            self.assertEqual((block.scale(), block.bias()), (scale, bias))
            block.set_scale(-2)
            block.set_bias(128)

    def test_optional_ports(self):
        x = noise(37)
        self.assert_close(run(cldsp.complex_to_float(), x, out=F), x.real, 0)
        self.assert_close(run(cldsp.float_to_complex(), x.real.copy(), out=C), x.real + 0j, 0)

    def test_sums_of_any_length(self):
        for length, vlen, batch in support.by_size([(1, 1, 0), (70, 1, 33), (3, 5, 0)],
                                                   [(9001, 1, 0), (1000, 3, 700)],
                                                   [(10 ** 6, 1, 0)]):
            with self.subTest(length=length, vlen=vlen, batch=batch):
                x = 1 + noise(LARGE_PRIME // vlen * vlen)
                whole = len(x) // (length * vlen) * length * vlen
                self.assert_close(run(cldsp.integrate_cc(length, vlen, max_batch=batch), x),
                                  support.wide(x[:whole]).reshape(-1, length, vlen).sum(1).ravel())

    def test_a_sum_goes_on_when_its_length_changes(self):
        block = cldsp.integrate_ff(4)
        self.assert_close(run_with_change(block, np.ones(20, F), lambda: block.set_decimation(6)),
                          [4, 4, 6, 6])

    def test_the_first_of_equal_peaks_wins(self):
        for vlen in support.by_size([1, 50], [3000]):
            inputs = [np.round(3 * noise(7 * vlen, F, seed)) for seed in range(3)]
            inputs[0][0] = inputs[1][vlen + vlen // 2] = np.nan
            with self.subTest(vlen=vlen):
                self.assert_as_stock(blocks, "argmax_fs", (vlen,), *inputs, out=np.int16)
                self.assert_as_stock(blocks, "max_ff", (vlen,), *inputs)
                self.assert_as_stock(blocks, "max_ff", (vlen, vlen), *inputs)
        self.assert_refused("must be 1 or vlen", cldsp.max_ff, 4, 2)

    def test_a_matrix_by_message(self):
        block = cldsp.multiply_matrix_ff([[1], [2]])
        self.assertFalse(block.set_A([[1, 2]]))
        self.assert_refused("one length", cldsp.multiply_matrix_cc, [[1], [1, 2]])
        block = cldsp.multiply_matrix_cc([[1]])
        rows = pmt.make_tuple(pmt.init_c32vector(1, [2j]))
        y = run_with_change(block, np.ones(4, C),
                            lambda: send(block, "set_A", rows, lambda: block.get_A() == [[2j]]))
        self.assert_close(y, [1, 1, 2j, 2j])

    def test_symbols_change_at_a_tag(self):
        tags = [support.tag(3, "set_symbol_table", pmt.init_f32vector(2, [7, 8]))]
        self.assert_close(run(cldsp.chunks_to_symbols_bf([-1, 1]), np.uint8([0, 1, 2, 0, 1, 255]),
                              out=F, tags=tags), [-1, 1, 0, 7, 8, 0])

    def test_vector_constants_keep_their_number(self):
        self.assert_refused("constants is 3", cldsp.add_const_vff([1, 2]).set_k, [1, 2, 3])
        self.assert_refused("constants is 0", cldsp.multiply_const_vcc, [])

    def test_no_tags_where_the_user_wants_none(self):
        block = cldsp.keep_one_in_n(4, 2)
        block.set_tag_propagation_policy(gr.TPP_DONT)
        [sink] = support.run_to_sinks(block, noise(9, F), tags=[support.tag(3)])
        self.assertEqual(support.tags_of(sink), [])


if __name__ == "__main__":
    support.main()
