# SPDX-License-Identifier: GPL-3.0-or-later
"""Streams the recordings through the OpenCL blocks."""

import os
import threading
import time
from dataclasses import dataclass
from typing import Any, Callable

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr
from gnuradio.fft import window
from gnuradio.filter import firdes

from .errors import SurveyError
from .plan import Plan
from .recording import Recording
from .sinks import PeakSink, Powers, WaterfallSink


@dataclass(frozen=True)
class Measurement:
    """Powers are linear, and 1 is a full-scale tone."""
    device: str
    seconds: float
    frequencies: Powers
    noise_bins: float  # The window's equivalent noise bandwidth
    mean: Powers
    peak: Powers
    waterfall: Powers
    frames: Powers  # A row of delay, score and phase for each frame that was correlated


def low_pass(decimation: int) -> list[float]:
    """Flat over the middle 80% of the output's band, and 75 dB down outside the band."""
    if decimation == 1:
        return [1.0]
    return list(firdes.low_pass(1, decimation, 0.455, 0.06, window.WIN_KAISER, 7.9))


class Flowgraph:
    def __init__(self, plan: Plan, device: str) -> None:
        self._plan = plan
        self._graph = gr.top_block("cldsp-survey")
        self._on_device: list[Any] = []
        self._readers: list[Any] = []
        size = plan.settings.fft_size
        self._window = np.array(window.blackman_harris(size))
        self._waterfall = WaterfallSink(plan)
        self._peak = PeakSink(plan)
        self._messages = blocks.message_debug()
        with cldsp.shared_context(device):
            streams = [self._tuned(self._samples_of(each)) for each in plan.recordings]
            for sink in (self._waterfall, self._peak):
                spectra = self._after(streams[0], cldsp.power_spectrum_cf(
                    size, self._window, plan.overlap, plan.average, db=False,
                    peak_hold=sink is self._peak))
                self._graph.connect(spectra, sink)
            if len(streams) > 1:
                self._correlate(streams)

    @property
    def device(self) -> str:
        return str(self._on_device[0].device_name())

    def run(self, on_progress: Callable[[int, float], None]) -> Measurement:
        """Calls `on_progress` now and then with the samples read and the seconds taken."""
        began = time.perf_counter()
        self._graph.start()
        waiter = threading.Thread(target=self._graph.wait)
        waiter.start()
        try:
            while waiter.is_alive():
                on_progress(self._samples_read(0), time.perf_counter() - began)
                waiter.join(0.25)
        finally:
            self._graph.stop()
            waiter.join()
        seconds = time.perf_counter() - began
        self._check()
        size = len(self._window)
        return Measurement(
            self.device, seconds, self._plan.frequencies,
            float(size * np.sum(self._window ** 2) / np.sum(self._window) ** 2),
            self._waterfall.mean(), self._peak.peak, self._waterfall.waterfall(), self._frames())

    def _after(self, upstream: Any, block: Any) -> Any:
        self._graph.connect(upstream, block)
        self._on_device.append(block)
        return block

    def _samples_of(self, recording: Recording) -> Any:
        kind = recording.format
        descriptor = os.open(recording.path, os.O_RDONLY)  # The source closes it.
        os.lseek(descriptor, recording.start, os.SEEK_SET)
        stream = blocks.file_descriptor_source(kind.item_bytes, descriptor)
        length = self._plan.samples * kind.sample_bytes
        if recording.start + length != os.fstat(descriptor).st_size:
            head = blocks.head(kind.item_bytes, length // kind.item_bytes)
            self._graph.connect(stream, head)
            stream = head
        self._readers.append(stream)
        return self._after(stream, kind.unpacker()) if kind.unpacker else stream

    def _tuned(self, stream: Any) -> Any:
        decimation = self._plan.settings.decimation
        if decimation == 1 and self._plan.offset == 0:
            return stream
        return self._after(stream, cldsp.freq_xlating_fir_filter_ccf(
            decimation, low_pass(decimation), self._plan.offset,
            self._plan.recordings[0].sample_rate))

    def _correlate(self, streams: list[Any]) -> None:
        plan = self._plan
        # One more lag tells a peak at the limit from the slope of one beyond it.
        correlator = cldsp.xcorrelate_c(len(streams), plan.frame_length, plan.max_lag + 1,
                                        plan.frame_step, plan.settings.weighting)
        self._on_device.append(correlator)
        for port, stream in enumerate(streams):
            self._graph.connect(stream, (correlator, port))
        self._graph.msg_connect(correlator, "corr", self._messages, "store")

    def _samples_read(self, index: int) -> int:
        kind = self._plan.recordings[index].format
        return int(self._readers[index].nitems_written(0)) * kind.item_bytes // kind.sample_bytes

    def _frames(self) -> Powers:
        facts = [pmt.to_python(pmt.car(self._messages.get_message(index)))
                 for index in range(self._messages.num_messages())]
        return np.array([[each[key][0] for key in ("delay", "score", "phase")] for each in facts],
                        float).reshape(-1, 3)

    def _check(self) -> None:
        for block in self._on_device:
            if block.last_error():
                raise SurveyError(block.last_error())
        for index, recording in enumerate(self._plan.recordings):
            if self._samples_read(index) < self._plan.samples:
                raise SurveyError(f"reading {recording.path} stopped after "
                                  f"{self._samples_read(index)} of {self._plan.samples} samples")
        if not np.all(np.isfinite(self._waterfall.mean())):
            first = self._plan.recordings[0]
            raise SurveyError(f"{first.path} holds values that are huge or not numbers; is it "
                              f"really {first.format.name}?")
