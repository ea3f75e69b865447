# SPDX-License-Identifier: GPL-3.0-or-later
"""Machines with no driver, a broken one or Intel's, and bad settings. Needs the checking layer.

Drivers are found once a process, so this one never calls OpenCL and each case is a child.
"""

import itertools
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from gnuradio import cldsp, gr

import layer
import support
from live import bytes_while_running, hand_fed_source


def in_child(function, *arguments, **variables):
    """Returns what `function` returns, or raises what it raises."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), os.environ.update,
                             (variables,)) as pool:
        return pool.submit(function, *arguments).result()


def make(name="multiply_cc", *arguments):
    getattr(cldsp, name)(*arguments)


def platforms():
    return {each.platform for each in cldsp.devices()}


def fan_out():
    """One source into two blocks: their strategies, and the rules that they broke."""
    x = support.noise(20011)
    graph, source = gr.top_block(), support.source(x)
    readers = [(cldsp.conjugate_cc(), support.sink(x.dtype)) for _ in range(2)]
    for block, sink in readers:
        graph.connect(source, block, sink)
    graph.run()
    for _, sink in readers:
        np.testing.assert_array_equal(sink.data(), np.conj(x))
    return ({block.stats()["transfer"] for block, _ in readers},
            {line.split(":")[0] for line in layer.take_findings().splitlines()})


def write_maps():
    """How many maps for plain writing a flowgraph makes."""
    x = support.noise(1000)
    np.testing.assert_allclose(support.run(cldsp.add_cc(), x, x), 2 * x)
    return layer.count("write_maps")


def largest_launch(taps, later_taps):
    """The multiply-adds in a launch of an interpolator, for each of the device's compute units."""
    block = cldsp.interp_fir_filter_fff(2, [1.0] * taps, max_batch=1 << 20)
    block.set_taps([1.0] * later_taps)
    units = next(each.compute_units for each in cldsp.devices() if each.name == block.device_name())
    support.run(block, support.noise(200 * units, np.float32))
    return block.stats()["mean_batch"] * later_taps / units


def chain_within(limits, transfer):
    """Linked blocks on a card with so many MiB free: the bytes that they took, for each limit."""
    x, taken = support.noise(1000), []
    with cldsp.shared_context():
        chain = [cldsp.fir_filter_ccf(1, [1, 2]), cldsp.conjugate_cc(), cldsp.conjugate_cc()]
    for mebibytes in limits:
        graph, source, sink = gr.top_block(), hand_fed_source(), support.sink(x.dtype)
        graph.connect(source, *chain, sink)
        layer.configure("fault", f"memory:{mebibytes}")
        with support.running(graph):
            taken.append(sum(block.stats()["buffer_bytes"] for block in chain))
            source.given.put(x)
            source.given.put(None)
            graph.wait()
        assert not any(block.last_error() for block in chain), chain[0].last_error()
        np.testing.assert_allclose(sink.data(), support.convolve(x, [1, 2]), atol=1e-5)
        assert {block.stats()["transfer"] for block in chain} == {transfer}
        graph.disconnect_all()
    return taken


def lone_block():
    """The GiB of its device, and the MiB that a block with two complex ports takes there."""
    graph, source, block = gr.top_block(), hand_fed_source(), cldsp.conjugate_cc()
    graph.connect(source, block, support.sink(np.complex64))
    return cldsp.devices()[0].memory_bytes >> 30, bytes_while_running(graph, block)[0] >> 20


def long_filter():
    """The names of its kernels, its output, and the right one."""
    x, taps = support.noise(80000), support.noise(70000, np.float32)
    block = cldsp.fir_filter_ccf(1, taps)
    names = set(map(layer.name_of, layer.kernels()))
    return names, support.run(block, x), support.convolve(x, taps)


def discover():
    """The devices and their types, the call that the fault struck, and how making a block ends."""
    found = {(each.name, each.type, each.compute_units) for each in cldsp.devices()}
    call = layer.struck()
    layer.configure("fault", "")
    try:
        make()
    except RuntimeError as error:
        return found, call, str(error)
    return found, call, ""


class qa_missing_parts(support.TestCase):
    def assert_raises(self, kind, patterns, *arguments, **variables):
        with self.assertRaises(kind) as caught:
            in_child(make, *arguments, **variables)
        for pattern in patterns:
            self.assertRegex(str(caught.exception), pattern)

    def test_no_driver(self):
        with tempfile.TemporaryDirectory() as empty:
            self.assert_raises(RuntimeError, ["multiply_cc: no OpenCL driver", "pocl-opencl-icd"],
                               OCL_ICD_VENDORS=empty)

    def test_no_device(self):
        self.assert_raises(RuntimeError,
                           ["no OpenCL device was", "rusticl has no device", "RUSTICL_ENABLE"],
                           OCL_ICD_VENDORS=support.driver_file("rusticl"), RUSTICL_ENABLE="",
                           CLDSP_DEVICE="")

    def test_bad_selector_lists_the_devices(self):
        listing = r"\d:0 .*Portable Computing Language"
        for selector in ("9:9", "0:", "accelerator", "no such card"):
            self.assert_raises(RuntimeError, [f'matches "{selector}"', listing],
                               "multiply_cc", 1, selector)
        self.assert_raises(RuntimeError, ['matches "typo"', listing], CLDSP_DEVICE="typo")

    def test_bad_settings(self):
        for variable, cure in [("CLDSP_TRANSFER", "staged, mapped, direct or in_place"),
                               ("CLDSP_KERNELS", "gpu or cpu"), ("CLDSP_SHARE_CONTEXT", "1 or 0")]:
            self.assert_raises(ValueError, [variable, '"typo"', cure], **{variable: "typo"})

    def test_sizes_past_the_device(self):
        self.assert_raises(RuntimeError, [r"multiply_cc: a buffer of \d+ bytes", "smaller"],
                           "multiply_cc", 1024, "", 2 ** 28)

    def test_each_call_of_discovery_fails(self):
        sound = in_child(discover)[0]
        for number in itertools.count(1):
            found, call, error = in_child(discover, CLDSP_CHECKER_FAULT=f"error:{number}",
                                          OCL_ICD_VENDORS=support.driver_file("pocl"))
            if not call:
                break
            with self.subTest(number=number, call=call):
                self.assertLessEqual(found, sound)
                self.assertRegex(error, f"{call} failed with CL_OUT_OF_RESOURCES")
        self.assertGreater(number, 10)


class qa_compiler(support.TestCase):
    def test_a_first_build_prints_nothing(self):
        """Processors without AVX-512 are the ones that draw warnings."""
        script = "from gnuradio import cldsp; cldsp.fft_vcc(64, True, [])"
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True,
                              env={**os.environ, "POCL_KERNEL_CACHE": "0"})
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))


class qa_idle_gpu(support.TestCase):
    TWO_BLOCKS = [sys.executable, "-c",
                  "from gnuradio import cldsp; cldsp.add_cc(); cldsp.add_ff()"]

    def output(self, command, *cards, **variables):
        with support.pci_bus(*cards) as root:
            return subprocess.run(command, capture_output=True, text=True, check=True, env={
                **os.environ, "CLDSP_SYSFS": root, "CLDSP_DEVICE": "", "RUSTICL_ENABLE": "",
                "OCL_ICD_VENDORS": support.driver_file("pocl"), **variables})

    def test_its_driver_is_named_once(self):
        for card, cures in [((0x030000, 0x1002), ["RUSTICL_ENABLE=radeonsi", "rocm-opencl-icd"]),
                            ((0x030000, 0x8086), ["RUSTICL_ENABLE=iris", "intel-opencl-icd"]),
                            ((0x030200, 0x10de), ["nvidia-opencl-icd"])]:
            done = self.output(self.TWO_BLOCKS, card)
            self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1))
            for cure in cures:
                self.assertIn(cure, done.stderr)

    def test_nothing_is_said_without_cause(self):
        card, bridge, servers_display = (0x030000, 0x1002), (0x060000, 0x8086), (0x030000, 0x1a03)
        for done in (self.output(self.TWO_BLOCKS, bridge, servers_display),
                     self.output(self.TWO_BLOCKS, card, CLDSP_DEVICE="cpu"),
                     self.output(self.TWO_BLOCKS, card, CLDSP_CHECKER_POSE="amd")):
            self.assertEqual(done.stderr, "")

    @unittest.skipUnless(shutil.which("clview"), "the programs are not built")
    def test_clview_says_the_same(self):
        advice = self.output(self.TWO_BLOCKS, (0x030000, 0x1002)).stderr.removeprefix("cldsp: ")
        self.assertIn(advice, self.output(["clview"], (0x030000, 0x1002)).stderr)


class qa_small_gpus(support.TestCase):
    def test_uploads_do_not_ask_for_the_old_contents(self):
        self.assertEqual(in_child(write_maps, CLDSP_TRANSFER="mapped"), 0)

    def test_linked_blocks_run_in_whatever_memory_is_left(self):
        limits = [*support.thinned(range(12, 220, 13), 3), 1000]
        for pose, transfer in (("intel-discrete", "staged"), ("nvidia", "direct")):
            taken = in_child(chain_within, limits, transfer,
                             CLDSP_DEVICE="gpu", CLDSP_CHECKER_POSE=pose, CLDSP_TRANSFER="",
                             CLDSP_CHECKER_IGNORE="neo")
            self.assertLess(taken[0], taken[-1] / 8)

    @support.not_quick
    def test_small_groups_leave_a_long_filter_to_the_library(self):
        kernels, actual, expected = in_child(long_filter, CLDSP_CHECKER_POSE="intel",
                                             CLDSP_DEVICE="gpu", POCL_MAX_WORK_GROUP_SIZE="32")
        self.assertIn("fft_between", kernels)
        self.assert_close(actual, expected)

    def test_a_launch_has_bounded_work(self):
        for taps in (1 << 20, 2):
            work = in_child(largest_launch, taps, 1 << 20, CLDSP_CHECKER_POSE="intel",
                            CLDSP_DEVICE="gpu")
            self.assertLessEqual(work, 1 << 26)
            self.assertGreater(work, 1 << 24)


class qa_large_gpus(support.TestCase):
    def test_a_lone_block_launches_16_mebibytes(self):
        """Longer launches need larger rings, which stock's sources are slower to fill."""
        self.assertEqual(in_child(lone_block, CLDSP_CHECKER_POSE="intel-discrete",
                                  CLDSP_DEVICE="gpu"), (16, 2 * 16))


class qa_strategy_by_vendor(support.TestCase):
    @staticmethod
    def posing(pose, transfer):
        return in_child(fan_out, CLDSP_CHECKER_POSE=pose, CLDSP_CHECKER_IGNORE="",
                        CLDSP_TRANSFER=transfer, CLDSP_DEVICE="gpu")

    def test_no_other_driver_is_there_to_pose(self):
        self.assertEqual(in_child(platforms, RUSTICL_ENABLE="llvmpipe"),
                         {"Portable Computing Language"})

    def test_intel_never_gets_direct(self):
        for pose, expected in [("intel", "mapped"), ("intel-discrete", "staged")]:
            for transfer in ("", "direct"):
                with self.subTest(pose=pose, transfer=transfer):
                    self.assertEqual(self.posing(pose, transfer), ({expected}, set()))

    def test_an_integrated_radeon_is_known_by_its_name(self):
        self.assertEqual(self.posing("amd", ""), ({"mapped"}, set()))

    def test_nvidia_gets_direct_and_the_model_sees_it(self):
        strategies, rules = self.posing("nvidia", "")
        self.assertEqual(strategies, {"direct"})
        self.assertIn("use-host-ptr", rules)


if __name__ == "__main__":
    support.main()
