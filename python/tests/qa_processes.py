# SPDX-License-Identifier: GPL-3.0-or-later
"""Forks, limits on memory, and threads that outlive a script. Each case is a process."""

import os
import re
import subprocess
import sys
import tempfile
from itertools import takewhile
from pathlib import Path

import support

PROLOGUE = """
import itertools, multiprocessing, os, resource, select, sys, threading, time
from gnuradio import blocks, cldsp, gr

def run(*chain):
    graph, sink = gr.top_block(), blocks.vector_sink_c()
    graph.connect(blocks.vector_source_c([1j]), *chain, sink)
    graph.start()
    gr.top_block_wait_unlocked(graph._impl)  # graph.wait() would need a thread of its own.
    return "".join(each.last_error() for each in chain) or sink.data()
"""

FORK = """
with cldsp.shared_context():
    block = cldsp.fir_filter_ccf(1, [2])
scope = cldsp.shared_context().open()
for use in (cldsp.conjugate_cc, cldsp.shared_context().open, lambda: block.set_taps([1]),
            block.stats, lambda: run(block), cldsp.devices):
    if os.fork() == 0:
        try:
            use()
            print("works")
        except RuntimeError as error:
            print("spawn" in str(error))
        del block, scope
        os._exit(0)  # As multiprocessing does. GNU Radio's own exit handlers may hang here.
    assert os.wait()[1] == 0
print(run(block))
"""

SPAWN = """
cldsp.devices()
child = multiprocessing.get_context("spawn").Process(target=cldsp.conjugate_cc)
child.start()
child.join()
print(child.exitcode)
"""

DAEMON = """
def use_for_ever(use, started):
    for count in itertools.count():
        use(count)
        started.set()

tuner, gain = cldsp.freq_xlating_fir_filter_ccf(2, [1] * 9, 0, 1e6), cldsp.multiply_const_cc(1)
for use in tuner.set_center_freq, gain.set_k, cldsp.add_const_ii, lambda _: gain.stats():
    started = threading.Event()
    threading.Thread(target=use_for_ever, args=(use, started), daemon=True).start()
    started.wait()
"""

LIMITED = """
def run_within(room):
    with cldsp.shared_context():
        ours = [cldsp.multiply_const_cc(2, max_batch=1 << 21) for _ in range(6)]
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (room << 20),) * 2)
    try:
        print(run(*ours))
    except (MemoryError, RuntimeError) as error:
        print(error)

gr.logging().set_default_level(gr.log_levels.off)
for room in (*range(250, 450, 25), 4000):
    child = multiprocessing.get_context("fork").Process(target=run_within, args=(room,))
    child.start()
    child.join()
    assert child.exitcode == 0, room
"""

NEW_TAPS = """
graph, block = gr.top_block(), cldsp.fir_filter_fff(1, [1])
graph.connect(blocks.null_source(4), block, blocks.null_sink(4))
graph.start()
while block.stats()["calls"] == 0:
    time.sleep(0.01)
print("NEW TAPS", file=sys.stderr, flush=True)
block.set_taps([1] * 500)
select.select([sys.stdin], [], [], 100)
graph.stop()
graph.wait()
"""


class qa_processes(support.TestCase):
    def output_of(self, script, **variables):
        done = subprocess.run([sys.executable, "-u", "-c", PROLOGUE + script], capture_output=True,
                              text=True, timeout=120, env=dict(os.environ, **variables))
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_a_forked_child_is_told_to_spawn(self):
        self.assertEqual(self.output_of(FORK, CLDSP_CHECKER_IGNORE="neo,leak").split(),
                         ["True"] * 5 + ["works", "[2j]"])

    def test_a_spawned_child_works(self):
        self.assertEqual(self.output_of(SPAWN), "0\n")

    def test_daemon_threads_at_exit(self):
        for _ in range(2 if support.QUICK else 6):
            self.output_of(DAEMON, CLDSP_CHECKER_IGNORE="neo,leak")

    @support.only_pocl
    @support.not_quick
    def test_new_taps_are_compiled_outside_the_process_whose_streams_it_would_stop(self):
        def loads(lines):
            """How PoCL came by the code of each kernel, and that code's file."""
            found = map(re.compile("(Built|Using a cached) .*WG function: (.*)").search, lines)
            return (each.groups() for each in found if each)

        with tempfile.TemporaryDirectory() as cache, subprocess.Popen(
                [sys.executable, "-c", PROLOGUE + NEW_TAPS], text=True, stdin=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=dict(os.environ, POCL_CACHE_DIR=cache, POCL_DEBUG="general")) as child:
            early = {file for _, file in
                     loads(takewhile(lambda line: "NEW TAPS" not in line, child.stderr))}
            self.assertEqual({Path(file).stem for file in early}, {"fir_direct", "fir_general"})
            fitted = next(how for how, file in loads(child.stderr) if file not in early)
            child.stdin.close()
            later = {how for how, _ in loads(child.stderr)}
        self.assertEqual((child.returncode, {fitted, *later}), (0, {"Using a cached"}))

    @support.only_pocl
    def test_a_lack_of_address_space_is_an_error(self):
        outcomes = self.output_of(LIMITED, MALLOC_ARENA_MAX="1",
                                  GR_CONF_CONTROLPORT_ON="False").splitlines()
        self.assertEqual(outcomes[-1], "[64j]")
        self.assertIn("clCreateBuffer", "".join(outcomes))


class qa_compiling(support.TestCase):
    @staticmethod
    def said(patience):
        return subprocess.run(
            [sys.executable, "-c", PROLOGUE + "cldsp.conjugate_cc(), cldsp.abs_ff()"], text=True,
            env={**os.environ, "CLDSP_PATIENCE": patience}, capture_output=True).stderr

    def test_it_is_said_once_when_patience_ends(self):
        self.assertEqual(self.said("0").count("cldsp: compiling kernels for"), 1)
        self.assertNotIn("compiling", self.said("100000"))
        self.assertRegex(self.said("soon"), 'CLDSP_PATIENCE .* is "soon", but must be a whole')


if __name__ == "__main__":
    support.main()
