# SPDX-License-Identifier: GPL-3.0-or-later
"""Decodes every QPSK channel of a made-up band, and draws their constellations."""

import argparse

import matplotlib.pyplot as plt
import numpy as np
from gnuradio import blocks, cldsp, digital, gr
from gnuradio.filter import firdes
from numpy.typing import NDArray

SPS = 2  # Samples for each symbol, in a channel
ROLLOFF = 0.35
Samples = NDArray[np.complex128]


def made_up_band(sent: Samples, random: np.random.Generator) -> Samples:
    """Each channel has a level, a delay and an error of frequency of its own."""
    channels, symbols = sent.shape
    period = SPS * channels
    time = np.arange(symbols * period)
    pulse = np.fft.fft(firdes.root_raised_cosine(period, period, 1, ROLLOFF, 15 * period),
                       len(time))
    band = random.normal(0, 0.02 * np.sqrt(channels), 2 * len(time)).view(complex)
    for channel, row in enumerate(sent):
        shaped = np.fft.ifft(np.tile(np.fft.fft(row), period) * pulse)
        cycles = (channel + random.uniform(-0.01, 0.01)) / channels
        band += (random.uniform(0.2, 1) * np.roll(shaped, random.integers(period))
                 * np.exp(2j * np.pi * cycles * time))
    return band


def receive(band: Samples, channels: int) -> list[Samples]:
    """The chains are alike, so each of their steps is one launch for all channels."""
    graph, sinks = gr.top_block(), [blocks.vector_sink_c() for _ in range(channels)]
    matched = firdes.root_raised_cosine(1, SPS, 1, ROLLOFF, 11 * SPS)
    with cldsp.shared_context():
        bank = cldsp.pfb_channelizer(channels, firdes.low_pass(1, channels, 0.45, 0.15))
        for channel, sink in enumerate(sinks):
            graph.connect((bank, channel), cldsp.agc2_cc(0.1, 0.02),
                          cldsp.fll_band_edge_cc(SPS, ROLLOFF, 11 * SPS, 0.01),
                          cldsp.fir_filter_ccf(1, matched),
                          cldsp.symbol_sync_cc(digital.TED_GARDNER, SPS, 0.03, max_deviation=0.01),
                          cldsp.costas_loop_cc(0.06, 4), sink)
    graph.connect(blocks.vector_source_c(band), bank)
    graph.run()
    return [np.array(sink.data()) for sink in sinks]


def count_errors(received: Samples, sent: Samples) -> int:
    """At the delay and the quarter turn that fit best, since no loop can know either."""
    fit = np.fft.ifft(np.fft.fft(sent) * np.fft.fft(received, len(sent)).conj())
    delay = np.argmax(np.abs(fit))
    turned = received * 1j ** np.rint(np.angle(fit[delay]) / (np.pi / 2))
    wanted = np.roll(sent, -delay)[:len(received)]
    return int(np.sum((turned.real * wanted.real < 0) | (turned.imag * wanted.imag < 0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, default=32)
    parser.add_argument("--symbols", type=int, default=4000, help="in each channel")
    parser.add_argument("--picture", help="save the picture in this file, and do not show it")
    options = parser.parse_args()
    random = np.random.default_rng(1)
    quarters = random.integers(0, 4, (options.channels, options.symbols))
    sent = np.exp(0.5j * np.pi * (quarters + 0.5))
    received = receive(made_up_band(sent, random), options.channels)

    columns = int(np.ceil(np.sqrt(2 * options.channels)))
    rows = -(-options.channels // columns)
    figure = plt.figure(figsize=(1.4 * columns, 1.6 * rows), layout="constrained")
    for channel, symbols in enumerate(received):
        locked = symbols[len(symbols) // 2:]
        errors = count_errors(locked, sent[channel])
        print(f"Channel {channel}: {errors} errors in {len(locked)} symbols")
        axes = figure.add_subplot(rows, columns, channel + 1, aspect=1, xticks=[], yticks=[],
                                  xlim=(-1.5, 1.5), ylim=(-1.5, 1.5), title=str(channel))
        axes.plot(locked.real, locked.imag, ".", markersize=1)
    if options.picture:
        figure.savefig(options.picture)
    else:
        plt.show()


if __name__ == "__main__":
    main()
