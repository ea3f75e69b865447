# SPDX-License-Identifier: GPL-3.0-or-later
"""Judges flowgraphs in another process, so that a hang or a crash costs only one of them."""

import multiprocessing
import time

from gnuradio import cldsp

from .comparing import Verdict, judge


def serve(pipe):
    # Twins join this context, so each kernel is built once and not for each flowgraph.
    with cldsp.shared_context():
        while True:
            pipe.send(judge(*pipe.recv(), pipe.send))


class Worker:
    """`timeout` is in seconds, for all the runs of one flowgraph."""

    def __init__(self, timeout):
        self.timeout, self.process = timeout, None

    def judge(self, graph):
        if self.process is None:
            context = multiprocessing.get_context("spawn")
            self.pipe, other = context.Pipe()
            self.process = context.Process(target=serve, args=(other,), daemon=True)
            self.process.start()
            other.close()
        self.pipe.send((graph, self.timeout / 3))
        running, verdict, deadline = "stock", "timeout", time.monotonic() + self.timeout
        try:
            while self.pipe.poll(max(deadline - time.monotonic(), 0)):
                answer = self.pipe.recv()
                if not isinstance(answer, str):
                    return answer
                running = answer
        except EOFError:
            verdict = "crash"
        status = self.close()
        return Verdict(verdict if running == "ours" else "skipped",
                       f"{running}: {verdict}, status {status}")

    def close(self):
        process, self.process = self.process, None
        if process is not None:
            process.kill()
            process.join()
            return process.exitcode
