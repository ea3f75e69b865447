# SPDX-License-Identifier: GPL-3.0-or-later
"""Every kernel under the compilers for Intel's and AMD's GPUs. Needs the checking layer."""

import contextlib
import ctypes
import functools
import importlib.util
import os
import re
import subprocess
import tempfile
import unittest.mock
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gnuradio import blocks, cldsp, gr
from gnuradio.cldsp.cldsp_python import _detection

import cases
import layer
import support
from changed_taps import threads
from layer import ask, name_of, text
from live import hand_fed_source, wait_until
from table import BLOCKS

ROOT = Path(__file__).resolve().parents[2]
PROGRAM, DEVICES, SOURCE, OPTIONS = 0x1194, 0x1163, 0x1164, 0x1182
SPILL_BYTES = 0x4109
MOST_SPILL_BYTES = 1024  # For a thread of the GPU. The driver reports no smaller spill.
PRIVATE_BYTES = 0x11B4
# The bytes of scratch memory that a work-item may have on AMD's GPUs, for spills and for arrays.
# Other kernels may have none.
MOST_SCRATCH_BYTES = {"scan_run": 128}
NOT_FOR_GPUS = {"fft_wide"}
# The others are for NVIDIA's GPUs, for those with small work-groups, and for batches on a CPU.
NOT_BUILT = NOT_FOR_GPUS | {"xengine_tensor", "fft_between", "copy_runs"}
WITH_OLD_NAMES = importlib.util.find_spec("clenabled")


def declared():
    """The names of the kernels in the source tree."""
    folders = ["kernels", *(["lib/compat/kernels"] if WITH_OLD_NAMES else [])]
    return {name for folder in folders for file in (ROOT / folder).rglob("*.cl")
            for name in re.findall(r"^kernel\b.*?\bvoid\s+(\w+)\(", file.read_text(), re.M | re.S)}


def scan_worker(size=None):
    """It keeps the kernels of its last task: a tile's with that FFT size, or else a cut-out's."""
    worker = _detection.worker(_detection.device(""))
    if size:
        worker.examine_array(support.noise(33 * size), _detection.settings(size, 1e-10, 2), 0, 32)
    else:
        worker.cut_out(_detection.reader(__file__, "cu8", 0, tempfile.gettempdir()),
                       _detection.cut(0, 8, 4, 0.1, 0.1, 0, 100))
    return worker


def recipes():
    """Makers of blocks: each class and menu option, and the sizes at which a layout changes."""
    def of(name, *arguments, **keywords):
        return functools.partial(getattr(cldsp, name), *arguments, max_batch=64, **keywords)

    for block in BLOCKS:
        if block.on_device and block.classes() and not block.by_hand:
            usual, *others = cases.constructions(block)
            yield from (of(name, *usual.values()) for name in block.classes())
            for arguments in others + [{**usual, **path} for path in block.other_paths]:
                yield of(next(iter(block.classes())), **arguments)
    yield functools.partial(cldsp.recording_source, __file__, "cf64_be")
    for size in (*(2 ** power for power in range(1, 15)), 15, 1000, 4000, 10240):
        yield of("fft_vcc", size, True, [1.0] * size, True)
    for size in (1001, 1024, 4096, 8192):  # The first goes through VkFFT.
        yield of("power_spectrum_cf", size, [1.0] * size, size // 2, 4)
        yield of("xcorrelate_c", 2, size // 2, size // 8)
    for taps in (30, 100, 200, 500, 1000, 2000, 4000, 16000):
        yield of("fir_filter_ccf", 1, [1.0] * taps)
        yield of("fir_filter_fff", 1, [1.0] * taps)
        yield of("freq_xlating_fir_filter_ccf", 4, [1.0] * taps, 1, 10)
    yield of("fir_filter_ccf", 1, [1.0] * 70000)
    yield of("ddc_bank_ccf", 64, [1.0] * 700, list(range(64)), 64)
    for channels in (64, 100, 1024):
        yield of("pfb_channelizer", channels, [1.0] * (8 * channels))
    for size in (None, 256, 2048, 32768):
        yield functools.partial(scan_worker, size)
    if WITH_OLD_NAMES:
        from clenabled import _adapters as old
        yield functools.partial(old.lag_correlator, True, 2, 16, -4, 3, 1, 1.0)
        yield functools.partial(old.vector_correlator, 16, 2, False)


def handle(answer):
    return ctypes.c_void_p.from_buffer_copy(answer)


def spill_of(kernel):
    return int.from_bytes(ask("clGetKernelWorkGroupInfo", kernel, None, SPILL_BYTES), "little")


def scratch_of(kernel):
    return int.from_bytes(ask("clGetKernelWorkGroupInfo", kernel, None, PRIVATE_BYTES), "little")


def sweep(measure=lambda kernel: None):
    """Builds the kernels. For each name, source and options, what `measure` says of it."""
    found = {}

    def note_those_alive():
        for kernel in layer.kernels():
            program = handle(ask("clGetKernelInfo", kernel, PROGRAM))
            device = handle(ask("clGetProgramInfo", program, DEVICES))
            found[name_of(kernel),
                  text(ask("clGetProgramInfo", program, SOURCE)),
                  text(ask("clGetProgramBuildInfo", program, device, OPTIONS))
                  ] = measure(kernel)

    with cldsp.shared_context():
        # A general kernel serves after a running block's setter, and stays if the fitted one fails.
        for block, taps in ((cldsp.fir_filter_ccf(1, [1], max_batch=64), [[1.0] * 500]),
                            (cldsp.iir_filter_ccf([1], [1, 0.5], max_batch=64),
                             [[1], [1, 0, 0, 0, 0, 0.5]])):
            graph, source = gr.top_block(), hand_fed_source()
            graph.connect(source, block, blocks.null_sink(8))
            with support.running(graph):
                known = threads()
                layer.configure("fault", "error:1:clCreateProgramWithSource")
                block.set_taps(*taps)
                compiler = threads() - known
                wait_until(lambda: not compiler & threads())
                layer.configure("fault", "")
                note_those_alive()
        graph, source = gr.top_block(), hand_fed_source()
        graph.connect(source, cldsp.rotator_cc(1, max_batch=64),
                      cldsp.complex_to_mag(max_batch=64), blocks.null_sink(4))
        with support.running(graph):
            note_those_alive()  # The two are fused.
        for make in recipes():
            with contextlib.nullcontext(make()):
                note_those_alive()
    return found


class qa_intel(support.TestCase):
    """No kernel runs over the stand-in for the GPU."""

    def test_every_kernel_builds_and_none_of_ours_spills_much(self):
        spills = sweep(spill_of)
        self.assertEqual(declared() - {name for name, _, _ in spills}, NOT_BUILT)
        ours = declared()
        self.assertEqual([(name, options, size) for (name, _, options), size in spills.items()
                          if name in ours and size > MOST_SPILL_BYTES], [])

    def test_the_layout_for_cpus_builds_too(self):
        with unittest.mock.patch.dict(os.environ, CLDSP_KERNELS="cpu"):
            with contextlib.nullcontext(cldsp.fft_vcc(16, True, [])):
                self.assertLessEqual(NOT_FOR_GPUS, set(map(name_of, layer.kernels())))

    def test_a_spill_would_be_seen(self):
        greedy = """kernel void greedy(global const float* in, global float* out) {
            float held[200];
            #pragma unroll
            for (int i = 0; i < 200; ++i) held[i] = in[get_global_id(0) + i];
            for (int round = 0; round < in[0]; ++round) {
                #pragma unroll
                for (int i = 0; i < 200; ++i) held[i] *= held[(i + 7) % 200];
            }
            out[get_global_id(0)] = held[0];
        }"""
        with contextlib.nullcontext(cldsp.kernel(greedy, "greedy", ["float"], ["float"],
                                                 history=199)):
            self.assertGreater(max(map(spill_of, layer.kernels())), MOST_SPILL_BYTES)

    def test_a_syntax_error_names_the_file(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "mine.cl")
            path.write_text("kernel void f(global const float* in, global float* out) {\n oops; }")
            with self.assertRaisesRegex(RuntimeError, r"mine\.cl:2:2: error"):
                cldsp.kernel(str(path), "f", ["float"], ["float"])


class qa_radeonsi(support.TestCase):
    """Mesa's driver for AMD's GPUs, within scripts/with-radeonsi. No kernel runs."""

    @classmethod
    def setUpClass(cls):
        cls.built = sweep(scratch_of)

    def test_every_kernel_builds_within_its_limit_of_scratch_memory(self):
        self.assertEqual(declared() - {name for name, _, _ in self.built}, NOT_BUILT)
        ours = declared()
        self.assertEqual([(name, options, size) for (name, _, options), size in self.built.items()
                          if name in ours and size > MOST_SCRATCH_BYTES.get(name, 0)], [])

    def test_scratch_memory_would_be_seen(self):
        indexed = """kernel void indexed(global const int* in, global int* out) {
            int counts[64] = { 0 };
            for (int i = 0; i < in[0]; ++i) ++counts[in[i] & 63];
            out[get_global_id(0)] = counts[in[1] & 63];
        }"""
        with contextlib.nullcontext(cldsp.kernel(indexed, "indexed", ["int"], ["int"], history=1)):
            self.assertGreaterEqual(max(map(scratch_of, layer.kernels())), 256)

    def test_no_kernel_calls_fma(self):
        """The driver reports no FMA, and on some chips emulates it in software."""
        def calls_fma(source, options):
            done = subprocess.run(["clang", "-E", "-x", "c", *re.findall(r"-D\S+", options), "-"],
                                  input=source, capture_output=True, text=True, check=True)
            return bool(re.search(r"\bfma\s*\(", done.stdout))

        programs = {(source, options) for _, source, options in self.built}
        self.assertEqual([each[1] for each in programs if calls_fma(*each)], [])
        source, options = next(each for each in programs if "precise_mad" in each[0])
        self.assertTrue(calls_fma(source, options.replace("-DCLDSP_NO_FMA", "")))


class qa_clang(support.TestCase):
    """ROCm's compiler is clang. PoCL poses as an AMD GPU, so that the layouts are those for one."""

    @staticmethod
    def complaint(source, options, chip="gfx1030"):
        done = subprocess.run(
            ["clang", "-x", "cl", "-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa", f"-mcpu={chip}",
             "-nogpulib", "-O2", *options.split(), "-S", "-o", os.devnull, "-"],
            input=source, capture_output=True, text=True)
        return done.stderr if done.returncode else ""

    def test_every_kernel_compiles(self):
        built = sweep()
        self.assertEqual(declared() - {name for name, _, _ in built}, NOT_BUILT)
        programs = {(source, options) for _, source, options in built}
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            complaints = pool.map(lambda program: self.complaint(*program), programs)
        self.assertEqual([each for each in complaints if each], [])

    def test_a_fault_would_be_seen(self):
        self.assertIn("error", self.complaint("kernel void f() { oops; }", ""))


if __name__ == "__main__":
    support.main()
