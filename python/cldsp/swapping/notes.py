# SPDX-License-Identifier: GPL-3.0-or-later
"""What has been seen of each block, for as long as GNU Radio's part of it lives.

A script often keeps no reference to a block that it has connected, so notes go by unique_id().
"""

import contextlib
import math
import weakref
from dataclasses import dataclass
from typing import Any, Callable, Optional

from gnuradio import gr

from ..cldsp_python import _placing


@dataclass
class Notes:
    block: Any  # A weak reference to the C++ object
    candidate: Callable[[], Any] = lambda: None
    items: float = math.inf  # Those that it gives before it ends or repeats
    repeats: bool = False


_every: dict[int, Notes] = {}


def plain(block: Any) -> Any:
    """GNU Radio's part of a block. to_basic_block() takes as long as making a small block."""
    return block if isinstance(block, gr.gr_python.basic_block) else block.to_basic_block()


def id_of(block: Any) -> Optional[int]:
    """None if it is not a block, or not yet. A Python block's own `unique_id` may be anything."""
    try:
        return int(gr.gr_python.basic_block.unique_id(plain(block)))
    except (AttributeError, RuntimeError, TypeError):
        return None


def find(block_id: Optional[int]) -> Optional[Notes]:
    return None if block_id is None else _every.get(block_id)


def make(block: Any, *member_ids: int) -> Notes:
    """The block's notes, which from now on also stand for those members of it."""
    own_id = gr.gr_python.basic_block.unique_id(plain(block))
    if own_id not in _every:
        _every[own_id] = Notes(_placing.weak_block(plain(block)))
        weakref.finalize(block, forget_ended, own_id).atexit = False
    _every.update(dict.fromkeys(member_ids, _every[own_id]))
    return _every[own_id]


def forget_ended(*block_ids: int) -> None:
    """Drops the notes of those blocks, or of all, that have ended, and with them any twins."""
    for block_id in block_ids or list(_every):
        with contextlib.suppress(KeyError):  # Another thread has been quicker.
            if _every[block_id].block.expired():
                del _every[block_id]


def forget_all() -> None:
    _every.clear()


def are_any() -> bool:
    return bool(_every)
