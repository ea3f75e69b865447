# SPDX-License-Identifier: GPL-3.0-or-later
"""The kernel block and the example kernels."""

import re
import tempfile
from pathlib import Path

import numpy as np
from gnuradio import cldsp, gr

import support
from support import LARGE_PRIME, LENGTHS, noise, run, take

C, F = np.complex64, np.float32
EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "kernels"

SCALE = """kernel void scale(global const float* in, global float* out, float gain, int bias)
{
    out[get_global_id(0)] = gain * in[get_global_id(0)] + bias;
}
kernel void other(global float* out) {}
"""


def scale(source=SCALE, args=(2, 1), **options):
    return cldsp.kernel(source, "scale", ["float"], ["float"], args, **options)


def empty(parameters, inputs=("float",), outputs=("float",), args=(), before=""):
    return cldsp.kernel(f"{before} kernel void f({parameters}) {{}}", "f", inputs, outputs, args)


def adder(inputs):
    pointers = "".join(f"global const int* in{i}, " for i in range(inputs))
    terms = " + ".join(f"{i + 1} * in{i}[i]" for i in range(inputs))
    source = (f"kernel void sum({pointers}global int* out)"
              f"{{ size_t i = get_global_id(0); out[i] = {terms}; }}")
    return cldsp.kernel(source, "sum", ["int"] * inputs, ["int"], max_batch=100)


class qa_running(support.TestCase):
    def test_no_bounds_check_at_every_length_and_batch(self):
        for length, batch in [*((length, 0) for length in LENGTHS), (37, 1), (600, 257)]:
            with self.subTest(length=length, batch=batch):
                x = noise(length, F)
                self.assert_close(run(scale(max_batch=batch), x), 2 * x + 1)

    def test_a_change_of_rate_with_history_and_vectors(self):
        source = """kernel void f(global const float* in, global float* out, uint down, uint up)
        {
            size_t item = get_global_id(0) / 2, first = item / up * down * 2 + get_global_id(0) % 2;
            out[get_global_id(0)] = in[first] + (item % up) * in[first + 2 * down];
        }"""
        x = noise(2 * 1000, F)
        for down, up, batch in support.by_size([(4, 6, 0), (7, 1, 30)], [(1, 3, 1), (999, 2, 0)]):
            with self.subTest(down=down, up=up):
                block = cldsp.kernel(source, "f", ["float"], ["float"], [down, up], history=1,
                                     max_batch=batch, vlen=2, decimation=down, interpolation=up)
                sink, = support.run_to_sinks(block, x, tags=[support.tag(down)] * (down < 999))
                late = np.r_[[[0, 0]], x.reshape(-1, 2)][::down]
                self.assert_close(sink.data(), (late[:-1, None] + np.arange(up)[:, None]
                                                * late[1:, None]).ravel())
                self.assertEqual([each.offset for each in sink.tags()], [up] * (down < 999))

    def test_state_passes_from_launch_to_launch_and_what_is_not_written_stays(self):
        source = """kernel void f(global const int* in, global int* out, global const int* table,
                                  global const int* last, global int* next, uint item_count)
        {
            if (get_global_id(0) > 0)
                return;
            int sum = last[0];
            for (uint i = 0; i < item_count; ++i)
                out[i] = sum += last[1] * in[i] + table[0];
            next[0] = sum;
        }"""
        x = noise(200, np.int32) // 10 ** 7
        for batch in (0, 1, 37):
            block = cldsp.kernel(source, "f", ["int"], ["int"], tables=[[1]], state=[5, 3],
                                 max_batch=batch)
            self.assert_close(np.r_[run(block, x[:90]), run(block, x[90:])],
                              5 + np.cumsum(3 * x + 1), 0)

    def test_rates_and_state_that_cannot_be(self):
        def made(parameters, inputs=("float",), **options):
            return cldsp.kernel(f"kernel void f({parameters}) {{}}", "f", inputs, ["float"],
                                **options)

        ports = "global float* in, global float* out"
        self.assert_refused("decimation is 0", made, ports, decimation=0)
        self.assert_refused("interpolation is 2", made, "global float* out", (), interpolation=2)
        self.assert_refused("then 2 for state", made, ports, state=[0])
        for pointers, why in (("global int* a, global int* b", "last state.*global const"),
                              ("global const int* a, global const int* b", "next state.*not const"),
                              ("global const int* a, global float* b", "one type")):
            self.assert_refused(why, made, f"{ports}, {pointers}", state=[0])

    def test_tags_pass(self):
        sink, = support.run_to_sinks(scale(), noise(37, F), tags=[support.tag(36)])
        self.assertEqual(support.tags_of(sink), [(36, "mark", "36")])

    def test_ports_of_mixed_types(self):
        source = """kernel void sum(global const float2* a, global const short2* b,
                                    global const char* c, global float* out)
                    { size_t i = get_global_id(0); out[i] = a[i].y + b[i].x - b[i].y + c[i]; }"""
        a, b, c = noise(101), noise(202, np.int16), noise(101, np.int8)
        for types in (["complex", "short2", "byte"], [complex, "short2", np.int8],
                      [np.dtype(C), "ushort2", "char"]):
            block = cldsp.kernel(source, "sum", types, [F])
            self.assert_close(run(block, a, b, c, out=F),
                              support.wide(a.imag) + b[::2] - b[1::2] + c)

    def test_sixty_four_inputs(self):
        inputs = [noise(211, np.int16, seed).astype(np.int32) for seed in range(64)]
        np.testing.assert_array_equal(run(adder(64), *inputs), np.arange(1, 65) @ inputs)

    def test_history_across_launches(self):
        source = """kernel void echo(global const float* in, global float* out)
                    { size_t i = get_global_id(0); out[i] = in[i + 40] - in[i]; }"""
        x = noise(211, F)
        for batch in (0, 13):
            block = cldsp.kernel(source, "echo", ["float"], ["float"], history=40, max_batch=batch)
            self.assert_close(run(block, x), x - np.concatenate([np.zeros(40), x[:-40]]))

    def test_vectors_and_tables(self):
        source = """kernel void f(global const float2* in, global float2* out,
                                  global const float2* w,
                                  global const short* steps, ulong first_item, uint item_count) {
            const size_t i = get_global_id(0);
            if (i < item_count) {
                out[i] = in[i] * w[i % 5] + in[i + 5] + steps[(first_item + i) / 5 % 2];
            }
        }"""
        x, w = support.noise(5 * 41).reshape(-1, 5), support.noise(5, seed=2)
        before = np.vstack([np.zeros(5), x[:-1]])
        for batch in 0, 3:
            block = cldsp.kernel(source, "f", ["complex"], ["complex"], history=1, max_batch=batch,
                                 vlen=5, tables=[np.zeros(5), [[7], [-9]]])
            block.set_table(0, w)
            for cause, *arguments in (("length of table 0.* is 4", 0, w[:4]), ("index is 2", 2, w),
                                      ("table 1.*whole numbers", 1, [1, 0.5])):
                self.assert_refused(cause, block.set_table, *arguments)
            self.assert_close(support.run(block, x.ravel()).reshape(-1, 5),
                              before.real * w.real + 1j * before.imag * w.imag + x
                              + (1 + 1j) * np.resize([7, -9], (41, 1)))
        self.assert_refused("then 1 for tables", cldsp.kernel, source, "f", ["complex"],
                            ["complex"], tables=[w])

    def test_item_count_and_first_item(self):
        source = """kernel void count(global int* out, uint item_count, int step, ulong first_item)
                    { size_t i = get_global_id(0);
                      out[i] = item_count + step * (first_item + i); }"""
        block = cldsp.kernel(source, "count", [], ["int"], [1000], max_batch=7)
        y = take(block, 100, np.int32)
        np.testing.assert_array_equal(y // 1000, np.arange(100))
        self.assertEqual((y[0], np.max(y % 1000)), (7, 7))

    def test_constant_inputs_and_own_types(self):
        source = """struct ComplexStruct { float real; float imag; };
                    typedef struct ComplexStruct SComplex;
                    __kernel void INLINE(__constant SComplex* a, __constant float2* b,
                                         __global struct ComplexStruct* restrict c)
                    { size_t i = get_global_id(0); c[i].real = a[i].imag; c[i].imag = b[i].x; }"""
        a, b = noise(LARGE_PRIME), noise(LARGE_PRIME, seed=2)
        block = cldsp.kernel(source, "INLINE", [C, C], [C], max_batch=1 << 24)
        self.assert_close(run(block, a, b), a.imag + 1j * b.real, 0)

    def test_required_group_size(self):
        source = """kernel __attribute__((reqd_work_group_size(6, 1, 1)))
                    void size(global int* out) { out[get_global_id(0)] = get_local_size(0); }"""
        block = cldsp.kernel(source, "size", [], ["int"], max_batch=20)
        self.assertEqual(take(block, 37, np.int32).tolist(), [6] * 37)


class qa_arguments(support.TestCase):
    def test_each_scalar_type_arrives_whole(self):
        source = """kernel void show(global int* out, ulong first_item, char a, ushort b, uint c,
                                     long d, ulong e, float f, float2 g)
                    {
                        const int values[8] = { a, b, c, d >> 32, e, as_int(f), g.x, g.y };
                        out[get_global_id(0)] = values[(first_item + get_global_id(0)) % 8];
                    }"""
        args = [-128, np.uint16(65535), 2.0**32 - 1, -2**63, 2**64 - 3, F(4e-7), C(5 - 6j)]
        block = cldsp.kernel(source, "show", [], ["int"], args, max_batch=8)
        self.assertEqual(take(block, 8, np.int32).tolist(),
                         [-128, 65535, -1, -2**31, -3, F(4e-7).view(np.int32), 5, -6])
        self.assertEqual(block.args(), args)

    def test_setters(self):
        block, x = scale(), noise(37, F)
        block.set_arg(0, 0.5)
        self.assert_close(run(block, x), 0.5 * x + 1)
        block.set_arg("bias", -3)
        self.assert_close(run(block, x), 0.5 * x - 3)
        block.set_args([4, 5])
        self.assert_close(run(block, x), 4 * x + 5)

    def test_a_change_lands_while_running(self):
        block = scale(args=[1, 0], max_batch=64)

        class changer(gr.sync_block):
            """Changes the arguments once it has seen items, and ends when the change shows."""

            def __init__(self):
                super().__init__("changer", [F], None)
                self.seen = set()

            def work(self, inputs, outputs):
                self.seen.update(inputs[0].tolist())
                block.set_args([2, 10])
                return -1 if 12 in self.seen else len(inputs[0])

        graph, sink = gr.top_block(), changer()
        graph.connect(support.source(np.ones(64, F), repeat=True), block, sink)
        graph.run()
        self.assertEqual(sink.seen, {1, 12})

    def test_bad_values_change_nothing(self):
        block = scale()
        for pattern, which, value in (("'int bias' cannot be 2.5", 1, F(2.5)),
                                      ("'int bias' cannot be 2147483648", 1, 2**31),
                                      ("'float gain' cannot be .*not complex", 0, 1j),
                                      ("too large", 0, 1e39), ("'x' is not a number", 0, "x"),
                                      ("index is 2, but args has 2", 2, 0),
                                      ("no argument called 'g'.*gain, bias", "g", 0)):
            self.assert_refused(pattern, block.set_arg, which, value)
        self.assert_refused("whole numbers", block.set_args, [7, 0.5])
        self.assertEqual(block.args(), [2, 1])


class qa_refusals(support.TestCase):
    def test_wrong_name_lists_the_kernels(self):
        self.assert_refused("no kernel called 'scal'. Kernels found: (scale, other|other, scale)",
                            cldsp.kernel, SCALE, "scal", [F], [F])
        self.assert_refused("found: none", cldsp.kernel, "void f(void) {}", "f", [F], [F])

    def test_wrong_counts(self):
        self.assert_refused(r"args has 1 values, but scale\(.*int bias\) takes 2", scale, args=[1])
        self.assert_refused("must start with 3 pointers", cldsp.kernel, SCALE, "scale", [F, F], [F])
        self.assert_refused("needs an output", cldsp.kernel, SCALE, "other", [F], [])
        self.assert_refused("history is -1", scale, history=-1)
        self.assert_refused("history is 1", cldsp.kernel, SCALE, "other", [], [F], history=1)
        self.assert_refused(r"arguments take \d+ bytes, but .* allows \d+", adder, 10000)

    def test_wrong_types(self):
        for pattern, inputs, outputs in (
                (r"input 0 is declared 'global float\* in', but its items are float2", [C], [F]),
                ("output 0 .* items are int", [F], [int]),
                ("'quaternion' is not a port type", ["quaternion"], [F]),
                (r"in a list, as in \['float'\]", "float", [F])):
            self.assert_refused(pattern, cldsp.kernel, SCALE, "scale", inputs, outputs, [1, 1])

    @support.not_quick
    def test_wrong_declarations(self):
        ports = "global float* in, global float* out"
        for pattern, parameters in (
                ("must be global$", "global float* in, constant float* out"),
                ("and const, but .* Inputs come first", "global float* o, global const float* i"),
                ("must be global or constant", "local float* in, global float* out"),
                ("must start with 2 pointers", "int n, " + ports),
                ("items are float, of 4 bytes", "global wide* in, global float* out"),
                ("must be a uint", ports + ", float item_count"),
                ("built-in number type", ports + ", wide w")):
            with self.subTest(parameters):
                self.assert_refused(pattern, empty, parameters,
                                    before="typedef struct { float a, b; } wide;")


class qa_files(support.TestCase):
    def write(self, content, name="my kernel {é}.cl"):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        path = Path(folder.name, name)
        path.write_bytes(content)
        return path

    def test_as_editors_save_them(self):
        text = ("// 20 °C, gain réglé\n#define UNUSED \\\n    1\ntypedef float größe;\n" + SCALE
                + "// No line break")
        x = noise(37, F)
        for encoding, line_end in (("utf-8-sig", "\r\n"), ("cp1252", "\n")):
            with self.subTest(encoding):
                path = self.write(text.replace("\n", line_end).encode(encoding))
                self.assert_close(run(scale(path), x), 2 * x + 1)

    def test_syntax_error_shows_file_line_and_log(self):
        path = self.write("kernel void f()\r\n{\r\n    oops; // é\r\n}".encode("cp1252"), "bad.cl")
        place = re.escape(f"{path}:3:")
        with self.assertRaisesRegex(RuntimeError, f"(?s)Build log.*{place}.*oops"):
            scale(str(path))

    def test_size_limit(self):
        largest = SCALE.ljust(1 << 20)
        self.assertEqual(scale(self.write(largest.encode())).args(), [2, 1])
        self.assert_refused("limit of 1 MiB", scale, self.write(largest.encode() + b" "))
        self.assert_refused("limit of 1 MiB", scale, largest + " ")

    def test_unreadable(self):
        self.assert_refused("'missing.cl': No such file", scale, "missing.cl")
        self.assert_refused("not an ordinary file", scale, self.write(b"").parent)
        self.assert_refused("Save it as UTF-8", scale, self.write(SCALE.encode("utf-16")))

    def test_a_change_in_an_included_file_counts(self):
        header = self.write(b"", "gain.h")
        source = f'#include "{header}"\n' + SCALE.replace("gain *", "GAIN *")
        with cldsp.shared_context():
            for gain in 2, 3:
                header.write_text(f"#define GAIN {gain}\n")
                self.assert_close(run(scale(source, (0, 0)), F([1, 2])), [gain, 2 * gain])


class qa_examples(support.TestCase):
    @support.not_quick
    def test_one_type_throughout(self):
        a, b, x = noise(211), noise(211, seed=2), noise(211, F)
        for file, name, inputs, expected in (
                ("kernel1to1_multiply_const_complex", "multiply_const_complex", [a], 3 * a),
                ("kernel1to1_multiply_const_float", "multiply_float_const", [x], 3 * x),
                ("kernel1to1_sincos", "fn_sin_cos", [a], np.cos(a.real) + 1j * np.sin(a.imag)),
                ("kernel2to1_multiply_complex", "multiply_complex", [a, b], a * b)):
            with self.subTest(file):
                types = [each.dtype for each in inputs]
                block = cldsp.kernel(EXAMPLES / f"{file}.cl", name, types, types[:1])
                self.assert_close(run(block, *inputs), expected)

    def test_limiter(self):
        x = noise(211)
        block = cldsp.kernel(EXAMPLES / "limiter.cl", "limiter", [C], [C, "byte"], [0.5])
        graph, samples, flags = gr.top_block(), support.sink(C), support.sink(np.uint8)
        graph.connect(support.source(x), block, samples)
        graph.connect((block, 1), flags)
        graph.run()
        self.assert_close(samples.data(), x * np.minimum(1, 0.5 / np.abs(x)))
        np.testing.assert_array_equal(flags.data(), np.abs(x) > 0.5)

    def test_median(self):
        x = noise(211, F)
        block = cldsp.kernel(EXAMPLES / "median3.cl", "median3", [F], [F], history=2)
        padded = np.concatenate([[0, 0], x])
        self.assert_close(run(block, x, cut=50), np.median([x, padded[1:-1], padded[:-2]], 0), 0)

    def test_chirp(self):
        block = cldsp.kernel(EXAMPLES / "chirp.cl", "chirp", [], [C], [100], max_batch=64)
        n = np.arange(211) % 100
        self.assert_close(take(block, 211), np.exp(1j * np.pi * n * (n - 100) / 100))


if __name__ == "__main__":
    support.main()
