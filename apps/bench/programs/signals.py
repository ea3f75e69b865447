# SPDX-License-Identifier: GPL-3.0-or-later
"""Synthetic broadcast FM, Mode S and AX.25 signals, the same on every run."""

import binascii
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

FM_TONES = 1000, 2500  # In hertz, on the left and on the right. Mono has only the first.
FM_DEVIATION = 30e3  # In hertz, for each tone
AIRCRAFT = [(0xA00000 + 4099 * n, f"TEST{n:04}") for n in range(200)]  # Address and call sign
TELEMETRY = [f"Planted frame {n:02} of the beacon" for n in range(8)]
SATELLITE_RATE = 48000


def with_noise(signal: Array, level: float = 0.003) -> Array:
    noise = np.random.default_rng(1).standard_normal(2 * len(signal), np.float32)
    noisy: Array = signal.astype(np.complex64) + level * noise.view(np.complex64)
    return noisy


def bits_of(value: int, width: int) -> list[int]:
    """The most significant bit comes first."""
    return [value >> place & 1 for place in reversed(range(width))]


def low_bits_first(octets: bytes) -> list[int]:
    return [octet >> place & 1 for octet in octets for place in range(8)]


def parity(bits: list[int], generator: int) -> list[int]:
    """The check bits of a cyclic code, whose generator polynomial includes its highest term."""
    width, remainder = generator.bit_length() - 1, 0
    for bit in bits + [0] * width:
        remainder = remainder << 1 | bit
        if remainder >> width:
            remainder ^= generator
    return bits_of(remainder, width)


def _modulate_frequency(hertz: Array, rate: float) -> Array:
    return with_noise(0.5 * np.exp(2j * np.pi * np.cumsum(hertz) / rate))


def broadcast_fm(rate: float, stereo: bool = False) -> Array:
    """Half a second without pre-emphasis, in whole cycles, so that it repeats without a click."""
    phase = 2 * np.pi * np.arange(round(rate / 2)) / rate
    left, right = (FM_DEVIATION * np.sin(tone * phase) for tone in FM_TONES)
    if not stereo:
        return _modulate_frequency(left, rate)
    multiplex = (left + right) / 2 + (left - right) / 2 * np.sin(38e3 * phase)
    return _modulate_frequency(multiplex + 7500 * np.sin(19e3 * phase), rate)


def mode_s() -> Array:
    """An identification squitter from each aircraft, one a millisecond, at 4 MS/s."""
    chips = np.zeros((len(AIRCRAFT) + 10, 2000))
    for row, (address, call_sign) in zip(chips, AIRCRAFT):
        bits = bits_of(0x8D, 8) + bits_of(address, 24) + bits_of(0x21, 8)
        bits += [bit for letter in call_sign for bit in bits_of(ord(letter), 6)]
        bits += parity(bits, 0x1FFF409)
        row[[1000, 1002, 1007, 1009]] = 0.5
        row[1017 + 2 * np.arange(len(bits)) - bits] = 0.5
    return with_noise(chips.repeat(2))


def _ax25_levels(baud: int, scrambled: bool) -> Array:
    """The NRZI line levels of TELEMETRY at SATELLITE_RATE: a frame in each 0.6 s, among flags."""
    flag, line = low_bits_first(b"\x7e"), []
    header = bytes(2 * each for each in b"CQ    0N0CALL") + b"\x61\x03\xf0"
    for text in TELEMETRY:
        bits = low_bits_first(header + text.encode())
        check = binascii.crc_hqx(np.packbits(bits).tobytes(), 0xFFFF) ^ 0xFFFF
        stuffed = "".join(map(str, bits + bits_of(check, 16))).replace("11111", "111110")
        line += flag * ((int(0.6 * baud) - len(stuffed)) // 8) + list(map(int, stuffed))
    line += flag * (baud // 16)
    levels = np.cumsum(1 - np.array(line)) % 2
    if scrambled:  # G3RUH's scrambler
        for index in range(17, len(levels)):
            levels[index] ^= levels[index - 12] ^ levels[index - 17]
    held: Array = (2.0 * levels - 1).repeat(SATELLITE_RATE // baud)
    return held


def fsk_9600() -> Array:
    smooth = np.convolve(_ax25_levels(9600, True), [0.25, 0.5, 0.25], "same")
    return _modulate_frequency(3000 * smooth, SATELLITE_RATE)


def bpsk_1200() -> Array:
    smooth = np.convolve(_ax25_levels(1200, False), np.hanning(21) / 10, "same")
    return with_noise(0.5 * np.exp(0.7j) * smooth)


def afsk_1200() -> Array:
    tones = 1700 + 500 * _ax25_levels(1200, False)
    audio = np.sin(2 * np.pi * np.cumsum(tones) / SATELLITE_RATE)
    return _modulate_frequency(3000 * audio, SATELLITE_RATE)
