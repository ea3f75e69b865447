# SPDX-License-Identifier: GPL-3.0-or-later
"""clview and the test-cl* programs, found on the path."""

import json
import os
import pwd
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from gnuradio import cldsp, gr

import layer
import support

KERNELS = Path(__file__).resolve().parents[2] / "examples" / "kernels"
PRODUCT = ["--2to1", "--complex", f"--kernelfile={KERNELS}/kernel2to1_multiply_complex.cl",
           "--fnname=multiply_complex"]
QUICK = ["--seconds=0.001", "--repeats=1"]
TOOLS = {
    "test-clenabled": ["--fft-only", "--fft-shift", "--fft-num-streams=2", "64"],
    "test-clfft": ["64"],
    "test-clfilter": ["--ntaps=9"],
    "test-clkernel": [*PRODUCT, "--like=multiply_cc", "5000"],
    "test-clxcorrelate": ["--num_inputs=3", "--maxsearch=20", "--input_complex", "256"],
    "test-clxengine": ["--num_inputs=3", "--integration-time=32", "--verbose", "8"],
}
# With these, PoCL tells every work-item and group that it is the first.
FIRST_ITEM_ONLY = "-Dget_global_id=get_global_offset -Dget_group_id=get_global_offset"
RUN_TIME = r"Run Time: \d+\.\d+ s \(\d{1,3}(,\d{3})+ sps\)"


def run(*command, **environment):
    return subprocess.run(command, env={**os.environ, **environment}, capture_output=True,
                          text=True, check=False)


def stem(name):
    return re.sub(r"(_v?[bcdfis]{1,3})?(-.*)?$", "", name)


class qa_timing_tools(unittest.TestCase):
    def passing(self, *command):
        done = run(*command, *QUICK, "--json")
        self.assertEqual(done.returncode, 0, done.stderr)
        result = json.loads(done.stdout)
        self.assertTrue(result["passed"] and result["tests"])
        for each in result["tests"]:
            self.assertGreater(each["samples_per_second"], 0)
        return result["tests"], done.stderr

    def test_each_passes_and_prints_its_lines(self):
        for name, arguments in TOOLS.items():
            with self.subTest(name):
                _, text = self.passing(name, *arguments)
                if name == "test-clfilter":
                    self.assertEqual(len(re.findall(r"(?m)^(OpenCL|GNU Radio) .*\d$", text)), 6)
                else:
                    self.assertRegex(text, "OpenCL " + RUN_TIME)
                if name not in ("test-clfilter", "test-clxengine"):
                    self.assertRegex(text, "CPU-only " + RUN_TIME)

    def assert_covers_every_block(self, names):
        blocks = {stem(name) for name, value in vars(cldsp).items()
                  if isinstance(value, type) and issubclass(value, cldsp.block)
                  and not value.__subclasses__()}
        self.assertIn("kernel", blocks)
        self.assertEqual(blocks - set(map(stem, names)), set())

    @support.not_quick
    def test_clenabled_covers_every_block(self):
        tests, _ = self.passing("test-clenabled", "--testcostas")
        self.assert_covers_every_block(each["name"] for each in tests)

    def test_the_benchmark_lists_every_block(self):
        self.assert_covers_every_block(
            re.findall("flowgraph/(.*)", run("cldsp-bench", "--list").stdout))

    @support.not_quick
    def test_the_search_fits_a_short_frame(self):
        for arguments in ["256"], ["256", "--maxsearch=0"]:
            self.assertIn("lags to 179", self.passing("test-clxcorrelate", *arguments)[1])

    def test_kernel_with_history(self):
        _, text = self.passing("test-clkernel", "--1to1", "--float", "--fnname=median3",
                               f"--kernelfile={KERNELS / 'median3.cl'}", "--history=2")
        self.assertIn("there is no reference", text)

    @support.not_quick
    def test_baseline_ends_with_snr(self):
        tests, _ = self.passing("test-clenabled", "--baseline-only", "--any", "4096")
        self.assertEqual([each["name"] for each in tests],
                         ["empty-kernel", "kernel", "multiply_const_cc", "nlog10_ff", "snr"])

    @support.only_pocl
    def test_a_driver_that_computes_wrongly_fails_each(self):
        for name, arguments in support.sample(
                list({**TOOLS, "test-clenabled": ["--baseline-only"]}.items())):
            with self.subTest(name):
                done = run(name, *arguments, *QUICK, "--json", "--device=portable computing",
                           POCL_EXTRA_BUILD_FLAGS=FIRST_ITEM_ONLY)
                self.assertEqual(done.returncode, 1)
                self.assertRegex(json.loads(done.stdout)["tests"][-1]["failure"], "wrong result")

    def test_kernel_that_differs_or_depends_on_the_launch(self):
        self.assertIn("wrong result", run("test-clkernel", *PRODUCT, "--like=add_cc").stdout)
        self.passing("test-clkernel", *PRODUCT)
        with tempfile.NamedTemporaryFile("w") as file:
            file.write("kernel void f(global int* a, global int* b)"
                       "{ b[get_global_id(0)] = get_global_id(0); }")
            file.flush()
            done = run("test-clkernel", "--1to1", "--int", "--kernelfile", file.name, "--fnname=f")
        self.assertEqual(done.returncode, 1)
        self.assertIn("wrong result", done.stdout)

    def test_missing_device(self):
        for name, arguments in TOOLS.items():
            with self.subTest(name):
                done = run(name, *arguments, "--json", '--device=an "abacus"')
                self.assertEqual(done.returncode, 1)
                self.assertIn('an "abacus"', json.loads(done.stdout)["failure"])

    def test_usage(self):
        for name in ("clview", *TOOLS):
            done = run(name, "--help")
            self.assertEqual((done.returncode, done.stdout[:6]), (0, "Usage:"))
        for command, message in ((["test-clfilter"], "--ntaps is required"),
                                 (["test-clkernel"], "Usage"), (["clview", "--x"], "--x"),
                                 (["test-clfft", "0"], "must be 1 or more"),
                                 (["test-clfft", "--gpu", "--cpu"], "only one of")):
            done = run(*command)
            self.assertEqual(done.returncode, 1)
            self.assertIn(message, done.stderr)


class qa_report(unittest.TestCase):
    def report(self, *arguments, **environment):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "débit.json")
            done = run("test-clenabled", "--report", path, *arguments, **environment)
            return done.returncode, json.loads(path.read_text())

    @support.not_quick
    def test_it_has_every_part(self):
        status, report = self.report("--report-seconds=2000")
        self.assertEqual((status, list(report["summary"])), (0, ["passed"]))
        self.assertEqual(report["versions"]["gr-cldsp"], cldsp.__version__)
        self.assertEqual(report["versions"]["gnuradio"], gr.version())
        self.assertEqual(report["opencl"], json.loads(run("clview", "--json").stdout))
        self.assertGreater(report["costs"]["figures"]["launch"]["seconds"], 0)
        for each in report["jobs"]:
            self.assertGreater(min(each["samples_per_second"], each["stock_samples_per_second"]), 0)
        qa_timing_tools.assert_covers_every_block(self, (each["name"] for each in report["checks"]))
        self.assertIn("flowgraph-cldsp", [each["name"] for each in report["intel_cases"]["cases"]])

    def test_a_missing_device_is_reported_without_names_or_paths(self):
        # The error repeats the selector, which here stands for a driver's message.
        user, host = pwd.getpwuid(os.getuid()).pw_name, os.uname().nodename
        status, report = self.report(f"--device={user} at {host} in /home/my radios/a.cl, -I/opt/x",
                                     HOME="/home/my radios")
        self.assertEqual((status, list(report["summary"])), (1, ["error"]))
        for part in report["costs"], report["checks"][0], report["intel_cases"]:
            self.assertRegex(part["message"], r'"<(user|host)> at <host> in <path> -I<path>"')
        self.assertNotIn("radios", json.dumps(report))

    @support.not_quick
    @unittest.skipUnless(layer.PRESENT, "it needs the checking layer")
    def test_it_goes_on_after_crashes_and_ends_when_time_is_up(self):
        # The layer aborts at the first transfer of the `direct` strategy.
        status, report = self.report("--report-seconds=8", CLDSP_TRANSFER="direct",
                                     CLDSP_CHECKER_ON_FINDING="abort")
        self.assertEqual(status, 1)
        self.assertGreater([each["outcome"] for each in report["checks"]].count("crashed"), 1)
        self.assertEqual(sum(report["summary"].values()),
                         len(report["checks"]) + len(report["jobs"]) + 2)
        status, report = self.report("--report-seconds=1")
        self.assertEqual(status, 0)
        self.assertIn("not run", report["summary"])

    @support.not_quick
    @support.only_pocl
    def test_wrong_values_are_reported(self):
        done = run("test-clenabled", "--report-part=checks:conjugate_cc",
                   POCL_EXTRA_BUILD_FLAGS=FIRST_ITEM_ONLY)
        self.assertEqual(json.loads(done.stdout)["outcome"], "wrong result")

    def test_a_file_that_cannot_be_written(self):
        done = run("test-clenabled", "--report=/nonexistent/a.json")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("cannot write /nonexistent/a.json", done.stderr)


class qa_clview(unittest.TestCase):
    def test_lists_what_the_blocks_see(self):
        platforms = json.loads(run("clview", "--json").stdout)["platforms"]
        self.assertEqual([(each["selector"], each["name"]) for platform in platforms
                          for each in platform["devices"]],
                         [(each.selector, each.name) for each in cldsp.devices()])
        done = run("clview", CLDSP_TRANSFER="staged")
        self.assertEqual(done.returncode, 0)
        for platform in platforms:
            self.assertIn(f"Platform Name: {platform['name']}\n", done.stdout)
        self.assertRegex(done.stdout, r"Local Memory: \d+K \(\d+ floats\)\n")
        self.assertIn("Transfer Strategy: staged\n", done.stdout)

    def test_a_driver_without_devices_is_listed(self):
        done = run("clview", OCL_ICD_VENDORS=support.driver_file("rusticl"), RUSTICL_ENABLE="")
        self.assertRegex(done.stdout, "Platform Name: rusticl\nProblem: it has no devices\n")

    def test_no_driver(self):
        with tempfile.TemporaryDirectory() as empty:
            done = run("clview", OCL_ICD_VENDORS=empty, OCL_ICD_FILENAMES="")
        self.assertEqual(done.returncode, 1)
        self.assertIn("OpenCL", done.stderr)


if __name__ == "__main__":
    unittest.main()
