# SPDX-License-Identifier: GPL-3.0-or-later
"""costas_loop_cc."""

import numpy as np
import pmt
from gnuradio import cldsp, digital, gr

import support
from support import LARGE_PRIME, noise, run

C, F = np.complex64, np.float32
GETTERS = ("get_loop_bandwidth", "get_damping_factor", "get_alpha", "get_beta", "get_frequency",
           "get_phase", "get_min_freq", "get_max_freq", "error")


def psk(count, order, radians_per_sample=0.01):
    """Noisy symbols on a carrier, starting near where a loop of that order locks."""
    symbols = np.random.default_rng(order).integers(0, order, count) + (order > 2) / 2
    angles = 2 * np.pi * symbols / order + 0.1 + radians_per_sample * np.arange(count)
    return (np.exp(1j * angles) + 0.05 * noise(count)).astype(C)


def traced(block, x, outputs=4, tags=()):
    """The samples, then the first of frequency, phase and error."""
    graph = gr.top_block()
    support.feed(graph, block, [x], tags)
    sinks = [support.sink(F if port else C) for port in range(outputs)]
    for port, each in enumerate(sinks):
        graph.connect((block, port), each)
    graph.run()
    graph.disconnect_all()
    return [np.array(each.data()) for each in sinks]


def model(x, bandwidth, order):
    """The loop of order 2 or 4 in double precision."""
    divisor = 1 + np.sqrt(2) * bandwidth + bandwidth**2
    alpha, beta = np.sqrt(8) * bandwidth / divisor, 4 * bandwidth**2 / divisor
    phase = frequency = 0
    for sample in support.wide(x):
        y = sample * np.exp(-1j * phase)
        error = (y.real * y.imag if order == 2
                 else np.sign(y.real) * y.imag - np.sign(y.imag) * y.real)
        error = np.clip(error, -1, 1)
        frequency += beta * error
        phase += frequency + alpha * error
        yield y


class qa_costas_loop(support.TestCase):
    def assert_same_traces(self, ours, theirs):
        self.assertEqual(len(ours), len(theirs))
        for port, (actual, expected) in enumerate(zip(ours, theirs)):
            if port == 2:  # Rounding decides on which sample a phase wraps.
                self.assertLessEqual(np.max(np.abs(actual)), F(2 * np.pi))
                actual, expected = np.exp(1j * actual), np.exp(1j * expected)
            self.assert_close(actual, expected, full_scale=1)

    def test_every_order_and_output_is_stock(self):
        for order in (2, 4, 8):
            with self.subTest(order=order):
                x = psk(min(LARGE_PRIME, 20011), order, -0.01)
                self.assert_same_traces(*(traced(module.costas_loop_cc(0.06, order), x)
                                          for module in (cldsp, digital)))

    def test_soft_decisions_and_noise_port_are_stock(self):
        # Short, since rounding at a step of the tanh table would part the two.
        for order in (2, 4, 8):
            with self.subTest(order=order):
                results = []
                for module in (cldsp, digital):
                    block = module.costas_loop_cc(0.06, order, True)
                    for message in (pmt.from_double(-4), pmt.intern("ignored")):
                        block.to_basic_block()._post(pmt.intern("noise"), message)
                    results.append(traced(block, psk(61, order)))
                self.assert_same_traces(*results)

    def test_formula_with_a_narrow_loop(self):
        for order in (2, 4):
            x = psk(211, order, 0)
            self.assert_close(run(cldsp.costas_loop_cc(3e-4, order), x),
                              list(model(x, 3e-4, order)), 2e-6)

    def test_locks(self):
        block = cldsp.costas_loop_cc(0.06, 2)
        y = run(block, psk(LARGE_PRIME, 2))
        self.assertEqual(len(y), LARGE_PRIME)
        self.assertLess(np.max(np.abs(y[150:].imag)), 0.15)
        self.assertAlmostEqual(block.get_frequency(), 0.01, delta=0.005)

    def test_same_bits_however_it_is_cut(self):
        x = noise(211)
        whole = run(cldsp.costas_loop_cc(0.1, 4), x)
        for batch in (0, 1, 50):
            block = cldsp.costas_loop_cc(0.1, 4, max_batch=batch)
            np.testing.assert_array_equal(run(block, x), whole)

    def test_only_connected_outputs_come_back(self):
        x = psk(100, 4)
        everything = traced(cldsp.costas_loop_cc(0.06, 4), x)
        for outputs in (1, 2, 3):
            block = cldsp.costas_loop_cc(0.06, 4)
            self.assert_same_traces(traced(block, x, outputs), everything[:outputs])
            self.assertEqual(block.stats()["bytes_from_device"], 100 * (4 + 4 * outputs))

    def test_phase_estimates_are_stock(self):
        tags = [support.tag(offset, "phase_est", pmt.from_double(phase))
                for offset, phase in ((0, 0.2), (50, 3.7), (51, 0.6), (210, -1))]
        ours, theirs = (traced(module.costas_loop_cc(0.06, 2), psk(211, 2), tags=tags)
                        for module in (cldsp, digital))
        self.assert_same_traces(ours, theirs)

    def test_recovers_from_bad_samples_and_estimates(self):
        x = psk(211, 2)
        x[3] = np.nan
        tags = [support.tag(9, "phase_est", bad) for bad in (pmt.PMT_T, pmt.from_double(np.inf))]
        y = run(cldsp.costas_loop_cc(0.06, 2), x, tags=tags)
        self.assertLess(np.max(np.abs(y[150:].imag)), 0.15)

    def test_setters_and_getters_are_stock(self):
        pair = [module.costas_loop_cc(0.06, 4) for module in (cldsp, digital)]
        for setter, value in (("loop_bandwidth", 0.1), ("damping_factor", 0.9), ("alpha", 0.2),
                              ("beta", 0.01), ("max_freq", 0.005), ("min_freq", -0.25),
                              ("frequency", 3), ("frequency", -3), ("phase", 6.4)):
            for block in pair:
                getattr(block, "set_" + setter)(value)
            self.assert_close(*([getattr(block, name)() for name in GETTERS] for block in pair))
        self.assert_same_traces(*(traced(block, psk(101, 4)) for block in pair))
        self.assert_close(*([getattr(block, name)() for name in GETTERS] for block in pair))

    def test_bad_arguments(self):
        self.assert_refused("costas_loop_cc: order is 3", cldsp.costas_loop_cc, 0.1, 3)
        self.assert_refused("bandwidth is -1", cldsp.costas_loop_cc, -1, 2)
        block = cldsp.costas_loop_cc(0.5, 2)
        before = [getattr(block, name)() for name in GETTERS]
        self.assert_refused("damping factor is 0", block.set_damping_factor, 0)
        self.assert_refused("alpha is 2, but must be from 0 to 1", block.set_alpha, 2)
        self.assert_refused("frequency is nan", block.set_max_freq, np.nan)
        self.assertEqual([getattr(block, name)() for name in GETTERS], before)


if __name__ == "__main__":
    support.main()
