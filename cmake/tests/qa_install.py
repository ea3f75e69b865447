# SPDX-License-Identifier: GPL-3.0-or-later
"""Installs the build under a private prefix, uses it from outside, and removes it again.

Arguments: cmake, the build folder, and its generator.
"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CMAKE, BUILD, GENERATOR = sys.argv[1:]
HERE = Path(__file__).resolve().parent
PREFIX = "/opt/my radio"


class qa_install(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        # DESTDIR also catches folders that were configured with absolute paths.
        self.stage = self.folder / "stage"
        self.environment = {**os.environ, "DESTDIR": str(self.stage), "PATH": os.defpath,
                            "PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}

    def call(self, *command):
        done = subprocess.run(command, env=self.environment, cwd=self.folder, text=True,
                              capture_output=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def install(self, prefix):
        """Returns the printed `export` lines, with their paths moved under the stage."""
        # Naming the component leaves the manifest of a real install alone.
        printed = self.call(CMAKE, "--install", BUILD, "--prefix", prefix,
                            "--component", "Unspecified")
        return [line.replace("=", f"={self.stage}", 1)
                for line in printed.splitlines() if line.startswith("  export ")]

    def call_after(self, exports, *command):
        return self.call("sh", "-c", "\n".join([*exports, '"$@"']), "sh", *command)

    def test_printed_lines_make_it_usable_until_it_is_uninstalled(self):
        exports = self.install(PREFIX)
        self.assertIn(str(self.stage), self.call_after(
            exports, sys.executable, "-c", "from gnuradio import cldsp; print(cldsp.__file__)"))
        for program in "cldsp-survey", "cldsp-scan":
            self.assertIn(program, self.call_after(
                exports, "env", "PYTHONPATH=", program, "--version"))
        self.assertIn("cldsp_fir_filter.block.yml",
                      self.call_after(exports, "sh", "-c", 'ls "${GRC_BLOCKS_PATH%%:*}"').split())
        examples = Path(f"{self.stage}{PREFIX}/share/gnuradio/examples/cldsp")
        for name in ("delay_finder.grc", "kernels/limiter.cl"):
            self.assertTrue((examples / name).is_file(), name)

        self.call(CMAKE, f"-DMANIFEST={BUILD}/install_manifest_Unspecified.txt",
                  "-P", HERE.parent / "uninstall.cmake")
        self.assertEqual([each for each in self.stage.rglob("*")
                          if not each.is_dir() or "cldsp" in each.name
                          or "clenabled" in each.name], [])

    def test_every_program_has_a_man_page_and_python_has_stubs(self):
        self.install(PREFIX)
        prefix = Path(f"{self.stage}{PREFIX}")
        programs = sorted(each.name for each in (prefix / "bin").iterdir())
        self.assertEqual(sorted(each.stem for each in prefix.glob("share/man/man1/*.1")), programs)
        self.assertRegex((prefix / "share/man/man1/cldsp-survey.1").read_text(),
                         r"(?s)\ncldsp-survey \\- Draws .*\\-\\-device")
        stubs, = prefix.rglob("cldsp_python.pyi")
        self.assertTrue(stubs.with_name("py.typed").exists())

    def configure_consumer(self, *options):
        self.environment["PATH"] = os.environ["PATH"]  # conda's compiler is only there.
        self.call(CMAKE, "-S", HERE / "consumer", "-B", "consumer", "-G", GENERATOR,
                  f"-DCMAKE_PREFIX_PATH={self.stage}{PREFIX}", *options)

    def check_consumer(self, *options):
        self.configure_consumer(*options)
        self.call(CMAKE, "--build", "consumer")
        self.assertEqual(self.call("consumer/consumer").split(), ["7", "14", "21"])

    def test_cpp_consumer(self):
        self.install(PREFIX)
        self.check_consumer("-DAT_LEAST=0.1")
        self.assertEqual(self.call("consumer/arrays").split(), ["7", "21", "35"])
        self.environment["CLDSP_PLACE"] = "all"
        self.assertRegex(self.call("consumer/accelerated"),
                         r'^7\n14\n21\n.*"kind":"multiply_const_ff","swapped":true')
        with self.assertRaisesRegex(AssertionError, r'requested\s+version\s+"99"'):
            self.configure_consumer("-DAT_LEAST=99")

    @unittest.skipUnless(Path(BUILD, "site/clenabled").is_dir(), "ENABLE_CLENABLED is off")
    def test_old_names_in_python_and_cmake(self):
        exports = self.install(PREFIX)
        self.assertIn(str(self.stage), self.call_after(
            exports, sys.executable, "-c", "import clenabled; print(clenabled.__file__)"))
        self.check_consumer("-DPACKAGE=clenabled")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
