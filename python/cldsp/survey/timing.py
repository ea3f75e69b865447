# SPDX-License-Identifier: GPL-3.0-or-later
"""Puts the detector's bursts among the signals of the mean spectrum."""

from .flowgraph import Measurement
from .plan import Plan
from .signals import Signal

# A signal is steady if no pause is longer than both of these, as when a carrier is keyed.
_KEYING_SECONDS = 0.05
_KEYING_SHARE = 0.1  # Of the survey's length


def with_bursts(means: list[Signal], plan: Plan, measured: Measurement) -> list[Signal]:
    """Bursts take the place of a signal that they alone have put into the mean."""
    low, high = measured.frequencies[[0, -1]]
    found = [Signal(frequency, each.bandwidth_hz, each.power_dbfs,
                    each.first_sample / plan.sample_rate, each.samples / plan.sample_rate, True)
             for each in sorted(measured.finds)
             if low <= (frequency := plan.center_freq + each.offset_hz) <= high
             and each.snr_db >= plan.settings.threshold - 3]
    longest_pause = min(_KEYING_SECONDS, _KEYING_SHARE * measured.duration)
    margin = measured.frequencies[1] - measured.frequencies[0]

    def lies_in(burst: Signal, mean: Signal) -> bool:
        return (abs(burst.frequency_hz - mean.frequency_hz) <= mean.bandwidth_hz / 2 + margin
                and burst.bandwidth_hz <= 4 * mean.bandwidth_hz + 4 / burst.duration_s)

    def share_in(burst: Signal, mean: Signal) -> float:
        """Of a wider burst's power. Its few frames leave peaks of several times their mean."""
        is_covered = abs(burst.frequency_hz - mean.frequency_hz) <= burst.bandwidth_hz / 2 + margin
        return min(3 * mean.bandwidth_hz / burst.bandwidth_hz, 1) if is_covered else 0

    lasting = [each for each in found if each.duration_s >= measured.duration - longest_pause]
    found = [each for each in found if each.duration_s < measured.duration - longest_pause]
    steady = []
    for mean in means:
        own = [each for each in found if lies_in(each, mean)]
        energy = sum(10 ** (each.power_dbfs / 10) * each.duration_s
                     * (1 if lies_in(each, mean) else share_in(each, mean)) for each in found)
        if (energy < 10 ** (mean.power_dbfs / 10) * measured.duration / 2
                or any(lies_in(each, mean) for each in lasting)):
            steady.append(mean)
        elif _longest_pause(own, measured.duration) <= longest_pause:
            steady.append(mean)
            found = [each for each in found if not lies_in(each, mean)]
    return steady + found


def _longest_pause(bursts: list[Signal], duration: float) -> float:
    """They are in the order of their starts."""
    longest = end = 0.0
    for each in bursts:
        longest = max(longest, each.start_s - end)
        end = max(end, each.start_s + each.duration_s)
    return max(longest, duration - end)
