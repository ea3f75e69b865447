# SPDX-License-Identifier: GPL-3.0-or-later
"""An FX correlator: finds the delay between two antennas from the slope of their cross phase."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from array_parts import CHANNELS, SAMPLE_RATE, Samples, correlate, fit_delay, two_antennas


def plot(path: Path, frequencies: NDArray[np.float64], cross: Samples, delay: float) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 4.5), layout="constrained")
    axes = figure.subplots()
    dense = np.linspace(frequencies[0], frequencies[-1], 4000)
    model = np.angle(np.exp(-2j * np.pi * dense / SAMPLE_RATE * delay), deg=True)
    model[1:][np.abs(np.diff(model)) > 180] = np.nan  # Lifts the pen where the phase wraps
    axes.plot(dense / 1e6, model, color="tab:orange", label=f"Fit: {delay:.3f} samples")
    axes.plot(frequencies / 1e6, np.angle(cross, deg=True), ".", label="Measured")
    axes.set(title="Antenna 1 against antenna 0", xlabel="Frequency (MHz)",
             ylabel="Phase (degrees)", ylim=(-190, 240), yticks=range(-180, 181, 90))
    axes.grid(alpha=0.3)
    axes.legend(loc="upper right", ncol=2)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay", type=float, default=3.7, help="the samples to plant")
    parser.add_argument("--device", default="")
    parser.add_argument("--plot", type=Path, default="fx_correlator.png", metavar="FILE")
    parser.add_argument("--no-plot", action="store_true")
    parser.add_argument("--save", type=Path, metavar="FILE", help="keep the visibilities, as .npy")
    options = parser.parse_args()
    if not abs(options.delay) < CHANNELS / 2 - 1:
        parser.error(f"{CHANNELS} channels tell only delays within {CHANNELS // 2 - 1} samples")

    with tempfile.TemporaryDirectory() as folder:
        found = correlate(two_antennas(options.delay), options.device, Path(folder, "fx"))
        cross = found.baseline(1, 0).sum(axis=0)
        if options.save:
            np.save(options.save, found.data)
    delay = fit_delay(found.frequencies, cross)
    print(f"Planted {options.delay:.3f} samples, found {delay:.3f}")
    if not options.no_plot:
        plot(options.plot, found.frequencies[1:], cross[1:], delay)  # The channels of the fit


if __name__ == "__main__":
    main()
