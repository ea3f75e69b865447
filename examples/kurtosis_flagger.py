# SPDX-License-Identifier: GPL-3.0-or-later
"""Flags the channels that hold interference, by their spectral kurtosis, on the device."""

import argparse
from pathlib import Path

import numpy as np
from gnuradio import blocks, cldsp, gr

CHANNELS = 256
SPECTRA = 1024  # In one estimate
CARRIER, BURSTS, KNOWN = 40, 200, 7  # Channels


def band() -> list[complex]:
    """Noise, with a carrier in one channel and a signal that is on for a tenth of the time."""
    time = np.arange(4 * SPECTRA * CHANNELS)
    noise = np.random.default_rng(0).normal(0, 1, 2 * len(time)).view(complex)
    carrier, bursts = (np.exp(2j * np.pi * (each / CHANNELS - 0.5) * time)
                       for each in (CARRIER, BURSTS))
    return list(noise + 3 * carrier + bursts * (time // CHANNELS % 10 == 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="")
    options = parser.parse_args()

    with cldsp.shared_context(options.device):
        powers = cldsp.power_spectrum_cf(CHANNELS, [], db=False)
        squares = cldsp.multiply_ff(CHANNELS)
        sums = [cldsp.integrate_ff(SPECTRA, CHANNELS) for _ in range(2)]
        flagger = cldsp.kernel(Path(__file__).with_name("kernels") / "kurtosis.cl", "kurtosis",
                               ["float"] * 2, ["float"] * 2, [CHANNELS, SPECTRA, 6], vlen=CHANNELS,
                               tables=[np.arange(CHANNELS) == KNOWN])
    graph, results = gr.top_block(), [blocks.vector_sink_f(CHANNELS) for _ in range(2)]
    graph.connect(blocks.vector_source_c(band()), powers, sums[0], flagger, results[0])
    graph.connect(powers, squares, sums[1], (flagger, 1), results[1])
    graph.connect(powers, (squares, 1))
    graph.run()

    estimates, flags = (np.reshape(each.data(), (-1, CHANNELS)) for each in results)
    clean = estimates[:, ~flags.any(axis=0)]
    print(f"Noise    {clean.mean():.3f} +- {clean.std():.3f}, where theory has "
          f"1 +- {2 / SPECTRA ** 0.5:.3f}")
    print(f"Carrier  {estimates[:, CARRIER].mean():.3f}")
    print(f"Bursts   {estimates[:, BURSTS].mean():.3f}")
    print("Flagged ", *np.flatnonzero(flags.any(axis=0)))


if __name__ == "__main__":
    main()
