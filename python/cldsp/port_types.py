# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the NumPy types at both ends of a chain of blocks, whose ports know only their sizes."""

import functools
import json
import string
from importlib import resources
from typing import Any, Optional, Sequence

import numpy as np

from .cldsp_python import _chains

Types = tuple["np.dtype[Any]", ...]  # Those that suit a port, the usual one first. Empty for any.

# By OpenCL C's names. Other vectors are rows of their parts.
_ELEMENTS = {"float2": "complex64", "double2": "complex128", "float": "float32",
             "double": "float64", "char": "int8", "uchar": "uint8 int8", "short": "int16",
             "ushort": "uint16", "int": "int32", "uint": "uint32", "long": "int64",
             "ulong": "uint64"}


@functools.cache
def _table() -> dict[str, list[list[Optional[list[str]]]]]:
    """The build writes it from the table of blocks."""
    return dict(json.loads((resources.files(__package__) / "port_types.json").read_bytes()))


def _of_port(block: Any, output: bool, port: int) -> Types:
    if element := _chains.port_element(block, output, port):
        names = (_ELEMENTS.get(element) or _ELEMENTS[element.rstrip(string.digits)]).split()
    else:
        known = (_table().get(each.__name__) for each in type(block).__mro__)
        ports = next(filter(None, known), [[None], [None]])[output]
        names = ports[min(port, len(ports) - 1)] or []
    return tuple(np.dtype(each) for each in names)


def nearest(blocks: Sequence[Any], output: bool, port: int, item_size: int) -> Types:
    """The types of a port of the first block that has any, where they can make up the item.

    Blocks that only move items, as `delay` does, take any type, and pass it on.
    """
    found = next(filter(None, (_of_port(each, output, port) for each in blocks)), ())
    return found if found and item_size % found[0].itemsize == 0 else ()
