# SPDX-License-Identifier: GPL-3.0-or-later
"""Four antennas, kilometres apart, follow a source across the sky, record it, and export UVH5.

It needs astropy and h5py. The sky is simulated, with one source a little off the phase centre.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pmt
from astropy import constants, units
from astropy.coordinates import AltAz, EarthLocation, SkyCoord
from astropy.time import Time
from astropy.utils import iers
from gnuradio import blocks, cldsp, gr
from numpy.typing import NDArray

SITE = 37.2, -118.3, 1200  # Latitude, longitude and height
POSITIONS = np.array([[0, 0, 0], [1500, 200, 3], [-900, 2100, -5], [2800, -1700, 11]])  # E, N, U
CENTRE = SkyCoord(250, 40, unit="deg")
SOURCE = SkyCoord(250.02, 40.01, unit="deg")
START = Time("2022-06-01T05:00:00")
SKY_FREQ, RATE, CHANNELS, INTEGRATION, SAMPLES = 1.4e9, 256e3, 16, 4000, 1 << 18
MODEL_SAMPLES = SAMPLES // 4  # A new straight line takes over after so many.

Floats = NDArray[np.float64]


def delays(target: Any, samples: Any) -> Floats:
    """The seconds by which a wave from there is late at each antenna, at each of these samples."""
    frame = AltAz(obstime=START + samples / RATE * units.s,
                  location=EarthLocation.from_geodetic(SITE[1], SITE[0], SITE[2]))
    north, east, up = target.transform_to(frame).cartesian.xyz.value
    return np.asarray(-POSITIONS @ np.array([east, north, up]) / constants.c.value)


def received(seed: int) -> list[NDArray[np.complex128]]:
    """What each antenna gets of one polarisation."""
    random, knots = np.random.default_rng(seed), np.linspace(0, SAMPLES, 17)
    sky = random.normal(0, 1, 2 * SAMPLES).view(complex)
    streams = []
    for late in delays(SOURCE, knots):
        # Over a second the delay changes by a turn of the carrier, but by nothing of a sample.
        shifted = np.fft.ifft(sky * np.exp(-2j * np.pi * np.fft.fftfreq(SAMPLES, 1 / RATE)
                                           * late.mean()), norm="ortho")
        fringe = np.exp(-2j * np.pi * SKY_FREQ * np.interp(np.arange(SAMPLES), knots, late))
        streams.append(shifted * fringe + random.normal(0, 0.3, 2 * SAMPLES).view(complex))
    return streams


def radio(samples: NDArray[np.complex128]) -> Any:
    """A radio or a recording_source would go here, and give the same tags."""
    facts = {"rx_time": pmt.make_tuple(pmt.from_uint64(round(START.unix)), pmt.from_double(0)),
             "rx_rate": pmt.from_double(RATE), "rx_freq": pmt.from_double(SKY_FREQ)}
    return blocks.vector_source_c(samples.tolist(), tags=[
        gr.tag_utils.python_to_tag((0, pmt.intern(key), value)) for key, value in facts.items()])


def record(path: Path, device: str) -> None:
    time = np.arange(8 * CHANNELS) - (8 * CHANNELS - 1) / 2
    taps = np.sinc(time / CHANNELS) * np.hamming(len(time)) / CHANNELS
    shape = len(POSITIONS), 2, CHANNELS, INTEGRATION
    knots = np.arange(0, SAMPLES + 1, MODEL_SAMPLES)
    models = delays(CENTRE, knots)
    graph = gr.top_block()
    with cldsp.shared_context(device):
        stages = [cldsp.xengine(*shape), cldsp.visibility_sink(path, *shape, object_name="A field")]
        graph.connect(*stages)
        for port, samples in enumerate(received(0) + received(1)):
            engine = cldsp.f_engine(CHANNELS, taps, RATE, SKY_FREQ, max_delay=15e-6)
            model = models[port % len(POSITIONS)]
            for at_sample, delay, change in zip(knots, model, np.diff(model)):
                engine.set_delay(delay, change * RATE / MODEL_SAMPLES, at_sample)
            graph.connect(radio(samples), engine, (stages[0], port))
            stages.append(engine)
    graph.run()
    for block in stages:
        if block.last_error():
            raise RuntimeError(block.last_error())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="")
    parser.add_argument("--output", type=Path, default="tracking.uvh5", metavar="FILE")
    options = parser.parse_args()
    iers.conf.auto_download = False

    with tempfile.TemporaryDirectory() as folder:
        record(Path(folder, "run"), options.device)
        found = cldsp.read_visibilities(Path(folder, "run"))
        cldsp.write_uvh5(found, options.output, SITE, POSITIONS, CENTRE)
        # The lowest channel holds both edges of the band.
        phases = np.angle(found.baseline(3, 0)[:, 1:].sum(axis=1), deg=True)
    print(f"Wrote {options.output}. The longest baseline's fringe has stopped, at these degrees:",
          *np.round(phases, 1))


if __name__ == "__main__":
    main()
