# SPDX-License-Identifier: GPL-3.0-or-later
"""A test for each thing that gr-clenabled got wrong, with the input that showed it.

Those of GRC are in qa_clenabled_grc.py. The tools and the CMake package have their own tests.
"""

import json
import queue
import threading

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr, pdu

import clenabled as cl
import clenabled_support as old
import support
from clenabled_support import BYTES, C, COMPLEX, DEV, F, I32, PACKED
from support import noise, run, wide

COPY = "kernel void copy(global const float* a, global float* b) " \
       "{ b[get_global_id(0)] = a[get_global_id(0)]; }"


class qa_streams(old.TestCase):
    def test_every_sample_and_tag_comes_through(self):
        for block in (cl.clMathConst(2, *DEV, 1, 1),
                      cl.clKernel1To1(2, *DEV, "copy", self.kernel_file(COPY))):
            for count in 31, 10007:
                x = noise(count, F)
                [sink] = support.run_to_sinks(block, x, tags=[support.tag(count - 1)])
                self.assert_close(sink.data(), x, 0)
                self.assertEqual([each.offset for each in sink.tags()], [count - 1])

    def test_fft_gives_one_vector_for_each(self):
        self.assertEqual(len(run(cl.clFFT(64, -1, [], 1, *DEV), noise(640))), 640)

    def test_float_fft_has_its_middle_bin(self):
        x = F([1, -1] * 32)
        self.assert_close(run(cl.clFFT(64, -1, [], 2, *DEV), x, out=C), 64 * (np.arange(64) == 32))

    def test_odd_sizes_shift_as_numpy_does(self):
        x, y, window = noise(30), noise(30, C, 2), noise(15, F)
        for direction in -1, 1:
            self.assert_close(run(cl.clFFT(15, direction, window, 1, *DEV, shift=True), x),
                              old.transform(x, 15, direction, window, True))
        self.assert_close(run(cl.clxcorrelate_fft_vcf(15, 2, *DEV, 2), x, y, out=F),
                          old.correlation_magnitude(x, y, 15, 2))

    def test_size_17(self):
        x, taps = noise(340), noise(40, F)
        self.assert_close(run(cl.clFFT(17, -1, [], 1, *DEV), x),
                          old.transform(x, 17, -1, [], False))
        self.assert_close(run(cl.clPolyphaseChannelizer(*DEV, taps, 34, 17, 17, [16, 2]), x),
                          old.channels(x, taps, 17, 17, [16, 2]))

    def test_fft_keywords_and_unconnected_ports(self):
        device = cldsp.devices()[0]
        block = cl.clFFT(64, -1, [], 1, devSelector=2,
                         platformId=int(device.selector.split(":")[0]),
                         devId=0, openCLPlatformType=4, num_streams=2)
        self.assertEqual(block.device_name(), device.name)
        self.assertEqual(cl.clFFT(64, -1, [], 1, 4, 1, 0).name(), "clFFT")
        self.assertRaisesRegex(RuntimeError, "insufficient connected", run, block, noise(64),
                               outputs=1)

    def test_one_transform_may_finish_before_another(self):
        x, taps = noise(64 * 50), noise(241, F)
        for make, expected in [
                (lambda: cl.clFFT(64, -1, [], 1, *DEV), old.transform(x, 64, -1, [], False)),
                (lambda: cl.clFilter(*DEV, 1, taps), old.fir(x, taps))]:
            first, second = make(), make()
            self.assert_close(run(first, x[:64]), expected[:64])
            del first
            self.assert_close(run(second, x), expected)

    def test_frequency_domain_filter_equals_the_fir(self):
        x = noise(50003)
        for count in 33, 241, 5001:
            taps = noise(count, F)
            self.assert_close(run(cl.clFilter(*DEV, 1, taps, 1, 0, False), x), old.fir(x, taps))

    def test_integer_constant(self):
        block = cl.clMathConst(3, *DEV, 3, 1)
        self.assertEqual(run(block, I32([-618, 2 ** 24 + 1])).tolist(), [-1854, 3 * 2 ** 24 + 3])
        self.assert_refused("32-bit", block.set_k, 1e10)
        self.assertEqual(block.k(), 3)

    def test_integer_source(self):
        for waveform in 1, 2:
            self.assert_close(
                support.take(cl.clSignalSource(3, *DEV, 7, waveform, 1, 100.5), 70, I32),
                np.trunc(old.wave(I32, 70, 7, waveform, 1, 100.5)), 0)

    def test_costas_loop_is_repeatable(self):
        x = old.symbols(5000, 4)
        first, second = (run(cl.clCostasLoop(*DEV, 0.05, 4), x, cut=cut) for cut in (None, 333))
        np.testing.assert_array_equal(first, second)
        self.assert_close(first, old.costas(x, 0.05, 4))

    def test_small_parameters_keep_their_precision(self):
        x, y = noise(1000), old.symbols(1000, 2, 0)
        self.assert_close(run(cl.clQuadratureDemod(4e-7, *DEV), x, out=F),
                          4e-7 * old.phase_steps(x))
        self.assert_close(run(cl.clLog(*DEV, 1e-6, 0), np.abs(x)), 1e-6 * np.log10(np.abs(wide(x))))
        self.assert_close(run(cl.clCostasLoop(*DEV, 0.0003, 2), y), old.costas(y, 0.0003, 2))

    def test_demodulator_starts_at_zero(self):
        self.assertEqual(run(cl.clQuadratureDemod(1, *DEV), C([-1 - 1j]), out=F).tolist(), [0])

    def test_oversampled_channelizer_across_calls(self):
        x, taps = noise(1200), noise(64, F)
        for hop in 4, 6:
            block = cl.clPolyphaseChannelizer(*DEV, taps, 64, 8, hop, [1, 6])
            self.assert_close(run(block, x, cut=20), old.channels(x, taps, 8, hop, [1, 6]))

    def test_channelizer_tail_tags_and_arguments(self):
        x, taps = noise(5000), noise(64, F)
        block = cl.clPolyphaseChannelizer(*DEV, taps, 32768, 8, 8, [0, 1, 2])
        [sink] = support.run_to_sinks(block, x, tags=[support.tag(1000)])
        self.assertEqual(len(sink.data()), 3 * 625)
        self.assertEqual([each.offset for each in sink.tags()], [375])
        self.assert_refused("map is 8", cl.clPolyphaseChannelizer, *DEV, taps, 64, 8, 8, [8])
        self.assert_refused("ninputs_per_iter is 0", cl.clPolyphaseChannelizer,
                            *DEV, taps, 64, 8, 0, [0])


class qa_correlator(old.TestCase):
    def test_each_frame_reports_its_own_lag(self):
        frames = noise(100 * 256, F).reshape(100, 256)
        late = np.array([np.roll(frame, index - 50) for index, frame in enumerate(frames)])
        [found] = old.messages(cl.clXCorrelate(*DEV, False, 2, 256, 2, 4, 64, 1), [frames, late],
                               "corr")
        self.assertEqual(old.findings(found)[1], [[50 - index] for index in range(100)])

    def test_async_sends_all_and_the_default_search_is_limited(self):
        x = noise(9 * 1024)
        y = np.roll(x, 10) + noise(len(x), C, 2) / 4
        [found] = old.messages(cl.clXCorrelate(*DEV, False, 2, 1024, 1, 8, 0, 1, True), [x, y],
                               "corr")
        self.assertEqual(old.findings(found)[1], [[-10]] * 9)


class message_watcher(gr.basic_block):
    def __init__(self):
        super().__init__("message_watcher", None, None)
        self.messages = queue.Queue()
        self.message_port_register_in(pmt.intern("in"))
        self.set_msg_handler(pmt.intern("in"), self.take)

    def take(self, message):
        self.messages.put(message)


class qa_xengine(old.TestCase):
    def check(self, data_type, antennas, width, integration, steps, output_format=1, added=0):
        """Dual polarisation, to messages and to a file."""
        inputs = old.spectra(data_type, antennas * (1 if data_type == PACKED else 2), steps, width)
        expected = old.visibilities(inputs, data_type, antennas, width, integration * max(added, 1),
                                    output_format != 1)
        arguments = (data_type, 2, antennas, width, integration, output_format)
        [found] = old.messages(old.xengine(*arguments, pipeline_integration=added), inputs, "xcorr")
        self.assert_close(old.matrices(found), expected)
        path = self.folder / "data"
        old.messages(old.xengine(*arguments, pipeline_integration=added, output_file=True,
                                 file_base=str(path)), inputs)
        self.assert_close(np.fromfile(path, "<c8"), expected.ravel())

    def test_no_integration_is_dropped(self):
        self.check(COMPLEX, 2, 2, 4, 4 * 400)

    def test_a_result_needs_no_later_input(self):
        self.check(COMPLEX, 2, 4, 16, 16)
        graph, source = gr.top_block(), pdu.pdu_to_tagged_stream(gr.types.complex_t)
        block, sink = old.xengine(COMPLEX, 1, 2, 1, 16), message_watcher()
        for port in 0, 1:
            graph.connect(source, (block, port))
        graph.msg_connect(block, "xcorr", sink, "in")
        with support.running(graph):  # The stream stays open.
            source._post(pmt.intern("pdus"), pmt.cons(pmt.make_dict(), pmt.make_c32vector(16, 2)))
            self.assert_close(old.matrices([sink.messages.get(timeout=120)]), [[64] * 3])

    def test_bytes(self):
        self.check(BYTES, 3, 4, 16, 64)

    def test_added_integrations(self):
        for data_type in COMPLEX, BYTES, PACKED:
            self.check(data_type, 2, 4, 16, 80, added=2)

    def test_roll_over_full_matrix_and_odd_integration(self):
        self.check(PACKED, 3, 4, 7, 30, output_format=2)

        inputs = old.spectra(PACKED, 4, 7, 1024)  # A result has 327,680 bytes.
        old.messages(old.xengine(PACKED, 2, 4, 1024, 1, output_file=True, rollover_size_mb=1,
                                 file_base=str(self.folder / "long")), inputs)
        expected = old.visibilities(inputs, PACKED, 4, 1024, 1)
        for name, part in ("long_001", expected[:4]), ("long_002", expected[4:]):
            self.assert_close(np.fromfile(self.folder / name, "<c8"), part.ravel())
            facts = json.loads((self.folder / f"{name}.json").read_text())
            self.assertEqual((facts["bytes_per_block"], facts["antenna_names"]), (327680, []))

    def test_tags(self):
        inputs = old.spectra(COMPLEX, 4, 160, 4)
        firsts = 1000, 1032, 1016, 984
        block = old.xengine(COMPLEX, 2, 2, 4, 32, internal_synchronizer=True)
        found, sync = old.messages(block, inputs, "xcorr", "sync",
                                   tags=[old.sequence_tags(first, 160) for first in firsts])
        aligned = [x[(1032 - first) * 4:][:96 * 4] for x, first in zip(inputs, firsts)]
        self.assert_close(old.matrices(found), old.visibilities(aligned, COMPLEX, 2, 4, 32))
        self.assertEqual([(str(pmt.car(each)), pmt.to_uint64(pmt.cdr(each))) for each in sync],
                         [("synctimestamp", 1032)])

        untagged = [old.sequence_tags(0, 160)] * 3 + [[]]
        self.assertEqual(old.messages(block, inputs, "xcorr", "sync", tags=untagged), [[], []])
        self.assertIn("never reached the same sequence number", block.last_error())

        time = support.tag(0, "rx_time", pmt.make_tuple(pmt.from_uint64(5), pmt.from_double(0.5)))
        path = self.folder / "data"
        old.messages(old.xengine(COMPLEX, 2, 2, 4, 32, output_file=True, file_base=str(path)),
                     inputs, tags=[[time]] * 4)
        self.assert_close(np.fromfile(path, "<c8"),
                          old.visibilities(inputs, COMPLEX, 2, 4, 32).ravel())
        self.assertEqual(json.loads(path.with_suffix(".json").read_text())["first_seq_num"], -1)


class watcher(gr.sync_block):
    """A sink that lets a test wait for more samples, and keeps the values that it has seen."""

    def __init__(self):
        super().__init__("watcher", [C], None)
        self.values = set()
        self.fed = threading.Event()

    def work(self, input_items, output_items):
        self.values.update(np.unique(input_items[0]).tolist())
        self.fed.set()
        return len(input_items[0])

    def wait_for(self, value):
        self.values = set()
        while value not in self.values:
            self.fed.clear()
            assert self.fed.wait(120), "the stream has stalled"


class qa_robustness(old.TestCase):
    def test_restart(self):
        scale, fir = cl.clMathConst(1, *DEV, 1, 1), cl.clFilter(*DEV, 1, [1, 2])
        graph, sink = gr.top_block(), watcher()
        graph.connect(blocks.vector_source_c([1] * 1000, True), scale, fir,
                      cl.clCostasLoop(*DEV, 0.05, 2), sink)
        for k in 2, 4:
            with support.running(graph):
                scale.set_k(k)
                sink.wait_for(3 * k)
                graph.lock()
                graph.unlock()
                scale.set_k(k + 1)
                sink.wait_for(3 * (k + 1))
        self.assertEqual(fir.taps(), [1, 2])

    def test_taps_change_while_running(self):
        fir, graph, sink = cl.clComplexFilter(*DEV, 1, [1]), gr.top_block(), watcher()
        graph.connect(blocks.vector_source_c([1] * 1000, True), fir, sink)
        with support.running(graph):
            for index in range(20):
                fir.set_taps2([1j] * (index % 3 + 1) + [index])
            sink.wait_for(19 + 2j)
        self.assertEqual(fir.last_error(), "")

    def test_errors_are_exceptions_with_a_reason(self):
        self.assertRaisesRegex(RuntimeError, "platform 99 has no", cl.clComplexToMag, 4, 2, 99, 0)
        self.assertRaisesRegex(RuntimeError, "no device 99", cl.clComplexToMag, 1, 2, 0, 99)
        self.assert_refused("absent.cl", cl.clKernel1To1, 2, *DEV, "copy",
                            str(self.folder / "absent.cl"))
        self.assertRaisesRegex(RuntimeError, "(?s)my kernel.cl.*mistake", cl.clKernel1To1, 2, *DEV,
                               "copy", self.kernel_file(COPY.replace("= a", "= mistake")))
        self.assert_refused("signal_length is 255", cl.clXCorrelate,
                            *DEV, False, 2, 255, 2, 4, 8, 1)
        self.assert_refused("max_search_index is 7", cl.clXCorrelate,
                            *DEV, False, 2, 256, 2, 4, 7, 1)

    def test_bad_arguments_are_refused_at_once(self):
        self.assert_refused("clFilter: .*taps", cl.clFilter, *DEV, 1, [])
        self.assert_refused("clComplexFilter: .*taps", cl.clComplexFilter, *DEV, 1, [])
        self.assert_refused("3 pointers", cl.clKernel2To1, 2, *DEV, "copy", self.kernel_file(COPY))
        self.assert_refused("rate|sampling", cl.clSignalSource, 1, *DEV, 0, 1, 1, 1)
        self.assert_refused("operatorType for float is 6", cl.clMathOp, 2, *DEV, 6)
        self.assert_refused("operatorType for int is 4", cl.clMathConst, 3, *DEV, 1, 4)
        self.assert_refused("idataType is 4", cl.clMathOp, 4, *DEV, 1)


if __name__ == "__main__":
    support.main()
