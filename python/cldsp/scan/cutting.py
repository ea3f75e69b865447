# SPDX-License-Identifier: GPL-3.0-or-later
"""The task that writes signals as recordings of their own."""

import contextlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, Optional, Sequence

from ..analysis import devices, sigmf
from ..cldsp_python import _detection
from .folder import Folder
from .journal import Signal
from .parts import reader_of
from .recordings import Recording, Source, Stretch, printable

GENERATOR = "cldsp-scan"

_SHARE = 0.55  # Of the new band, at most, that the signal takes
_MOST_DECIMATION = 8192
_CHUNK = 1 << 21  # The samples that go to the device at once


@dataclass(frozen=True)
class Cut:
    path: Path
    origin: str
    signal: Signal
    stretch: Stretch
    first: int
    outputs: int
    decimation: int
    time: Optional[float]

    @staticmethod
    def of(recording: Recording, name: str, signal: Signal, folder: Folder) -> "Cut":
        """It has a row of the spectrogram more on each side, since the ends are no more exact."""
        stretch = recording.stretches[signal.stretch]
        grid = stretch.grid
        decimation = min(max(int(_SHARE * grid.sample_rate / signal.bandwidth_hz), 1),
                         _MOST_DECIMATION)
        first = max(signal.first_sample - grid.size, stretch.first_sample)
        end = min(signal.first_sample + signal.samples + grid.size,
                  stretch.first_sample + grid.samples)
        return Cut(folder.root / folder.cut_out(name, signal.number), printable(recording.named),
                   signal, stretch, first, -((first - end) // decimation), decimation,
                   recording.time_of(first, stretch))

    @property
    def inputs(self) -> int:
        return self.outputs * self.decimation

    def chunks(self) -> Iterator[tuple["Cut", range]]:
        step = _CHUNK // self.decimation
        for done in range(0, self.outputs, step):
            yield self, range(done, min(done + step, self.outputs))

    def for_worker(self, outputs: range) -> Any:
        rate, first = self.stretch.grid.sample_rate, self.stretch.first_sample
        return _detection.cut(self.first + outputs.start * self.decimation, len(outputs),
                              self.decimation,
                              (self.signal.frequency_hz - self.stretch.center_freq) / rate,
                              self.signal.bandwidth_hz / rate, first,
                              first + self.stretch.grid.samples)

    def metadata(self) -> sigmf.Fields:
        signal, rate = self.signal, self.stretch.grid.sample_rate
        start = (signal.first_sample - self.first) // self.decimation
        return {
            "global": {
                "core:datatype": "cf32_le", "core:version": sigmf.VERSION,
                "core:sample_rate": rate / self.decimation, "core:recorder": GENERATOR,
                "core:description": f"Signal {signal.number} of {self.origin}",
                "core:extensions": [{"name": "cldsp", "version": "1.0.0", "optional": True}],
                "cldsp:recording": self.origin, "cldsp:first_sample": self.first,
                "cldsp:start_s":
                    self.stretch.start_s + (self.first - self.stretch.first_sample) / rate},
            "captures": [sigmf.capture(0, signal.frequency_hz, self.time)],
            "annotations": [annotation_of(signal, start,
                                          max(signal.samples // self.decimation, 1))]}


def annotation_of(signal: Signal, first_sample: int, samples: int) -> sigmf.Fields:
    return sigmf.annotation(first_sample, samples, signal.frequency_hz, signal.bandwidth_hz,
                            f"Signal {signal.number}, {signal.power_dbfs:.1f} dBFS", GENERATOR)


def cut_out(source: Source, cuts: list[Cut], scratch: Path, selectors: Sequence[str]) -> None:
    """Each one's metadata is written last, so a cut-out that has any is whole."""
    reader = reader_of(source, scratch)

    def make(worker: Any, chunk: tuple[Cut, range]) -> Any:
        cut, outputs = chunk
        samples = worker.cut_out(reader, cut.for_worker(outputs))
        # A real signal has half its amplitude at the negative frequency.
        return (2 * samples if cut.stretch.grid.is_real else samples).astype("<c8", copy=False)

    cuts[0].path.parent.mkdir(parents=True, exist_ok=True)
    with devices.least_busy(selectors) as device, contextlib.ExitStack() as writing:
        for (cut, outputs), samples in device.map(make, (each for cut in cuts
                                                         for each in cut.chunks())):
            if outputs.start == 0:
                file = writing.enter_context(open(cut.path.with_suffix(".sigmf-data"), "wb"))
            file.write(samples.data)
            if outputs.stop == cut.outputs:
                writing.close()
                cut.path.write_bytes(json.dumps(cut.metadata()).encode() + b"\n")
