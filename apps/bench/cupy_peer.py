# SPDX-License-Identifier: GPL-3.0-or-later
"""Times cuFFT, cuBLAS and CuPy on the work of cldsp-bench's `device/` rows, with the data already
on the GPU, and on two of its flowgraphs from the host.

Plans and outputs are made once, and each library call has the fewest kernels around it. Where a
job leaves out some of our work, that favours the peer.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import cupy
import cupyx
import numpy as np
from cupy.cuda import cublas, cufft, runtime
from cupyx.scipy import signal

SAMPLES = 1 << 26
Job = Callable[[], Any]

KERNELS = cupy.RawModule(code=r"""
#include <cupy/complex.cuh>
typedef complex<float> point;
#define KERNEL extern "C" __global__ void
#define PLACE (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL window(const float4* x, const float2* w, unsigned mask, float4* y) {
    const float4 a = x[PLACE];
    const float2 b = w[PLACE & mask];
    y[PLACE] = make_float4(a.x * b.x, a.y * b.x, a.z * b.y, a.w * b.y);
}
KERNEL weigh(point* x, const point* response, unsigned mask) {
    for (unsigned i = 2 * PLACE; i < 2 * PLACE + 2; ++i) x[i] *= response[i & mask];
}
KERNEL keep(const float4* blocks, unsigned size, unsigned hop, unsigned count, float4* y) {
    if (PLACE < count) y[PLACE] = blocks[PLACE / hop * size + size - hop + PLACE % hop];
}
KERNEL sum_powers(const point* spectra, float* y) {
    float sum = 0;
    spectra += PLACE / 4096 * 16 * 4096 + PLACE % 4096;
    for (int i = 0; i < 16; ++i) sum += norm(spectra[i * 4096]);
    y[PLACE] = 10 * log10f(sum);
}
KERNEL branches(const float2* __restrict__ x, const float* __restrict__ taps, unsigned channels,
                unsigned runs, float2* sums) {
    const unsigned branch = PLACE % channels, first = PLACE / channels * 16 * channels + branch;
    if (PLACE / channels >= runs) return;
    float2 near[47];
    for (int i = 0; i < 47; ++i) near[i] = x[first + i * channels];
    float2 sum[16] = {};
    _Pragma("unroll") for (int l = 0; l < 32; ++l) {
        const float tap = taps[l * channels + branch];
        for (int j = 0; j < 16; ++j) {
            sum[j].x += tap * near[j + l].x;
            sum[j].y += tap * near[j + l].y;
        }
    }
    for (int j = 0; j < 16; ++j) sums[first + j * channels] = sum[j];
}
""")


def launch(name: str, threads: int, *arguments: Any) -> None:
    given = tuple(np.uint32(each) if isinstance(each, int) else each for each in arguments)
    KERNELS.get_function(name)((-(-threads // 256),), (256,), given)


def noise(*shape: int) -> Any:
    return cupy.random.uniform(-1, 1, (*shape, 2), cupy.float32).view(cupy.complex64)[..., 0]


def taps(count: int) -> Any:
    return cupy.random.uniform(-1, 1, count, cupy.float32)


def checked(job: Job, found: Any, expected: Any) -> Job:
    """`found` is a view of the job's output."""
    job()
    if not abs(found - expected).max() < 2e-3 * abs(expected).max():
        raise ArithmeticError(f"{job.__qualname__} gives a wrong result")
    return job


def transform(x: Any, y: Any, size: int) -> Job:
    """It has no window or shift."""
    plan = cufft.Plan1d(size, cufft.CUFFT_C2C, len(x) // size)
    return checked(lambda: plan.fft(x, y, cufft.CUFFT_FORWARD), y[:size], cupy.fft.fft(x[:size]))


def power_spectrum(x: Any, y: Any) -> Job:
    """Sums of 16 frames of 4096 samples, in decibels."""
    window, powers = taps(4096), cupy.empty(len(x) // 16, cupy.float32)
    plan = cufft.Plan1d(4096, cufft.CUFFT_C2C, len(x) // 4096)

    def job() -> None:
        launch("window", len(x) // 2, x, window, 2047, y)
        plan.fft(y, y, cufft.CUFFT_FORWARD)
        launch("sum_powers", len(powers), y, powers)
    spectra = cupy.fft.fft(x[:16 * 4096].reshape(16, -1) * window)
    return checked(job, powers[:4096], 10 * cupy.log10((abs(spectra) ** 2).sum(0)))


def overlap_save(x: Any, y: Any, count: int, size: int) -> Job:
    """cuFFT reads the overlapping blocks where they lie. The last, unfinished one is left out."""
    h, hop = taps(count), size - count
    blocks = (len(x) - count) // hop
    response, work = cupy.fft.fft(h, size) / size, cupy.empty(blocks * size, cupy.complex64)
    there = cufft.PlanNd((size,), (size,), 1, hop, (size,), 1, size, cufft.CUFFT_C2C, blocks, "C",
                         0, None)
    back = cufft.Plan1d(size, cufft.CUFFT_C2C, blocks)

    def job() -> None:
        there.fft(x, work, cufft.CUFFT_FORWARD)
        launch("weigh", len(work) // 2, work, response, size - 1)
        back.fft(work, work, cufft.CUFFT_INVERSE)
        launch("keep", blocks * hop // 2, work, size // 2, hop // 2, blocks * hop // 2, y)
    return checked(job, y[:2 * hop], signal.fftconvolve(x[1:2 * hop + count], h, "valid"))


def channelizer(x: Any, y: Any, channels: int) -> Job:
    """It has 32 taps a branch, and leaves the channels interleaved."""
    h, runs = taps(32 * channels), len(x) // channels // 16 - 2
    plan = cufft.Plan1d(channels, cufft.CUFFT_C2C, 16 * runs)

    def job() -> None:
        launch("branches", runs * channels, x, h, channels, runs, y)
        plan.fft(y, y, cufft.CUFFT_FORWARD)
    return checked(job, y[:channels], cupy.fft.fft((x[:len(h)] * h).reshape(32, -1).sum(0)))


def correlator(channels: int = 64, inputs: int = 512) -> Job:
    """The whole square of real and imaginary parts, from half floats that are already turned."""
    side, steps = 2 * inputs, SAMPLES // channels // inputs
    rows = taps(channels * side * steps).astype(cupy.float16).reshape(channels, side, steps)
    sums = cupy.empty((channels, side, side), cupy.float16)
    factors = np.array([1, 0], np.float32)
    operand = rows.data.ptr, runtime.CUDA_R_16F, steps, side * steps

    def job() -> None:
        cublas.gemmStridedBatchedEx(
            cupy.cuda.device.get_cublas_handle(), cublas.CUBLAS_OP_T, cublas.CUBLAS_OP_N, side,
            side, steps, factors.ctypes.data, *operand, *operand, factors[1:].ctypes.data,
            sums.data.ptr, runtime.CUDA_R_16F, side, side * side, channels,
            cublas.CUBLAS_COMPUTE_32F, cublas.CUBLAS_GEMM_DEFAULT_TENSOR_OP)
    first = rows[0].astype(cupy.float32)
    return checked(job, sums[0], first @ first.T)


def search(x: Any, y: Any, frames: int = 6) -> Job:
    """32 codes by 81 Dopplers. These have 7% fewer cells than SAMPLES."""
    mixers, codes = noise(81, 4000), noise(32, 1, 1, 4000)
    spectra = cupy.empty((frames, 81, 4000), cupy.complex64)
    cells = y[:32 * spectra.size].reshape(32, *spectra.shape)
    powers = cupy.empty((32 * frames * 81, 4000), cupy.float32)
    there, back = (cufft.Plan1d(4000, cufft.CUFFT_C2C, each.size // 4000)
                   for each in (spectra, cells))
    power = cupy.ElementwiseKernel("complex64 x", "float32 y", "y = norm(x)")

    def job() -> Any:
        cupy.multiply(x[:frames * 4000].reshape(frames, 1, 4000), mixers, out=spectra)
        there.fft(spectra, spectra, cufft.CUFFT_FORWARD)
        back.fft(cupy.multiply(spectra, codes, out=cells), cells, cufft.CUFFT_INVERSE)
        power(cells.reshape(powers.shape), powers)
        return powers.argmax(1), powers.sum(1)
    return job


def jobs() -> Iterator[tuple[str, Job]]:
    """Each job takes SAMPLES samples. Where a name comes again, the fastest form counts."""
    x, other, y = noise(SAMPLES), noise(SAMPLES), noise(SAMPLES)
    yield "multiply", lambda: cupy.multiply(x, other, out=y)
    for size in (1000, 1024, 4000, 10240, 16384, 65536, 1 << 20):
        yield f"fft-{size}", transform(x, y, size)
    yield "power-spectrum", power_spectrum(x, y)
    for count in (64, 1024, 16384):
        for factor in (4, 8, 16):
            yield f"filter-{count}", overlap_save(x, y, count, factor * count)
    for name, channels in ("channelizer", 64), ("channelizer-100", 100), ("channelizer-640", 640):
        yield name, channelizer(x, y, channels)
    h = taps(704 * 147 // 32)
    yield "resampler", lambda: signal.upfirdn(h, x, 147, 160)
    pole = cupy.array([0.01], cupy.float32), cupy.array([1, -0.99], cupy.float32)
    yield "one-pole", lambda: signal.lfilter(*pole, x)
    yield "xengine", correlator()
    weights, spectra = noise(1024, 16, 64), x.reshape(1024, 64, -1)  # Already turned for it
    beams = y[:SAMPLES // 4].reshape(1024, 16, -1)
    yield "beamformer", lambda: cupy.matmul(weights, spectra, out=beams)
    yield "code-search", search(x, y)


def host_to_host_filter(piece: int, streams: int = 3) -> Job:
    """A 1024-tap filter from pinned memory to pinned memory, piece by piece on several streams.

    It carries no history from piece to piece.
    """
    source = cupyx.empty_pinned(SAMPLES, cupy.complex64)
    sink = cupyx.empty_pinned(SAMPLES, cupy.complex64)
    noise(SAMPLES).get(out=source)
    pairs = [(noise(piece), noise(piece)) for _ in range(streams)]
    lanes = [(cupy.cuda.Stream(non_blocking=True), x, y, overlap_save(x, y, 1024, 8192))
             for x, y in pairs]

    def job() -> None:
        for index, start in enumerate(range(0, SAMPLES, piece)):
            stream, x, y, run_filter = lanes[index % streams]
            with stream:
                x.set(source[start:start + piece], stream)
                run_filter()
                y.get(stream, out=sink[start:start + piece], blocking=False)
    return job


def host_to_device_fx(antennas: int = 16, channels: int = 1024, pieces: int = 8) -> Job:
    """Bytes from pinned memory through four taps a branch, phases, and a matrix product."""
    shape = antennas, SAMPLES // pieces // antennas // channels, channels, 2
    source, h = cupyx.empty_pinned((pieces, *shape), cupy.int8), taps(4 * channels)
    source[...] = 1
    phases = noise(channels, antennas, 1)
    add_up = cupy.ElementwiseKernel("raw int8 x, raw float32 h, int32 n", "complex64 y", """
        y = 0;
        for (int l = 0; l < 4; ++l) {
            const int at = 2 * ((i + l * n) % _ind.size());
            y += complex<float>(x[at], x[at + 1]) * h[l * n + i % n];
        }""")
    lanes = [(cupy.cuda.Stream(non_blocking=True), cupy.empty(shape, cupy.int8), noise(*shape[:3]),
              noise(channels, *shape[:2]),
              cufft.Plan1d(channels, cufft.CUFFT_C2C, antennas * shape[1])) for _ in range(2)]

    def job() -> None:
        for index, piece in enumerate(source):
            stream, raw, sums, rows, plan = lanes[index % 2]
            with stream:
                raw.set(piece, stream)
                plan.fft(add_up(raw, h, channels, sums), sums, cufft.CUFFT_FORWARD)
                cupy.multiply(sums.transpose(2, 0, 1), phases, out=rows)
                cupy.matmul(rows, rows.conj().swapaxes(1, 2))
    return job


def rate(job: Job, repeats: int, calls: int) -> float:
    """The median, in GS/s, after a first repeat that compiles and plans."""
    seconds = []
    for _ in range(max(repeats, 1) + 1):
        began = time.perf_counter()
        for _ in range(calls):
            job()
        cupy.cuda.Device().synchronize()
        seconds.append(time.perf_counter() - began)
    return calls * SAMPLES / statistics.median(seconds[1:]) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--repeats", type=int, default=9, help="timed repeats of each job")
    arguments = parser.parse_args()
    rates: dict[str, float] = {}
    for name, job in jobs():  # As cldsp-bench does, it waits after every fourth launch.
        rates[f"device/{name}"] = max(rates.get(f"device/{name}", 0),
                                      rate(job, arguments.repeats, 4))
    rates["flowgraph/f_engine-correlator"] = rate(host_to_device_fx(), arguments.repeats, 1)
    rates["flowgraph/scaled-filter-shared"] = max(
        rate(host_to_host_filter(1 << bits), arguments.repeats, 1) for bits in (21, 22, 23))
    if arguments.json:
        print(json.dumps({"cupy": cupy.__version__, "unit": "GS/s", "rows": rates}, indent=2))
    else:
        print(f"CuPy {cupy.__version__}")
        for name, value in rates.items():
            print(f"{name:32}{value:8.2f} GS/s")


if __name__ == "__main__":
    main()
