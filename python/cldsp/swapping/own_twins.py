# SPDX-License-Identifier: GPL-3.0-or-later
"""Registers the twins of this module, and then those of other packages."""

import functools
import importlib
import importlib.metadata
import os
import stat
import sys
from typing import Any

import numpy as np

from .. import cldsp_python as ours
from ..cldsp_python import _placing
from . import registry
from .candidates import Arguments, Twin

ENTRY_POINTS = "gnuradio.cldsp.twins"


def _taps_of(block: Any) -> tuple[float, float]:
    """As Twin.taps. Moving the taps to another frequency leaves the sum as it is."""
    kind = type(block)
    if not hasattr(kind, "taps"):
        return float(2 * block.group_delay()) if hasattr(kind, "group_delay") else 0, 0
    taps = block.taps()
    if taps and isinstance(taps[0], list):  # One for each arm, which a decimator all uses at once
        return len(taps[0]) * (len(taps) if hasattr(kind, "set_channel") else 1), 0
    return (len(taps) / float(block.interpolation() if hasattr(kind, "interpolation") else 1),
            float(np.abs(taps) @ np.arange(1, len(taps) + 1)))


def _register_transforms(module: Any, twin: Twin) -> None:
    """Stock has a class for each direction."""
    def make(forward: bool, fft_size: int, *rest: Any, **named: Any) -> Any:
        return twin.make(fft_size, forward, *rest, **named)

    for ending, forward in (("fwd", True), ("rev", False)):
        registry.register(getattr(module, f"{twin.kind}_{ending}"),
                          Twin(twin.kind, functools.partial(make, forward), twin.cost))


def _register_file_source(module: Any, twin: Twin) -> None:
    """The twin opens the file much later than stock's block, so it makes sure of which it is."""
    def identify(itemsize: int, filename: str, *rest: Any, **named: Any) -> Arguments:
        return (os.stat(filename), itemsize, os.path.abspath(filename), *rest), named

    def arguments(block: Any, given: Arguments) -> Arguments:
        return identify(*given[0], **given[1])

    def make(opened: os.stat_result, itemsize: int, path: str, *rest: Any, **named: Any) -> Any:
        if not stat.S_ISREG(opened.st_mode):
            raise ValueError("it reads a pipe or a device, which can be opened only once")
        if not os.path.exists(path) or not os.path.samestat(opened, os.stat(path)):
            raise ValueError("its file has been moved since it was opened")
        return twin.make(itemsize, path, *rest, **named)

    registry.register(module.file_source, Twin(twin.kind, make, twin.cost, arguments=arguments))


class _channelizer(ours.pfb_channelizer):
    """With the ways of the block inside pfb.channelizer_ccf."""

    def set_channel_map(self, channel_map: Any) -> None:
        super().set_channel_map([*channel_map, *self.channel_map()[len(channel_map):]])

    def taps(self) -> Any:
        taps, arms = super().taps(), self.num_channels()
        return np.pad(taps, (0, -len(taps) % arms)).reshape(-1, arms).T.tolist()

    def declare_sample_delay(self, *port_and_delay: int) -> None:
        """Stock's counts it in each of the streams that the input is dealt into."""
        super().declare_sample_delay(port_and_delay[-1] * self.num_channels())


def _register_channelizer(module: Any, twin: Twin) -> None:
    """Our one block takes the place of the two in stock's hierarchical one."""
    def arguments(block: Any, given: Arguments) -> Arguments:
        arms = np.array(block.pfb.taps())
        return (len(arms), arms.T.ravel(), block._oversample_rate), {}

    registry.watch_methods(module.filter.pfb_channelizer_ccf)
    registry.register(module.channelizer_ccf, Twin(
        twin.kind, _channelizer, twin.cost, "", arguments, _taps_of, lambda block: block.pfb))


_NOT_NAMESAKES = {"fft_vcc": _register_transforms, "fft_vfc": _register_transforms,
                  "file_source": _register_file_source, "channelizer_ccf": _register_channelizer}


def register_all() -> None:
    for module_name, name, cost, remark in _placing.table:
        module = importlib.import_module(f"gnuradio.{module_name}")
        twin = Twin(name, getattr(ours, name, _channelizer), cost, remark, taps=_taps_of)
        if name in _NOT_NAMESAKES:
            _NOT_NAMESAKES[name](module, twin)
        elif hasattr(module, name) and getattr(module, name) not in registry.twins:
            registry.register(getattr(module, name), twin)

    for point in importlib.metadata.entry_points(group=ENTRY_POINTS):
        try:
            if callable(loaded := point.load()):
                loaded()
        except Exception as error:  # A broken package must not stop the program.
            print(f"cldsp: the twins of {point.value} are left out: {error!r}", file=sys.stderr)
