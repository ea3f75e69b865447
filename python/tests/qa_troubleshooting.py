# SPDX-License-Identifier: GPL-3.0-or-later
"""Provokes every message that docs/troubleshooting.md quotes. Needs the checking layer.

Drivers are found once a process, so this one never calls OpenCL and each mistake is a child.
"""

import multiprocessing
import os
import re
import resource
import tempfile
from pathlib import Path

import pmt
from gnuradio import blocks, cldsp, gr

import layer
import manual
import support


def idle_gpu():
    with support.pci_bus((0x030000, 0x1002)) as root:
        make_with(CLDSP_SYSFS=root, CLDSP_DEVICE="", OCL_ICD_VENDORS=support.driver_file("pocl"))


def run(block):
    """Runs zeros through the first input and output."""
    size_in, size_out = (each.sizeof_stream_item(0)
                         for each in (block.input_signature(), block.output_signature()))
    graph = gr.top_block()
    graph.connect(blocks.null_source(size_in), blocks.head(size_in, 10), block,
                  blocks.null_sink(size_out))
    graph.run()
    graph.disconnect_all()


def make_with(**variables):
    os.environ.update(variables)
    return cldsp.conjugate_cc(max_batch=64)


def fail_while_running(fault, **variables):
    block = make_with(**variables)
    layer.configure("fault", fault)
    run(block)


def no_driver():
    with tempfile.TemporaryDirectory() as empty:
        make_with(OCL_ICD_VENDORS=empty)


def neighbours_apart():
    graph = gr.top_block()
    graph.connect(blocks.vector_source_c([1]), cldsp.conjugate_cc(), cldsp.conjugate_cc(),
                  blocks.null_sink(8))
    graph.run()


def forked():
    cldsp.devices()
    child = multiprocessing.get_context("fork").Process(target=cldsp.conjugate_cc)
    child.start()
    child.join()


def bad_message():
    block = cldsp.freq_xlating_fir_filter_ccf(1, [1], 0, 1)
    block._post(pmt.intern("freq"), pmt.cons(pmt.intern("freq"), pmt.intern("high")))
    run(block)


def odd_ring_limit():
    block = cldsp.conjugate_cc()
    block.set_max_output_buffer(1000)
    run(block)


def no_room_for_rings():
    block = cldsp.conjugate_cc(max_batch=1 << 23)
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (100 << 20),) * 2)
    run(block)


MISTAKES = [
    no_driver,
    forked,
    lambda: make_with(OCL_ICD_VENDORS=support.driver_file("rusticl"), RUSTICL_ENABLE="",
                      CLDSP_DEVICE=""),
    lambda: make_with(CLDSP_DEVICE="abacus"),
    lambda: make_with(CLDSP_TRANSFER="typo"),
    lambda: make_with(CLDSP_KERNELS="typo"),
    lambda: cldsp.fir_filter_ccf(0, [1]),
    lambda: cldsp.fft_vcc(8, True, [1]),
    lambda: cldsp.pfb_channelizer(8, [1], 3),
    lambda: cldsp.rational_resampler_fff(3, 16000000),
    lambda: cldsp.fir_filter_ccf(1, [1j]),
    lambda: cldsp.fir_filter_scc,
    lambda: cldsp.multiply_cc(1024, max_batch=1 << 28),
    lambda: cldsp.xengine(512, 2, 65536, 1024),
    lambda: run(cldsp.ddc_bank_ccf(1, [1], [0, 1], 10)),
    lambda: fail_while_running("error:1:clEnqueueNDRangeKernel"),
    lambda: make_with(CLDSP_CHECKER_FAULT="alloc:1"),
    lambda: make_with(CLDSP_CHECKER_FAULT="null:1:clCreateBuffer"),
    lambda: make_with(CLDSP_CHECKER_FAULT="corrupt:1"),
    lambda: make_with(POCL_EXTRA_BUILD_FLAGS="-Dkernel=typo"),
    idle_gpu,
    neighbours_apart,
    lambda: fail_while_running("error:1:clCreateBuffer", CLDSP_TRANSFER="direct"),
    bad_message,
    odd_ring_limit,
    lambda: run(cldsp.complex_to_mag(10001)),
    no_room_for_rings,
]


def output_of(mistake):
    """All that a child prints, with the traceback of any exception."""
    def child():
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
        mistake()

    with tempfile.TemporaryFile("w+") as log:
        process = multiprocessing.get_context("fork").Process(target=child)
        process.start()
        process.join()
        log.seek(0)
        return log.read()


class qa_troubleshooting(support.TestCase):
    def test_each_quoted_message_is_real(self):
        printed = "".join(map(output_of, MISTAKES))
        for cell, _ in manual.rows(manual.ROOT / "docs/troubleshooting.md", "Message"):
            [message] = manual.quoted(cell)
            with self.subTest(message):
                pattern = ".+".join(map(re.escape, message.split("...")))
                self.assertTrue(re.search(pattern, printed), "no mistake here provokes it")


if __name__ == "__main__":
    support.main()
