# SPDX-License-Identifier: GPL-3.0-or-later
"""The names that a node's text may use."""

import random

import numpy as np
import pmt
from gnuradio import analog, blocks, digital, fft, filter as filters, gr

DTYPES = {"c": np.complex64, "f": np.float32}
MODULES = {"analog": analog, "blocks": blocks, "digital": digital, "fft": fft, "filter": filters}


def make_block(text):
    return eval(text, {**globals(), **MODULES})


def noise(count, kind, seed):
    rng = np.random.default_rng(seed)
    values = rng.uniform(-1, 1, count)
    return values + 1j * rng.uniform(-1, 1, count) if kind == "c" else values


def taps(count, kind="f"):
    values = noise(count, kind, count)
    return (values / np.linalg.norm(values)).tolist()


def shifted(values, cycles):
    return (values * np.exp(2j * np.pi * cycles * np.arange(len(values)))).tolist()


def low_pass(gain, cutoff):
    return filters.firdes.low_pass(gain, 1, cutoff, cutoff / 2)


def source(kind, count, seed, tag_count):
    rng = random.Random(seed)
    places = [0, count - 1, *(rng.randrange(count) for _ in range(tag_count))] if count else []
    tags = [gr.python_to_tag((place, pmt.intern(f"t{seed}"), pmt.from_long(index), pmt.PMT_F))
            for index, place in enumerate(sorted(places[:tag_count]))]
    values = noise(count, kind, seed).tolist()
    return getattr(blocks, f"vector_source_{kind}")(values, False, 1, tags)


def delayed(block, samples):
    block.declare_sample_delay(samples)
    return block


class py_history(gr.sync_block):
    def __init__(self, kind, history):
        gr.sync_block.__init__(self, "py_history", [DTYPES[kind]], [DTYPES[kind]])
        self.set_history(history)
        self.back = history - 1

    def work(self, inputs, outputs):
        count = len(outputs[0])
        outputs[0][:] = inputs[0][self.back:self.back + count] - 0.5 * inputs[0][:count]
        return count


class py_frames(gr.sync_block):
    """Reverses each frame."""

    def __init__(self, kind, frame):
        gr.sync_block.__init__(self, "py_frames", [DTYPES[kind]], [DTYPES[kind]])
        self.set_output_multiple(frame)
        self.frame = frame

    def work(self, inputs, outputs):
        outputs[0][:] = inputs[0].reshape(-1, self.frame)[:, ::-1].ravel()
        return len(outputs[0])


class py_sips(gr.sync_block):
    """Takes a few items at a time."""

    def __init__(self, kind, most):
        gr.sync_block.__init__(self, "py_sips", [DTYPES[kind]], [DTYPES[kind]])
        self.most = most

    def work(self, inputs, outputs):
        count = min(self.most, len(outputs[0]))
        outputs[0][:count] = inputs[0][:count]
        return count
