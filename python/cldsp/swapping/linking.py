# SPDX-License-Identifier: GPL-3.0-or-later
"""Asks the dynamic linker whether a compiled program can have our library preloaded."""

import os
import re
import stat
import subprocess
from pathlib import Path


class Unfit(Exception):
    """Why a program must run as it is."""


def preloads_for(program: Path, library: Path) -> list[str]:
    """What must be preloaded ahead of `library`. Raises Unfit if that would not be sound."""
    with program.open("rb") as file:
        if file.read(2) == b"#!":
            raise Unfit("it is a script. Put cldsp-run inside it, before the program's name")
    if program.stat().st_mode & (stat.S_ISUID | stat.S_ISGID) or _has_capabilities(program):
        raise Unfit("it runs with privileges, and so takes no preloaded library")
    theirs, ours = _libraries_of(program), _libraries_of(library)
    if "libgnuradio-runtime" not in ours:
        raise Unfit(f"{library} cannot be loaded")
    if "libgnuradio-runtime" not in theirs:
        raise Unfit("it is linked statically, or without GNU Radio's libraries")
    for name in sorted(theirs.keys() & ours.keys()):
        if name.startswith("libgnuradio-") and not _are_one(theirs[name], ours[name]):
            raise Unfit(f"it uses {theirs[name]}, and gr-cldsp was built for {ours[name]}")
    # A sanitizer's runtime ends the program unless it is loaded first.
    return [path for name, path in theirs.items() if re.match(r"lib(clang_rt\.)?[alt]san", name)]


def _has_capabilities(program: Path) -> bool:
    try:
        return bool(os.getxattr(program, "security.capability"))
    except OSError:
        return False


def _libraries_of(path: Path) -> dict[str, str]:
    """The file of each, by its name without a version. One that is not found has only its name."""
    try:
        listed = subprocess.run(["ldd", path.absolute()], stdin=subprocess.DEVNULL,
                                capture_output=True, check=False).stdout
    except OSError as error:
        raise Unfit(f"ldd is needed to see its libraries: {error.strerror}") from error
    lines = re.findall(r"^\s*(\S+) => (?:(.+) \(0x\w+\)$)?", os.fsdecode(listed), re.MULTILINE)
    return {name.partition(".so")[0]: file or name for name, file in lines}


def _are_one(first: str, second: str) -> bool:
    return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)
