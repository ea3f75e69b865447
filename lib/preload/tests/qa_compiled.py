# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp-run on compiled programs, each against the same program run by itself.

The argument is the folder in which stock_program.cc has been built.
"""

import json
import os
import re
import shutil
import signal
import struct
import subprocess
import sys
import textwrap
import unittest
from pathlib import Path

import numpy as np
from gnuradio.cldsp.cldsp_python import _placing

import support
from accelerated import AcceleratedTest, needs_layer

BUILT = Path(sys.argv.pop(1))
PROGRAM = BUILT / "stock-program"
# The twins of a flowgraph that still runs at the exit are never freed.
LEFT_RUNNING = {"CLDSP_CHECKER_IGNORE": "leak,neo"}
X = support.tone(20_000, 0.1).astype(np.complex64)


def numbers(done, word):
    return np.array([line.split()[1:] for line in done.stdout.splitlines()
                     if line.startswith(f"{word} ")], float)


def other_lines(done):
    return [line for line in done.stdout.splitlines() if line.startswith(("tag ", "type "))]


def with_own_functions_bound(library):
    """The bytes of a 64-bit library that calls its own functions, as after -Bsymbolic-functions."""
    data = bytearray(library.read_bytes())
    (first,), (size, count) = struct.unpack_from("Q", data, 40), struct.unpack_from("HH", data, 58)
    sections = (struct.unpack_from("IIQQQQ", data, first + size * index) for index in range(count))
    start, length = next(each[4:] for each in sections if each[1] == 11)  # SHT_DYNSYM
    for symbol in range(start, start + length, 24):
        _, kind, _, section = struct.unpack_from("IBBH", data, symbol)
        if kind & 15 == 2 and section != 0:  # A function that it defines
            data[symbol + 5] = 3  # STV_PROTECTED
    return bytes(data)


class qa_compiled(AcceleratedTest):
    def call(self, *command, **settings):
        return subprocess.run(command, capture_output=True, text=True, cwd=self.folder,
                              env={**os.environ, **settings}, timeout=600)

    def accelerated(self, *arguments, **settings):
        """How it ended, and its last report."""
        done = self.call("cldsp-run", "--json", "report", *arguments, **settings)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done, json.loads((self.folder / "report").read_text())["flowgraphs"][-1]

    def moved(self, report):
        return sorted(each["kind"] for each in report["blocks"] if each["bytes_to_device"]
                      or each["device"] and each["swapped"])

    def assert_as_stock(self, ours, scene):
        stock = self.call(PROGRAM, scene)
        self.assertEqual((ours.returncode, stock.returncode), (0, 0), ours.stderr)
        self.assertEqual(other_lines(ours), other_lines(stock))
        for word in "sample", "values":
            self.assertGreater(len(numbers(stock, word)), 1)
            # Stock's loop takes its sines from a table, and its tuner's phase is a float.
            np.testing.assert_allclose(numbers(ours, word), numbers(stock, word), 0, 1e-3)

    def test_setters_getters_casts_messages_and_tags(self):
        ours, report = self.accelerated(PROGRAM, "steer")
        self.assert_as_stock(ours, "steer")
        self.assertIn("tag 107 mark 400", ours.stdout)
        self.assertEqual(self.moved(report), ["costas_loop_cc", "freq_xlating_fir_filter_ccf",
                                              "multiply_const_cc", "pwr_squelch_cc"])
        self.assertRegex(ours.stderr, r"^cldsp: 4 blocks moved to .*\n$")

    def test_a_flowgraph_is_placed_again_and_lets_old_blocks_go(self):
        ours, report = self.accelerated(PROGRAM, "rewire")
        self.assert_as_stock(ours, "rewire")
        self.assertEqual(numbers(ours, "values").tolist(), [[1], [1]])
        self.assertIn("2 blocks moved", ours.stderr)
        self.assertIn("its twin has no set_history()",
                      [each["reason"] for each in report["blocks"]])

    def test_files_keep_and_the_plan(self):
        self.write("in", X.tobytes())
        self.call(PROGRAM, "convert", "in", "stock")
        done, report = self.accelerated("--keep", "receiver,typo", "--graph", "drawing.dot",
                                        PROGRAM, "convert", "in", "ours")
        self.assertEqual(re.findall(r"keep has (\w+)", done.stderr), ["typo"])
        self.assertEqual([(each["name"].partition("(")[0], each["reason"])
                          for each in report["blocks"] if each["kind"] == "multiply_const_cc"],
                         [("receiver/multiply_const_cc", "it was named in keep"),
                          ("multiply_const_cc", "it has a twin")])
        self.assertTrue(report["blocks"][0]["swapped"], "the file has not been read by its twin")
        self.assertIn("receiver/pwr_squelch_cc", (self.folder / "drawing.dot").read_text())
        stock = np.fromfile(self.folder / "stock", np.complex64)
        self.assertEqual(len(stock), (len(X) - 16) // 4)
        self.assert_close(np.fromfile(self.folder / "ours", np.complex64), stock)

        done = self.call("cldsp-run", "--plan", PROGRAM, "convert", "in", "stock", CLDSP_PLACE="")
        self.assertRegex(done.stdout, r"(?s)^cldsp: converter has not run.*too short")
        self.assertEqual((self.folder / "stock").read_bytes(), stock.tobytes())

    def test_arguments_status_and_children_are_its_own(self):
        # In this locale Python adds a variable to its environment.
        settings = {"PATH": f"{BUILT}:{os.environ['PATH']}", "LC_ALL": "", "LC_CTYPE": "",
                    "LANG": "C", **LEFT_RUNNING}
        given = ("stock-program", "process", "--", "--report", "a b", "")
        stock = self.call(*given, **settings)
        ours = self.call("cldsp-run", "--report", *given, **settings)
        self.assertEqual((ours.returncode, ours.stdout), (7, stock.stdout), ours.stderr)
        self.assertRegex(ours.stderr, r"^cldsp: 3 blocks moved.*\ncldsp: endless ran for ")

    def test_signals_are_its_own(self):
        # A driver's LLVM would swallow SIGUSR1.
        for scene, number, status in support.by_size(
                [("wait", signal.SIGTERM, -signal.SIGTERM), ("handle", signal.SIGUSR1, 9)], full=[
                    ("wait", signal.SIGINT, -signal.SIGINT), ("handle", signal.SIGTERM, 9)]):
            with subprocess.Popen(
                    ["cldsp-run", "--report", PROGRAM, scene], text=True, stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as child:
                self.assertEqual(child.stdout.readline(), "running\n")
                child.send_signal(number)
                try:
                    said = child.communicate(timeout=60)[1]
                finally:
                    child.kill()
            self.assertEqual(child.returncode, status, said)
            self.assertIn("endless ran for" if status < 0 else "without calling exit()", said)

    def test_a_linked_program_needs_one_call(self):
        ours = self.call(BUILT / "linked-program", "steer")
        self.assert_as_stock(ours, "steer")
        self.assertRegex(ours.stderr, r"^cldsp: 3 blocks moved.*1 with twins stayed stock\n"
                                      r"cldsp: steered ran for ")

    def test_it_runs_as_stock_and_says_why(self):
        runtime = Path(re.search(r"libgnuradio-runtime\S* => (\S+)",
                                 self.call("ldd", PROGRAM).stdout)[1])
        (self.folder / "bound").mkdir()
        bound = self.write(f"bound/{runtime.name}", with_own_functions_bound(runtime))
        no_driver = {"OCL_ICD_VENDORS": str(self.folder / "none"), "OPENCL_LAYERS": ""}
        for command, settings, cause in (
                ([BUILT / "linked-program"], no_driver, "OpenCL"),
                ([BUILT / "mislinked-program"], {}, "which must come first"),
                (["cldsp-run", PROGRAM], {"CLDSP_PLACE": "some"}, "must be gains or all"),
                ([PROGRAM], {"LD_PRELOAD": f"{_placing.stand_ins_library()}:{bound}"},
                 "bind their own symbols")):
            with self.subTest(cause):
                ours = self.call(*command, "rewire", **settings)
                self.assert_as_stock(ours, "rewire")
                self.assertRegex(ours.stderr, f"(?m)^cldsp: (0 blocks moved|no block).*{cause}")

    def test_a_program_that_cannot_take_the_library_gets_none(self):
        script = self.write("wrapper", "#!/bin/sh\necho $0 $1 $LD_PRELOAD; exit 5")
        script.chmod(0o755)
        privileged = Path(shutil.copy(BUILT / "older-program", self.folder))
        privileged.chmod(0o4755)
        for command, cause in (
                ([script, "word"], "it is a script"),
                ([privileged], "it runs with privileges"),
                (["sh", script, "word"], "it is linked statically, or without GNU Radio"),
                ([BUILT / "older-program"], "it uses .*libgnuradio-runtime.so.3.8, and gr-cldsp")):
            with self.subTest(cause):
                stock, ours = self.call(*command), self.call("cldsp-run", *command)
                self.assertEqual((ours.returncode, ours.stdout), (5, stock.stdout))
                self.assertRegex(ours.stderr, f"^cldsp: .* runs on stock blocks: {cause}.*\n$")
        done = self.call("cldsp-run", "--plan", script)
        self.assertEqual((done.returncode, done.stdout), (2, ""))

    @support.not_quick
    def test_its_mistakes_get_gnu_radios_errors(self):
        stock, ours = self.call(PROGRAM, "miswire"), self.call("cldsp-run", PROGRAM, "miswire")
        self.assertIn("insufficient connected output ports", stock.stdout)
        self.assertEqual((ours.returncode, ours.stdout), (3, stock.stdout))

    @support.not_quick
    def test_a_space_in_the_librarys_path(self):
        libraries = Path(_placing.stand_ins_library()).parent
        (self.folder / "my radio").mkdir()
        for each in libraries.glob("libgnuradio-cldsp*.so.*"):
            shutil.copy(each, self.folder / "my radio")
        folders = [str(self.folder / "my radio"), *filter(None, [os.getenv("LD_LIBRARY_PATH")])]
        settings = {"LD_LIBRARY_PATH": ":".join(folders), **LEFT_RUNNING}
        ours = self.call("cldsp-run", PROGRAM, "process", **settings)
        self.assertEqual(ours.stdout, self.call(PROGRAM, "process", **settings).stdout)
        self.assertRegex(ours.stderr, r"^cldsp: 3 blocks moved.*\n$")

    @needs_layer
    @support.not_quick
    def test_stock_blocks_take_over_from_a_failed_device(self):
        self.write("in", np.tile(X, 200).tobytes())
        self.call(PROGRAM, "convert", "in", "stock")
        failure = {"CLDSP_CHECKER_FAULT": "lost:6:clEnqueueNDRangeKernel"}
        ours, report = self.accelerated("--keep", "receiver", PROGRAM, "convert", "in", "ours",
                                        **failure)
        self.assertIn("the device failed", "".join(each["error"] for each in report["blocks"]))
        self.assert_close(*(np.fromfile(self.folder / each, np.complex64)
                            for each in ("ours", "stock")))
        done = self.call("cldsp-run", "--require-device", "--keep", "receiver", PROGRAM, "convert",
                         "in", "ours", **failure)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("the output is not whole", done.stderr)

    def test_a_script_gains_the_blocks_inside_a_cpp_hierarchical_one(self):
        script = self.write("sync.py", textwrap.dedent("""
            import numpy as np
            from gnuradio import blocks, digital, gr
            half = np.exp(2j * np.pi * np.random.default_rng(1).random((40, 32)))
            x = np.concatenate([half[:9].ravel(), half[9], half[9], half[10:].ravel()])
            graph, sinks = gr.top_block(), [blocks.vector_sink_f(), blocks.vector_sink_b()]
            graph.sync = digital.ofdm_sync_sc_cfb(64, 16)
            graph.connect(blocks.vector_source_c(x * np.exp(0.01j * np.arange(len(x)))), graph.sync)
            for port, sink in enumerate(sinks):
                graph.connect((graph.sync, port), sink)
            graph.run()
            for place in np.flatnonzero(sinks[1].data()):
                print("values", place, sinks[0].data()[place])"""))
        stock = numbers(self.call(sys.executable, script), "values")
        self.assertEqual(len(stock), 1)
        ours, report = self.accelerated(*["--keep", "fir_filter,divide"] * support.QUICK, script)
        np.testing.assert_allclose(numbers(ours, "values"), stock, 0, 1e-3)
        self.assertTrue([each for each in report["blocks"] if each["device"]
                         and each["name"].startswith("sync/multiply_cc")], report)
        if not support.QUICK:
            self.assertEqual(self.moved(self.accelerated("--keep", "sync", script)[1]), [])

    def test_blocks_get_stocks_names_and_messages_find_them(self):
        script = self.write("names.py", textwrap.dedent("""
            import pmt
            from gnuradio import blocks
            made = [blocks.message_debug() for _ in range(5)]
            del made[3], made[1]
            made += [blocks.message_debug() for _ in range(3)]
            for alias in "first", "second", "second", "message_debug2":
                try:
                    made[0].set_block_alias(alias)
                except RuntimeError as error:
                    print(alias, error)
            made[1].set_block_alias("first")
            sender, port = blocks.message_strobe(pmt.PMT_T, 1), pmt.intern("strobe")
            for name in "first", "second", "message_debug5", "nobody":
                sender.message_port_sub(port, pmt.cons(pmt.intern(name), pmt.intern("store")))
                try:
                    sender.message_port_pub(port, pmt.PMT_T)
                except RuntimeError as error:
                    print(name, error)
            print([(each.symbol_name(), each.alias(), each.nmsgs(pmt.intern("store")))
                   for each in made])"""))
        stock = self.call(sys.executable, script).stdout
        self.assertIn("('message_debug3', 'message_debug3', 0)", stock)
        self.assertEqual(self.call("cldsp-run", script).stdout, stock)

    @unittest.skipUnless(shutil.which("cldsp-bench-trunked"), "ENABLE_APPS is off")
    @support.not_quick
    def test_channels_that_are_switched_on_and_off(self):
        options = "cldsp-bench-trunked --channels 6 --calls 4 --warm-up 1 --seconds 3".split()
        ours, report = self.accelerated(*options)
        self.assertEqual(self.moved(report).count("fft_filter_ccc"), 6)
        stock, ours = (float(each.stdout.split()[-1]) for each in (self.call(*options), ours))
        self.assertAlmostEqual(stock, 0.01, delta=2e-4)  # That of a carrier
        self.assertAlmostEqual(ours, stock, delta=2e-5)


if __name__ == "__main__":
    support.main()
