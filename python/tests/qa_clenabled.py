# SPDX-License-Identifier: GPL-3.0-or-later
"""The package clenabled: its interface, and each block against its formula."""

import contextlib
import importlib.util
import inspect
import io
import itertools
import json
import os
import re
import subprocess
import sys
import unittest
import warnings
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr

import clenabled as cl
import clenabled_support as old
import support
from clenabled import _arguments, correlators
from clenabled_support import BYTES, C, CODES, COMPLEX, DEV, F, I32, PACKED
from qa_aligner import numbered
from support import noise, run, wide

N = 1009
D = "openCLPlatformType devSelector platformId devId"
FILTER = "openclPlatform devSelector platformId devId decimation taps nthreads=1 setDebug=0"
SIGNATURES = {
    "clMathOp": f"idataType {D} operatorType setDebug=0",
    "clMathConst": f"idataType {D} fValue operatorType setDebug=0",
    **dict.fromkeys(["clComplexToMag", "clComplexToArg", "clComplexToMagPhase",
                     "clMagPhaseToComplex"], f"{D} setDebug=0"),
    **dict.fromkeys(["clLog", "clSNR"], f"{D} nValue kValue setDebug=0"),
    "clQuadratureDemod": f"gain {D} setDebug=0",
    "clSignalSource": f"idataType {D} samp_rate waveform freq amplitude setDebug=0",
    "clCostasLoop": f"{D} loop_bw order setDebug=0",
    **dict.fromkeys(["clKernel1To1", "clKernel2To1"],
                    f"idataType {D} kernelFnName filename setDebug=0"),
    "clFilter": f"{FILTER} use_time=False",
    "clComplexFilter": FILTER,
    "clFFT": "fftSize clFFTDir window idataType openCLPlatformType=4 devSelector=1 platformId=0 "
             "devId=0 setDebug=0 num_streams=1 shift=False",
    "clPolyphaseChannelizer": f"{D} taps buf_items num_channels ninputs_per_iter ch_map setDebug=0",
    "clXCorrelate": f"{D} setDebug num_inputs signal_length data_type data_size max_search_index "
                    "decim_frames async_=False reserved",
    "clxcorrelate_fft_vcf": f"fftSize num_inputs {D} input_type=1",
    "clXEngine": f"{D} setDebug data_type polarization num_inputs output_format first_channel "
                 "num_channels integration antenna_list output_file=False file_base='' "
                 "rollover_size_mb=0 internal_synchronizer=False sync_timestamp=0 object_name='' "
                 "starting_chan_center_freq=0.0 channel_width=0.0 disable_output=False "
                 "pipeline_integration=0",
}

CONTROLLED = """
import os, sys
from gnuradio import blocks, gr
import clenabled

graph, block = gr.top_block(), clenabled.clMathConst(2, 4, 1, 0, 0, 2, 1)
block.set_block_alias("scale")
graph.connect(blocks.null_source(4), block, blocks.null_sink(4))
graph.start()
block.set_k(-5)
print("started", flush=True)
sys.stdin.read()
os._exit(0)
"""


def has_controlport():
    parts = subprocess.check_output(["gnuradio-config-info", "--enabled-components"], text=True)
    return "thrift" in parts and importlib.util.find_spec("thrift")


class qa_interface(old.TestCase):
    def test_arguments_and_defaults(self):
        self.assertEqual(set(cl.clenabled_python.__all__), set(SIGNATURES))
        for name, expected in SIGNATURES.items():
            self.assertIs(getattr(cl, name), getattr(cl.clenabled_python, name))
            found = list(inspect.signature(getattr(cl, name).__init__).parameters.values())[1:]
            words = [str(each.replace(annotation=each.empty)).strip("*") for each in found]
            self.assertEqual(words, expected.split())

    def test_names_and_ports(self):
        path = self.kernel_file("""
            kernel void one(global int* a, global int* b) { b[get_global_id(0)] = 1; }
            kernel void two(global int* a, global int* b, global int* c) { c[0] = 1; }""")
        for block, inputs, outputs, ports in [
                (cl.clMathOp(2, *DEV, 1), [4, 4], [4], []),
                (cl.clMathConst(1, *DEV, 2, 1), [8], [8], []),
                (cl.clComplexToMag(*DEV), [8], [4], []),
                (cl.clComplexToArg(*DEV), [8], [4], []),
                (cl.clComplexToMagPhase(*DEV), [8], [4, 4], []),
                (cl.clMagPhaseToComplex(*DEV), [4, 4], [8], []),
                (cl.clLog(*DEV, 1, 0), [4], [4], []),
                (cl.clSNR(*DEV, 1, 0), [4, 4], [4], []),
                (cl.clQuadratureDemod(1, *DEV), [8], [4], []),
                (cl.clSignalSource(1, *DEV, 8, 1, 1, 1), [], [8], []),
                (cl.clCostasLoop(*DEV, 0.1, 2), [8], [8], []),
                (cl.clKernel1To1(3, *DEV, "one", path), [4], [4], []),
                (cl.clKernel2To1(3, *DEV, "two", path), [4, 4], [4], []),
                (cl.clFilter(*DEV, 1, [1]), [8], [8], []),
                (cl.clComplexFilter(*DEV, 1, [1j]), [8], [8], []),
                (cl.clFFT(16, -1, [], 2, *DEV, 0, 2), [64, 64], [128, 128], []),
                (cl.clPolyphaseChannelizer(*DEV, [1], 16, 8, 8, [0, 1]), [8], [8], []),
                (cl.clXCorrelate(*DEV, False, 3, 256, 2, 4, 16, 1, **{"async": True}),
                 [4] * 3, [], ["corr"]),
                (cl.clxcorrelate_fft_vcf(16, 3, *DEV), [128] * 3, [64] * 2, []),
                (old.xengine(PACKED, 1, 3, 4, 16), [8] * 3, [], ["sync", "xcorr"])]:
            with self.subTest(type(block).__name__):
                self.assertEqual(block.to_basic_block().name(), type(block).__name__)
                for signature, sizes in ((block.input_signature(), inputs),
                                         (block.output_signature(), outputs)):
                    self.assertEqual([signature.min_streams(), signature.max_streams()],
                                     [len(sizes)] * 2)
                    self.assertEqual(list(map(signature.sizeof_stream_item, range(len(sizes)))),
                                     sizes)
                self.assertEqual(sorted(pmt.to_python(block.message_ports_out())), ports)
                self.assertEqual(pmt.to_python(block.message_ports_in()), ["system"])

    def test_wrong_types(self):
        self.assertRaises(TypeError, cl.clMathConst, 1, *DEV, 1j, 1)
        self.assertRaises(TypeError, cl.clXCorrelate, *DEV, False, 2, 256, 2, 4, 16, 1, asink=True)

    def test_debug_names_the_platform(self):
        for debug in (0, 1, 2):
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                cl.clComplexToMag(*DEV, debug)
            self.assertEqual(any(each.platform in printed.getvalue() for each in cldsp.devices()),
                             debug == 1)

    @unittest.skipUnless(has_controlport(), "ControlPort needs Thrift, in GNU Radio and in Python")
    def test_constant_on_controlport(self):
        # GNU Radio starts its server once in a process, and never stops it.
        from gnuradio.ctrlport.RPCConnectionThrift import RPCConnectionThrift
        with subprocess.Popen([sys.executable, "-c", CONTROLLED], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, text=True,
                              env={**os.environ, "GR_CONF_CONTROLPORT_ON": "True"}) as child:
            log = "".join(itertools.takewhile("started\n".__ne__, child.stdout))
            client = RPCConnectionThrift("localhost", re.search(r"Thrift.* -p (\d+)", log)[1])
            # Setting is not tried: any block's knob crashes GNU Radio 3.10.5's server.
            self.assertEqual(client.getKnobs([])["scale::Constant"].value, -5)

    def test_old_and_new_neighbours_share_the_device(self):
        x = noise(N)
        chain = [cl.clMathConst(1, *DEV, 2, 1), cldsp.conjugate_cc(), cl.clFilter(*DEV, 1, [1, 2])]
        graph, sink = gr.top_block(), support.sink(C)
        graph.connect(support.source(x), *chain, sink)
        graph.run()
        self.assert_close(sink.data(), old.fir(2 * np.conj(x), [1, 2]))
        self.assertEqual([each.stats()["bytes_to_device"] for each in chain], [8 * N, 0, 0])


class qa_device_choice(old.TestCase):
    @staticmethod
    def choose(types, *numbers):
        machine = [SimpleNamespace(selector=key, type=kind) for key, kind in types.items()]
        with mock.patch.object(cldsp, "devices", lambda: machine):
            return _arguments.device("block", *numbers)

    def test_numbers(self):
        machine = {"1:0": "cpu", "2:0": "cpu", "2:1": "gpu", "2:2": "gpu"}
        for numbers, expected in [((1, 1, 3, 3), "2:1"), ((9, 9, 3, 3), "2:1"),
                                  ((3, 1, 0, 0), "1:0"), ((4, 1, 0, 0), ""), ((1, 2, 2, 1), "2:2"),
                                  ((4, 2, 2, 1), "2:1"), ((2, 1, 0, 0), "accelerator")]:
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                self.assertEqual(self.choose(machine, *numbers), expected)
        for numbers in (1, 2, 1, 0), (4, 2, 0, 0), (1, 2, 2, 2), (4, 2, 2, -1):
            self.assertRaisesRegex(RuntimeError, "has no device", self.choose, machine, *numbers)

    def test_no_gpu_falls_back_with_a_warning(self):
        with mock.patch.object(cldsp, "devices", lambda: [SimpleNamespace(type="cpu")]):
            with self.assertWarnsRegex(RuntimeWarning, "clComplexToMag: a GPU was asked for"):
                block = cl.clComplexToMag(1, 1, 0, 0)
        self.assert_close(run(block, noise(N), out=F), np.abs(noise(N)))

    def test_ids_reach_the_device(self):
        device = cldsp.devices()[-1]
        block = cl.clComplexToMag(4, 2, *map(int, device.selector.split(":")))
        self.assertEqual(block.device_name(), device.name)


class qa_streams(old.TestCase):
    def test_two_streams(self):
        for dtype, code in CODES.items():
            a, b = noise(N, dtype), noise(N, dtype, 2)
            cases = {1: a * b, 2: a + b, 3: a - b, 255: 0 * a}
            cases.update({5: a * b.conj()} if dtype == C else {})
            for operator, expected in cases.items():
                with self.subTest(dtype=dtype, operator=operator):
                    self.assert_close(run(cl.clMathOp(code, *DEV, operator), a, b), expected,
                                      0 if dtype == I32 else 2e-6)

    def test_constants(self):
        for dtype, code in support.sample(list(CODES.items())):
            a, k = noise(N, dtype), -2 if dtype == I32 else -2.5
            term = k * (1 + 1j) if dtype == C else k
            cases = {1: a * k, 2: a + term, 3: a - term, 254: a * k, 255: 0 * a}
            cases.update({4: a.conj()} if dtype == C else {})
            for operator, expected in cases.items():
                with self.subTest(dtype=dtype, operator=operator):
                    block = cl.clMathConst(code, *DEV, 7, operator)
                    self.assertEqual(block.k(), 7)
                    block.set_k(newValue=-2.5)
                    self.assertEqual(block.k(), -2.5)
                    self.assert_close(run(block, a), expected, 0 if dtype == I32 else 2e-6)

    def test_polar(self):
        x = noise(N)
        polar = [np.abs(x), np.angle(x)]
        self.assert_close(run(cl.clComplexToMag(*DEV), x, out=F), polar[0], 2e-6)
        self.assert_close(run(cl.clComplexToArg(*DEV), x, out=F), polar[1], 2e-6)
        self.assert_close(run(cl.clComplexToMagPhase(*DEV), x, out=F), polar, 2e-6)
        self.assert_close(run(cl.clMagPhaseToComplex(*DEV), *polar, out=C), x, 2e-6)
        self.assert_close(run(cl.clQuadratureDemod(3, *DEV), x, out=F), 3 * old.phase_steps(x),
                          2e-6)

    def test_logarithms(self):
        a, b = np.abs(noise(N, F)), np.abs(noise(N, F, 2))
        log, snr = cl.clLog(*DEV, 10, 3), cl.clSNR(*DEV, 10, 3)
        self.assert_close(run(log, a), 10 * np.log10(wide(a)) + 3, 2e-6)
        self.assert_close(run(snr, a, b), np.abs(10 * np.log10(wide(a) / b) + 3), 2e-6)
        np.testing.assert_array_equal(run(log, F([0, -1])), [-np.inf, np.nan])
        np.testing.assert_array_equal(run(snr, F([0, 1, 0]), F([1, 0, 0])),
                                      [np.inf, np.inf, np.nan])

    def test_signal_source(self):
        for dtype in C, F:
            for waveform in 1, 2:
                block = cl.clSignalSource(CODES[dtype], *DEV, 48000, waveform, -1234.5, 3)
                self.assert_close(support.take(block, N, dtype),
                                  old.wave(dtype, N, 48000, waveform, -1234.5, 3), 2e-6)

    def test_filters(self):
        x, real, other = noise(N), noise(33, F), noise(20, C)
        for block, taps in [(cl.clFilter(*DEV, 3, real, use_time=True), real),
                            (cl.clComplexFilter(*DEV, 3, other), other)]:
            self.assert_close(run(block, x), old.fir(x, taps, 3))
            block.set_taps2(taps[:7])
            np.testing.assert_array_equal(block.taps(), taps[:7])
            self.assert_close(run(block, x), old.fir(x, taps[:7], 3))

    def test_fft(self):
        size = 64
        for dtype in C, F:
            for direction, shift, window in [(-1, False, []), (-1, True, noise(size, F)),
                                             (0, False, noise(size, F)), (1, True, []),
                                             (2, True, noise(size, F))]:
                with self.subTest(dtype=dtype, direction=direction, shift=shift):
                    inputs = [noise(5 * size, dtype, seed) for seed in range(3)]
                    block = cl.clFFT(size, direction, window, CODES[dtype], *DEV, 0, 3, shift)
                    self.assert_close(
                        run(block, *inputs, out=C, cut=2),
                        [old.transform(x, size, direction, window, shift) for x in inputs])
        self.assertRaisesRegex(RuntimeError, "window has 2", cl.clFFT, size, -1, [1, 1], 1, *DEV)

    def test_costas_loop(self):
        for order in 2, 4:
            x = old.symbols(N, order)
            block = cl.clCostasLoop(*DEV, 0.05, order)
            ignored = support.tag(500, "phase_est", pmt.from_double(2))
            self.assert_close(run(block, x, tags=[ignored]), old.costas(x, 0.05, order))
        self.assert_refused("order is 8", cl.clCostasLoop, *DEV, 0.05, 8)

    def test_channelizer(self):
        x, taps, chosen = noise(N), noise(37, F), [7, 0, 3, 3]
        for hop in 8, 6, 11:
            block = cl.clPolyphaseChannelizer(*DEV, taps, 48, 8, hop, chosen)
            self.assert_close(run(block, x), old.channels(x, taps, 8, hop, chosen))
        self.assert_close(run(cl.clPolyphaseChannelizer(*DEV, taps, 48, 1, 2, [0]), x),
                          old.fir(x, taps, 2))
        self.assert_refused("buf_items", cl.clPolyphaseChannelizer, *DEV, taps, 50, 8, 8, chosen)
        self.assert_refused("ch_map", cl.clPolyphaseChannelizer, *DEV, taps, 48, 8, 8, [])

    def test_kernels_with_their_own_types(self):
        path = self.kernel_file("""
            struct ComplexStruct { float real; float imag; };
            typedef struct ComplexStruct SComplex;
            __kernel void swap(__constant SComplex* a, __global SComplex* restrict b) {
                size_t i = get_global_id(0);
                b[i].real = a[i].imag;
                b[i].imag = a[i].real;
            }
            __kernel void less(__global const int* a, __constant int* b, __global int* c) {
                c[get_global_id(0)] = a[get_global_id(0)] / 2 - b[get_global_id(0)] / 4;
            }
            __kernel void flat(__global const float* a, __global float* b) {
                size_t i = 2 * get_global_id(0);
                b[i] = a[i];
                b[i + 1] = -a[i + 1];
            }""")
        x, a, b = noise(N), noise(N, I32) & ~3, noise(N, I32, 2) & ~3
        self.assert_close(run(cl.clKernel1To1(1, *DEV, "swap", path), x), 1j * x.conj(), 0)
        self.assert_close(run(cl.clKernel2To1(3, *DEV, "less", path), a, b), a // 2 - b // 4, 0)
        self.assert_close(run(cl.clKernel1To1(1, *DEV, "flat", path), x), x.conj(), 0)
        self.assert_refused("its items are float, of 4", cl.clKernel1To1, 2, *DEV, "swap", path)


class burst(gr.sync_block):
    """A source that gives all of its streams in one call."""

    def __init__(self, *streams):
        super().__init__("burst", None, [F] * len(streams))
        self.streams = [each.ravel() for each in streams]
        self.set_output_multiple(len(self.streams[0]))

    def work(self, input_items, output_items):
        if self.nitems_written(0) > 0:
            return -1
        for port, stream in zip(output_items, self.streams):
            port[:len(stream)] = stream
        return len(stream)


class qa_correlators(old.TestCase):
    def test_scores_and_lags(self):
        length = 250
        for dtype, decimation in (F, 0), (C, 3):
            x = noise(7 * length + 9, dtype)
            inputs = [x, np.roll(x, 10) + noise(len(x), dtype, 2) / 2, np.roll(x, -63),
                      np.roll(x, 64), noise(len(x), dtype, 3), np.zeros_like(x)]
            block = cl.clXCorrelate(*DEV, False, len(inputs), length, CODES[dtype], x.itemsize, 50,
                                    decimation)
            block.set_max_noutput_items(2 * length + 7)
            [found] = old.messages(block, inputs, "corr")
            frames = np.array(inputs)[:, :7 * length].reshape(len(inputs), 7, length).swapaxes(0, 1)
            expected = np.array([[old.best_lag(frame[0], y, range(-64, 64)) for y in frame[1:]]
                                 for frame in (frames[2::3] if decimation else frames)])
            scores, lags = old.findings(found)
            self.assert_close(scores, expected[..., 0], full_scale=1)
            self.assertEqual(lags, expected[..., 1].tolist())
            self.assertEqual(lags[0][:3] + lags[0][4:], [-10, 63, -64, -64])
            self.assertTrue(pmt.is_null(pmt.cdr(found[0])))

    def lags_from_a_burst(self, count, length, decimation, **mode):
        """Frame n is n samples late."""
        frames = noise(count * length, F).reshape(count, length)
        late = np.array([np.roll(frame, index) for index, frame in enumerate(frames)])
        block = cl.clXCorrelate(*DEV, False, 2, length, 2, 4, 256, decimation, **mode)
        graph, source, store = gr.top_block(), burst(frames, late), blocks.message_debug()
        for port in 0, 1:
            graph.connect((source, port), (block, port))
        graph.msg_connect(block, "corr", store, "store")
        graph.run()
        return [-lag for [lag] in old.findings(old.stored(store))[1]]

    @mock.patch.object(correlators, "_BACKLOG_SECONDS", 0)  # As on the slowest of devices
    def test_async_skips_to_the_newest_frames_once_it_is_behind(self):
        taken = [*range(8 * 16), *range(200 - 16, 200)]
        for mode, decimation, expected in [(False, 1, list(range(200))), (True, 1, taken),
                                           (True, 5, taken[4::5])]:
            self.assertEqual(self.lags_from_a_burst(200, 1024, decimation, **{"async": mode}),
                             expected)

    @mock.patch.object(correlators, "_BACKLOG_SECONDS", 0)
    def test_async_loses_nothing_of_a_short_burst(self):
        self.assertEqual(self.lags_from_a_burst(12, 8192, 4, async_=True), [3, 7, 11])

    @support.not_quick
    def test_a_rounded_search_is_announced(self):
        for asked, notice in (np.uint64(50), "from -64 to 63"), (64, "^$"), (0, "^$"):
            with contextlib.redirect_stderr(io.StringIO()) as printed:
                cl.clXCorrelate(*DEV, False, 2, np.uint64(256), np.array(2), 4, asked, 1)
            self.assertRegex(printed.getvalue(), notice)

    def test_overlaps_that_are_silent_never_win(self):
        x, y = np.zeros((2, 256), F)
        x[:20], y[:20] = noise(20, F), noise(20, F, 2)
        [found] = old.messages(cl.clXCorrelate(*DEV, False, 2, 256, 2, 4, 64, 1), [x, y], "corr")
        self.assert_close(np.ravel(old.findings(found)), old.best_lag(x, y, range(-64, 64)),
                          full_scale=1)

    def test_vectors(self):
        x = noise(3 * 64)
        inputs = [x, np.roll(x.reshape(3, 64), 5, 1).ravel(), noise(len(x), C, 2)]
        for input_type in 1, 2:
            found = run(cl.clxcorrelate_fft_vcf(64, 3, *DEV, input_type), *inputs, out=F)
            self.assert_close(
                found, [old.correlation_magnitude(x, y, 64, input_type) for y in inputs[1:]])
        self.assertEqual(np.argmax(found[0][:64]), 27)


class qa_xengine(old.TestCase):
    def test_formula(self):
        for data_type, polarizations, ports in [(COMPLEX, 1, 3), (COMPLEX, 2, 6), (BYTES, 1, 3),
                                                (BYTES, 2, 18), (PACKED, 1, 3), (PACKED, 2, 9)]:
            with self.subTest(data_type=data_type, polarizations=polarizations):
                antennas = ports if data_type == PACKED else ports // polarizations
                inputs = old.spectra(data_type, ports, 70, 5)
                block = old.xengine(data_type, polarizations, antennas, 5, 20)
                found, sync = old.messages(block, inputs, "xcorr", "sync")
                self.assert_close(old.matrices(found),
                                  old.visibilities(inputs, data_type, antennas, 5, 20))
                self.assertEqual({str(pmt.car(each)) for each in found}, {"triang_matrix"})
                self.assertEqual(sync, [])

    def test_files(self):
        base = self.folder / "data"
        base.write_text("from an earlier run")
        name = 'Cas "A" \\ é\n'
        block = old.xengine(BYTES, 2, 2, 4, 8, first_channel=11, antenna_list=["1a", '2"b'],
                            output_file=True, file_base=str(base), sync_timestamp=2 ** 40,
                            object_name=name, starting_chan_center_freq=1420.25e6,
                            channel_width=0.5, pipeline_integration=2)
        self.assertEqual(base.read_text(), "from an earlier run")
        inputs = old.spectra(BYTES, 4, 50, 4)
        tags = [old.sequence_tags(first, 50) for first in (70, 60, 5, 5)]
        self.assertEqual(old.messages(block, inputs, "xcorr", tags=tags), [[]])
        self.assert_close(np.fromfile(base, "<c8"),
                          old.visibilities(inputs, BYTES, 2, 4, 16).ravel())
        text = base.with_suffix(".json").read_text("utf-8")
        self.assertEqual(list(json.loads(text).items()), [
            ("sync_timestamp", 2 ** 40), ("first_seq_num", 60), ("object_name", name),
            ("num_baselines", 3), ("first_channel", 11), ("first_channel_center_freq", 1420.25e6),
            ("channels", 4), ("channel_width", 0.5), ("polarizations", 2), ("antennas", 2),
            ("antenna_names", ["1a", '2"b']), ("ntime", 16), ("samples_per_block", 48),
            ("bytes_per_block", 384), ("data_type", "cf32_le"),
            ("data_format", "triangular order")])
        self.assertIn('\n  "channel_width": 0.5,\n', text)

    def test_the_side_file_has_its_number_before_the_first_result(self):
        base = self.folder / "data"
        for synchronised, expected in (False, 1000), (True, 1032):
            block = old.xengine(COMPLEX, 1, 2, 4, 1024, output_file=True, file_base=str(base),
                                internal_synchronizer=synchronised)
            old.messages(block, old.spectra(COMPLEX, 2, 160, 4),
                         tags=[old.sequence_tags(first, 160) for first in (1000, 1032)])
            facts = json.loads(base.with_suffix(".json").read_text())
            self.assertEqual((facts["first_seq_num"], base.read_bytes()), (expected, b""))

    def test_the_synchroniser_sees_a_gap_among_the_items_that_it_drops(self):
        for first in 1064, 1032:  # After the gap, and within it
            numbers = [np.r_[1000:1016, 1048:1100], np.arange(first, 1100)]
            block = old.xengine(COMPLEX, 1, 2, 1, 16, internal_synchronizer=True)
            found, [sync] = old.messages(block, [each.astype(C) for each in numbers], "xcorr",
                                         "sync", tags=[numbered(each) for each in numbers])
            start = max(first, 1048)
            self.assertEqual(pmt.to_uint64(pmt.cdr(sync)), start)
            self.assert_close(old.matrices(found)[0], [np.sum((start + np.arange(16)) ** 2)] * 3)

    def test_the_synchroniser_realigns_after_each_gap(self):
        random, packets = np.random.default_rng(2), np.arange(1000, 4200).reshape(-1, 16)
        packets = np.delete(packets, 7, 0)  # All ports lose this one.
        numbers = [packets[random.random(len(packets)) > 0.05].ravel() for _ in range(3)]
        common = np.array(sorted(set(numbers[0]).intersection(*numbers)))
        common = common[:len(common) // 32 * 32].reshape(-1, 32)
        block = old.xengine(COMPLEX, 1, 3, 1, 32, internal_synchronizer=True, output_file=True,
                            file_base=str(self.folder / "data"))
        old.messages(block, [np.exp(1j * each).astype(C) for each in numbers],
                     tags=[numbered(each) for each in numbers])
        found = cldsp.read_visibilities(self.folder / "data")
        self.assertEqual(found.sequence, common[:, 0].tolist())
        self.assert_close(np.ravel(found), np.full(6 * len(common), 32))

    def test_the_synchroniser_ends_the_stream_if_one_counter_restarts(self):
        numbers = [np.arange(10 ** 6, 10 ** 6 + 64), np.r_[10 ** 6:10 ** 6 + 32, :32]]
        block = old.xengine(COMPLEX, 1, 2, 1, 16, internal_synchronizer=True)
        [found] = old.messages(block, [np.ones(64, C)] * 2, "xcorr",
                               tags=[numbered(each) for each in numbers])
        self.assertEqual(len(found), 2)
        self.assertIn("input 1 restarted at 0", block.last_error())

    def test_disabled_output(self):
        block = old.xengine(COMPLEX, 1, 2, 4, 8, output_file=True, disable_output=True,
                            file_base=str(self.folder / "data"))
        self.assertEqual(old.messages(block, old.spectra(COMPLEX, 2, 16, 4), "xcorr"), [[]])
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assertGreater(block.stats()["calls"], 0)

    def test_refusals(self):
        self.assertRaisesRegex(IndexError, "multiple of 16", old.xengine, COMPLEX, 1, 2, 4, 20,
                               internal_synchronizer=True)
        self.assertRaisesRegex(RuntimeError, "no such folder", old.xengine, COMPLEX, 1, 2, 4, 16,
                               output_file=True, file_base=str(self.folder / "no such folder/data"))
        self.assert_refused("data_type is 2", old.xengine, 2, 1, 2, 4, 16)
        self.assert_refused("num_inputs is 1", old.xengine, COMPLEX, 1, 1, 4, 16)


if __name__ == "__main__":
    support.main()
