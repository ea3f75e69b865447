# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs gqrx, unmodified and without hardware, on a band of made-up stations.

As a program it prints the cores that gqrx needs and the length of its pauses, by itself and under
cldsp-run. It needs gqrx and pulseaudio, and runs both in a network namespace of its own, where gqrx
can find no radios.
"""

import argparse
import contextlib
import fcntl
import os
import socket
import struct
import subprocess
import sys
import tempfile
import time
import wave
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence, TypeVar

import numpy as np

CENTRE = 100_000_000
AUDIO_RATE = 48_000
PERIOD = 0.1  # The band repeats after so many seconds.
# Each station's distance from the centre, and the tones that it sends, in Hz
STATIONS = {"FM": (200_000, (500, 1300)), "AM": (-300_000, (700, 1900)),
            "USB": (450_000, (600, 2100)), "WFM": (-600_000, (1000, 6000))}
# The remote commands that make gqrx pause its flowgraph
PAUSES = {"stop() and start() for another mode": ("M FM 10000", "M AM 10000"),
          "lock() and unlock() for a recording": ("U RECORD 1", "U RECORD 0")}

SETTINGS = """[General]
configversion=2
crashed=false
[input]
device="file={folder}/band,freq={centre},rate={rate},repeat=true,throttle=true"
sample_rate={rate}
frequency={centre}
[receiver]
agc_off=true
[audio]
gain=-60
rec_dir={folder}
[remote_control]
enabled=true
"""

UNSHARE = ["unshare", "--net", *["--map-root-user"] * (os.getuid() != 0)]

T = TypeVar("T")


def enter_own_network() -> None:
    """Starts this program again in a namespace that has only a loopback interface."""
    if [name for _, name in socket.if_nameindex()] != ["lo"] or "CLDSP_OFFLINE" not in os.environ:
        os.execvpe("unshare", [*UNSHARE, sys.executable, *sys.argv],
                   {**os.environ, "CLDSP_OFFLINE": "1"})
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, 0x8914, struct.pack("16sH22x", b"lo", 1))  # SIOCSIFFLAGS: up


def band(rate: int) -> Any:
    t = np.arange(round(rate * PERIOD)) / rate
    total = np.random.default_rng(1).normal(0, 1e-3, 2 * len(t)).view(complex)
    for mode, (offset, tones) in STATIONS.items():
        turns = [np.exp(2j * np.pi * each * t) for each in tones]
        if mode.endswith("FM"):
            deviation = 25_000 if mode == "WFM" else 400
            signal = np.exp(1j * sum(deviation / hz * each.imag for hz, each in zip(tones, turns)))
        else:
            signal = 1 + 0.4 * np.real(sum(turns)) if mode == "AM" else sum(turns)
        total += 0.2 * signal * np.exp(2j * np.pi * offset * t)
    return total.astype(np.complex64)


def _patiently(attempt: Callable[[], T], process: "subprocess.Popen[bytes]") -> T:
    """What `attempt` gives once it is true and raises no OSError."""
    deadline = time.monotonic() + 300
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if found := attempt():
                return found
        time.sleep(0.05)
    raise RuntimeError(f"{process.args!r} has ended or hangs; its status is {process.poll()}")


class Gqrx:
    """A running gqrx, through its remote control."""

    def __init__(self, process: "subprocess.Popen[bytes]", folder: Path) -> None:
        self.process, self._folder = process, folder
        self._remote = _patiently(lambda: socket.create_connection(("127.0.0.1", 7356), 300),
                                  process).makefile("rw")

    def say(self, command: str) -> None:
        print(command, file=self._remote, flush=True)
        if (answer := self._remote.readline()) != "RPRT 0\n":
            raise RuntimeError(f"gqrx answers {answer!r} to {command}")

    def tune(self, station: str, width: int, beside: int = 0) -> None:
        self.say(f"M {station} {width}")
        self.say(f"F {CENTRE + STATIONS[station][0] + beside}")

    def record(self, seconds: float) -> Any:
        """So much of its audio, or a little more, with 1 as full scale."""
        self.say("U RECORD 1")
        path = _patiently(lambda: list(self._folder.glob("*.wav")), self.process)[0]
        _patiently(lambda: path.stat().st_size > 4 * AUDIO_RATE * seconds + 100, self.process)
        self.say("U RECORD 0")
        with wave.open(str(path)) as file:
            samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")[::2]
        path.unlink()
        return samples / 32768

    def seconds_to_obey(self, commands: Sequence[str]) -> list[float]:
        """For each of ten turns through the commands, after one that may compile."""
        times = []
        for command in list(commands) * 11:
            time.sleep(0.2)
            began = time.monotonic()
            self.say(command)
            times.append(time.monotonic() - began)
        for path in self._folder.glob("*.wav"):
            path.unlink()
        return times[len(commands):]

    def core_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextlib.contextmanager
def _started(command: Sequence[Any], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()


@contextlib.contextmanager
def receiving(rate: int, launcher: Sequence[Any], log: Any) -> Iterator[Gqrx]:
    """`launcher` is the words before gqrx's name. Call enter_own_network() first."""
    with tempfile.TemporaryDirectory(prefix="cldsp-gqrx-") as name:
        folder = Path(name)
        band(rate).tofile(folder / "band")
        (folder / "settings").write_text(SETTINGS.format(folder=folder, centre=CENTRE, rate=rate))
        environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": name,
                       "XDG_RUNTIME_DIR": name, "PULSE_SERVER": f"unix:{folder}/sound"}
        server = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm",
                  "--load=module-null-sink rate=48000 norewinds=1",
                  f"--load=module-native-protocol-unix auth-anonymous=1 socket={folder}/sound"]
        options = {"env": environment, "stdout": log, "stderr": log}
        with _started(server, **options) as sound:
            _patiently((folder / "sound").exists, sound)
            with _started([*launcher, "gqrx", "--conf", folder / "settings"], **options) as process:
                gqrx = Gqrx(process, folder)
                gqrx.say("U DSP 1")
                yield gqrx


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=float, default=20e6, help="samples a second (default: 20e6)")
    parser.add_argument("--seconds", type=float, default=10, help="of audio, for each figure")
    asked = parser.parse_args()
    enter_own_network()
    launchers: list[list[str]] = [[], ["cldsp-run"]]
    for launcher in launchers:
        with tempfile.TemporaryFile() as log:
            try:
                with receiving(int(asked.rate), launcher, log) as gqrx:
                    for station, width in ("FM", 10_000), ("WFM", 160_000):
                        gqrx.tune(station, width)
                        gqrx.record(3)
                        began, used = time.monotonic(), gqrx.core_seconds()
                        audio = len(gqrx.record(asked.seconds)) / AUDIO_RATE
                        took = time.monotonic() - began
                        print(f"{' '.join([*launcher, 'gqrx']):15}{station:4}"
                              f"{(gqrx.core_seconds() - used) / took:.2f} cores at "
                              f"{audio / took * asked.rate / 1e6:.1f} MS/s", flush=True)
                    for what, commands in PAUSES.items():
                        times = np.array(gqrx.seconds_to_obey(commands)) * 1000
                        print(f"{'':15}{what}: median {np.median(times):.0f} ms, "
                              f"at most {times.max():.0f} ms", flush=True)
            finally:
                log.seek(0)
                sys.stderr.buffer.writelines(
                    line for line in log if sys.exc_info()[0] or line.startswith(b"cldsp"))
                sys.stderr.flush()


if __name__ == "__main__":
    main()
