# SPDX-License-Identifier: GPL-3.0-or-later
"""The manual's snippets run, its links lead somewhere, and its block reference is the module's.

A page needs no marks. Its `python` snippets run in order as one program. Of its shell commands,
those of quick programs run, and those of our other programs must use options that --help lists.
Both run in a scratch folder that has examples/ and the recordings below. A snippet that cannot run
there follows a line `<!-- not run: the reason -->`.
"""

import ast
import functools
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from gnuradio import cldsp

import manual
import support
from companion import DEFINITIONS
from manual import PAGES, ROOT
from table import write_docs

QUICK = re.compile(r"cldsp-survey|cldsp-scan|clview|test-clkernel|grcc")
OURS = re.compile(r"cldsp-\w+|clview|test-cl[\w-]+")


def furnish(folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    metadata = {"global": {"core:datatype": "cu8", "core:sample_rate": 2.4e6},
                "captures": [{"core:sample_start": 0, "core:frequency": 100e6}]}
    for name in ("capture.cu8", "fm.cu8", "capture.sigmf-data", "north.sigmf-data",
                 "south.sigmf-data"):
        path = folder / name
        support.noise(1 << 18, np.uint8).tofile(path)
        path.with_suffix(".sigmf-meta").write_text(json.dumps(metadata))


def commands(code):
    """For each line: the line, and its words from the program's name on."""
    for line in code.replace("\\\n", " ").splitlines():
        line = line.strip().removeprefix("$ ")
        bare = re.sub(r"^(\w+=\S+ +)*(build/bin/)?", "", line)
        words = bare.split("#")[0].split("|")[0].split()
        if words:
            yield line.replace("build/bin/", ""), words


@functools.cache
def help_of(program):
    return subprocess.run([program, "--help"], capture_output=True, text=True, check=True).stdout


class qa_snippets(support.TestCase):
    def pages(self, pages=PAGES):
        """Each page, with a fresh self.folder."""
        for page in pages:
            with tempfile.TemporaryDirectory() as folder:
                self.folder = Path(folder)
                furnish(self.folder)
                yield page

    def assert_runs(self, line):
        settings = f"export HOME=$PWD GRC_BLOCKS_PATH={shlex.quote(str(DEFINITIONS))}"
        done = subprocess.run(["bash", "-o", "pipefail", "-c", f"{settings}; {line}"],
                              cwd=self.folder, capture_output=True, text=True, timeout=600)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_python(self):
        ran = 0
        for page in self.pages([ROOT / "README.md"] if support.QUICK else PAGES):
            with self.subTest(page.name):
                snippets = manual.snippets(page, "python")
                for code, _ in snippets:
                    ast.parse(code)
                if program := "\n".join(code for code, runs in snippets if runs):
                    (self.folder / "snippets.py").write_text(program)
                    self.assert_runs(f"{shlex.quote(sys.executable)} snippets.py")
                    ran += 1
        self.assertGreater(ran, 0)

    def check_command(self, line, words, runs):
        """Returns whether the command ran."""
        program = words[0]
        if program.endswith("python3") and len(words) > 1:
            # Other scripts are the reader's own.
            if runs and (words[1].startswith(("-", "examples/"))
                         or (self.folder / words[1]).exists()):
                self.assert_runs(line.replace(program, shlex.quote(sys.executable), 1))
                return True
        elif runs and QUICK.fullmatch(program):
            self.assert_runs(line)
            return True
        elif OURS.fullmatch(program):
            listed = re.findall(r"--[\w-]+", help_of(program))
            # Options after a script or a program belong to that.
            own = re.split(r"\.(?:grc|py) | cldsp-[\w-]+ ", " ".join(words))[0]
            for option in re.findall(r"--[\w-]+", own):
                self.assertIn(option, listed)
        elif program == "./bootstrap":
            self.assertRegex(help_of(ROOT / program), rf"\n  {words[1]} ")
        return False

    @support.not_quick
    def test_shell(self):
        ran = 0
        for page in self.pages():
            for code, runs in manual.snippets(page, "sh"):
                for line, words in commands(code):
                    with self.subTest(page.name, line=line):
                        ran += self.check_command(line, words, runs)
        self.assertGreater(ran, 0)


class qa_references(support.TestCase):
    def test_links(self):
        for page in PAGES:
            for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", manual.prose(page)):
                with self.subTest(page.name, link=link):
                    name, _, anchor = link.partition("#")
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, manual.anchors(target))

    def test_paths(self):
        folders = {each.name for each in ROOT.iterdir()
                   if each.is_dir() and not (each / "CMakeCache.txt").exists()} - {"build"}
        for page in PAGES:
            for path in re.findall(r"`([\w.-]+/[\w./*-]*)`", manual.prose(page)):
                if path.split("/")[0] in folders:
                    with self.subTest(page.name, path=path):
                        self.assertTrue(list(ROOT.glob(path)))

    def test_every_page_is_linked_to(self):
        text = "".join(page.read_text() for page in PAGES)
        linked = set(re.findall(r"\]\((?:docs/)?([\w.-]+)", text))
        self.assertEqual({page.name for page in ROOT.glob("docs/*.md")} - linked, set())


def defaults(signature):
    """Each parameter's name and its default, from text such as "a: int, b = 1", up to any *."""
    signature = signature.split(", *")[0]
    signature = re.sub(r"<[\w.]+: (\d+)>", r"\1", signature)  # An enumerator
    signature = re.sub(r"(?<=\w): [^=]*?(?=, \w+:| =|$)", "", signature)
    arguments = ast.parse(f"def f({signature}): pass").body[0].args
    values = [np.complex64(value) if isinstance(value, float) else value
              for value in map(ast.literal_eval, arguments.defaults)]
    return list(zip((each.arg for each in arguments.args),
                    [None] * (len(arguments.args) - len(values)) + values))


class qa_block_reference(support.TestCase):
    def test_it_is_what_the_table_gives(self):
        page = (ROOT / "docs/blocks.md").read_text()
        self.assertEqual(page, write_docs.refreshed(page), "run python3 -m table docs")

    def test_it_matches_the_module(self):
        described = {name: cells for names, *cells
                     in manual.rows(ROOT / "docs/blocks.md", "Block", "Arguments", "Setters")
                     for name in manual.quoted(names)}
        bound = {name: value for name, value in vars(cldsp).items()
                 if hasattr(value, "to_basic_block") and value is not cldsp.block}
        self.assertEqual(set(described), set(bound))
        for name, (arguments, setters, _) in described.items():
            with self.subTest(name):
                signature = re.search(r"\((self.*)\) ->", bound[name].__init__.__doc__)[1]
                self.assertEqual(defaults(", ".join(manual.quoted(arguments))),
                                 [each for each in defaults(signature)
                                  if each[0] not in ("self", "device", "max_batch")])
                self.assertEqual(set(manual.quoted(setters)),
                                 {each for each in vars(bound[name])
                                  if each.startswith(("set_", "update_"))
                                  and "Refuses any" not in getattr(bound[name], each).__doc__})


if __name__ == "__main__":
    support.main()
