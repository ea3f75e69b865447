# SPDX-License-Identifier: GPL-3.0-or-later
"""What Python calls each block: the attributes that hold it and the hierarchical ones around it."""

import functools
import weakref
from dataclasses import dataclass
from typing import Any, Callable, Optional

from gnuradio import gr

from . import notes

_KEY = "_cldsp_members"


@dataclass(frozen=True)
class Place:
    path: str  # It ends with a slash, or is empty, if no attribute holds the block.
    names: tuple[str, ...]  # All that `keep` may call it, apart from its own class


class Members:
    """The blocks that a flowgraph or a hierarchical block has connected. It keeps none alive."""

    def __init__(self, owner: Any) -> None:
        self._owner = weakref.ref(owner)
        self._kind = type(owner).__name__
        self._blocks: dict[int, Optional[Members]] = {}

    @staticmethod
    def of(owner: Any) -> "Members":
        if _KEY not in vars(owner):
            vars(owner)[_KEY] = Members(owner)
        found: Members = vars(owner)[_KEY]
        return found

    def add(self, block: Any) -> None:
        if block is not self._owner() and (block_id := notes.id_of(block)) is not None:
            is_whole = isinstance(block, gr.hier_block2)
            self._blocks[block_id] = Members.of(block) if is_whole else None

    def places(self, outer: Place = Place("", ())) -> dict[int, Place]:
        """By unique_id(), for the blocks at all depths."""
        owner = self._owner()
        held = {notes.id_of(value): name
                for name, value in reversed(list(vars(owner).items()) if owner is not None else [])
                if isinstance(value, _BLOCK_CLASSES)}
        found = {}
        for block_id, inner in list(self._blocks.items()):
            name = held.get(block_id, "")
            found[block_id] = Place(outer.path + name, (*outer.names, name))
            if inner:
                label = name or f"{inner._kind}({block_id})"
                found.update(inner.places(Place(f"{outer.path}{label}/",
                                                (*outer.names, name, inner._kind))))
        return found

    def prune(self, in_use: set[int]) -> None:
        """Forgets its own plain blocks that have been disconnected."""
        for block_id, inner in list(self._blocks.items()):
            if block_id not in in_use and not (inner and in_use & inner.places().keys()):
                del self._blocks[block_id]


_BLOCK_CLASSES = gr.gr_python.basic_block, gr.hier_block2, gr.gateway.gateway_block


def watch_connections() -> None:
    def watching(original: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(original)
        def method(self: Any, *args: Any, **kwargs: Any) -> None:
            original(self, *args, **kwargs)
            for each in (*args, *kwargs.values()):
                Members.of(self).add(each[0] if isinstance(each, (tuple, list)) else each)
        return method

    gr.hier_block2.connect = watching(gr.hier_block2.connect)
    gr.hier_block2.msg_connect = watching(gr.hier_block2.msg_connect)
