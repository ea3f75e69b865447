# SPDX-License-Identifier: GPL-3.0-or-later
"""What ./bootstrap asks of the package manager, seen through stand-ins for the system's tools."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class qa_bootstrap(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        for name in ("cat", "dirname", "env", "nproc", "realpath", "sort", "xargs", "echo"):
            (self.folder / name).symlink_to(shutil.which(name))
        for name in ("apt-get", "cmake", "ctest"):
            self.add_tool(name, f'echo "{name} $*"')
        self.add_tool("bin/cldsp-survey", 'printf "<%s>" "$@"')

    def add_tool(self, name, script):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def bootstrap(self, *arguments, missing="nothing", unknown="nothing", user=0):
        self.add_tool("apt-cache", f'case $2 in {unknown}) ;; *) echo "$2 | 1.0";; esac')
        self.add_tool("id", f"echo {user}")
        self.add_tool("dpkg-query", f'case $4 in {missing}) exit 1;; *) echo installed;; esac')
        return subprocess.run([ROOT / "bootstrap", *arguments], capture_output=True, text=True,
                              env={"PATH": self.folder, "CLDSP_BUILD_DIR": self.folder})

    def test_run_passes_arguments_and_keeps_standard_output_clean(self):
        done = self.bootstrap("run", "my file.cu8", "--json")
        self.assertEqual(done.stdout, "<my file.cu8><--json>")
        self.assertNotIn("apt-get", done.stderr)

    def test_only_what_is_missing_and_needed_is_installed(self):
        for command, expected in (("run", "cmake"), ("test", "cmake oclgrind")):
            said = self.bootstrap(command, missing="cmake|oclgrind|mypy").stderr
            self.assertIn(f"Installing missing packages: {expected}\n", said)
            self.assertRegex(said, rf"apt-get install( -\S+| \S+=\S+)* {expected}\n")

    def test_a_test_tool_that_the_system_lacks_is_reported_and_left_out(self):
        done = self.bootstrap("test", missing="cmake|oclgrind", unknown="oclgrind")
        self.assertIn("apt does not offer oclgrind, so some tests are skipped", done.stderr)
        self.assertIn("Installing missing packages: cmake\n", done.stderr)
        self.assertIn("ctest", done.stdout)

    def test_run_leaves_out_what_it_does_not_need(self):
        done = self.bootstrap("run")
        self.assertIn("-DENABLE_APPS=OFF -DENABLE_TESTING=OFF -DENABLE_CLENABLED=OFF", done.stderr)
        self.assertEqual(done.stdout, f"<--output><{self.folder}/scene-survey.png>")
        self.assertIn("-DENABLE_TESTING=ON", self.bootstrap("test").stderr)

    def test_which_tests_run(self):
        for arguments, passed in (("", "--label-regex ^quick$"), ("-V", "--label-regex ^quick$ -V"),
                                  ("--all", "--exclude-regex [.]quick$"),
                                  ("-L rusticl", "-L rusticl"), ("-R filters", "-R filters"),
                                  ("--all -R fft", "--exclude-regex [.]quick$ -R fft")):
            said = self.bootstrap("test", *arguments.split()).stdout
            self.assertEqual(said.partition("--no-tests=error")[2].strip(), passed)

    def test_other_users_need_sudo(self):
        done = self.bootstrap("run", missing="cmake", user=1000)
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("there is no sudo", done.stderr)
        self.add_tool("sudo", 'echo "sudo $*"')
        self.assertRegex(self.bootstrap("run", missing="cmake", user=1000).stderr,
                         "sudo .*apt-get install .* cmake")

    def test_failed_build_stops_it(self):
        self.add_tool("cmake", "exit 3")
        done = self.bootstrap("run", "--json")
        self.assertEqual((done.returncode, done.stdout), (3, ""))


if __name__ == "__main__":
    unittest.main()
