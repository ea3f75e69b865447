# SPDX-License-Identifier: GPL-3.0-or-later
"""Times CuPy on the work of cldsp-bench's `device/` rows, with the data already on the GPU,
and on the filter of `flowgraph/scaled-filter-shared`, from the host to the host."""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import cupy
import cupyx
from cupyx.scipy import signal

SAMPLES = 1 << 26


def noise(*shape: int) -> Any:
    return cupy.random.uniform(-1, 1, (*shape, 2), cupy.float32).view(cupy.complex64)[..., 0]


def taps(count: int) -> Any:
    return cupy.random.uniform(-1, 1, count, cupy.float32)


def jobs() -> Iterator[tuple[str, Callable[[], Any]]]:
    """Each job takes SAMPLES samples. The FFTs have no window or shift, which favours CuPy."""
    x, y = noise(SAMPLES), noise(SAMPLES)
    yield "multiply", lambda: x * y
    for size in (1024, 65536):
        yield f"fft-{size}", lambda: cupy.fft.fft(x.reshape(-1, size))
    for count in (64, 1024, 16384):
        h = taps(count)
        yield f"filter-{count}", lambda: signal.oaconvolve(x, h)
    h = taps(2048)
    yield "channelizer", lambda: channelize(x, h, 64)
    rows = x.reshape(64, 512, -1)
    yield "xengine", lambda: rows @ rows.conj().swapaxes(1, 2)  # It has no 8-bit form.


def channelize(x: Any, h: Any, channels: int) -> Any:
    from cupyx.signal import channelize_poly  # Only in CuPy 13 and later
    return channelize_poly(x, h, channels)


def host_to_host_filter(piece: int = 1 << 21, streams: int = 3) -> Callable[[], None]:
    """A 1024-tap filter from pinned memory to pinned memory, piece by piece on several streams."""
    h = taps(1024)
    source = cupyx.empty_pinned(SAMPLES, cupy.complex64)
    sink = cupyx.empty_pinned(SAMPLES, cupy.complex64)
    noise(SAMPLES).get(out=source)
    lanes = [(cupy.cuda.Stream(non_blocking=True), cupy.empty(piece, cupy.complex64))
             for _ in range(streams)]

    def job() -> None:  # It carries no history from piece to piece, which favours CuPy.
        for index, start in enumerate(range(0, SAMPLES, piece)):
            stream, x = lanes[index % streams]
            with stream:
                x.set(source[start:start + piece], stream)
                y = signal.oaconvolve(x, h)[:piece]
                y.get(stream, out=sink[start:start + piece], blocking=False)
    return job


def rate(job: Callable[[], Any], repeats: int) -> float:
    """The median, in GS/s, after a first call that compiles and plans."""
    seconds = []
    for _ in range(repeats + 1):
        began = time.perf_counter()
        job()
        cupy.cuda.Device().synchronize()
        seconds.append(time.perf_counter() - began)
    return SAMPLES / statistics.median(seconds[1:]) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--repeats", type=int, default=9, help="timed calls of each job")
    arguments = parser.parse_args()
    rates = {"device/" + name: rate(job, max(arguments.repeats, 1)) for name, job in jobs()}
    rates["flowgraph/scaled-filter-shared"] = max(
        rate(host_to_host_filter(1 << bits), max(arguments.repeats, 1)) for bits in (21, 22, 23))
    if arguments.json:
        print(json.dumps({"cupy": cupy.__version__, "unit": "GS/s", "rows": rates}, indent=2))
    else:
        print(f"CuPy {cupy.__version__}")
        for name, value in rates.items():
            print(f"{name:32}{value:8.2f} GS/s")


if __name__ == "__main__":
    main()
