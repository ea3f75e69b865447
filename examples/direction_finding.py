# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds a transmitter's channel and bearing with four antennas in a row, half a wave apart."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from array_parts import CHANNEL_WIDTH, SAMPLE_RATE, SAMPLES, Samples, correlate, noise

ANTENNAS = 4
FREQUENCY = 11 * CHANNEL_WIDTH


def steering(degrees: float) -> Samples:
    """What each antenna hears of a plane wave. Positive bearings lean towards the last antenna."""
    return np.asarray(np.exp(1j * np.pi * np.arange(ANTENNAS) * np.sin(np.radians(degrees))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bearing", type=float, default=25, help="degrees from broadside to plant")
    parser.add_argument("--device", default="")
    options = parser.parse_args()
    if not abs(options.bearing) < 90:
        parser.error("a row of antennas tells only bearings within 90 degrees")

    # It is 14 dB under the noise of the whole band, but not under that of its own channel.
    carrier = 0.2 * np.exp(2j * np.pi * FREQUENCY / SAMPLE_RATE * np.arange(SAMPLES))
    heard = [gain * carrier + noise(seed) for seed, gain in enumerate(steering(options.bearing))]
    with tempfile.TemporaryDirectory() as folder:
        found = correlate(heard, options.device, Path(folder, "array"))
        covariance = np.array([[found.baseline(a, b).sum(axis=0) for b in range(ANTENNAS)]
                               for a in range(ANTENNAS)])

    channel = np.argmax(np.trace(covariance).real)
    bearings = np.arange(-90, 90, 0.05)
    beams = [np.vdot(each, covariance[:, :, channel] @ each).real
             for each in map(steering, bearings)]
    print(f"The strongest channel is at {found.frequencies[channel]:.0f} Hz")
    print(f"Planted {options.bearing:.2f} degrees, found {bearings[np.argmax(beams)]:.2f}")


if __name__ == "__main__":
    main()
