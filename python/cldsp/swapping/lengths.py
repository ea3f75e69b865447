# SPDX-License-Identifier: GPL-3.0-or-later
"""Notes how many items the stock blocks that end a stream will give."""

import contextlib
import functools
import math
import os
import stat
from typing import Any, Callable

from gnuradio import blocks

from . import notes, registry

_VALUE_BYTES = {"b": 1, "s": 2, "i": 4, "f": 4, "c": 8}

# After the block, these have the arguments of the methods that they follow.


def _vector_source(value_bytes: int, block: Any, data: Any, repeat: bool = False, *rest: Any,
                   **named: Any) -> None:
    _set_data(value_bytes, block, data)
    _set_repeat(block, repeat)


def _set_data(value_bytes: int, block: Any, data: Any, *rest: Any, **named: Any) -> None:
    notes.make(block).items = len(data) * value_bytes / _item_size(block)


def _set_repeat(block: Any, repeat: bool) -> None:
    notes.make(block).repeats = bool(repeat)


def _open(block: Any, filename: str, repeat: bool = False, offset: int = 0, len: int = 0) -> None:
    facts = os.stat(filename)
    whole = facts.st_size / _item_size(block) if stat.S_ISREG(facts.st_mode) else math.inf
    notes.make(block).items = min(whole - offset, len or math.inf)
    _set_repeat(block, repeat)


def _file_source(block: Any, itemsize: int, *rest: Any, **named: Any) -> None:
    _open(block, *rest, **named)


def _wavfile_source(block: Any, filename: str, repeat: bool = False) -> None:
    """A compressed file counts as having a value in each byte."""
    frame_bytes = max(block.bits_per_sample() // 8, 1) * block.channels()
    notes.make(block).items = os.path.getsize(filename) / frame_bytes
    _set_repeat(block, repeat)


def _head(block: Any, sizeof_stream_item: int, nitems: int) -> None:
    _set_length(block, nitems)


def _set_length(block: Any, nitems: int) -> None:
    notes.make(block).items = nitems


def _item_size(block: Any) -> int:
    return int(block.output_signature().sizeof_stream_item(0))


def _follow(owner: Any, name: str, note: Callable[..., None]) -> None:
    def guarded(*args: Any, **kwargs: Any) -> None:
        with contextlib.suppress(TypeError, OSError):  # Such a stream counts as endless.
            note(*args, **kwargs)

    if name == "__init__":
        registry.after_construction(owner, guarded)
        return
    original = getattr(owner, name)

    @functools.wraps(original)
    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = original(self, *args, **kwargs)
        if notes.find(notes.id_of(self)):
            guarded(self, *args, **kwargs)
        return result

    setattr(owner, name, method)


def watch() -> None:
    for letter, size in _VALUE_BYTES.items():
        source = getattr(blocks, f"vector_source_{letter}")
        _follow(source, "__init__", functools.partial(_vector_source, size))
        _follow(source, "set_data", functools.partial(_set_data, size))
        _follow(source, "set_repeat", _set_repeat)
    _follow(blocks.file_source, "__init__", _file_source)
    _follow(blocks.file_source, "open", _open)
    _follow(blocks.wavfile_source, "__init__", _wavfile_source)
    _follow(blocks.head, "__init__", _head)
    _follow(blocks.head, "set_length", _set_length)
