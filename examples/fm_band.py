# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes what an RTL-SDR at 2.4 MS/s would record of three FM stations, each sending a tone."""

import argparse

import numpy as np

RATE = 2_400_000
# Each one's offset from the centre and its tone, in Hz, and its amplitude
STATIONS = [(300e3, 440, 0.4), (-500e3, 660, 0.2), (800e3, 880, 0.05)]
DEVIATION = 37.5e3


def tenth_of_a_second(random: np.random.Generator) -> bytes:
    """Every phase ends where it began, so these join up."""
    angle = 2 * np.pi * np.arange(RATE // 10) / RATE
    band = random.normal(0, 0.01, 2 * len(angle)).view(complex)
    for offset, tone, amplitude in STATIONS:
        band += amplitude * np.exp(1j * (offset * angle + DEVIATION / tone * np.sin(tone * angle)))
    return bytes(np.round(band.view(float) * 127.5 + 127.5).astype(np.uint8))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--seconds", type=float, default=5)
    options = parser.parse_args()
    random = np.random.default_rng(1)
    with open(options.file, "wb") as file:
        for _ in range(round(options.seconds * 10)):
            file.write(tenth_of_a_second(random))


if __name__ == "__main__":
    main()
