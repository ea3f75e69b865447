# SPDX-License-Identifier: GPL-3.0-or-later
"""Prints the variables to set, if any, so that the shell, Python and GRC find an installation.

Arguments: the prefix, then the folders of programs, Python packages and GRC blocks.
"""

import os
import shlex
import site
import sys
from pathlib import Path

from gnuradio import gr


def hints(programs: Path, packages: Path, blocks: Path) -> list[str]:
    searches = (
        ("PATH", programs, os.get_exec_path()),
        ("PYTHONPATH", packages, [*site.getsitepackages(), site.getusersitepackages()]),
        ("GRC_BLOCKS_PATH", blocks,
         gr.prefs().get_string("grc", "global_blocks_path", "").split(os.pathsep)),
    )
    return [f'export {name}={shlex.quote(str(folder))}"${{{name}:+:${name}}}"'
            for name, folder, searched in searches
            if folder.resolve() not in [Path(each).resolve() for each in searched]]


if lines := hints(*(Path(sys.argv[1], each).absolute() for each in sys.argv[2:])):
    print("\nTo use gr-cldsp from this prefix, add to your shell's profile:", *lines, sep="\n  ")
