# SPDX-License-Identifier: GPL-3.0-or-later
"""Times cldsp.pipeline and cldsp-scan, each beside SciPy, and counts what the scan finds."""

import argparse
import contextlib
import csv
import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Iterator

import numpy as np
from gnuradio import cldsp
from gnuradio.cldsp.scan import command

RATE = 2_000_000
BLOCK = 1 << 24  # Samples that are made, or given to SciPy, at once
RANDOM = np.random.default_rng(1)


def show(what: str, value: float, unit: str) -> None:
    print(f"{what:52}{value:10.4g} {unit}", flush=True)


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median, after a run to warm up."""
    times = []
    for _ in range(repeats + 1):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times[1:])


def noise(count: int) -> Any:
    """With the power 2."""
    return RANDOM.standard_normal(2 * count, np.float32).view(np.complex64)


def time_arrays(options: argparse.Namespace) -> None:
    taps, x = noise(1024).real.copy(), noise(BLOCK)
    alone = cldsp.pipeline(cldsp.fft_filter_ccf(1, taps))
    with cldsp.shared_context():
        shared = cldsp.pipeline(cldsp.fft_filter_ccf(1, taps))
    for name, chain in ("its own context", alone), ("a shared context", shared):
        if not np.allclose(chain(x[:5000]), np.convolve(x[:5000], taps)[:5000], atol=0.01):
            sys.exit("the filter's output is wrong")
        show(f"1024 taps, {name}", BLOCK / seconds(lambda: chain(x), 9) / 1e6, "MS/s")
        show(f"A call on 1000 samples, {name}", seconds(lambda: chain(x[:1000]), 999) * 1e3, "ms")
    if options.peer:
        from scipy.signal import oaconvolve
        show("1024 taps, SciPy's oaconvolve", BLOCK / seconds(lambda: oaconvolve(x, taps)) / 1e6,
             "MS/s")


def packed(samples: Any) -> Any:
    return (samples.view(np.float32) * 8 + 128).astype(np.uint8)


def plant(samples: Any, first: int, duration: float, bandwidth: float, frequency: float) -> None:
    """Adds a burst of noise that is 10 dB above noise() in its own bandwidth."""
    count = round(duration * RATE)
    size = 1 << count.bit_length()
    burst = np.fft.ifft(noise(size) * (abs(np.fft.fftfreq(size, 1 / RATE) - frequency)
                                       < bandwidth / 2))[:count]
    samples[first:first + count] += burst * np.sqrt(20 * bandwidth / RATE
                                                    / np.mean(abs(burst) ** 2))


def scan(folder: Path, *arguments: str, fresh: bool = False) -> list[dict[str, str]]:
    """`fresh` runs the program, with all its start-up."""
    with tempfile.TemporaryDirectory() as out:
        words = [str(folder), "--out", out, *arguments]
        if fresh:
            subprocess.run(["cldsp-scan", *words], check=True, capture_output=True)
        else:
            with contextlib.redirect_stdout(io.StringIO()), \
                    contextlib.redirect_stderr(io.StringIO()) as notes:
                status = command.main(words)
            if status != 0:
                sys.exit(notes.getvalue())
        with open(Path(out, "signals.csv"), newline="") as table:
            return list(csv.DictReader(table))


def scipy_scan(path: Path) -> int:
    """A spectrogram with the scan's window and overlap, and a threshold over its median."""
    from scipy.signal import spectrogram
    cells = 0
    for first in range(0, min(path.stat().st_size // 2, 2 * BLOCK), BLOCK):
        numbers = np.fromfile(path, np.uint8, 2 * BLOCK, offset=2 * first).astype(np.float32)
        powers = spectrogram((numbers - np.float32(127.5)).view(np.complex64), RATE, "hann", 2048,
                             1024, detrend=False, return_onesided=False)[2]
        cells += int(np.count_nonzero(powers > 30 * np.median(powers[:, ::16])))
    return cells


@contextlib.contextmanager
def night(mebibytes: int) -> Iterator[tuple[Path, int]]:
    """A folder of four recordings with a thousand bursts of 20 ms in all, and their samples."""
    blocks, files = max(mebibytes // 32 // 4, 2), 4
    block = noise(BLOCK)
    bursts = -(-1000 // (blocks * files))
    for each in range(bursts):
        plant(block, (2 * each + 1) * BLOCK // (2 * bursts + 1), 0.02, RANDOM.uniform(5e3, 50e3),
              RANDOM.uniform(-0.4, 0.4) * RATE)
    with tempfile.TemporaryDirectory() as name:
        for each in range(files):
            with open(Path(name, f"night{each}_2Msps.cu8"), "wb") as file:
                file.writelines([packed(block).tobytes()] * blocks)
        show("Bursts planted", bursts * blocks * files, f"in {blocks * files * BLOCK:,} samples")
        yield Path(name), blocks * files * BLOCK


def time_scans(options: argparse.Namespace) -> None:
    with night(options.mebibytes) as (folder, samples):
        show("Bursts found", len(scan(folder)), "")
        show("Scan", samples / seconds(lambda: scan(folder), 3) / 1e6, "MS/s")
        show("Scan with cut-outs", samples / seconds(lambda: scan(folder, "--extract"), 3) / 1e6,
             "MS/s")
        show("Scan, with the program's start",
             samples / seconds(lambda: scan(folder, fresh=True), 1) / 1e6, "MS/s")
        if options.peer:
            show("SciPy's spectrogram and a threshold",
                 2 * BLOCK / seconds(lambda: scipy_scan(next(folder.iterdir())), 3) / 1e6, "MS/s")


def keep_to_core(cores: dict[str, int], dask_worker: Any) -> None:
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), [cores[dask_worker.address]])


def time_clusters(options: argparse.Namespace) -> None:
    """Each worker has one core, and the CPU for its device."""
    import distributed
    cores = sorted(os.sched_getaffinity(0))
    with night(options.mebibytes) as (folder, samples):
        for count in (2 ** each for each in range(len(cores).bit_length())):
            with distributed.LocalCluster(
                    n_workers=count, threads_per_worker=2, host="127.0.0.1", memory_limit=0,
                    dashboard_address="127.0.0.1:0", scheduler_kwargs={"dashboard": False},
                    env={"POCL_MAX_PTHREAD_COUNT": "1"}) as cluster, \
                    distributed.Client(cluster) as client:
                client.run(keep_to_core, dict(zip(client.nthreads(), cores)))
                words = "--scheduler", cluster.scheduler_address, "--device", "cpu"
                show(f"Scan on Dask workers of one core each: {count}",
                     samples / seconds(lambda: scan(folder, *words), 3) / 1e6, "MS/s")


def count_finds(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "band_2Msps.cu8")
        samples = noise(BLOCK)
        places = [(first, RANDOM.uniform(-0.45, 0.45) * RATE)
                  for first in range(8000, BLOCK - 40000, 16000)]
        for first, frequency in places:
            plant(samples, first, 0.01, 5e3, frequency)
        packed(samples).tofile(path)
        rows = np.array([[float(each[key]) for key in ("start_s", "duration_s", "frequency_hz")]
                         for each in scan(path)])
        errors = (abs(rows - [first / RATE, 0.01, frequency]) for first, frequency in places)
        found = sum(bool(np.any(np.all(each < [3e-3, 3e-3, 2500], axis=1))) for each in errors)
        show(f"Found of {len(places)} bursts of 10 ms, 5 kHz and 10 dB", 100 * found / len(places),
             "%")
        rounds, alarms = max(options.mebibytes // 256, 1), {"0.1": 0, "1000": 0}
        for _ in range(rounds):
            with open(path, "wb") as file:
                file.writelines(packed(noise(BLOCK)).tobytes() for _ in range(8))
            for allowed in alarms:
                alarms[allowed] += len(scan(path, "--false-alarms", allowed))
        for allowed, count in alarms.items():
            show(f"False alarms with --false-alarms {allowed}", count,
                 f"in {rounds * 8 * BLOCK:,} samples")


def main() -> None:
    sections = {"arrays": time_arrays, "scans": time_scans, "cluster": time_clusters,
                "finds": count_finds}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"some of {', '.join(sections)} (default: all)")
    parser.add_argument("--mebibytes", type=int, default=2048, help="of recordings, in all")
    parser.add_argument("--no-peer", dest="peer", action="store_false", help="leave SciPy out")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(sections):
        parser.error(f"there is no section {unknown.pop()}")
    with cldsp.shared_context() as context:
        print(context.device_name())
    for each in options.sections or sections:
        sections[each](options)


if __name__ == "__main__":
    main()
