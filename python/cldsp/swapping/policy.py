# SPDX-License-Identifier: GPL-3.0-or-later
"""Which twins are worth making, by the names of their classes."""

import re
from typing import Any, Iterable

_WINS_ON_A_CPU = re.compile(
    r"(interp_|freq_xlating_)?fir_filter|fft_filter|rational_resampler|pfb_arb_resampler"
    r"|channelizer|dc_blocker|hilbert")
# Stock's are slower than a trip over the bus.
_WINS_ALONE = re.compile(
    _WINS_ON_A_CPU.pattern + r"|fft_v|quadrature_demod|complex_to_(arg|magphase)|agc|iir_filter"
    r"|pwr_squelch|frequency_modulator|vco|noise_source|channel_model|moving_average")
_NOISY = re.compile(r"(fast)?noise_source|channel_model")


def names_of(name: str) -> set[str]:
    """What `keep` may call a class: by its name, with or without the letters of its types."""
    return {name, re.sub(r"_v?[bcdfis]{1,3}$", "", name)}


def is_kept(name: str, keep: Iterable[str]) -> bool:
    return any(each.lower().rpartition(".")[2] in names_of(name.lower()) for each in keep)


def objection(name: str, device: Any) -> str:
    """Why the stock block is the better one on this device, or "" if it is not."""
    if name.startswith("costas_loop"):
        return "its loop is serial, and faster on the host"
    if "llvmpipe" in device.name.lower():
        return "the device is Mesa's imitation of a GPU, which is slower than stock"
    if device.type == "cpu" and not _WINS_ON_A_CPU.match(name):
        return "the device is a CPU, on which only filters, tuners and the channelizer gain"
    return ""


def wins_alone(name: str) -> bool:
    return bool(_WINS_ALONE.match(name))


def remark(name: str) -> str:
    return "its noise has stock's statistics, but another sequence" if _NOISY.match(name) else ""
