# SPDX-License-Identifier: GPL-3.0-or-later
"""Changes GNU Radio's classes in place, so that it does not matter who imported them, or when.

The hooks stay for good. While no acceleration is open, constructors make stock blocks.
"""

import functools
import importlib
import weakref
from typing import Any, Callable, Iterator, Optional, Protocol

import numpy as np
from gnuradio import gr

from .. import cldsp_python as twins
from . import stand_ins
from .stand_ins import Swap
from .wiring import Wire, Wiring

_MODULES = ("blocks", "analog", "filter", "fft", "digital", "channels")

# Why a block that has a twin was made as stock, by its id(), as it may have no hash
reasons: dict[int, str] = {}


def _note(block: Any, reason: Optional[str]) -> None:
    if reason:
        key = id(block)
        reasons[key] = reason
        weakref.finalize(block, lambda: reasons.pop(key, None))


class Client(Protocol):
    def choose(self, name: str, make_twin: Callable[[], Any]) -> Any:
        """The twin; or why not, as a string; or None if nothing is being accelerated."""

    def starting(self, graph: Any) -> None: ...

    def finished(self, graph: Any) -> None: ...


def pairs() -> Iterator[tuple[type, str, tuple[bool, ...]]]:
    """Each stock class that has a twin, the twin's name, and any direction that it stands for."""
    for module in map(importlib.import_module, (f"gnuradio.{each}" for each in _MODULES)):
        for name, stock in list(vars(module).items()):
            stem, _, direction = name.rpartition("_")
            forward = (direction == "fwd",) if direction in ("fwd", "rev") else ()
            name = stem if forward else name
            if all(isinstance(each, type) and issubclass(each, gr.gr_python.basic_block)
                   for each in (stock, getattr(twins, name, None))):
                yield stock, name, forward


@functools.cache
def install(client: Client) -> None:
    for stock, (name, forward) in {each[0]: each[1:] for each in pairs()}.items():
        _hook_constructor(client, stock, name, forward)
    _hook_channelizer(client)
    _hook_connections()
    _hook_running(client)


def _refuse_subclass(cls: type, stock: type) -> None:
    if cls is not stock:
        raise TypeError(f"its class is {cls.__name__}, a subclass")


def _hook_constructor(client: Client, stock: Any, name: str, forward: tuple[bool, ...]) -> None:
    allocate, twin = stock.__new__, getattr(twins, name)

    def new(cls: type, *args: Any, **kwargs: Any) -> Any:
        def make_stock(given: tuple[Any, Any]) -> Any:
            made = allocate(cls)
            made.__init__(*given[0], **given[1])
            return made

        def make_twin() -> Any:
            _refuse_subclass(cls, stock)
            swap = Swap(name, functools.partial(make_stock, stand_ins.frozen((args, kwargs))))
            return stand_ins.make(twin, stock, swap, *args[:1], *forward, *args[1:], **kwargs)

        chosen = client.choose(name, make_twin)
        if chosen is not None and not isinstance(chosen, str):
            return chosen  # Python calls no __init__ on an object of another class.
        made = allocate(cls)
        _note(made, chosen)
        return made

    stock.__new__ = staticmethod(new)


class _channelizer(twins.pfb_channelizer):
    """With the ways of the block inside pfb.channelizer_ccf."""

    def set_channel_map(self, channel_map: Any) -> None:
        old = twins.pfb_channelizer.channel_map(self)
        twins.pfb_channelizer.set_channel_map(self, [*channel_map, *old[len(channel_map):]])

    def taps(self) -> Any:
        taps, arms = twins.pfb_channelizer.taps(self), len(twins.pfb_channelizer.channel_map(self))
        return np.pad(taps, (0, -len(taps) % arms)).reshape(-1, arms).T.tolist()

    def declare_sample_delay(self, *port_and_delay: int) -> None:
        """Stock's counts it in each of the streams that the input is dealt into."""
        arms = twins.pfb_channelizer.num_channels(self)
        twins.pfb_channelizer.declare_sample_delay(self, port_and_delay[-1] * arms)


class _StockChannelizer:
    """What that gives way to: wired as the hierarchical block, and called as the inner one."""

    def __init__(self, whole: Any) -> None:
        self._whole, self.to_basic_block = whole, whole.to_basic_block

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole.pfb, name)


def _hook_channelizer(client: Client) -> None:
    """Our one block takes the place of the two in stock's hierarchical one."""
    from gnuradio import filter as filters
    from gnuradio.filter import pfb
    kind, original = pfb.channelizer_ccf, pfb.channelizer_ccf.__init__

    @functools.wraps(original)
    def initialise(self: Any, numchans: int, taps: Any = None, oversample_rate: float = 1,
                   atten: float = 100) -> None:
        designed = taps is None or len(taps) == 0
        taps = self.create_taps(numchans, atten) if designed else stand_ins.frozen(taps)

        def make_stock() -> Any:
            made = object.__new__(kind)
            original(made, numchans, taps, oversample_rate)
            return _StockChannelizer(made)

        def make_twin() -> Any:
            _refuse_subclass(type(self), kind)
            swap = Swap("channelizer_ccf", make_stock)
            return stand_ins.make(_channelizer, filters.pfb_channelizer_ccf, swap, numchans, taps,
                                  oversample_rate)

        chosen = client.choose("channelizer_ccf", make_twin)
        if chosen is None or isinstance(chosen, str):
            original(self, numchans, taps, oversample_rate, atten)
            _note(self.pfb, chosen)
            return
        gr.hier_block2.__init__(self, "pfb_channelizer_ccf", gr.io_signature(1, 1, 8),
                                gr.io_signature(numchans, numchans, 8))
        self.pfb = self.s2ss = chosen
        self._nchans, self._taps, self._oversample_rate = numchans, taps, oversample_rate
        self.connect(self, chosen)
        for port in range(numchans):
            self.connect((chosen, port), (self, port))

    kind.__init__ = initialise


def _change(owner: Any, ends: tuple[Any, ...], is_message: bool, joined: bool,
            change: Callable[[], None]) -> None:
    source, source_port, sink, sink_port = ends
    try:
        change()
    except (ValueError, RuntimeError) as error:
        lacking = [each for each, port, side in ((source, source_port, "output"),
                                                 (sink, sink_port, "input"))
                   if joined and stand_ins.is_twin(each) and not is_message
                   and 0 <= getattr(each, f"{side}_signature")().max_streams() <= port]
        if not lacking:
            raise
        for each in lacking:
            each._swap.retreat(each, f"its twin lacks a port: {error}")
        change()
    wiring = Wiring.of(owner)
    wire = Wire(wiring.end(source), source_port, wiring.end(sink), sink_port, is_message)
    if joined:
        wiring.wires[wire.key()] = wire
    else:
        wiring.wires.pop(wire.key(), None)


def _hook_connections() -> None:
    def for_streams(original: Callable[..., None], joined: bool) -> Callable[..., None]:
        @functools.wraps(original)
        def method(self: Any, *points: Any) -> None:
            if len(points) < 2:
                original(self, *points)
                wiring = Wiring.of(self)  # To disconnect one block is to cut all its streams.
                for wire in [] if joined else wiring.touching(wiring.end(points[0])):
                    if not wire.is_message:
                        del wiring.wires[wire.key()]
            for pair in zip(points, points[1:]):
                ends = [(each, 0) if hasattr(each, "to_basic_block") else each for each in pair]
                if all(isinstance(each, (tuple, list)) and len(each) > 1 for each in ends):
                    _change(self, (*ends[0][:2], *ends[1][:2]), False, joined,
                            functools.partial(original, self, *pair))
                else:
                    original(self, *pair)
        return method

    def for_messages(original: Callable[..., None], joined: bool) -> Callable[..., None]:
        @functools.wraps(original)
        def method(self: Any, src: Any, srcport: Any, dst: Any = None, dstport: Any = None) -> None:
            original(self, src, srcport, dst, dstport)
            ends = (*src, *srcport) if dst is None else (src, srcport, dst, dstport)
            _change(self, ends, True, joined, lambda: None)
        return method

    def disconnect_all(self: Any) -> None:
        self._impl.disconnect_all()
        Wiring.of(self).wires.clear()

    owner = gr.hier_block2
    owner.connect = for_streams(owner.connect, True)
    owner.disconnect = for_streams(owner.disconnect, False)
    owner.msg_connect = for_messages(owner.msg_connect, True)
    owner.msg_disconnect = for_messages(owner.msg_disconnect, False)
    owner.disconnect_all = disconnect_all


def _hook_running(client: Client) -> None:
    start, wait = gr.top_block.start, gr.top_block.wait

    @functools.wraps(start)
    def new_start(self: Any, *args: Any, **kwargs: Any) -> None:
        client.starting(self)
        start(self, *args, **kwargs)

    @functools.wraps(wait)
    def new_wait(self: Any) -> None:
        wait(self)
        client.finished(self)

    gr.top_block.start, gr.top_block.wait = new_start, new_wait
