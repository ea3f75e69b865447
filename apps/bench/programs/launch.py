# SPDX-License-Identifier: GPL-3.0-or-later
"""Starts the programs, each in a network namespace of its own and with a temporary home."""

import dataclasses
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .catalogue import PROGRAMS
from .job import Job


class Failure(Exception):
    """A program could not be run, or did not end well."""


@dataclasses.dataclass(frozen=True)
class Run:
    figures: dict[str, float]  # `wall` in seconds, and for a timed run those of meter.measure()
    moved: int  # How many blocks cldsp-run says that it moved
    outputs: list[bytes]  # What a single pass gave, in the order in which the sinks were made


def isolation() -> list[str]:
    """The command that cuts a program off from the network, where it might look for radios."""
    commands = [["unshare", "--net"], ["unshare", "--map-root-user", "--net"]]
    for command in commands[os.geteuid() != 0:] if shutil.which("unshare") else []:
        if subprocess.run([*command, "true"], capture_output=True, check=False).returncode == 0:
            return command
    raise Failure("these programs may use the network, so they run only inside `unshare --net`, "
                  "which this system lacks or does not allow")


class Launcher:
    """Keeps the compiled flowgraphs, the signals and the programs' home in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._isolation = folder, isolation()
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self._environment = {
            "CUDA_CACHE_PATH": str(Path.home() / ".nv/ComputeCache"), **os.environ,
            "HOME": str(folder), "XDG_CONFIG_HOME": str(folder / ".config"),
            "XDG_CACHE_HOME": str(cache), "XDG_RUNTIME_DIR": str(folder),
            "QT_QPA_PLATFORM": "offscreen", "GR_SATELLITES_SUBMIT_TLM": "0"}
        if cache.is_dir():  # GRC looks for its cache under the home folder.
            (folder / ".cache").symlink_to(cache)

    def run(self, name: str, accelerated: bool, mode: str, seconds: float = 0,
            **variables: str) -> Run:
        """Runs one of PROGRAMS in one of Job's modes, with further environment variables."""
        program = PROGRAMS[name]
        script, signal = self._prepare(name)
        job = Job(str(script), [each.format(signal=signal) for each in program.arguments.split()],
                  str(signal), mode, seconds, program.rate, program.output, program.pace,
                  program.last_block, program.audio_channels, program.enough)
        command = ["cldsp-run" if accelerated else sys.executable,
                   str(Path(__file__).with_name("child.py")), json.dumps(dataclasses.asdict(job))]
        with tempfile.TemporaryDirectory(dir=self._folder) as temporary:
            folder, start = Path(temporary), time.monotonic()
            errors = self._execute(command, folder, 300 + 2 * seconds, variables)
            figures, outputs = {"wall": time.monotonic() - start}, []
            if mode == "once":
                outputs = [each.read_bytes() for each in sorted(folder.glob(f"{job.output}*"))]
            elif (folder / "figures.json").exists():
                figures.update(json.loads((folder / "figures.json").read_text()))
                figures["first"] -= start
            else:
                raise Failure(f"{errors}it ended without starting a flowgraph")
        line = re.search(r"^cldsp: \d+ block.*", errors, re.MULTILINE)
        counts = re.findall(r"(\d+) block\S* moved", line[0] if line else "")
        return Run(figures, sum(map(int, counts)), outputs)

    def _prepare(self, name: str) -> tuple[Path, Path]:
        """The program's script and its signal, which are made on first use."""
        program, folder = PROGRAMS[name], self._folder / name
        if not folder.exists():
            folder.mkdir()
            if program.signal:
                program.signal().tofile(folder / "signal")
        if program.path.suffix != ".grc":
            return program.path, folder / "signal"
        if not any(folder.glob("*.py")):
            self._execute(["grcc", "--output", str(folder), str(program.path)], folder, 300, {})
        return next(folder.glob("*.py")), folder / "signal"

    def _execute(self, command: list[str], folder: Path, limit: float,
                 variables: dict[str, str]) -> str:
        """Returns the command's standard error. Its standard output goes to a file in `folder`."""
        with open(folder / "stdout", "wb") as out:
            try:
                done = subprocess.run(
                    self._isolation + command, cwd=folder, env={**self._environment, **variables},
                    stdin=subprocess.DEVNULL, stdout=out, stderr=subprocess.PIPE, text=True,
                    errors="replace", timeout=limit, check=False)
            except subprocess.TimeoutExpired:
                raise Failure(f"{command[0]} did not end within {limit:g} s") from None
        if done.returncode != 0:
            raise Failure(f"{command[0]} ended with status {done.returncode}:\n"
                          f"{done.stderr[-2000:].rstrip()}")
        return done.stderr
