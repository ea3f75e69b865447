# SPDX-License-Identifier: GPL-3.0-or-later
"""Streams the recordings through the OpenCL blocks."""

import threading
import time
from dataclasses import dataclass
from typing import Any, Callable, Optional

import numpy as np
from gnuradio import cldsp, gr
from gnuradio.fft import window
from gnuradio.filter import firdes

from ..analysis.detector import Find
from . import bursts
from .errors import SurveyError
from .plan import Plan
from .sinks import FrameSink, PeakSink, Powers, WaterfallSink

_LOUDEST = 2.0 ** 66  # The power of floats that hold 32-bit counts, and a little more


@dataclass(frozen=True)
class Measurement:
    """Powers are linear, and 1 is a full-scale tone."""
    device: str
    samples: int  # Of each recording
    duration: float  # Of those
    seconds: float
    frequencies: Powers
    noise_bins: float  # The window's equivalent noise bandwidth
    mean: Powers
    peak: Powers
    waterfall: Powers
    row_seconds: float
    frames: dict[str, Powers]  # By weighting: the delay, score and phase of each correlated frame
    finds: list[Find]  # Of the detector, in the tuned band


def low_pass(decimation: int) -> list[float]:
    """Flat over the middle 80% of the output's band, and 75 dB down outside the band."""
    if decimation == 1:
        return [1.0]
    return list(firdes.low_pass(1, decimation, 0.455, 0.06, window.WIN_KAISER, 7.9))


class Flowgraph:
    def __init__(self, plan: Plan, device: str) -> None:
        self._plan, self._selector = plan, device
        self._graph = gr.top_block("cldsp-survey")
        self._on_device: list[Any] = []
        size = plan.settings.fft_size
        self._window = np.array(window.blackman_harris(size))
        self._waterfall = WaterfallSink(plan)
        self._peak = PeakSink(plan)
        # Which weighting suits is known only from the finished spectrum, and a pipe is read once.
        weighting = plan.settings.weighting
        self._frames = {each: FrameSink()
                        for each in (("none", "phat") if weighting == "auto" else (weighting,))}
        self._reads_again = plan.settings.bursts and bursts.can_read_again(plan)
        self._bursts: Optional[bursts.BurstSink] = None
        with cldsp.shared_context(device):
            self._readers = [each.source(plan.samples) for each in plan.recordings]
            streams = [self._tuned(each) for each in self._readers]
            for sink in (self._waterfall, self._peak):
                spectra = self._after(streams[0], cldsp.power_spectrum_cf(
                    size, self._window, plan.overlap, plan.average, db=False,
                    peak_hold=sink is self._peak))
                self._graph.connect(spectra, sink)
            if plan.settings.bursts and not self._reads_again:
                self._bursts = bursts.BurstSink(plan, "")
                self._graph.connect(streams[0], self._bursts)
            if len(streams) > 1:
                for each in self._frames:
                    self._correlate(streams, each)

    @property
    def device(self) -> str:
        return str(self._on_device[0].device_name())

    def run(self, on_progress: Callable[[int, float], None]) -> Measurement:
        """Calls `on_progress` now and then with the samples read and the seconds taken."""
        began = time.perf_counter()
        ended = threading.Event()

        def tell(samples: int) -> None:
            on_progress(samples // (1 + self._reads_again), time.perf_counter() - began)

        def wait() -> None:
            self._graph.wait()
            ended.set()

        self._graph.start()
        threading.Thread(target=wait).start()
        try:
            while not ended.wait(0.25):
                tell(self._samples_read())
        except KeyboardInterrupt:
            if not self._plan.piped:  # That is how a radio's stream is meant to end.
                raise
        finally:
            self._graph.stop()
            ended.wait()
        self._check()
        samples = self._samples_read()
        finds = self._bursts.finish() if self._bursts else []
        if self._reads_again:
            finds = bursts.in_file(self._plan, samples, self._selector,
                                   lambda again: tell(samples + again))
        seconds = time.perf_counter() - began
        size = len(self._window)
        # A real tone has half its amplitude in the half of the band that is left out.
        gain = 4 if self._plan.recordings[0].is_real else 1
        return Measurement(
            self.device, samples, samples / self._plan.recordings[0].sample_rate, seconds,
            self._plan.frequencies,
            float(size * np.sum(self._window ** 2) / np.sum(self._window) ** 2),
            gain * self._waterfall.mean(), gain * self._peak.peak,
            gain * self._waterfall.waterfall(),
            self._waterfall.spectra_per_row * self._plan.spectrum_seconds,
            {weighting: np.array(sink.frames, float).reshape(-1, 3)
             for weighting, sink in self._frames.items()}, finds)

    def _after(self, upstream: Any, block: Any) -> Any:
        self._graph.connect(upstream, block)
        self._on_device.append(block)
        return block

    def _tuned(self, stream: Any) -> Any:
        decimation = self._plan.settings.decimation
        if decimation == 1 and self._plan.offset == 0:
            return stream
        return self._after(stream, cldsp.freq_xlating_fir_filter_ccf(
            decimation, low_pass(decimation), self._plan.offset,
            self._plan.recordings[0].sample_rate))

    def _correlate(self, streams: list[Any], weighting: str) -> None:
        plan = self._plan
        # One more lag tells a peak at the limit from the slope of one beyond it.
        correlator = cldsp.xcorrelate_c(len(streams), plan.frame_length, plan.max_lag + 1,
                                        plan.frame_step, weighting)
        self._on_device.append(correlator)
        for port, stream in enumerate(streams):
            self._graph.connect(stream, (correlator, port))
        self._graph.msg_connect(correlator, "corr", self._frames[weighting], "corr")

    def _samples_read(self) -> int:
        return min(int(each.samples_read()) for each in self._readers)

    def _check(self) -> None:
        for block in self._readers + self._on_device:
            if block.last_error():
                raise SurveyError(block.last_error())
        plan, first = self._plan, self._plan.recordings[0]
        if self._waterfall.count == 0:
            plan.require_frames(self._samples_read() // plan.settings.decimation, plan.average)
            raise SurveyError("it was interrupted before the first spectrum")
        # Integers or text that are taken for floats come to values like these.
        if not np.all(self._waterfall.mean() < _LOUDEST):
            raise SurveyError(f"{first.path} holds values that are huge or not numbers; is it "
                              f"really {first.info.format}?")
