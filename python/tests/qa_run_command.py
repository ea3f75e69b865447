# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp-run: its arguments, its status, and its report, plan and drawing."""

import json
import os
import shutil
import signal
import subprocess
import textwrap
import unittest

import support
from accelerated import AcceleratedTest, needs_layer

SCRIPT = """
    import sys
    from gnuradio import blocks, filter, gr
    graph, sink = gr.top_block("mine"), blocks.vector_sink_f()
    graph.gain, graph.low_pass = blocks.multiply_const_ff(3), filter.fir_filter_fff(1, [1, 1])
"""


class qa_command(AcceleratedTest):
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
                    # A shell's background job inherits a SIGINT that is ignored.
                    ["env", "--default-signal=INT", "cldsp-run", "--json", "-", script],
                    stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
                child.stdout.readline()
                child.send_signal(number)
                [report] = json.load(child.stdout)["flowgraphs"]
                self.assertEqual(child.wait(), -number)
                busiest = max(report["blocks"], key=lambda each: each["busy"] or 0)
                self.assertEqual(busiest["name"], "pace")

    @needs_layer
    def test_the_loss_of_a_required_device_shows_in_the_status_unless_the_script_asks(self):
        for ending, status, told in (("", 1, True), ("sys.exit(7)", 7, True),
                                     ("assert graph.low_pass.last_error()", 0, False)):
            script = self.script(f"""
                import ctypes, os
                source = blocks.vector_source_f([1] * 100)
                graph.connect(source, graph.gain, graph.low_pass, sink)
                layer = ctypes.CDLL(os.environ["OPENCL_LAYERS"])
                graph.run()
                layer.cldsp_checker_set(b"fault", b"lost:1:clEnqueueNDRangeKernel")
                source.rewind()
                graph.run()
                {ending}""")
            with self.subTest(ending):
                done = self.call("--require-device", "--json", "-", script)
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

    def test_without_a_driver_it_runs_unless_a_device_is_required(self):
        script = self.script("""
            graph.connect(blocks.vector_source_f([1]), graph.gain, sink)
            graph.run()
            print(sink.data()[0])""")
        done = self.call(script, OCL_ICD_VENDORS=str(self.folder))
        self.assertEqual((done.returncode, done.stdout), (0, "3.0\n"))
        self.assertRegex(done.stderr, "0 blocks moved.*no OpenCL driver")
        done = self.call("--require-device", script, OCL_ICD_VENDORS=str(self.folder))
        self.assertEqual((done.returncode, done.stdout), (2, ""))

    def test_a_flowgraph_finds_the_files_beside_it(self):
        place = {"coordinate": [0, 0], "rotation": 0, "state": "enabled"}
        code = ("import pathlib, sys\nfor name in __file__, sys.argv[0]:\n"
                "    print(pathlib.Path(name).with_name('taps').read_text())")
        parts = [("source", "blocks_vector_source_x", {"repeat": "False"}),
                 ("sink", "blocks_null_sink", {}),
                 ("load", "snippet", {"section": "main_after_init", "code": code})]
        self.write("taps", "seven")
        done = self.call(self.write("receiver.grc", json.dumps({
            "options": {"parameters": {"id": "mine", "generate_options": "no_gui",
                                       "run_options": "run"}, "states": place},
            "blocks": [{"name": name, "id": kind, "parameters": given, "states": place}
                       for name, kind, given in parts],
            "connections": [["source", "0", "sink", "0"]], "metadata": {"file_format": 1}})))
        self.assertEqual(done.stdout, "seven\nseven\n", done.stderr)
        self.assertEqual({each.name for each in self.folder.iterdir()}, {"taps", "receiver.grc"})

    def test_the_report_groups_like_blocks_and_blames_none_that_never_ran(self):
        done = self.call("--report", "--json", "-", self.script("""
            import numpy, time
            class slow(gr.sync_block):
                def __init__(self):
                    super().__init__("slow", [numpy.float32], None)
                def work(self, inputs, outputs):
                    time.sleep(0.3)
                    return len(inputs[0])
            graph.connect(blocks.vector_source_f([1]), graph.gain)
            ends = [slow() for _ in range(20)]
            for each in ends:
                graph.connect(graph.gain, blocks.add_const_ff(1), each)
            graph.idle = blocks.tag_gate(4)
            graph.connect(blocks.vector_source_f([]), graph.idle, sink)
            graph.run()"""))
        lines = done.stderr.splitlines()[1:]
        self.assertRegex(lines[0], "21 of 45 blocks ran on")
        self.assertRegex(lines[1], "^20 x slow set the pace")
        self.assertRegex(lines[2], "^A twin for slow would help")
        self.assertLess(len(lines), 20)
        self.assertRegex(done.stderr, r"down +20 x add_const_ff -> 20 x slow, in 20 streams")
        [report] = json.loads(done.stdout)["flowgraphs"]
        self.assertEqual([each["busy"] for each in report["blocks"] if each["name"] == "idle"],
                         [None])

    def test_the_report_says_what_was_merged(self):
        said = self.call("--report", self.script("""
            from gnuradio import filter
            head = blocks.head(8, 3_000_000)
            graph.connect(blocks.null_source(8), head)
            for place in range(5):
                graph.connect(head, filter.freq_xlating_fir_filter_ccf(20, [1] * 50, place, 9),
                              blocks.complex_to_real(), blocks.abs_ff(), blocks.null_sink(4))
            graph.run()""")).stderr
        self.assertRegex(said, r"5 x freq_xlating_fir_filter_ccf .*Merged: 5 tuners shared one")
        self.assertRegex(said, r"5 x abs_ff .*Merged: 2 blocks were fused into one kernel, and "
                               "5 like ones ran in one launch")

    def test_a_plan_runs_nothing_and_spoils_no_file(self):
        kept = self.write("night", "a recording")
        done = self.call("--plan", "--graph", self.folder / "plan.dot", self.script(f"""
            graph.connect(blocks.null_source(4), graph.gain, graph.low_pass,
                          blocks.file_sink(4, {str(kept)!r}))
            graph.run()
            print("ran")"""))
        self.assertEqual((done.returncode, kept.read_text()), (0, "a recording"), done.stderr)
        self.assertRegex(done.stdout, r"(?s)\Acldsp: mine has not run. 2 of 4 blocks would run on "
                                      r".*\nEstimate.*\nlow_pass +device +\d.* -> gain\n\Z")
        self.assertRegex((self.folder / "plan.dot").read_text(),
                         r'subgraph cluster[^}]*label="gain"[^}]*label="low_pass"')

    @unittest.skipUnless(shutil.which("dot"), "it needs Graphviz")
    def test_a_drawing_keeps_names_as_text(self):
        script = self.script(r"""
            setattr(graph, 'a "b" \\N &lt; é', blocks.null_sink(4))
            graph.connect(blocks.vector_source_f([1]), graph.gain, list(vars(graph).values())[-1])
            graph.run()""")
        self.call("--graph", self.folder / "out.svg", script)
        self.assertIn(r">a &quot;b&quot; \N &amp;lt; é<", (self.folder / "out.svg").read_text())
        done = self.call("--graph", self.folder / "out.nothing", script)
        self.assertEqual(done.returncode, 2)
        self.assertIn("cannot write .nothing", done.stderr)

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
