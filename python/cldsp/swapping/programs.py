# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a compiled program with the library of stand-ins, lib/preload, ahead of GNU Radio's.

cldsp-run becomes the program, so that has its process id, its signals and its status.
"""

import errno
import json
import os
import shutil
import signal
import socket
import sys
import traceback
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NoReturn

from ..cldsp_python import _placing
from . import flowgraphs, linking, reports


@dataclass(frozen=True)
class Request:
    """The options, as lib/preload/launch.cc reads them."""

    device: str
    keep: list[str]
    require_device: bool
    plan: bool


def locate(name: str) -> Path:
    """A file here comes before one on the path."""
    found = None if os.path.exists(name) and not os.path.isdir(name) else shutil.which(name)
    return Path(found or name)


def is_program(file: Path) -> bool:
    """Whether it is compiled, or an executable script in another language than Python."""
    if not file.is_file():  # A pipe can be read only once.
        return False
    with file.open("rb") as opened:
        line = opened.readline(256)
    return line.startswith(b"\x7fELF") or (
        line.startswith(b"#!") and b"python" not in line and file.suffix != ".py"
        and os.access(file, os.X_OK))


def become(file: Path, arguments: list[str], request: Request,
           tellers: list[reports.Teller]) -> NoReturn:
    if not os.access(file, os.X_OK):
        raise PermissionError(errno.EACCES, "it is not executable")
    environment = _first_environment()
    library = Path(_placing.stand_ins_library()).resolve()
    try:
        changes = _preloading(library, linking.preloads_for(file, library), environment)
    except linking.Unfit as cause:
        if request.plan or request.require_device:
            raise ValueError(f"no block of {file} can move: {cause}") from cause
        flowgraphs.say(f"{file} runs on stock blocks: {cause}")
        _tell([each for each in tellers if each is not reports.print_text], [])
    else:
        restored = {name: environment.get(name) for name in (*changes, "CLDSP_RUN")}
        environment.update(changes, CLDSP_RUN=json.dumps({
            **asdict(request), "environment": restored,
            "reports": _start_teller(tellers) if tellers else -1}))
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # It would inherit Python's SIG_IGN.
        signal.signal(number, signal.SIG_DFL)
    os.execve(file, arguments, environment)


def _first_environment() -> dict[str, str]:
    """As cldsp-run was given it. Python and GNU Radio's modules have added to it since."""
    try:
        entries = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    except OSError:
        return dict(os.environ)
    return {name: value for name, _, value in (each.partition("=") for each in entries) if name}


def _preloading(library: Path, ahead: list[str], environment: dict[str, str]) -> dict[str, str]:
    def joined(*parts: str) -> str:
        return ":".join(filter(None, parts))

    changes, name = {}, str(library)
    if " " in name:  # A space would part it in LD_PRELOAD.
        name = Path(_placing.stand_ins_library()).name
        changes["LD_LIBRARY_PATH"] = joined(environment.get("LD_LIBRARY_PATH", ""),
                                            str(library.parent))
    return {**changes, "LD_PRELOAD": joined(*ahead, environment.get("LD_PRELOAD", ""), name)}


def _tell(tellers: list[reports.Teller], every: list[str]) -> None:
    for each in tellers:
        each(every)


def _start_teller(tellers: list[reports.Teller]) -> int:
    """Returns a socket to a process that waits for the program's reports, and tells them.

    It is a grandchild, so the program never sees it end, and in a session of its own, where Ctrl-C
    does not reach it.
    """
    ours, programs = socket.socketpair()
    if (child := os.fork()) != 0:
        os.waitpid(child, 0)
        ours.close()
        programs.set_inheritable(True)
        return programs.detach()
    try:
        programs.close()
        os.setsid()
        if os.fork() == 0:
            if sent := ours.makefile("rb").read():
                _tell(tellers, json.loads(sent))
            else:
                flowgraphs.say("there is no report, as the program ended without calling exit()")
    except Exception:  # Nothing may return into cldsp-run from here.
        traceback.print_exc()
    finally:
        sys.stderr.flush()
        os._exit(0)
