# SPDX-License-Identifier: GPL-3.0-or-later
"""Made-up digital signals, and what a receiver has made of them."""

import numpy as np
from gnuradio import gr
from gnuradio.filter import firdes

import support

SPS = 4


def pulse(sps=SPS, gain=1):
    return np.array(firdes.root_raised_cosine(gain, sps, 1, 0.35, 11 * sps))


def symbols(count, order, seed):
    """BPSK or QPSK of magnitude 1."""
    turns = (np.random.default_rng(seed).integers(0, order, count) + (order > 2) / 2) / order
    return np.exp(2j * np.pi * turns)


def transmitted(sent, level=1.0, snr_db=25, radians=0.0, clock_error=0.0, seed=0, matched=False):
    """`SPS` samples for each symbol, more or less. The SNR is that of a symbol."""
    fine = 64
    shape = pulse(fine, fine)
    if matched:
        shape = np.convolve(shape, shape) / fine
    dense = np.zeros(len(sent) * fine, complex)
    dense[::fine] = sent
    dense = support.convolve(dense, shape)
    times = np.arange(seed % fine, len(dense) - 1, fine / SPS * (1 + clock_error))
    x = np.interp(times, np.arange(len(dense)), dense)
    x = x * np.exp(1j * radians * np.arange(len(times)))
    parts = np.random.default_rng([1, seed]).normal(size=(2, len(x)))
    noise = (parts[0] + 1j * parts[1]) * np.sqrt(SPS / 2) * 10 ** (-snr_db / 20)
    return (level * (x + (support.convolve(noise, pulse()) if matched else noise))).astype("c8")


def decided(y):
    """The signs of both parts."""
    return np.sign(np.real(y)) + 1j * np.sign(np.imag(y))


def error_rate(received, sent):
    """Of the symbols in `received`, at the delay and the quarter turn that best fit `sent`."""
    size = 1 << (len(received) + len(sent)).bit_length()
    fit = np.fft.ifft(np.fft.fft(sent, size) * np.fft.fft(received, size).conj())
    delay = np.argmax(np.abs(fit[:len(sent)]))
    turned = received * 1j ** np.rint(np.angle(fit[delay]) / (np.pi / 2))
    wanted = sent[delay:delay + len(received)]
    if np.allclose(wanted.imag, 0):
        return np.mean(np.sign(turned.real[:len(wanted)]) != np.sign(wanted.real))
    return np.mean(decided(turned[:len(wanted)]) != decided(wanted))


def through(chain, x, tags=(), outputs=1, cut=None):
    """The values and the tags of each of the last block's first outputs."""
    graph = gr.top_block()
    vlen = chain[0].input_signature().sizeof_stream_item(0) // x.itemsize
    graph.connect(support.source(x, vlen, tags), *chain)
    sizes = map(chain[-1].output_signature().sizeof_stream_item, range(outputs))
    sinks = [support.sink(np.complex64 if size == 8 else np.float32) for size in sizes]
    for port, sink in enumerate(sinks):
        graph.connect((chain[-1], port), sink)
    if cut:
        chain[-1].set_max_noutput_items(cut)
    graph.run()
    graph.disconnect_all()
    return [(np.array(sink.data()), sink.tags()) for sink in sinks]
