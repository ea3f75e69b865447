# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the GPS satellites in a recording of the L1 band, and draws them."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr
from numpy.typing import NDArray

# By how many chips each satellite's G2 sequence is late, from table 3-Ia of IS-GPS-200
G2_DELAYS = (5, 6, 7, 8, 17, 18, 139, 140, 141, 251, 252, 254, 255, 256, 257, 258,
             469, 470, 471, 472, 473, 474, 509, 512, 513, 514, 515, 516, 859, 860, 861, 862)
CHIPS = 1023  # In a millisecond
THRESHOLD = 9  # Noise alone peaks at about 6 times its mean, over four frames.


def sequence(*stages: int) -> NDArray[np.int_]:
    """Of a ten-stage register that starts as ones, and feeds these stages back."""
    bits = [1] * 10
    while len(bits) < CHIPS:
        bits.append(sum(bits[-stage] for stage in stages) % 2)
    return np.array(bits)


def codes(samples: int) -> NDArray[np.int_]:
    """The C/A code of each satellite, in so many samples."""
    g1, g2 = sequence(3, 10), sequence(2, 3, 6, 8, 9, 10)
    chips = np.array([1 - 2 * (g1 ^ np.roll(g2, delay)) for delay in G2_DELAYS])
    return chips[:, np.arange(samples) * CHIPS // samples]


def plot(path: Path, found: dict[str, Any]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4.5), layout="constrained")
    axes, numbers, seen = figure.subplots(), np.arange(1, 33), found["ratio"] > THRESHOLD
    bars = axes.bar(numbers, found["ratio"], color=np.where(seen, "tab:green", "0.7"))
    axes.bar_label(bars, [f"{each:+.0f} Hz" * bool(shown)
                          for each, shown in zip(found["doppler"], seen)], fontsize=8)
    axes.axhline(THRESHOLD, color="0.3", linestyle="--", linewidth=0.8)
    axes.set(title="GPS satellites, with their Doppler shifts", xlabel="Satellite (PRN)",
             ylabel="Peak over mean", xticks=numbers)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path, help="centred on 1575.42 MHz")
    parser.add_argument("--rate", type=float, help="in Hz, if the file does not tell")
    parser.add_argument("--device", default="")
    parser.add_argument("--plot", type=Path, default="gps_search.png", metavar="FILE")
    parser.add_argument("--no-plot", action="store_true")
    options = parser.parse_args()
    rate = options.rate or cldsp.describe_recording(options.recording).sample_rate
    if not rate:
        parser.error("the file does not tell its sample rate; pass --rate")

    frame = round(rate / 1000)
    with cldsp.shared_context(options.device):
        source = cldsp.recording_source(options.recording, count=4 * frame, channels=[0])
        search = cldsp.code_search(codes(frame), rate, np.arange(-10000, 10001, 250), 4)
    graph, store = gr.top_block(), blocks.message_debug()
    graph.connect(source, search)
    graph.msg_connect(search, "found", store, "store")
    graph.run()
    if store.num_messages() == 0:
        raise SystemExit(search.last_error() or "the recording is shorter than 4 ms")

    found = pmt.to_python(pmt.car(store.get_message(0)))
    print("PRN  Delay  Doppler  Ratio")
    for index in np.flatnonzero(found["ratio"] > THRESHOLD):
        print(f"{index + 1:3} {found['delay'][index]:6.0f} {found['doppler'][index]:8.0f} "
              f"{found['ratio'][index]:6.1f}")
    if not options.no_plot:
        plot(options.plot, found)


if __name__ == "__main__":
    main()
