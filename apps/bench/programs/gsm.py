# SPDX-License-Identifier: GPL-3.0-or-later
"""Synthetic GSM beacon carriers, coded as 3GPP TS 45.002 to 45.004 specify."""

import numpy as np

from .signals import Array, bits_of, low_bits_first, parity, with_noise

RATE = 2e6
AMPLITUDE = 0.25  # Of each carrier
AREA = 77  # The location area code. The network is 001 01, which is reserved for tests.
MULTIFRAMES = 4

_SYNCHRONISATION = bits_of(0xB962040F2D45761B, 64)
_TRAINING = bits_of(0x0970897, 26)  # Sequence 0, as the base station's colour code is 0
_BLOCK_STARTS = 2, 6, 12, 16, 22, 26, 32, 36, 42, 46  # The broadcast channel, then paging


def messages(cell: int) -> list[bytes]:
    """For each multiframe, System Information 3 and nine empty pages with a serial number."""
    information = (b"\x49\x06\x1b" + cell.to_bytes(2, "big") + b"\x00\xf1\x10"
                   + AREA.to_bytes(2, "big") + bytes(9))
    return [(b"\x15\x06\x21\x00\x01\xf0\x2b" + bytes([serial]) if serial % 10 else information)
            .ljust(23, b"\x2b") for serial in range(10 * MULTIFRAMES)]


def _encode(bits: list[int], generator: int) -> Array:
    """Appends inverted check bits, and applies the convolutional code of rate 1/2."""
    checked = bits + [1 - bit for bit in parity(bits, generator)]
    both = [np.convolve(checked, taps) % 2 for taps in ([1, 0, 0, 1, 1], [1, 1, 0, 1, 1])]
    return np.column_stack(both).ravel()


def _normal_burst(bits: Array) -> list[int]:
    return [*bits[:57], 1, *_TRAINING, 1, *bits[57:]]


def _control_bursts(message: bytes) -> list[list[int]]:
    k, interleaved = np.arange(456), np.zeros((4, 114), int)
    interleaved[k % 4, 2 * (49 * k % 57) + k % 8 // 4] = _encode(low_bits_first(message),
                                                                 0x10004820009)
    return [_normal_burst(row) for row in interleaved]


def _synchronisation_burst(frame: int) -> list[int]:
    """For frame numbers below 1326, whose T1 is 0."""
    t2, t3 = frame % 26, frame % 51 // 10
    coded = _encode(low_bits_first(bytes([0, 0, t2 << 2 | t3 >> 1])) + [t3 & 1], 0x575)
    return [*coded[:39], *_SYNCHRONISATION, *coded[39:]]


def _carrier_phase(cell: int) -> Array:
    """The phase of a carrier at RATE. Time slots 1 to 7 hold random bits."""
    random = np.random.default_rng(cell)
    slots = np.ones((51 * MULTIFRAMES, 8, 157), int)
    slots[..., :148] = 0
    for slot in slots.reshape(-1, 157):
        slot[3:145] = _normal_burst(random.integers(0, 2, 114))
    for serial, message in enumerate(messages(cell)):
        first = serial // 10 * 51 + _BLOCK_STARTS[serial % 10]
        slots[first:first + 4, 0, 3:145] = _control_bursts(message)
    for frame in range(len(slots)):
        if frame % 51 in (0, 10, 20, 30, 40):
            slots[frame, 0, 3:145] = 0  # The frequency correction burst
            slots[frame + 1, 0, 3:145] = _synchronisation_burst(frame + 1)
    # GMSK with BT = 0.3, at four samples a bit. A time slot lasts 156.25 bits.
    steps = (1 - 2 * (slots ^ np.roll(slots, 1, -1))).repeat(4, -1)[..., :625].ravel()
    pulse = np.exp(-2 * (np.pi * 0.3 * np.arange(-8, 9) / 4) ** 2 / np.log(2))
    phase = np.pi / 8 * np.cumsum(np.convolve(steps, pulse / pulse.sum(), "same"))
    return np.interp(np.arange(0, len(phase), 4 * 1625e3 / 6 / RATE), np.arange(len(phase)), phase)


def beacons(offsets: dict[int, float]) -> Array:
    """Almost a second of a carrier for each cell identity, at its offset in hertz."""
    phases = [(_carrier_phase(cell), 2 * np.pi * hertz / RATE) for cell, hertz in offsets.items()]
    carriers = [np.exp(1j * (phase + step * np.arange(len(phase)))) for phase, step in phases]
    return with_noise(AMPLITUDE * np.sum(carriers, 0))
