# SPDX-License-Identifier: GPL-3.0-or-later
"""What the correlator examples share: a simulated sky, the two stages, and the delay's fit."""

from pathlib import Path
from typing import Any, Sequence

import numpy as np
from gnuradio import blocks, cldsp, gr
from numpy.typing import NDArray

SAMPLE_RATE = 10e6
CHANNELS = 64
INTEGRATION = 1024  # Spectra in one result
SPECTRA = 4 * INTEGRATION
SAMPLES = SPECTRA * CHANNELS
CHANNEL_WIDTH = SAMPLE_RATE / CHANNELS

Samples = NDArray[np.complex128]


def noise(seed: int) -> Samples:
    """White noise with a power of 1."""
    values = np.random.default_rng(seed).normal(0, 0.5 ** 0.5, 2 * SAMPLES)
    return values.view(np.complex128)


def two_antennas(delay: float) -> list[Samples]:
    """One source, `delay` samples later at antenna 1, and 6 dB under each receiver's own noise."""
    sky = 0.5 * noise(0)
    late = np.fft.ifft(np.fft.fft(sky) * np.exp(-2j * np.pi * np.fft.fftfreq(SAMPLES, 1) * delay))
    return [sky + noise(1), late + noise(2)]


def f_stage(graph: Any, antennas: Sequence[Samples]) -> list[Any]:
    """For each antenna, a block whose items are spectra, from the lowest frequency up."""
    time = np.arange(8 * CHANNELS) - (8 * CHANNELS - 1) / 2
    taps = np.sinc(time / CHANNELS) * np.hamming(len(time)) / CHANNELS
    rising = np.fft.fftshift(np.arange(CHANNELS)).tolist()
    channelizers = []
    for samples in antennas:
        channelizers.append(cldsp.pfb_channelizer(CHANNELS, taps, 1, rising, vector_output=True))
        # A radio or a file source would go here.
        graph.connect(blocks.vector_source_c(samples.tolist()), channelizers[-1])
    return channelizers


def x_stage(graph: Any, spectra: Sequence[Any], path: Path, first_channel: int = 0,
            channels: int = CHANNELS) -> list[Any]:
    """Correlates the antennas' spectra, and records the result. Returns the two new blocks."""
    shape = (len(spectra), 1, channels, INTEGRATION)
    engine = cldsp.xengine(*shape)
    sink = cldsp.visibility_sink(
        path, *shape, first_channel=first_channel, channel_width=CHANNEL_WIDTH,
        first_channel_center_freq=(first_channel - CHANNELS // 2) * CHANNEL_WIDTH)
    for port, each in enumerate(spectra):
        graph.connect(each, (engine, port))
    graph.connect(engine, sink)
    return [engine, sink]


def check(stages: Sequence[Any]) -> None:
    """A block that fails ends the stream quietly, so ask each one."""
    for block in stages:
        if block.last_error():
            raise RuntimeError(block.last_error())


def correlate(antennas: Sequence[Samples], device: str, path: Path) -> Any:
    """Both stages in one flowgraph, where the spectra never leave the device."""
    graph = gr.top_block()
    with cldsp.shared_context(device):
        spectra = f_stage(graph, antennas)
        stages = spectra + x_stage(graph, spectra, path)
    graph.run()
    check(stages)
    return cldsp.read_visibilities(path)


def fit_delay(frequencies: NDArray[np.float64], cross: Samples) -> float:
    """The delay, in samples, that explains the slope of the phase across the channels."""
    # The lowest channel holds both edges of the band, whose phases differ.
    cycles, cross = frequencies[1:] / SAMPLE_RATE, cross[1:]
    # A search comes first, since a steep slope wraps too often to be unwrapped.
    lags = np.arange(-CHANNELS / 2, CHANNELS / 2, 0.25)
    matches = np.exp(2j * np.pi * np.outer(lags, cycles)) @ cross
    best = np.argmax(np.abs(matches))
    rest = np.angle(cross * np.exp(2j * np.pi * lags[best] * cycles) / matches[best])
    return float(lags[best] - np.polyfit(cycles, rest, 1)[0] / (2 * np.pi))
