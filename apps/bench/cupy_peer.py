# SPDX-License-Identifier: GPL-3.0-or-later
"""Times CuPy on the work of cldsp-bench's `device/` rows, with the data already on the GPU."""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import cupy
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
    if arguments.json:
        print(json.dumps({"cupy": cupy.__version__, "unit": "GS/s", "rows": rates}, indent=2))
    else:
        print(f"CuPy {cupy.__version__}")
        for name, value in rates.items():
            print(f"{name:24}{value:8.1f} GS/s")


if __name__ == "__main__":
    main()
