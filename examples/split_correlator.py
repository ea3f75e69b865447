# SPDX-License-Identifier: GPL-3.0-or-later
"""The FX correlator, with its X stage split by frequency over processes that ZeroMQ joins."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Sequence

import numpy as np
from gnuradio import blocks, cldsp, gr, zeromq

from array_parts import CHANNELS, check, f_stage, fit_delay, two_antennas


def scatter(graph: Any, spectra: Any, workers: int) -> list[str]:
    """Offers each range of one antenna's channels on a free port. Returns the addresses."""
    width = CHANNELS // workers
    ranges = blocks.vector_to_streams(gr.sizeof_gr_complex * width, workers)
    graph.connect(spectra, ranges)
    addresses = []
    for worker in range(workers):
        # PUSH waits for a slow reader, where PUB would drop spectra.
        sink = zeromq.push_sink(gr.sizeof_gr_complex, width, "tcp://127.0.0.1:*")
        graph.connect((ranges, worker), sink)
        addresses.append(sink.last_endpoint())
    return addresses


def supervise(commands: Sequence[Sequence[str]], stages: Sequence[Any]) -> None:
    """Runs the workers to their end. One failure would leave the rest waiting, so it ends all."""
    workers = [subprocess.Popen(each) for each in commands]
    try:
        while (states := [each.poll() for each in workers]) != [0] * len(workers):
            if any(states):
                sys.exit("A worker failed.")
            check(stages)
            time.sleep(0.1)
    finally:
        for each in workers:
            each.kill()
            each.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay", type=float, default=3.7, help="the samples to plant")
    parser.add_argument("--device", default="", help="of the F stage")
    parser.add_argument("--workers", nargs="+", default=["", ""], metavar="DEVICE",
                        help="a device for each X stage (default: two on the default device)")
    parser.add_argument("--save", type=Path, metavar="FILE", help="keep the visibilities, as .npy")
    options = parser.parse_args()
    width, rest = divmod(CHANNELS, len(options.workers))
    if rest:
        parser.error(f"the number of workers must divide the {CHANNELS} channels")

    graph = gr.top_block()
    with cldsp.shared_context(options.device):
        spectra = f_stage(graph, two_antennas(options.delay))
    addresses = [scatter(graph, each, len(options.workers)) for each in spectra]

    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"range{index}") for index in range(len(options.workers))]
        graph.start()
        try:
            supervise([[sys.executable, str(Path(__file__).with_name("x_worker.py")),
                        f"--first-channel={index * width}", f"--channels={width}",
                        f"--output={paths[index]}", f"--device={device}",
                        *(each[index] for each in addresses)]
                       for index, device in enumerate(options.workers)], spectra)
        finally:
            graph.stop()
            graph.wait()
        ranges = [cldsp.read_visibilities(path) for path in paths]
        delay = fit_delay(np.concatenate([each.frequencies for each in ranges]),
                          np.concatenate([each.baseline(1, 0).sum(axis=0) for each in ranges]))
        if options.save:
            np.save(options.save, np.concatenate([each.data for each in ranges], axis=1))
    print(f"Planted {options.delay:.3f} samples, found {delay:.3f}")


if __name__ == "__main__":
    main()
