# SPDX-License-Identifier: GPL-3.0-or-later
"""The survey's results as text for people, and as JSON for programs."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Iterator, Optional

from ..analysis import units
from .findings import Findings
from .flowgraph import Measurement
from .plan import Plan
from .recording import Recording
from .scene import Check


@dataclass(frozen=True)
class Report:
    plan: Plan
    measured: Measurement
    findings: Findings
    checks: list[Check]
    picture: Optional[Path]

    @property
    def passed(self) -> bool:
        return all(each.passed for each in self.checks)

    @property
    def rate(self) -> float:
        return self.measured.samples / self.measured.seconds

    def as_json(self) -> str:
        return json.dumps({
            "recordings": [{"path": str(each.path), "format": each.info.format,
                            "sample_rate_hz": each.sample_rate, "center_freq_hz": each.center_freq,
                            "samples": self._samples(each), "first_sample": each.start,
                            "channel": each.given[2], "notes": each.notes}
                           for each in self.plan.recordings],
            "device": self.measured.device,
            "seconds": self.measured.seconds,
            "samples_per_second": self.rate,
            "center_freq_hz": self.plan.center_freq,
            "span_hz": self.plan.sample_rate,
            "fft_size": self.plan.settings.fft_size,
            **asdict(self.findings),
            "checks": [{**asdict(each), "passed": each.passed} for each in self.checks],
            "picture": str(self.picture) if self.picture else None,
        }, indent=2)

    def as_text(self) -> str:
        return "\n".join([*self._summary(), "", *self._signals(), *self._comparison(),
                          *self._checks()])

    def _samples(self, recording: Recording) -> int:
        return self.measured.samples if recording.info.is_pipe else recording.samples or 0

    def _summary(self) -> Iterator[str]:
        plan = self.plan
        for each in plan.recordings:
            samples = self._samples(each)
            yield (f"Recording    {each.name}: {each.info.format}, {samples:,} samples at "
                   f"{units.show(each.sample_rate, 'S/s', 7)}, "
                   f"{units.show(samples / each.sample_rate, 's')}")
        yield f"Device       {self.measured.device}"
        yield (f"Rate         {units.show(self.rate, 'S/s')} a receiver, in "
               f"{units.show(self.measured.seconds, 's', 3)}")
        yield (f"Band         {units.show(plan.sample_rate, 'Hz')} around "
               f"{units.show(plan.center_freq, 'Hz', 9)}, in bins of "
               f"{units.show(plan.sample_rate / plan.settings.fft_size, 'Hz')}")
        yield f"Noise floor  {self.findings.noise_floor_dbfs:.1f} dBFS a bin"
        if self.picture:
            yield f"Picture      {self.picture}"

    def _signals(self) -> Iterator[str]:
        if not self.findings.signals:
            yield (f"No signal is {self.plan.settings.threshold:g} dB above the floor; --threshold "
                   "sets that.")
            return
        yield f"Signal  {'Frequency':>16}  {'Bandwidth':>11}  {'Power':>11}  When"
        for number, each in enumerate(self.findings.signals, 1):
            yield (f"{number:6}  {units.show(round(each.frequency_hz, 1), 'Hz', 7):>16}  "
                   f"{units.show(each.bandwidth_hz, 'Hz', 3):>11}  {each.power_dbfs:6.1f} dBFS  "
                   + (f"{units.show(each.duration_s, 's', 3)} from {each.start_s:.3f} s"
                      if each.burst else "throughout"))
        if self.findings.signals_left_out:
            yield f"{self.findings.signals_left_out} more left out; --signals 0 lists all."

    def _comparison(self) -> Iterator[str]:
        if len(self.plan.recordings) == 1:
            return
        yield ""
        pair = self.findings.comparison
        if pair is None:
            reach = self.plan.max_lag * self.plan.settings.decimation
            yield (f"The receivers share no signal within {reach} samples. Try a larger --max-lag, "
                   "or --tune and --decimate to a signal that both hear.")
            return
        yield (f"Delay        {pair.delay_samples:+.2f} samples "
               f"({units.show(pair.delay_seconds, 's')}): the second receiver is "
               f"{'later' if pair.delay_samples >= 0 else 'earlier'}")
        yield (f"Phase        {pair.phase_radians:+.3f} rad "
               f"({math.degrees(pair.phase_radians):+.1f} degrees), "
               f"stability {pair.phase_stability:.2f}")
        yield (f"Score        {pair.score:.2f}; {pair.frames_agreeing} of {pair.frames} "
               "frames agree")
        if pair.weighting == "phat":
            yield "Weighting    phat: the band was whitened first"
        elif pair.carrier_dominates:
            yield ("Caution      A carrier or DC offset holds much of the power and may give a "
                   "false delay.\n             Try --weighting phat, or --tune and --decimate to "
                   "leave it out.")

    def _checks(self) -> Iterator[str]:
        if not self.checks:
            return
        yield ""
        yield f"{'Check':24}{'Planted':>14}{'Found':>16}"
        for each in self.checks:
            found = "nothing" if each.found is None else f"{round(each.found, 3):.12g}"
            verdict = "ok" if each.passed else f"FAILED: off by more than {each.tolerance:g}"
            yield f"{each.name:24}{each.planted:>14.12g}{found:>16}  {verdict}"
