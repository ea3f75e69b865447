# SPDX-License-Identifier: GPL-3.0-or-later
"""One X stage of split_correlator.py: correlates a range of channels that arrive by ZeroMQ."""

import argparse
import time
from pathlib import Path

from gnuradio import cldsp, gr, zeromq

from array_parts import INTEGRATION, SPECTRA, check, x_stage


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("addresses", nargs="+", help="one for each antenna, as tcp://HOST:PORT")
    parser.add_argument("--first-channel", type=int, required=True)
    parser.add_argument("--channels", type=int, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--device", default="")
    options = parser.parse_args()

    graph = gr.top_block()
    spectra = [zeromq.pull_source(gr.sizeof_gr_complex, options.channels, address)
               for address in options.addresses]
    with cldsp.shared_context(options.device):
        stages = x_stage(graph, spectra, options.output, options.first_channel, options.channels)
    graph.start()
    try:
        # ZeroMQ does not pass on the end of a stream, so count what has been recorded.
        while stages[-1].integrations() < SPECTRA // INTEGRATION:
            check(stages)
            time.sleep(0.1)
    finally:
        graph.stop()
        graph.wait()


if __name__ == "__main__":
    main()
