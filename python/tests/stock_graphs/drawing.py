# SPDX-License-Identifier: GPL-3.0-or-later
"""Draws the flowgraph of a seed."""

import collections
import random
from fractions import Fraction

from .description import COUNT, DRIFT, ENDS, PLACES, ROUGH, SIZES, Graph, Node, completed

LENGTHS = [0, 1, 2, 7, 100, 100, 1001, 1001, 4096, 8191, 8193, 20011, 20011, 70001, 300007]
LONGEST = 1_500_000
FIRST_WIDE_SEED = 1_000_000  # From here on, flowgraphs have like chains side by side.

Stream = collections.namedtuple("Stream", "end kind rate length")


class Drawing:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.pick = lambda *choices: self.rng.choice(choices)
        self.nodes = []
        self.streams = []

    def add(self, text, inputs, kind=None, rate=1, flags=(), outputs=1, vlen=1):
        kind = kind or inputs[0].kind
        self.nodes.append(Node(text, [each.end for each in inputs], [(kind, vlen)] * outputs,
                               tuple(flags), self.pick(0, 0, 0, 0, 0, 1, 2)))
        made = [Stream((len(self.nodes) - 1, port), kind, inputs[0].rate * rate,
                       inputs[0].length * rate) for port in range(outputs)]
        if vlen == 1 and kind in "cf" and ROUGH not in flags:
            self.streams += made
        return made[0] if outputs == 1 else made

    def source(self, kind, length, rate=Fraction(1)):
        start = Stream(None, kind, rate, length)
        if self.rng.random() < 0.15:
            wave = self.pick("GR_COS_WAVE", "GR_CONST_WAVE")
            text, flags = f"analog.sig_source_{kind}(64, analog.{wave}, 3, 1)", (DRIFT,)
        else:
            text, flags = (f"source({kind!r}, {int(length)}, {len(self.nodes)}, "
                           f"{self.pick(0, 2, 5, 40)})"), ()
        self.nodes.append(Node(text, [], [(kind, 1)], flags, 0))
        start = start._replace(end=(len(self.nodes) - 1, 0))
        if flags:
            return self.add(f"blocks.head({SIZES[kind]}, {int(length)})", [start], flags=[ENDS])
        self.streams.append(start)
        return start

    def same_rate(self, s):
        pick, k, size = self.pick, s.kind, SIZES[s.kind]
        two, three = k * 2, k * 2 + "f"
        choices = [
            (f"blocks.multiply_const_{two}(0.7)",), (f"blocks.add_const_{two}(0.25)",),
            (f"filter.fir_filter_{three}(1, taps({pick(1, 9, 65, 300)}))",),
            (f"delayed(filter.fir_filter_{three}(1, taps(65)), 32)",),
            (f"filter.fft_filter_{three}(1, taps({pick(9, 65)}))", COUNT),
            (f"blocks.delay({size}, {pick(0, 1, 33, 1000, 5000)})",),
            (f"blocks.skiphead({size}, {pick(0, 1, 33, 1000)})",),
            (f"blocks.moving_average_{two}({pick(4, 50)}, 0.2)", DRIFT),
            (f"filter.dc_blocker_{two}(16, {pick(True, False)})", DRIFT),
            (f"filter.single_pole_iir_filter_{two}({pick(0.5, 0.05)})",),
            (f"analog.agc_{two}(1e-3, 0.5, 1)",),
            (f"blocks.copy({size})",), (f"blocks.throttle({size}, 2e7)",),
            (f"analog.agc2_{two}(1e-3, 1e-3, 0.5, 1)",), (f"blocks.selector({size}, 0, 0)",),
            (f"blocks.tag_gate({size})",), (f"blocks.mute_{two}(False)",),
            (f"blocks.head({size}, {pick(1, 50, 999, 10007)})", ENDS),
            (f"py_history({k!r}, {pick(2, 100, 3000)})",),
            (f"py_frames({k!r}, {pick(3, 64, 1000)})",), (f"py_sips({k!r}, 997)",),
        ]
        if k == "c":
            choices += [("blocks.conjugate_cc()",), ("blocks.rotator_cc(0.3)", DRIFT),
                        ("filter.fir_filter_ccc(1, taps(9, 'c'))",),
                        ("digital.fll_band_edge_cc(4, 0.35, 11, 0)",),
                        ("filter.freq_xlating_fir_filter_ccf(1, taps(9), 1, 8)", DRIFT)]
        else:
            choices += [("blocks.abs_ff()",),
                        ("filter.iir_filter_ffd([.2, .1], [1, -.6], False)",),
                        ("analog.rail_ff(-0.5, 0.5)",)]
        text, *flags = pick(*choices)
        return self.add(text, [s], flags=flags)

    def down(self, s, n):
        k, size = s.kind, SIZES[s.kind]
        text, *flags = self.pick(
            (f"filter.fir_filter_{k}{k}f({n}, taps({self.pick(9, 300)}))",),
            (f"filter.fft_filter_{k}{k}f({n}, taps(65))", COUNT),
            (f"blocks.keep_one_in_n({size}, {n})",), (f"blocks.integrate_{k}{k}({n})",),
            (f"blocks.keep_m_in_n({size}, 2, {2 * n}, 1)",),
            (f"filter.rational_resampler_{k}{k}f(1, {n})", COUNT),
            *[(f"filter.freq_xlating_fir_filter_ccf({n}, taps(65), 1, 8)", DRIFT)] * (k == "c"))
        return self.add(text, [s], rate=Fraction(1, n), flags=flags)

    def up(self, s, n):
        k = s.kind
        text, *flags = self.pick(
            (f"filter.interp_fir_filter_{k}{k}f({n}, taps({self.pick(9, 65)}))",),
            (f"blocks.repeat({SIZES[k]}, {n})",),
            (f"filter.rational_resampler_{k}{k}f({n}, 1)", COUNT),
            *[(f"filter.pfb_{name}_ccf({n}, taps(33))",)
              for name in ("interpolator", "synthesizer") * (k == "c")])
        return self.add(text, [s], rate=n, flags=flags)

    def resample(self, s):
        k = s.kind
        text, rate, *flags = self.pick(
            (f"filter.rational_resampler_{k}{k}f(3, 2)", Fraction(3, 2), COUNT),
            (f"filter.rational_resampler_{k}{k}f(2, 5, taps(65))", Fraction(2, 5), COUNT),
            (f"filter.pfb_arb_resampler_{k}{k}f(0.75, low_pass(32, 0.01), 32)", Fraction(3, 4),
             COUNT, PLACES, DRIFT),
            (f"filter.mmse_resampler_{k}{k}(0, 1.25)", Fraction(4, 5), COUNT, PLACES))
        return self.add(text, [s], rate=rate, flags=flags)

    def convert(self, s):
        text, *flags = self.pick(*[
            ("blocks.complex_to_real()",), ("blocks.complex_to_imag()",),
            ("blocks.complex_to_mag()",), ("blocks.complex_to_mag_squared()",),
            ("blocks.rms_cf(0.05)",)] if s.kind == "c" else [
            ("blocks.float_to_complex()",), ("filter.hilbert_fc(33)",),
            ("filter.filter_delay_fc(taps(9))",),
            ("filter.fir_filter_fcc(1, taps(9, 'c'))",)])
        return self.add(text, [s], kind="f" if s.kind == "c" else "c", flags=flags)

    def vectors(self, s):
        n, size = self.pick(8, 64, 1024), SIZES[s.kind]
        v = self.add(f"blocks.stream_to_vector({size}, {n})", [s], rate=Fraction(1, n), vlen=n)
        for _ in range(self.pick(0, 1, 2)):
            v = self.add(self.pick(
                f"blocks.multiply_const_{s.kind * 2}(0.5, {n})", f"blocks.copy({size * n})",
                f"blocks.delay({size * n}, 1)", f"blocks.skiphead({size * n}, 1)",
                f"filter.single_pole_iir_filter_{s.kind * 2}(0.5, {n})",
                *[f"fft.fft_vcc({n}, {self.pick(True, False)}, [{n ** -.5:.3}] * {n}, "
                  f"{self.pick(True, False)})"] * 3 * (s.kind == "c")), [v], vlen=n)
        return self.add(f"blocks.vector_to_stream({size}, {n})", [v], rate=n)

    def split_and_merge(self, s):
        n, size = self.pick(2, 3), SIZES[s.kind]
        split = self.pick(f"blocks.deinterleave({size}, {self.pick(1, 4)})",
                          f"blocks.stream_to_streams({size}, {n})")
        # Stock's deinterleave now and then loses a tag.
        s = self.add(f"blocks.tag_gate({size})", [s]) if "deinter" in split else s
        parts = self.add(split, [s], rate=Fraction(1, n), outputs=n)
        parts = [self.chain(each, 1) for each in parts]
        return self.add(self.pick(f"blocks.interleave({size}, {self.pick(1, 4)})",
                                  f"blocks.streams_to_stream({size}, {n})",
                                  f"blocks.stream_mux({size}, {[5] * n})"), parts, rate=n)

    def packets(self, s):
        k, size, key = s.kind, SIZES[s.kind], f"len{len(self.nodes)}"
        length = self.pick(50, 777)
        s = self.add(f"blocks.stream_to_tagged_stream({size}, 1, {length}, {key!r})", [s])
        s = self.add(self.pick(f"blocks.multiply_const_{k}{k}(0.7)",
                               f"filter.fir_filter_{k}{k}f(1, taps(65))"), [s])
        if self.pick(True, False):
            s = self.add(self.pick(f"filter.interp_fir_filter_{k}{k}f(2, taps(9))",
                                   f"blocks.repeat({size}, 2)"), [s], rate=2)
            s = self.add(f"blocks.tagged_stream_multiply_length({size}, {key!r}, 2)", [s])
        reader = self.pick(f"blocks.tagged_stream_mux({size}, {key!r})",
                           f"blocks.tagged_stream_align({size}, {key!r})",
                           f"digital.burst_shaper_{k}{k}([.5] * 2, 0, 0, False, {key!r})")
        return self.add(reader, [s])

    def chain(self, s, most):
        for _ in range(self.rng.randint(0, most)):
            s = self.same_rate(s)
        return s

    def branch(self, s):
        """Returns a stream that has the rate and the type of `s` again."""
        way, n = self.rng.random(), self.pick(2, 5)
        if way < 0.25:
            return self.up(self.chain(self.down(s, n), 1), n)
        if way < 0.4 and s.length * n < LONGEST:
            return self.down(self.chain(self.up(s, n), 1), n)
        return self.vectors(s) if way < 0.5 else self.chain(s, 2)

    def join(self, a, b):
        k, size = a.kind, SIZES[a.kind]
        text, kind, rate = self.pick(
            (f"blocks.add_{k}{k}()", k, 1), (f"blocks.sub_{k}{k}()", k, 1),
            (f"blocks.multiply_{k}{k}()", k, 1), (f"blocks.interleave({size})", k, 2),
            (f"blocks.stream_mux({size}, {[self.pick(1, 100, 3000)] * 2})", k, 2),
            (f"blocks.selector({size}, {self.pick(0, 1)}, 0)", k, 1),
            ("blocks.multiply_conjugate_cc()" if k == "c" else "blocks.float_to_complex()", "c", 1))
        return self.add(text, [a, b], kind=kind, rate=rate)

    def decide(self, s):
        text, kind = self.pick(*[
            ("analog.quadrature_demod_cf(1)", "f"), ("blocks.complex_to_arg()", "f"),
            ("analog.pwr_squelch_cc(-3, 0.05, 0, False)", "c"),
            ("analog.simple_squelch_cc(-3, 0.05)", "c")] if s.kind == "c" else [
            ("digital.binary_slicer_fb()", "b"), ("blocks.threshold_ff(-0.1, 0.1)", "f"),
            ("blocks.float_to_short(1, 1000)", "s"), ("blocks.nlog10_ff(10)", "f")])
        return self.add(text, [s], kind=kind, flags=[ROUGH])

    def step(self, s):
        way, n = self.rng.random(), self.pick(2, 5)
        if way < 0.25:
            return self.same_rate(s)
        if way < 0.35 or s.length * 5 > LONGEST:
            return self.down(s, n)
        if way < 0.42:
            return self.up(s, n)
        for below, make in ((0.48, self.resample), (0.55, self.convert), (0.61, self.vectors),
                            (0.67, self.split_and_merge), (0.73, self.packets)):
            if way < below:
                return make(s)
        if way < 0.93:
            return self.join(self.branch(s), self.branch(s))
        return self.join(s, self.source(s.kind, s.length + self.pick(0, 0, 3, 1000), s.rate))

    def graph(self):
        s = self.source(self.pick("c", "f"), self.pick(*LENGTHS))
        for _ in range(self.rng.randint(1, 5)):
            s = self.step(s if self.rng.random() < 0.85 else self.pick(*self.streams))
        if self.rng.random() < 0.2:
            self.decide(s)
        watched = [each.end for each in self.streams if self.rng.random() < 0.08]
        return completed(Graph(self.nodes, watched, self.pick(*[10_000_000] * 9, 4096)))


class WideDrawing(Drawing):
    """Its chains are alike, but for one parameter, one tag or one extra reader."""

    def head(self, s, kind, place):
        cycles = self.own.uniform(-0.5, 0.5)
        count = 65 + (place == self.odd and kind.endswith("odd"))
        if kind.startswith("tuner"):
            text = f"filter.freq_xlating_fir_filter_ccf(16, taps({count}), {cycles:.4}, 1)"
        elif kind.startswith("rotator"):
            s = self.add(f"blocks.rotator_cc({6 * cycles:.4})", [s], flags=[DRIFT])
            text = f"filter.fir_filter_ccf(16, taps({count}))"
        elif kind == "shifted":
            text = f"filter.fft_filter_ccc(16, shifted(taps(65), {cycles:.4}))"
        else:
            s = s if kind == "plain" else self.source("c", s.length)
            text = f"blocks.keep_one_in_n(8, {16 + (place == self.odd)})"
        return self.add(text, [s], rate=Fraction(1, 16), flags=[DRIFT] + [COUNT] * ("fft" in text))

    def graph(self):
        self.own = random.Random(self.rng.random())
        count = self.pick(2, 4, 5, 9)
        self.odd = self.rng.randrange(count)
        source = self.source("c", self.pick(20011, 40009, 70001))
        kind = self.pick("tuner", "tuner, odd", "rotator", "rotator, odd", "shifted", "plain",
                         "apart")
        seed, watched = self.rng.random(), []
        for place in range(count):
            s = self.head(source, kind, place)
            self.rng.seed(seed)
            for _ in range(self.rng.randint(1, 4)):
                if self.rng.random() < 0.4:
                    s = self.add(f"blocks.{self.pick('add', 'multiply')}_const_{s.kind * 2}"
                                 f"({self.own.uniform(0.5, 1):.3})", [s])
                else:
                    s = self.step(s)
                watched += [s.end] * (place == self.odd and self.own.random() < 0.3)
            if self.rng.random() < 0.4:
                self.decide(s)
        return completed(Graph(self.nodes, watched, 10_000_000))


def draw(seed):
    return (WideDrawing if seed >= FIRST_WIDE_SEED else Drawing)(seed).graph()
