# SPDX-License-Identifier: GPL-3.0-or-later
"""Prints where Python packages belong under a prefix, relative to it."""

import site
import sys
from pathlib import Path


def folder_under(prefix: Path) -> Path:
    """A folder that this interpreter searches, if the prefix has one; else the usual one."""
    for searched in map(Path, site.getsitepackages()):
        if searched.is_relative_to(prefix / "lib"):
            return searched.relative_to(prefix)
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    return Path("lib", version, "site-packages")


print(folder_under(Path(sys.argv[1])))
