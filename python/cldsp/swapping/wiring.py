# SPDX-License-Identifier: GPL-3.0-or-later
"""What Python's flowgraphs and hierarchical blocks have connected, which GNU Radio hides."""

import weakref
from dataclasses import dataclass
from typing import Any, Iterator, Optional

from gnuradio import gr

_KEY = "_cldsp_wiring"


@dataclass(frozen=True, eq=False)
class Wire:
    """An end is a block, the Wiring of a hierarchical one, or None for the owner's own port."""
    source: Any
    source_port: Any
    sink: Any
    sink_port: Any
    is_message: bool

    def key(self) -> tuple[Any, ...]:
        return id(self.source), str(self.source_port), id(self.sink), str(self.sink_port)


@dataclass(frozen=True)
class Edge:
    """A stream between two plain blocks, through whatever hierarchy."""
    writer: Any
    output: int
    reader: Any
    input: int


class Wiring:
    """It holds what its owner's C++ part holds, and so keeps nothing alive for longer."""

    every: "weakref.WeakSet[Wiring]" = weakref.WeakSet()

    def __init__(self, owner: Any) -> None:
        self.impl = owner._impl
        self.owner = weakref.ref(owner)
        self.kind = type(owner).__name__
        self.wires: dict[tuple[Any, ...], Wire] = {}
        self.times: list[float] = []  # When a flowgraph last started, and then ended
        Wiring.every.add(self)

    @staticmethod
    def of(owner: Any) -> "Wiring":
        if _KEY not in vars(owner):
            vars(owner)[_KEY] = Wiring(owner)
        found: Wiring = vars(owner)[_KEY]
        return found

    @staticmethod
    def running() -> list["Wiring"]:
        return [each for each in list(Wiring.every)
                if len(each.times) == 1 and each.owner() is not None]

    @staticmethod
    def started_with(block: Any) -> list[Any]:
        """The running flowgraphs that have it."""
        return [each.owner() for each in Wiring.running()
                if any(found is block for found, _ in each.blocks())]

    def end(self, block: Any) -> Any:
        if block is self.owner():
            return None
        return Wiring.of(block) if isinstance(block, gr.hier_block2) else block

    def apply(self, wire: Wire, joined: bool) -> None:
        """Has GNU Radio make or break a connection."""
        source, sink = (self.impl if end is None else end.impl if isinstance(end, Wiring) else end
                        for end in (wire.source, wire.sink))
        verb = f"primitive_{'msg_' * wire.is_message}{'' if joined else 'dis'}connect"
        getattr(self.impl, verb)(source.to_basic_block(), wire.source_port, sink.to_basic_block(),
                                 wire.sink_port)

    def touching(self, block: Any) -> list[Wire]:
        return [each for each in self.wires.values() if each.source is block or each.sink is block]

    def ends(self) -> list[Any]:
        found = {id(end): end for each in self.wires.values() for end in (each.source, each.sink)}
        return [each for each in found.values() if each is not None]

    def blocks(self, path: tuple["Wiring", ...] = ()) -> Iterator[tuple[Any, tuple["Wiring", ...]]]:
        """Each plain block, and the wirings that it lies within, the outermost first."""
        for each in self.ends():
            if isinstance(each, Wiring):
                yield from each.blocks((*path, self))
            else:
                yield each, (*path, self)

    def edges(self) -> list[Edge]:
        fed: dict[tuple[int, str, int], tuple[Any, str, int]] = {}
        readers = []
        for wiring, wire in self._streams():
            source = ((wiring, "in", wire.source_port) if wire.source is None
                      else (wire.source, "out", wire.source_port))
            if wire.sink is None:
                fed[id(wiring), "out", wire.sink_port] = source
            elif isinstance(wire.sink, Wiring):
                fed[id(wire.sink), "in", wire.sink_port] = source
            else:
                readers.append((source, wire))
        found = []
        for first, wire in readers:
            writer: Optional[tuple[Any, str, int]] = first
            while writer and isinstance(writer[0], Wiring):
                writer = fed.get((id(writer[0]), writer[1], writer[2]))
            if writer:
                found.append(Edge(writer[0], writer[2], wire.sink, wire.sink_port))
        return found

    def _streams(self) -> Iterator[tuple["Wiring", Wire]]:
        yield from ((self, each) for each in self.wires.values() if not each.is_message)
        for each in self.ends():
            if isinstance(each, Wiring):
                yield from each._streams()

    def name_of(self, end: Any) -> str:
        """The owner's attribute that holds it, as GRC's names do, or else its kind."""
        thing = end.owner() if isinstance(end, Wiring) else end
        owner = self.owner()
        for name, value in list(vars(owner).items()) if owner is not None else ():
            if value is thing and thing is not None:
                return str(name)
        if isinstance(end, Wiring):
            return f"{end.kind}({end.impl.unique_id()})"
        plain = end.to_basic_block()  # A Python block's own `name` may be anything.
        return f"{plain.name()}({plain.unique_id()})"
