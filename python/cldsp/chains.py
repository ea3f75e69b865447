# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp.pipeline: a chain of blocks that runs on NumPy arrays."""

import math
import operator
import threading
import time
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import port_types
from .cldsp_python import _chains, block

_NARROWER: dict[Any, Any] = {np.dtype(np.complex128): np.dtype(np.complex64),
                             np.dtype(np.float64): np.dtype(np.float32)}

# A long input goes in pieces, between which Ctrl-C is seen. They grow until one takes this long.
_PIECE_SECONDS = 0.1
_FIRST_PIECE_BYTES = 128 << 10
_MOST_COPIED_BYTES = 32 << 20  # Of a piece that has to be converted or gathered


class pipeline:
    """A chain of our blocks that runs on NumPy arrays, without a flowgraph.

    `y = p(x)` takes an array for each input, and gives one for each output, as a tuple if there
    are several. Vector items are rows. A chain that starts with a source takes the number of its
    items instead. Calls continue one stream, and the blocks' setters work between them.

    Neighbours that were made in one `shared_context` keep their samples on the device. `outputs`
    is how many the last block has, where it lets one choose.
    """

    def __init__(self, *blocks: block, outputs: int = 0) -> None:
        for place, each in enumerate(blocks, 1):
            if not isinstance(each, block):
                raise TypeError(f"cldsp.pipeline: block {place} is of type {type(each).__name__}, "
                                "but must be one of cldsp's that run on a device")
        if outputs < 0:
            raise ValueError(f"cldsp.pipeline: outputs is {outputs}, but cannot be negative")
        self._blocks, self._outputs = blocks, outputs
        self._lock = threading.Lock()
        self._started = False
        self._piece_bytes: float = _FIRST_PIECE_BYTES
        self._chain = _chains.pipeline(blocks, 0, outputs)
        self._ends = _Ends(blocks, 0, outputs)

    def __call__(self, *arrays: ArrayLike) -> Any:
        with self._lock:
            ends = self._ends
            if not ends.inputs:
                given, items = [], _count(arrays)
            else:
                if not arrays or (self._started and len(arrays) != len(ends.inputs)):
                    raise TypeError(f"cldsp.pipeline: it takes {len(ends.inputs)} arrays, one for "
                                    f"each input, but was given {len(arrays)}")
                if len(arrays) != len(ends.inputs):  # The first call decides, for a block like add.
                    ends = _Ends(self._blocks, len(arrays), self._outputs)
                given = ends.checked(arrays)
                items = len(given[0][0])
            if ends is not self._ends:
                self._chain = _chains.pipeline(self._blocks, len(given), self._outputs)
                self._ends = ends
            self._started = True
            try:
                self._feed(given, items)
                made = ends.shaped(self._chain.take(), [kind for _, kind in given])
            except KeyboardInterrupt:  # Some results are lost, so the stream cannot go on.
                self._chain.reset()
                raise
            return made[0] if len(made) == 1 else tuple(made)

    def reset(self) -> None:
        """Begins another stream, for which the blocks behave like new ones with their settings."""
        with self._lock:
            self._chain.reset()
            self._started = False

    def _feed(self, given: list[tuple[NDArray[Any], Any]], items: int) -> None:
        item_bytes = sum(size for size, _ in self._ends.inputs or self._ends.outputs)
        copied = any(x.dtype != kind or not (x.flags.c_contiguous and x.flags.aligned)
                     for x, kind in given)
        most = _MOST_COPIED_BYTES // item_bytes + 1 if copied else items
        done = 0
        while True:
            step = min(math.ceil(self._piece_bytes / item_bytes), most)
            began, end = time.monotonic(), min(done + step, items)
            self._chain.feed([np.require(x[done:end], kind, ["C", "A"]) for x, kind in given],
                             end - done, items - end)
            if end == items:
                return
            growth = min(_PIECE_SECONDS / max(time.monotonic() - began, 1e-6), 8)
            self._piece_bytes, done = step * item_bytes * growth, end


class _Ends:
    """The item size and the types of each input and output of a chain."""

    def __init__(self, blocks: tuple[block, ...], inputs: int, outputs: int) -> None:
        try:
            ports = _chains.ports(blocks, inputs, outputs)
        except ValueError as error:
            raise TypeError(f"cldsp.pipeline: {error}") from None
        self.inputs = [(size, port_types.nearest(blocks, False, port, size))
                       for port, size in enumerate(ports[0].inputs)]
        self.outputs = [(size, port_types.nearest(blocks[::-1], True, port, size))
                        for port, size in enumerate(ports[-1].outputs)]

    def checked(self, arrays: tuple[ArrayLike, ...]) -> list[tuple[NDArray[Any], Any]]:
        """Each array, and the type in which it goes to the device."""
        given = [_checked(np.asarray(each), port, *self.inputs[port])
                 for port, each in enumerate(arrays)]
        if any(len(x) != len(given[0][0]) for x, _ in given):
            raise ValueError("cldsp.pipeline: all inputs must have one length, but their shapes "
                             f"are {', '.join(str(x.shape) for x, _ in given)}")
        return given

    def shaped(self, made: list[NDArray[np.uint8]], given: list[Any]) -> list[NDArray[Any]]:
        """Where no block has a type, the outputs have that of the inputs."""
        arrays = []
        for port, (size, types) in enumerate(self.outputs):
            kind = types[0] if types else given[min(port, len(given) - 1)] if given else None
            if kind is None or size % kind.itemsize:
                kind = np.dtype(np.uint8)
            values = made[port].view(kind)
            arrays.append(values.reshape(-1, size // kind.itemsize) if size > kind.itemsize
                          else values)
        return arrays


def _checked(x: NDArray[Any], port: int, size: int,
             types: port_types.Types) -> tuple[NDArray[Any], Any]:
    kind = x.dtype.newbyteorder("=")
    kind = kind if kind in types else _NARROWER.get(kind, kind)
    right_type = kind in types if types else kind.kind in "iufc" and size % kind.itemsize == 0
    width = size // (kind if right_type else types[0] if types else np.dtype(np.uint8)).itemsize
    if right_type and x.ndim and (x.shape[1:] == (width,) or (x.ndim, width) == (1, 1)):
        return x, kind
    wanted = (f"{' or '.join(map(str, types)) or kind} of shape (n,{f' {width}' * (width > 1)})"
              if types or right_type else f"numbers in rows of {size} bytes")
    raise (ValueError if right_type else TypeError)(
        f"cldsp.pipeline: input {port} takes {wanted}, but was given {x.dtype} of shape {x.shape}")


def _count(arguments: tuple[Any, ...]) -> int:
    try:
        [count] = map(operator.index, arguments)
    except (TypeError, ValueError):
        raise TypeError("cldsp.pipeline: its first block is a source, so it takes one whole "
                        "number: how many items that is to make") from None
    if count < 0:
        raise ValueError(f"cldsp.pipeline: a source cannot make {count} items")
    return count
