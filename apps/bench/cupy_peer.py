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
    for size in (1000, 1024, 4000, 10240, 16384, 65536, 1 << 20):
        yield f"fft-{size}", lambda: cupy.fft.fft(x[:SAMPLES // size * size].reshape(-1, size))
    for count in (64, 1024, 16384):
        h = taps(count)
        yield f"filter-{count}", lambda: signal.oaconvolve(x, h)
    for name, channels in ("channelizer", 64), ("channelizer-100", 100), ("channelizer-640", 640):
        h = taps(32 * channels)
        yield name, lambda: channelize(x[:SAMPLES // channels * channels], h, channels)
    yield "resampler", lambda: signal.resample_poly(x, 147, 160)
    pole = cupy.array([0.01], cupy.float32), cupy.array([1, -0.99], cupy.float32)
    yield "one-pole", lambda: signal.lfilter(*pole, x)
    rows = x.reshape(64, 512, -1)
    yield "xengine", lambda: rows @ rows.conj().swapaxes(1, 2)  # It has no 8-bit form.
    weights, spectra = noise(1024, 16, 64), x.reshape(1024, 64, -1)  # Already turned for it
    yield "beamformer", lambda: weights @ spectra
    yield "code-search", search(x)


def search(x: Any, frames: int = 6) -> Callable[[], Any]:
    """32 codes by 81 Dopplers. These have 7% fewer cells than SAMPLES, which favours CuPy."""
    mixers, codes = noise(81, 4000), noise(32, 1, 1, 4000)

    def job() -> Any:
        spectra = cupy.fft.fft(x[:frames * 4000].reshape(frames, 1, 4000) * mixers)
        powers = abs(cupy.fft.ifft(spectra * codes)).reshape(32, frames, -1) ** 2
        return powers.argmax(2), powers.max(2) / powers.mean(2)
    return job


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


def host_to_device_fx(antennas: int = 16, channels: int = 1024) -> Callable[[], Any]:
    """Bytes from pinned memory through four taps a branch, phases, and a matrix product."""
    source = cupyx.empty_pinned((antennas, SAMPLES // antennas // channels, channels, 2), cupy.int8)
    source[...] = 1
    raw, h = cupy.empty(source.shape, cupy.int8), taps(4 * channels)
    phases = noise(antennas, 1, channels)

    def job() -> Any:
        raw.set(source)
        x = raw.astype(cupy.float32).view(cupy.complex64)[..., 0]
        sums = sum(x[:, at:at - 4] * h[at * channels:][:channels] for at in range(4))
        rows = cupy.ascontiguousarray((cupy.fft.fft(sums) * phases).transpose(2, 0, 1))
        return rows @ rows.conj().swapaxes(1, 2)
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
    rates["flowgraph/f_engine-correlator"] = rate(host_to_device_fx(), max(arguments.repeats, 1))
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
