# SPDX-License-Identifier: GPL-3.0-or-later
"""Flowgraphs of stock blocks alone, for unedited.py to run with and without cldsp-run.

Arguments: a job, a file of noise, and the seconds to run. It prints its figures as JSON.
With --null-sinks after those, the sinks can move too, and then nothing is downloaded.
"""

import json
import resource
import statistics
import sys
import time
from functools import partial
from typing import Any, Callable

from gnuradio import analog, blocks, digital, fft, filter as filters, gr
from gnuradio.filter import firdes, pfb

LIVE_RATE = 20e6


class HostSink(blocks.null_sink):  # type: ignore[misc]
    """A subclass has no twin, so its items are downloaded as they would be for a real sink."""


SINK = blocks.null_sink if "--null-sinks" in sys.argv else HostSink


class Job:
    def __init__(self, path: str) -> None:
        self.graph = gr.top_block()
        self.path = path
        # The block whose outputs are counted, and the samples that one stands for
        self.counted: tuple[Any, float] = None, 1
        self.last: Any = None
        self.decimation = 0  # From a throttle to the last block, if the delay is to be measured

    def file(self, item_size: int, samples: float = 1) -> Any:
        source = blocks.file_source(item_size, self.path, True)
        self.counted = source, samples
        return source

    def finish(self, *chain: Any) -> None:
        self.last = SINK(chain[-1].output_signature().sizeof_stream_item(0))
        self.graph.connect(*chain, self.last)

    def receiver(self, *head: Any) -> None:
        parts, joined = blocks.deinterleave(4), blocks.float_to_complex()
        self.graph.connect(*head, blocks.uchar_to_float(), blocks.add_const_ff(-127.5),
                           blocks.multiply_const_ff(1 / 127.5), parts, joined)
        self.graph.connect((parts, 1), (joined, 1))
        self.finish(joined, filters.dc_blocker_cc(32, True),
                    filters.freq_xlating_fir_filter_ccf(10, firdes.low_pass(1, 24, 1, 0.24), 3, 24),
                    analog.agc_cc(), analog.quadrature_demod_cf(1),
                    filters.rational_resampler_fff(1, 5))


def fm_receiver(job: Job) -> None:
    job.receiver(job.file(1, 0.5))


def live_receiver(job: Job) -> None:
    source, pace = job.file(1), blocks.throttle(1, 2 * LIVE_RATE)
    job.counted, job.decimation = (pace, 0.5), 50
    job.receiver(source, pace)


def twenty_blocks(job: Job) -> None:
    """The receiver, a spectrum and an audio chain: twenty different blocks, to time the start."""
    source = job.file(8)
    job.finish(source, blocks.stream_to_vector(8, 1024), fft.fft_vcc(1024, True, [], True),
               blocks.complex_to_mag_squared(1024), blocks.integrate_ff(100, 1024),
               blocks.nlog10_ff(10, 1024))
    job.finish(source, blocks.rotator_cc(1), analog.pwr_squelch_cc(-60, 1e-3),
               blocks.complex_to_mag(), filters.fir_filter_fff(4, firdes.low_pass(1, 8, 1, 1)),
               blocks.float_to_short())
    fm_receiver(job)


def long_filter(job: Job) -> None:
    job.finish(job.file(8), filters.fft_filter_ccf(1, fft.window.hann(1024)))


def spectrum(job: Job) -> None:
    job.finish(job.file(8), blocks.stream_to_vector(8, 1024),
               fft.fft_vcc(1024, True, fft.window.blackman_harris(1024), True),
               blocks.complex_to_mag_squared(1024), blocks.integrate_ff(100, 1024),
               blocks.nlog10_ff(10, 1024))


def six_elements(job: Job) -> None:
    job.finish(job.file(8), blocks.multiply_const_cc(0.5 + 0.1j), blocks.add_const_cc(0.1),
               blocks.conjugate_cc(), blocks.complex_to_mag_squared(), blocks.multiply_const_ff(2),
               blocks.add_const_ff(1))


def channel_scanner(job: Job, *pace: Any) -> None:
    channels = pfb.channelizer_ccf(100, firdes.low_pass(1, 100, 0.4, 0.15))
    job.graph.connect(job.file(8), *pace, channels)
    for port in range(100):
        job.finish((channels, port), analog.quadrature_demod_cf(1),
                   filters.fir_filter_fff(3, firdes.low_pass(1, 3, 0.4, 0.12)))


def live_scanner(job: Job) -> None:
    pace = blocks.throttle(8, LIVE_RATE)
    channel_scanner(job, pace)
    job.counted, job.decimation = (pace, 1), 300


def fm_channels(job: Job, count: int) -> None:
    """Narrow-band FM from all over a band of 20 MS/s. Each tuner has 4015 taps."""
    source, taps = job.file(8), firdes.low_pass(1, 20e6, 12e3, 12e3)
    audio = firdes.low_pass(1, 50e3, 3.5e3, 2e3)
    for index in range(count):
        centre = 19e6 * ((index + 0.37) / count - 0.5)
        job.finish(source, filters.freq_xlating_fir_filter_ccf(400, taps, centre, 20e6),
                   analog.pwr_squelch_cc(-60, 1e-3), analog.quadrature_demod_cf(1),
                   filters.fir_filter_fff(5, audio))


def qpsk_channels(job: Job, count: int) -> None:
    """Each channel has two samples a symbol."""
    channels = pfb.channelizer_ccf(count, firdes.low_pass(1, count, 0.45, 0.15))
    job.graph.connect(job.file(8), channels)
    for port in range(count):
        job.finish((channels, port), analog.agc2_cc(), digital.fll_band_edge_cc(2, 0.35, 44, 0.02),
                   filters.fir_filter_ccf(1, firdes.root_raised_cosine(1, 2, 1, 0.35, 22)),
                   digital.symbol_sync_cc(digital.TED_GARDNER, 2, 0.03, max_deviation=0.01),
                   digital.costas_loop_cc(0.06, 4))


def fsk_channels(job: Job, count: int) -> None:
    """4-FSK of 4800 baud from all over a band of 9.6 MS/s, at five samples a symbol."""
    source, taps = job.file(8), firdes.low_pass(1, 9.6e6, 6e3, 6e3)
    for index in range(count):
        centre = 9e6 * ((index + 0.37) / count - 0.5)
        job.finish(source, filters.freq_xlating_fir_filter_ccf(400, taps, centre, 9.6e6),
                   analog.pwr_squelch_cc(-60, 1e-3), analog.quadrature_demod_cf(1),
                   filters.fir_filter_fff(1, firdes.root_raised_cosine(1, 5, 1, 0.2, 41)),
                   digital.clock_recovery_mm_ff(5, 1e-3, 0.5, 0.05, 0.005))


def two_rate_agc(job: Job) -> None:
    job.finish(job.file(8), analog.agc2_cc(0.1, 0.01))


def decimator(job: Job) -> None:
    job.finish(job.file(8), pfb.decimator_ccf(16, firdes.low_pass(1, 16, 0.4, 0.1), 3))


def synthesizer(job: Job) -> None:
    dealer = blocks.stream_to_streams(8, 64)
    bank = filters.pfb_synthesizer_ccf(64, firdes.low_pass(64, 64, 0.45, 0.1))
    job.graph.connect(job.file(8), dealer)
    for port in range(64):
        job.graph.connect((dealer, port), (bank, port))
    job.finish(bank)


def tuner_scanner(job: Job) -> None:
    source, taps = job.file(8), firdes.low_pass(1, 2.4e6, 8e3, 10e3)
    for index in range(8):
        job.finish(source, filters.freq_xlating_fir_filter_ccf(50, taps, 2e5 * (index - 4), 2.4e6),
                   analog.pwr_squelch_cc(-60, 1e-3), analog.nbfm_rx(16000, 48000))


def transmitter(job: Job) -> None:
    """Its samples are those that it makes."""
    total = blocks.add_cc()
    for index in range(8):
        job.graph.connect(job.file(4), analog.nbfm_tx(16000, 64000),
                          filters.rational_resampler_ccf(32, 1),
                          blocks.rotator_cc(0.5 * (index - 4)), (total, index))
    scaled = blocks.multiply_const_cc(1 / 8)
    job.counted = scaled, 1
    job.finish(total, scaled)


_NAMED: list[Callable[[Job], None]] = [
    fm_receiver, long_filter, spectrum, six_elements, channel_scanner, tuner_scanner, transmitter,
    two_rate_agc, decimator, synthesizer, live_receiver, live_scanner, twenty_blocks]
JOBS: dict[str, Callable[[Job], None]] = {
    **{each.__name__: each for each in _NAMED},
    **{f"fm_{count}": partial(fm_channels, count=count) for count in (64, 256, 1000)},
    **{f"qpsk_{count}": partial(qpsk_channels, count=count) for count in (64, 500)},
    "fsk_200": partial(fsk_channels, count=200)}


def main(name: str, path: str, seconds: float) -> None:
    began = time.perf_counter()
    job = Job(path)
    JOBS[name](job)
    counted, samples = job.counted
    job.graph.start()
    while job.last.nitems_read(0) == 0:
        time.sleep(0.01)
    start = time.perf_counter() - began
    time.sleep(seconds)
    first = time.perf_counter(), time.process_time(), counted.nitems_written(0) * samples
    backlogs = []
    while time.perf_counter() < first[0] + seconds:
        time.sleep(0.0137)
        backlogs.append(counted.nitems_written(0) * samples
                        - job.decimation * job.last.nitems_read(0))
    wall, busy, made = (now - then for now, then in zip(
        (time.perf_counter(), time.process_time(), counted.nitems_written(0) * samples), first))
    job.graph.stop()
    job.graph.wait()
    figures = {"MS/s": made / wall / 1e6, "cores": busy / wall}
    if job.decimation:
        figures["delay, ms"] = statistics.median(backlogs) / LIVE_RATE * 1e3
    if name in ("fm_256", "fm_1000", "qpsk_500"):
        figures["start, s"] = start
        figures["MiB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    if name == "twenty_blocks":
        figures = {"start, s": start}
    print("\n" + json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]))
