# SPDX-License-Identifier: GPL-3.0-or-later
"""Long runs, changes while running, and ways to end. CLDSP_TEST_LONG=1 gives the full counts."""

import contextlib
import os
import subprocess
import sys
import time

import numpy as np
from gnuradio import blocks, cldsp, gr

import layer
import support
from support import running

LAUNCHES, TAP_CHANGES, REWIRINGS, RESTARTS = ((1_000_000, 200, 100, 100) if support.LONG
                                              else (1000, 4, 12, 2) if support.QUICK
                                              else (10_000, 10, 12, 5))
PERIOD = 1009
DELAY = [0, 0, 0, 1]  # Taps that need history, yet keep a ramp a ramp
SCOPES = {"own contexts": contextlib.nullcontext, "shared context": cldsp.shared_context}


def ramp():
    """1, 2, ..., PERIOD, for ever."""
    return support.source(np.arange(1, PERIOD + 1, dtype=np.float32), repeat=True)


class ramp_checker(gr.sync_block):
    """Expects, from each start, a filter's history and then a ramp of either sign.

    The history is zeros, unless an unlock() kept it while GNU Radio dropped what was queued.
    """

    def __init__(self):
        super().__init__("ramp_checker", [np.float32], None)
        self.wrong = self.refusals = 0
        self.paused = False
        self.start()

    def start(self):
        self.items = self.skipped = self.zeros = self.sign_changes = 0
        self.last = None
        return True

    def work(self, input_items, output_items):
        if self.paused:
            self.refusals += 1
            time.sleep(0.001)
            return 0
        x = input_items[0]
        if self.last is None:
            skipped = min(len(x), len(DELAY) - 1 - self.skipped)
            self.skipped += skipped
            self.zeros += np.count_nonzero(np.abs(x[:skipped]) < 0.5)
            x = x[skipped:]
            if len(x):
                self.last = np.copysign((np.rint(abs(x[0])) - 2) % PERIOD + 1, x[0])
        if len(x):
            expected = (abs(self.last) + np.arange(len(x))) % PERIOD + 1
            self.wrong += np.count_nonzero(~(abs(abs(x) - expected) <= support.TOLERANCE * PERIOD))
            self.sign_changes += np.count_nonzero(np.diff(np.signbit(np.append(self.last, x))))
            self.last = np.copysign(expected[-1], x[-1])
            self.items += len(x)
        return len(input_items[0])


class qa_running(support.TestCase):
    def wait_until(self, condition, *watched, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            self.assertEqual([block.last_error() for block in watched], [""] * len(watched))
            self.assertLess(time.monotonic(), deadline, "the stream has stalled")
            time.sleep(0.005)

    def wait_for_items(self, checkers, *watched):
        self.wait_until(lambda: all(each.items > 3 * PERIOD for each in checkers), *watched)

    def test_many_launches(self):
        graph, block = gr.top_block(), cldsp.fir_filter_fff(1, DELAY, max_batch=64)
        graph.connect(ramp(), block, blocks.null_sink(4))
        held = []
        for goal in (LAUNCHES // 5, LAUNCHES):
            with running(graph):
                self.wait_until(lambda: block.stats()["calls"] >= goal, block, seconds=1000)
                bytes_held = block.stats()["buffer_bytes"]
            held.append((bytes_held, layer.PRESENT and layer.alive()))
        self.assertEqual(*held)
        if layer.PRESENT:
            self.assertEqual((layer.count("events"), layer.count("commands")), (0, 0))

    def test_tap_changes(self):
        """The long taps are the short ones negated and padded, so each change shows as a sign."""
        length = 300 if support.QUICK else 20000
        short, long = DELAY, [-tap for tap in DELAY] + [0] * (length - len(DELAY))
        for name, scope in SCOPES.items():
            with self.subTest(name):
                with scope():
                    first, block = cldsp.multiply_const_ff(1), cldsp.fir_filter_fff(1, short)
                graph, checker = gr.top_block(), ramp_checker()
                graph.connect(ramp(), first, block, checker)
                with running(graph):
                    self.wait_for_items([checker], first, block)
                    for change in range(1, TAP_CHANGES + 1):
                        block.set_taps(long if change % 2 else short)
                        self.wait_until(lambda: checker.sign_changes >= change, first, block)
                self.assertEqual((checker.wrong, checker.sign_changes), (0, TAP_CHANGES))

    def test_rewiring(self):
        """A branch and a stock reader come and go, and two blocks trade places."""
        for name, scope in SCOPES.items():
            with scope():
                ours = [cldsp.multiply_const_ff(1), cldsp.fir_filter_fff(1, DELAY),
                        cldsp.add_const_ff(0)]
            graph, source = gr.top_block(), ramp()
            main, branch, tap = (ramp_checker() for _ in range(3))

            def wire(cycle):
                first, second = ours[:2] if cycle % 2 else ours[1::-1]
                graph.connect(source, first, second, main)
                checkers = [main]
                if cycle % 3:
                    graph.connect(source if cycle % 3 == 1 else first, ours[2], branch)
                    checkers.append(branch)
                if cycle % 4 >= 2:
                    graph.connect(first, tap)
                    checkers.append(tap)
                return checkers

            wire(0)
            with self.subTest(name), running(graph):
                for cycle in range(1, REWIRINGS + 1):
                    graph.lock()
                    graph.disconnect_all()
                    checkers = wire(cycle)
                    graph.unlock()
                    starts = [each.items for each in checkers]
                    self.wait_until(lambda: all(each.items != count and each.items > PERIOD
                                                for each, count in zip(checkers, starts)), *ours)
                    self.assertEqual([main.wrong, branch.wrong, tap.wrong], [0, 0, 0], cycle)

    def test_unlock_while_waiting_for_a_reader(self):
        graph, block, checker = gr.top_block(), cldsp.add_const_ff(0), ramp_checker()
        graph.connect(ramp(), block, checker)
        with running(graph):
            for _ in range(3):
                checker.paused = True
                self.wait_until(lambda: checker.refusals > 100, block)
                graph.lock()
                graph.unlock()
                checker.paused, checker.refusals = False, 0
                goal = checker.items + 2 ** 22  # More than the rings hold
                self.wait_until(lambda: checker.items > goal, block, seconds=30)

    def test_stop_and_restart(self):
        for name, scope in SCOPES.items():
            with scope():
                ours = cldsp.multiply_const_ff(1), cldsp.fir_filter_fff(1, DELAY)
            graph, checker = gr.top_block(), ramp_checker()
            graph.connect(ramp(), *ours, checker)
            for _ in range(RESTARTS):
                checker.start()
                with running(graph):
                    self.wait_for_items([checker], *ours)
                self.assertEqual((checker.wrong, checker.zeros), (0, len(DELAY) - 1), name)

    def test_one_branch_ends_first(self):
        x = support.noise(support.LARGE_PRIME)
        for (name, scope), common in ((s, c) for s in SCOPES.items() for c in (False, True)):
            with scope():
                brief, lasting = cldsp.conjugate_cc(), cldsp.conjugate_cc()
            graph, source = gr.top_block(), support.source(x)
            sinks = support.sink(x.dtype), support.sink(x.dtype)
            graph.connect(source, lasting, sinks[0])
            graph.connect(source if common else support.source(x, repeat=True), brief,
                          blocks.head(x.itemsize, 37), sinks[1])
            graph.run()
            # GNU Radio ends a source with its first reader, so a common one may be cut short.
            length = len(sinks[0].data()) if common else len(x)
            with self.subTest(name, common_source=common):
                self.assertEqual((brief.last_error(), lasting.last_error()), ("", ""))
                np.testing.assert_array_equal(sinks[0].data(), np.conj(x[:length]))
                np.testing.assert_array_equal(sinks[1].data(), np.conj(x[:37]))

    def test_sixteen_blocks(self):
        """Eight chains of two on one source, each with its own call size."""
        x = support.noise(support.LARGE_PRIME)
        for name, scope in SCOPES.items():
            graph, source = gr.top_block(), support.source(x)
            sinks = [support.sink(x.dtype) for _ in range(8)]
            with scope():
                for gain, sink in enumerate(sinks, 1):
                    scale = cldsp.multiply_const_cc(gain, max_batch=4099 * gain)
                    graph.connect(source, scale, cldsp.conjugate_cc(), sink)
            graph.run()
            for gain, sink in enumerate(sinks, 1):
                with self.subTest(name, gain=gain):
                    self.assert_close(sink.data(), np.conj(gain * x))


PROLOGUE = """
import ctypes, threading, time
from gnuradio import blocks, cldsp, gr
graph, source = gr.top_block(), blocks.null_source(8)
ours = [cldsp.conjugate_cc(), cldsp.conjugate_cc()]
for block in ours:
    graph.connect(source, block, blocks.null_sink(8))
graph.start()
while not all(block.stats()["calls"] for block in ours):
    time.sleep(0.005)
"""

# The signal comes when graph.wait() first sleeps. Sent from outside, it could land while that call
# is still starting its helper thread, where GNU Radio does not catch it.
CTRL_C = """
import signal, sys
def press_ctrl_c(frame, event, _):
    if event == "call" and frame.f_code is threading.Event.wait.__code__ \\
            and frame.f_back.f_code.co_name == "wait":
        print("interrupted")
        signal.raise_signal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.setprofile(press_ctrl_c)  # Python removes it when it raises.
graph.wait()
for waiter in threading.enumerate()[1:]:  # It holds the flowgraph.
    waiter.join()
print("stopped" + "".join(block.last_error() for block in ours))
"""


class qa_leaving_python(support.TestCase):
    """Under the checking layer, a status of 0 also says that everything was released."""

    def launch(self, script, **variables):
        return subprocess.Popen([sys.executable, "-c", PROLOGUE + script], stdout=subprocess.PIPE,
                                env=dict(os.environ, **variables), text=True)

    def assert_ends(self, child, output=""):
        try:
            self.assertEqual((child.communicate(timeout=120)[0], child.returncode), (output, 0))
        finally:
            child.kill()

    def test_with_blocks_alive(self):
        self.assert_ends(self.launch("graph.stop(); graph.wait()"))

    def test_with_the_flowgraph_running(self):
        self.assert_ends(self.launch(""))

    def test_with_blocks_that_are_never_destroyed(self):
        script = "graph.stop(); graph.wait(); ctypes.pythonapi.Py_IncRef(ctypes.py_object(ours))"
        self.assert_ends(self.launch(script, CLDSP_CHECKER_IGNORE="neo,leak"))

    def test_ctrl_c(self):
        self.assert_ends(self.launch(CTRL_C), "interrupted\nstopped\n")


if __name__ == "__main__":
    support.main()
