# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp.pipeline against stock's flowgraphs and NumPy."""

import os
import signal
import tempfile
import threading

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr

import cases
import support
from qa_twins import ITEMS, ONE_INPUT, Twin, ports
from support import convolve, noise
from table import BLOCKS

TAPS = noise(37, np.float32).tolist()


def in_calls(chain, arrays, ends):
    """The outputs, joined, of calls that end at those items."""
    made = [chain(*(each[first:end] for each in arrays))
            for first, end in zip([0, *ends], [*ends, None])]
    return [np.concatenate(each) for each in (zip(*made) if isinstance(made[0], tuple) else [made])]


class qa_every_twin(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def check(self, twin, arguments):
        ours, other = (twin.ours(*arguments.values()) for _ in range(2))
        expected = [values for values, _ in twin.run(other)]
        chain = cldsp.pipeline(ours, outputs=len(expected))
        signature, arrays = ours.input_signature(), []
        for port in ports(signature)[:1 if twin.block.name in ONE_INPUT else None]:
            kind = twin.inputs[min(port, len(twin.inputs) - 1)]
            vlen = signature.sizeof_stream_item(port) // np.dtype(support.DTYPES[kind]).itemsize
            values = support.stimulus(kind, ITEMS * vlen, port).reshape(ITEMS, vlen)
            is_signed = kind == "byte" and "char_to" in twin.name and "uchar" not in twin.name
            arrays.append(values.view(np.int8) if is_signed else values)
        for ends in [], [0, 1, 2, 50, 50, ITEMS - 3]:
            made = (in_calls(chain, arrays, ends) if arrays else
                    [np.concatenate([chain(int(each)) for each in np.diff([0, *ends, ITEMS])])])
            for actual, wanted in zip(made, expected):
                actual = actual.view(np.uint8) if actual.dtype == np.int8 else actual
                self.assert_close(actual.reshape(-1, wanted.shape[1]), wanted,
                                  twin.block.stock.tolerance)
            chain.reset()

    def test_whole_and_in_calls_after_a_reset(self):
        """qa_twins compares the same flowgraphs with stock's."""
        twins = [Twin(block, name, values) for block in BLOCKS
                 if block.stock and block.on_device and not block.by_hand
                 for name, values in support.sample(list(block.classes().items()))]
        twins = [each for each in twins if each.outputs and "probe" not in each.name]
        for twin in support.thinned(twins, 9):
            with self.subTest(twin.name):
                self.check(twin, cases.constructions(twin.block)[0])


class qa_chains(support.TestCase):
    def receiver(self):
        return [cldsp.multiply_const_cc(0.5j), cldsp.conjugate_cc(), cldsp.fir_filter_ccf(3, TAPS),
                cldsp.complex_to_mag_squared()]

    def test_a_chain_in_one_context_or_in_several(self):
        x = noise(support.LARGE_PRIME)
        expected = np.abs(convolve(np.conj(0.5j * x), TAPS)[::3][:len(x) // 3]) ** 2
        with cldsp.shared_context():
            shared = self.receiver()
        for chain in shared, self.receiver():
            [y] = in_calls(cldsp.pipeline(*chain), [x], [1, 8, 100])
            self.assertEqual(y.dtype, np.float32)
            self.assert_close(y, expected)
        self.assertEqual(shared[0].stats()["fused"], 2)
        self.assertEqual(shared[1].stats()["bytes_from_device"], 0)

    def test_arrays_of_every_layout_and_longer_than_a_launch(self):
        chain = cldsp.pipeline(cldsp.fir_filter_ccf(1, TAPS, max_batch=64))
        x = noise(2000)
        with tempfile.NamedTemporaryFile() as file:
            file.write(b"x" + x.tobytes())
            file.flush()
            for given in (x[::-3], x.astype(np.complex128), x.astype(">c8"), x[:, None], x[:0],
                          np.memmap(file.name, np.complex64, "r", 1), x.tolist()):
                chain.reset()
                self.assert_close(chain(given), convolve(np.ravel(given), TAPS))

    def test_several_ports_and_vectors(self):
        a, b, c = (noise(64, seed=seed) for seed in (1, 2, 3))
        with cldsp.shared_context():
            chain = cldsp.pipeline(cldsp.add_cc(), cldsp.stream_to_vector(8, 16),
                                   cldsp.fft_vcc(16, True, []), cldsp.complex_to_float(16))
        real, imaginary = chain(a, b, c)
        self.assert_close(real + 1j * imaginary, np.fft.fft((a + b + c).reshape(-1, 16)))

    @support.not_quick
    def test_blocks_that_are_no_twins_give_what_their_flowgraphs_do(self):
        source = """kernel void late(global const short* in, global float* out,
                                     global const float* last, global float* next, uint item_count)
                    {
                        const uint i = get_global_id(0);
                        out[i] = i == 0 ? last[0] : in[i - 1];
                        if (i == item_count - 1) next[0] = in[i];
                    }"""
        x, pairs = noise(600), noise(1200, np.int8).reshape(-1, 2)
        for make, given, kind, width in (
                (lambda: cldsp.kernel(source, "late", ["short"], ["float"], state=[7]),
                 [noise(600, np.int16)], np.float32, ()),
                (lambda: cldsp.power_spectrum_cf(16, [], 8, 3), [x], np.float32, (16,)),
                (lambda: cldsp.ddc_bank_ccf(4, TAPS, [0.1, -0.2], 1, vector_output=True), [x],
                 np.complex64, (2,)),
                (lambda: cldsp.f_engine(8, TAPS[:32], 1e6, 1e9, input_format="ci8"), [pairs],
                 np.complex64, (8,)),
                (lambda: cldsp.xengine(2, 1, 4, 10), [x.reshape(-1, 4), x[::-1].reshape(-1, 4)],
                 np.complex64, (3,))):
            with self.subTest(make().name()):
                expected = support.run(make(), *map(np.ravel, given), out=kind).reshape(-1, *width)
                chain = cldsp.pipeline(make())
                for ends in [], [1, 7, 100]:
                    [y] = in_calls(chain, given, ends)
                    self.assertEqual(y.dtype, kind)
                    self.assert_close(y, expected)
                    chain.reset()

    @support.only_full
    def test_large_results_stay_whole_while_their_memory_is_used_again(self):
        chain, x = cldsp.pipeline(cldsp.conjugate_cc()), noise(1 << 21)
        kept = [chain(x + each)[::1 + each % 2] if each % 3 else len(chain(x)) for each in range(8)]
        for each in 1, 2, 4, 5, 7:
            self.assert_close(kept[each], np.conj(x + each)[::1 + each % 2], 0)

    def test_setters_and_messages_between_calls(self):
        gain, rotator = cldsp.multiply_const_cc(1), cldsp.rotator_cc(0)
        smoother = cldsp.fir_filter_ccf(1, [1, 1])
        chain, x = cldsp.pipeline(gain, smoother, rotator), noise(200)
        chain(x[:100])
        gain.set_k(2)
        smoother.set_taps([0, 1])
        rotator.to_basic_block()._post(pmt.intern("cmd"), pmt.to_pmt({"inc": 0.1}))
        self.assert_close(chain(x[100:]),
                          np.r_[x[99], 2 * x[100:-1]] * np.exp(0.1j * np.arange(100)))

    def test_head_drops_the_rest(self):
        with cldsp.shared_context():
            chain = cldsp.pipeline(cldsp.conjugate_cc(), cldsp.head(8, 10))
        x = noise(100)
        self.assert_close(in_calls(chain, [x], [4, 50])[0], np.conj(x[:10]))

    def test_a_block_serves_what_took_it_last(self):
        block, x = cldsp.fir_filter_ccf(1, TAPS), noise(100)
        first, second = cldsp.pipeline(block), cldsp.pipeline(block)
        self.assertRaisesRegex(RuntimeError, "another pipeline.*reset", first, x)
        self.assert_close(support.run(block, x), convolve(x, TAPS))
        self.assertRaisesRegex(RuntimeError, "flowgraph", second, x)
        first.reset()
        self.assert_close(first(x), convolve(x, TAPS))
        graph = gr.top_block()
        graph.connect(blocks.null_source(8), block, blocks.null_sink(8))
        with support.running(graph):
            self.assert_refused("running flowgraph", cldsp.pipeline, block)

    def test_wrong_arrays_leave_the_stream_alone(self):
        chain, x = cldsp.pipeline(cldsp.fir_filter_ccf(1, TAPS)), noise(100)
        begun = chain(x[:50])
        for error, pattern, given in (
                (TypeError, r"complex64 of shape \(n,\).*int16 of shape \(4,\)",
                 [np.ones(4, "i2")]),
                (TypeError, "complex64.*float32", [x.real]),
                (ValueError, r"\(n,\).*\(2, 50\)", [x.reshape(2, 50)]),
                (TypeError, "1 arrays.*given 2", [x, x])):
            self.assertRaisesRegex(error, pattern, chain, *given)
        self.assert_close(np.r_[begun, chain(x[50:])], convolve(x, TAPS))
        self.assert_refused("one length", cldsp.pipeline(cldsp.multiply_cc()), x, x[1:])

    def test_wrong_chains(self):
        self.assert_refused("at least one", cldsp.pipeline)
        self.assert_refused("4 bytes.*takes items of 8", cldsp.pipeline, cldsp.complex_to_mag(),
                            cldsp.conjugate_cc())
        self.assert_refused("twice", cldsp.pipeline, *[cldsp.conjugate_cc()] * 2)
        self.assertRaisesRegex(TypeError, "block 1 .* conjugate_cc", cldsp.pipeline,
                               blocks.conjugate_cc())

    @support.not_small
    def test_another_thread_runs_and_ctrl_c_ends_a_long_call(self):
        block = cldsp.fir_filter_ccf(1 << 12, TAPS)
        chain, ended = cldsp.pipeline(block), threading.Event()

        def interrupt():
            while block.stats()["calls"] < 2 and not ended.wait(0.001):
                pass
            os.kill(os.getpid(), signal.SIGINT)

        threading.Thread(target=interrupt).start()
        with self.assertRaises(KeyboardInterrupt):
            self.addCleanup(ended.set)
            chain(np.broadcast_to(np.complex64(1), 1 << 38))
        self.assert_close(chain(np.ones(1 << 12, np.complex64)), [TAPS[0]])


if __name__ == "__main__":
    support.main()
