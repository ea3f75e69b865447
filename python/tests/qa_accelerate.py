# SPDX-License-Identifier: GPL-3.0-or-later
"""accelerate() and cldsp-run. The device poses as a GPU, unless it is one."""

import contextlib
import io
import json
import multiprocessing
import os
import signal
import subprocess
import textwrap
import threading
import unittest
from unittest import mock

import numpy as np
import pmt
from gnuradio import analog, blocks, cldsp, digital, filter as filters, gr
from gnuradio.blocks import multiply_const_cc as imported_early
from gnuradio.cldsp.swapping import hooks
from gnuradio.cldsp.swapping.acceleration import _process
from gnuradio.fft import logpwrfft
from gnuradio.filter import pfb

import layer
import live
import support
from recorded import FolderTest
from support import noise
from table import BLOCKS

X = noise(4000)
TAPS = filters.firdes.low_pass(1, 1, 0.1, 0.1)
needs_layer = unittest.skipUnless(layer.PRESENT, "it needs the checking layer")


def wired(*chain, x=X, out=None):
    graph = gr.top_block()
    size = chain[-1].output_signature().sizeof_stream_item(0)
    sink = support.sink(out or x.dtype, size // np.dtype(out or x.dtype).itemsize)
    graph.connect(support.source(x), *chain, sink)
    return graph, sink


def through(*chain, **options):
    graph, sink = wired(*chain, **options)
    graph.run()
    return np.array(sink.data())


class AcceleratedTest(FolderTest):
    def setUp(self):
        super().setUp()
        _process._said.clear()
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.said = stack.enter_context(contextlib.redirect_stderr(io.StringIO()))

    def run_reported(self, acceleration, *chain, **options):
        """The output, and the report's entries for the blocks between source and sink."""
        graph, sink = wired(*chain, **options)
        graph.run()
        return np.array(sink.data()), acceleration.report(graph)["blocks"][1:-1]


class qa_constructors(AcceleratedTest):
    def test_every_twin_of_the_table_is_known(self):
        self.assertEqual({name for _, name, _ in hooks.pairs()},
                         {name for each in BLOCKS if each.stock for name in each.classes()})

    def test_twins_pass_for_stock_until_the_end(self):
        with cldsp.accelerate():
            made = [imported_early(2), blocks.multiply_const_cc(k=2, vlen=1)]
        for each in made:
            self.assertIsInstance(each, cldsp.multiply_const_cc)
            self.assertIsInstance(each, blocks.multiply_const_cc)
            self.assertNotIsInstance(each, blocks.add_const_cc)
        self.assertIs(type(imported_early(2)), blocks.multiply_const_cc)
        self.assert_close(through(*made), 4 * X)
        self.assertEqual(made[1].stats()["linked_inputs"], [True])
        self.assertRegex(self.said.getvalue(), r"\Acldsp: 2 blocks moved to [^\n]+\n\Z")

    def test_twins_join_the_users_own_context(self):
        with cldsp.shared_context(), cldsp.accelerate():
            made = [cldsp.multiply_const_cc(3), imported_early(2), imported_early(1)]
        self.assert_close(through(*made), 6 * X)
        self.assertEqual(made[1].stats()["linked_inputs"], [True])

    def test_threads_share_the_context(self):
        with cldsp.accelerate():
            made = [imported_early(2)]
            other = threading.Thread(target=lambda: made.append(imported_early(3)))
            other.start()
            other.join()
        self.assert_close(through(*made), 6 * X)
        self.assertEqual(made[1].stats()["linked_inputs"], [True])

    def test_what_stays_stock_and_why(self):
        class doubler(blocks.multiply_const_cc):
            def __init__(self):
                super().__init__(2)

        def chain():
            return [doubler(), filters.iir_filter_ccf([0.5], [1, 1.0001]), blocks.copy(8),
                    blocks.conjugate_cc(), digital.costas_loop_cc(0, 2), blocks.rotator_cc(0.1),
                    filters.fir_filter_ccf(1, TAPS)]

        with cldsp.accelerate(keep=["blocks.Rotator"]) as acceleration:
            y, entries = self.run_reported(acceleration, *chain())
        self.assert_close(y, through(*chain()))
        self.assertEqual([each["swapped"] for each in entries], [False] * 6 + [True])
        for entry, why in zip(entries, ("subclass", "unstable", "no twin", "alone",
                                        "serial", "keep")):
            self.assertIn(why, entry["reason"])
        self.assertIn("1 block moved to", self.said.getvalue())

    def test_stocks_own_errors_come_through(self):
        with cldsp.accelerate():
            self.assertRaises(TypeError, blocks.multiply_const_cc, "two")
            self.assertRaises(RuntimeError, blocks.file_source, 1, str(self.folder / "absent"))
            smoother = filters.single_pole_iir_filter_ff(0.5)
            self.assertRaises(IndexError, smoother.set_taps, 2)
            self.assertRaisesRegex(ValueError, "coerce", gr.top_block().connect, smoother, 3)

    def test_classes_with_no_hash_and_names_of_their_own(self):
        class odd(gr.top_block):
            __hash__, name = None, "mine"

        with cldsp.accelerate() as acceleration:
            graph = odd()
            graph.connect(support.source(X), imported_early(2), blocks.null_sink(8))
            graph.run()
        self.assertEqual(len(acceleration.report(graph)["blocks"]), 3)

    def test_no_device(self):
        with cldsp.accelerate("abacus"):
            self.assert_close(through(imported_early(2)), 2 * X)
        self.assertRegex(self.said.getvalue(), "0 blocks moved.*abacus")

    def test_a_swapped_noise_source_is_pointed_out(self):
        with cldsp.accelerate() as acceleration:
            graph = gr.top_block()
            graph.connect(analog.noise_source_f(analog.GR_GAUSSIAN, 1), blocks.null_sink(4))
        self.assertIn("another sequence", acceleration.report(graph)["blocks"][0]["reason"])

    def test_an_agc_has_the_limit_that_this_stock_gives_it(self):
        takes_it = "max_gain" in analog.agc_ff.__init__.__doc__
        for arguments in [(0.1, 1, 1), *[(0.1, 1, 1, 3)] * takes_it]:
            expected = analog.agc_ff(*arguments).max_gain()
            with cldsp.accelerate():
                made = analog.agc_ff(*arguments)
            self.assertEqual((made.last_error(), made.max_gain()), ("", expected))

    def test_a_method_that_only_stock_has_brings_stock_back(self):
        with cldsp.accelerate():
            made = blocks.multiply_const_ff(3)
        self.assertEqual(made.last_error(), "")
        with mock.patch.object(blocks.multiply_const_ff, "double", create=True,
                               new=lambda block: block.set_k(2 * block.k())):
            made.double()
        self.assertEqual(made.k(), 6)

    def test_inside_hierarchical_blocks(self):
        voice = support.convolve(noise(2000, np.float32), TAPS).astype(np.float32)
        fm = np.exp(0.3j * np.cumsum(voice)).astype(np.complex64)
        bits = noise(100, np.uint8)
        C, F = np.complex64, np.float32
        for make, x, out in support.by_size(
                [(lambda: analog.wfm_rcv(240_000, 5), fm, F),
                 (lambda: logpwrfft.logpwrfft_c(1e4, 64, 2, 50, 0.2, True), X, F)],
                [(lambda: digital.gmsk_mod(4), bits, C),
                 (lambda: analog.nbfm_rx(16000, 64000), fm, F),
                 (lambda: analog.fm_demod_cf(64000, 4, 5000, 3000, 4000), fm, F),
                 (lambda: analog.am_demod_cf(64000, 4, 3000, 4000), X, F),
                 (lambda: analog.wfm_tx(32000, 320_000), voice[:300], C),
                 (lambda: analog.nbfm_tx(16000, 64000), voice[:300], C),
                 (lambda: analog.fm_deemph(48000), voice, F),
                 (lambda: digital.gfsk_mod(4), bits, C),
                 (lambda: pfb.arb_resampler_ccf(0.7), X, C),
                 (lambda: pfb.arb_resampler_fff(1.3), voice, F)]):
            expected = through(make(), x=x, out=out)
            with self.subTest(type(make()).__name__), cldsp.accelerate() as acceleration:
                y, entries = self.run_reported(acceleration, make(), x=x, out=out)
                self.assertEqual([each["name"] for each in entries if not each["swapped"]
                                  and not each["kind"].startswith("packed_to")], [])
                both = min(len(y), len(expected))  # Stock's FFT filters keep a tail.
                self.assertGreater(both, 0.5 * len(y))
                self.assert_close(y[:both], expected[:both], 1e-3)

    def test_the_channelizer(self):
        def outputs():
            made = pfb.channelizer_ccf(4, TAPS)
            made.set_channel_map([3, 2, 0, 0])
            return made, support.run(made, X)

        stock, expected = outputs()
        with cldsp.accelerate():
            ours, actual = outputs()
        self.assertGreater(ours.pfb.stats()["calls"], 0)
        self.assert_close(ours.taps(), stock.taps(), 0)
        self.assert_close(np.array(actual)[:, :len(expected[0])], expected)

    def test_the_channelizer_designs_taps_and_delays_tags_as_stock(self):
        def outcome(keep):
            with cldsp.accelerate(keep=keep):
                made = pfb.channelizer_ccf(4, [], atten=30)
                made.declare_sample_delay(6)
                made.s2ss.set_min_output_buffer(4096)
                sinks = support.run_to_sinks(made, X, tags=map(support.tag, (0, 101, 333)))
            return np.shape(made.taps()), support.tags_of(sinks[1])

        self.assertEqual(outcome(""), outcome("channelizer_ccf"))

    def test_a_subclass_of_the_channelizer_stays_stock(self):
        with cldsp.accelerate():
            made = type("mine", (pfb.channelizer_ccf,), {})(4, TAPS)
        self.assertIs(type(made.pfb), filters.pfb_channelizer_ccf)

    def test_the_channelizer_gives_way_with_its_settings(self):
        expected = support.run(pfb.channelizer_ccf(4, TAPS), X)
        with cldsp.accelerate() as acceleration:
            made = pfb.channelizer_ccf(4, TAPS)
            made.pfb.set_max_noutput_items(512)
            made.pfb.print_taps()
            self.assertEqual(made.pfb.max_noutput_items(), 512)
            self.assert_close(support.run(made, X), expected, 0)
            graph, _ = wired(made)
        self.assertIn("print_taps", str(acceleration.report(graph)["blocks"]))


class qa_giving_way(AcceleratedTest):
    def test_to_a_port_that_the_twin_lacks(self):
        def resampled():
            block = filters.mmse_resampler_cc(0, 1)
            graph, sink = wired(block)
            graph.connect(support.source(np.full(len(X), 1.5, np.float32)), (block, 1))
            graph.run()
            return sink.data()

        expected = resampled()
        with cldsp.accelerate():
            self.assert_close(resampled(), expected, 0)

    def test_to_a_value_that_only_stock_takes(self):
        with cldsp.accelerate() as acceleration:
            block = filters.iir_filter_ffd([1], [1, 0.5])
            block.set_block_alias("mine")
            graph, sink = wired(block, x=np.ones(5, np.float32))
            block.set_taps([1], [1, 2])
            graph.run()
        self.assertEqual((list(sink.data()), block.alias()), ([1, 3, 7, 15, 31], "mine"))
        self.assertIn("unstable", acceleration.report(graph)["blocks"][1]["reason"])

    def test_to_such_a_value_while_running(self):
        with cldsp.accelerate():
            block = filters.iir_filter_ffd([2], [1])
        graph, sink = gr.top_block(), blocks.vector_sink_f()
        source = live.hand_fed_source(np.float32)
        graph.connect(source, sink)
        with support.running(graph):
            graph.lock()
            graph.disconnect(source, sink)
            graph.connect(source, block, sink)
            graph.unlock()
            source.given.put(np.ones(2, np.float32))
            live.wait_until(lambda: len(sink.data()) == 2)
            block.set_taps([1], [1, 2])
            source.given.put(np.ones(3, np.float32))
            live.wait_until(lambda: len(sink.data()) == 5)
        self.assertEqual(list(sink.data()), [2, 2, 1, 3, 7])

    def test_a_lone_block_keeps_its_settings_and_messages(self):
        with cldsp.accelerate():
            block = blocks.delay(8, 1)
        block.set_dly(1)
        graph, strobe = gr.top_block(), blocks.message_strobe(pmt.from_long(7), 1)
        graph.connect(blocks.null_source(8), block, blocks.null_sink(8))
        graph.msg_connect(strobe, "strobe", block, "dly")
        with support.running(graph):
            live.wait_until(lambda: block.dly() == 7)
        self.assertEqual(block.stats()["calls"], 0)

    def test_with_the_values_as_they_were_given(self):
        with cldsp.accelerate():
            k = [2.0]
            made = blocks.multiply_const_vff(k), blocks.copy(4), blocks.add_const_vff(k)
        k[0] = 5
        made[2].set_k(k)
        k[0], getter = 100, made[0].k
        self.assertEqual(list(through(*made, x=np.ones(1, np.float32))), [7])
        made[0].set_k([3])
        self.assertEqual(getter(), [3])

    def test_after_a_disconnection_and_a_seek(self):
        with cldsp.accelerate(keep="source, typo"):
            graph, sink, gone = gr.top_block(), support.sink(np.uint8), blocks.repeat(1, 2)
            graph.source = blocks.file_source(1, str(self.write("a", b"abcdef")))
            graph.connect(graph.source, gone, sink)
            graph.disconnect(gone)
            graph.connect(graph.source, sink)
            graph.source.seek(2, 0)
            graph.source.seek(1, 1)
            graph.run()
        self.assertEqual(bytes(sink.data()), b"def")
        self.assertEqual(self.said.getvalue().count("keep has"), 1)

    def test_keep_by_attribute_and_by_hierarchical_block(self):
        with cldsp.accelerate(keep="second, fm_deemph") as acceleration:
            graph = gr.top_block()
            graph.first, graph.second = (filters.fir_filter_fff(1, TAPS) for _ in range(2))
            graph.connect(support.source(X.real), graph.first, graph.second, analog.fm_deemph(48e3),
                          blocks.null_sink(4))
            graph.run()
        self.assertEqual([each["name"] for each in acceleration.report(graph)["blocks"]
                          if each["swapped"]], ["first"])

    def test_in_a_forked_child(self):
        with cldsp.accelerate():
            graph, sink = wired(imported_early(2), imported_early(3))

            def child():
                graph.run()
                self.assert_close(sink.data(), 6 * X)
                self.assert_close(through(filters.fir_filter_ccf(1, [2])), 2 * X)

            process = multiprocessing.get_context("fork").Process(target=child)
            process.start()
            process.join()
        self.assertEqual(process.exitcode, 0)

    @needs_layer
    def test_whichever_allocation_fails_before_the_start(self):
        with cldsp.accelerate() as acceleration:
            through(imported_early(2), imported_early(3))
            for number in range(1, 100):
                layer.configure("fault", f"error:{number}:clCreateBuffer")
                try:
                    graph, sink = wired(imported_early(2), imported_early(3))
                    _process.starting(graph)
                    struck = layer.struck()
                finally:
                    layer.configure("fault", "")
                if not struck:
                    break
                graph.run()
                self.assert_close(sink.data(), 6 * X)
                self.assertRegex(str(acceleration.report(graph)), "'reason': [^}]*clCreateBuffer")
        self.assertGreater(number, 3)


SCRIPT = """
    import sys
    from gnuradio import blocks, filter, gr
    graph, sink = gr.top_block("mine"), blocks.vector_sink_f()
    graph.gain, graph.low_pass = blocks.multiply_const_ff(3), filter.fir_filter_fff(1, [1, 1])
"""


class qa_command(FolderTest):
    def script(self, text):
        return self.write("mon récepteur.py", textwrap.dedent(SCRIPT) + textwrap.dedent(text))

    def call(self, *arguments, **settings):
        return subprocess.run(["cldsp-run", *arguments], capture_output=True, text=True,
                              env={**os.environ, **settings}, timeout=600)

    def test_arguments_status_and_report(self):
        self.write("beside.py", "STATUS = 7")
        script = self.script("""
            import beside
            graph.connect(blocks.vector_source_f([1, 2, 3]), graph.gain, graph.low_pass, sink)
            graph.run()
            __builtins__.print(__name__, sys.argv[1:], list(sink.data()))
            sys.exit(beside.STATUS)""")
        done = self.call("--report", "--json", self.folder / "out", script, "--", "--report", "-h")
        self.assertEqual((done.returncode, done.stdout),
                         (7, "__main__ ['--', '--report', '-h'] [3.0, 9.0, 15.0]\n"), done.stderr)
        self.assertRegex(done.stderr, r"(?s)^cldsp: 2 blocks moved.*\nlow_pass +device .*MB up")
        [report] = json.loads((self.folder / "out").read_text())["flowgraphs"]
        self.assertEqual([(each["way"], each["bytes"]) for each in report["crossings"]],
                         [("to_device", 12), ("from_device", 12)])
        self.assertEqual(report["crossings"][0]["to"], ["gain"])

    def test_the_report_after_a_signal_names_the_throttle(self):
        # The last never returns to Python, as a GUI's event loop may not.
        for number, rest in ((signal.SIGINT, "time.sleep(600)"), (signal.SIGTERM, "graph.wait()"),
                             (signal.SIGTERM, "gr.top_block_wait_unlocked(graph._impl)")):
            script = self.script(f"""
                import time
                graph.pace = blocks.throttle(4, 1e5)
                graph.connect(blocks.null_source(4), graph.pace, graph.gain, graph.low_pass, sink)
                graph.start()
                while graph.pace.nitems_written(0) < 3e4:
                    time.sleep(0.01)
                print(flush=True)
                {rest}""")
            with self.subTest(rest), subprocess.Popen(
                    ["cldsp-run", "--json", "-", script], stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL) as child:
                child.stdout.readline()
                child.send_signal(number)
                [report] = json.load(child.stdout)["flowgraphs"]
                self.assertEqual(child.wait(), -number)
                busiest = max(report["blocks"], key=lambda each: each["busy"] or 0)
                self.assertEqual(busiest["name"], "pace")

    @needs_layer
    def test_a_lost_device_shows_in_the_status_unless_the_script_asks(self):
        for ending, status, told in (("", 1, True), ("sys.exit(7)", 7, True),
                                     ("assert graph.low_pass.last_error()", 0, False)):
            script = self.script(f"""
                import ctypes, os
                graph.connect(blocks.vector_source_f([1] * 100), graph.gain, graph.low_pass, sink)
                layer = ctypes.CDLL(os.environ["OPENCL_LAYERS"])
                layer.cldsp_checker_set(b"fault", b"lost:1:clEnqueueNDRangeKernel")
                graph.run()
                {ending}""")
            with self.subTest(ending):
                done = self.call("--json", "-", script)
                self.assertEqual(done.returncode, status, done.stderr)
                self.assertEqual("the output is not whole" in done.stderr, told)
                self.assertIn("the stream ends here", done.stderr)
                [report] = json.loads(done.stdout)["flowgraphs"]
                self.assertIn("CL_OUT_OF_RESOURCES", "".join(
                    each["error"] for each in report["blocks"]))

    def test_a_device_that_is_not_there_is_an_error(self):
        done = self.call("--device", "abacus", self.script("print('ran')"))
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn('no OpenCL device matches "abacus"', done.stderr)

    @needs_layer
    def test_on_a_cpu_only_filters_move(self):
        script = self.script(
            "print(*(type(each).__module__ for each in (graph.gain, graph.low_pass)))")
        on_cpu = self.call(script, CLDSP_CHECKER_POSE="", CLDSP_DEVICE="cpu",
                           OCL_ICD_VENDORS=support.driver_file("pocl"))
        self.assertRegex(on_cpu.stdout, "blocks.* gnuradio.cldsp")
        self.assertNotIn("cldsp", self.call(script, OCL_ICD_VENDORS=str(self.folder)).stdout)

    @support.not_quick
    def test_spawned_children_find_the_scripts_functions(self):
        done = self.call(self.script("""
            import multiprocessing
            def twice(x):
                return 2 * x
            if __name__ == "__main__":
                with multiprocessing.get_context("spawn").Pool(1) as pool:
                    print(pool.map(twice, [4]))"""))
        self.assertEqual(done.stdout, "[8]\n", done.stderr)

    def test_files_that_cannot_be_run(self):
        for name, cause in (("absent.py", "absent.py: No such file"),
                            ("absent.grc", "No such file"),
                            (self.write("bad.py", "1 / 0"), "ZeroDivisionError")):
            done = self.call(name)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    support.main()
