# SPDX-License-Identifier: GPL-3.0-or-later
"""The Python module as a whole: what is bound, its docstrings and stubs, and what it accepts."""

import __future__
import ast
import inspect
import re
import subprocess
import sys
import typing
import unittest
from pathlib import Path

import numpy as np
from gnuradio import cldsp
from gnuradio.cldsp import cldsp_python as compiled

from support import run

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = Path(cldsp.__file__).parent
HEADERS = re.sub(r"//.*|/\*[\s\S]*?\*/", "", "\n".join(
    path.read_text() for path in sorted((ROOT / "include/gnuradio/cldsp").glob("*.h"))))


def public(owner):
    return {name: getattr(owner, name) for name in vars(owner)
            if not name.startswith("_") and not inspect.ismodule(getattr(owner, name))}


def everything_in(module):
    """Its public classes, functions, methods and properties, by dotted name."""
    found = public(module)
    for name, kind in list(found.items()):
        if inspect.isclass(kind):
            found.update({f"{name}.{each}": member for each, member in public(kind).items()})
    return found


def declared_methods():
    """(Python's name for the class, a public method) for every class in the headers."""
    for name, bases, body in re.findall(r"^class CLDSP_API (\w+)([^{;]*)\{(.*?)^\};", HEADERS,
                                        re.M | re.S):
        # Python gets its own exceptions, and the methods of these bases in each class.
        if "error" in bases or name in ("decimator", "interpolator", "control_loop"):
            continue
        if name == "pipeline":  # Python's is called with arrays, in place of C++'s pointers.
            continue
        opened = "".join(re.findall(r"^public:(.*?)(?=^protected:|^private:|\Z)", body,
                                    re.M | re.S))
        # Overrides are GNU Radio's methods, which the scheduler calls.
        methods = {method for method, rest in re.findall(r"^    \w[^(;=]* (\w+)\(([^;]*);", opened,
                                                         re.M)
                   if "override" not in rest and method not in (name, "make")}
        for alias in re.findall(rf"^using (\w+) =\s+{name}<", HEADERS, re.M) or [name]:
            yield from ((alias, method) for method in {"__init__", *methods})


class qa_bindings(unittest.TestCase):
    def test_every_public_cpp_method_is_bound(self):
        declared = set(declared_methods())
        self.assertIn(("fir_filter_ccc", "set_taps"), declared)
        self.assertEqual([(kind, method) for kind, method in sorted(declared)
                          if method not in dir(getattr(cldsp, kind))], [])

    def test_every_cpp_function_is_bound(self):
        declared = set(re.findall(r"^CLDSP_API [^(;]*\s(\w+)\(", HEADERS, re.M))
        self.assertIn("devices", declared)
        self.assertEqual(declared - set(dir(cldsp)), set())

    def test_everything_has_a_docstring(self):
        def words(member):
            # pybind11 writes signatures into docstrings that are otherwise empty.
            return re.sub(r"^(\d+\. )?\w*\(.*\)( -> .*)?$|^Overloaded function\.$", "",
                          member.__doc__ or "", flags=re.M).strip()

        self.assertEqual([name for name, member in everything_in(cldsp).items()
                          if (callable(member) or isinstance(member, property))
                          and not words(member)], [])

    def test_a_shared_context_names_its_device_while_open(self):
        with cldsp.shared_context() as context:
            self.assertEqual(context.device_name(), cldsp.conjugate_cc().device_name())
        self.assertRaisesRegex(RuntimeError, "not open", context.device_name)

    def test_version_is_the_projects(self):
        self.assertIn(f"project(gr-cldsp VERSION {cldsp.__version__} ",
                      (ROOT / "CMakeLists.txt").read_text())

    def test_unseen_base_classes_are_explained(self):
        # An empty gnuradio.gr is what a module built with another pybind11 sees.
        done = subprocess.run(
            [sys.executable, "-c", "import sys, types, gnuradio;"
             "sys.modules['gnuradio.gr'] = gnuradio.gr = types.ModuleType('gr');"
             "import gnuradio.cldsp"], capture_output=True, text=True)
        self.assertRegex(done.stderr, r"ImportError: .*pybind11 \d+\.\d+.*gnuradio-config-info")


class qa_stubs(unittest.TestCase):
    def setUp(self):
        path = PACKAGE / "cldsp_python.pyi"
        self.stubs = type(sys)("stubs")
        tree = ast.parse(path.read_text())
        # A stub may name a base class before it defines it.
        tree.body.sort(key=lambda each: any(isinstance(base, ast.Name)
                                            for base in getattr(each, "bases", ())))
        exec(compile(tree, path, "exec", __future__.annotations.compiler_flag), vars(self.stubs))

    def test_they_are_marked_for_type_checkers(self):
        self.assertTrue((PACKAGE / "py.typed").exists())

    def test_they_cover_the_module_with_types_that_exist(self):
        stubbed = everything_in(self.stubs)
        for name, real in everything_in(compiled).items():
            with self.subTest(name):
                if isinstance(real, property):
                    self.assertIn("return", typing.get_type_hints(stubbed[name].fget))
                elif inspect.isclass(real):
                    typing.get_type_hints(stubbed[name].__init__)
                elif callable(real):
                    typing.get_type_hints(stubbed[name])

    def test_a_constructor_has_its_names_and_defaults(self):
        parameters = inspect.signature(self.stubs.fir_filter_ccf).parameters
        self.assertEqual(list(parameters),
                         ["decimation", "taps", "device", "max_batch", "channels"])
        self.assertEqual([each.default is each.empty for each in parameters.values()],
                         [True, True, False, False, False])
        self.assertIn("ndarray", str(typing.get_type_hints(self.stubs.fft_vcc.__init__)["window"]))


class qa_numpy(unittest.TestCase):
    def test_real_taps_of_any_type_and_stride(self):
        block = cldsp.fir_filter_ccf(np.int64(1), np.array([0.5, 0.25]))
        self.assertEqual(block.taps(), [0.5, 0.25])
        for dtype in (np.float32, np.float64, np.int16):
            block.set_taps(np.arange(6, dtype=dtype)[::-2])
            self.assertEqual(block.taps(), [5, 3, 1])

    def test_complex_taps(self):
        block = cldsp.fir_filter_ccc(1, np.array([1 + 2j, -3j]))
        self.assertEqual(block.taps(), [1 + 2j, -3j])
        block.set_taps(np.array([4j, 5], np.complex64))
        self.assertEqual(block.taps(), [4j, 5])

    def test_windows(self):
        block = cldsp.fft_vcc(4, True, np.array([1.0, 0, 0, 0]))
        np.testing.assert_allclose(run(block, np.arange(2, 6, dtype=np.complex64)), [2] * 4)
        self.assertTrue(block.set_window(np.array([3, 0, 0, 0], np.float32)))
        np.testing.assert_allclose(run(block, np.arange(2, 6, dtype=np.complex64)), [6] * 4)

    def test_matrices_are_refused(self):
        self.assertRaises(TypeError, cldsp.fir_filter_ccf, 1, np.ones((2, 3)))

    def test_imaginary_parts_are_not_dropped_in_silence(self):
        with self.assertWarnsRegex(Warning, "discards the imaginary part"):
            cldsp.fir_filter_ccf(1, np.array([1 + 2j]))


if __name__ == "__main__":
    unittest.main()
