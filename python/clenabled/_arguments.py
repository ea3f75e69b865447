# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns gr-clenabled's numbered choices into ours."""

import operator
import warnings
from collections.abc import Mapping
from typing import TypeVar

from gnuradio import cldsp

from . import constants as c

T = TypeVar("T")

ITEM_TYPES = {c.DTYPE_COMPLEX: "complex", c.DTYPE_FLOAT: "float", c.DTYPE_INT: "int"}
IS_REAL = {c.DTYPE_COMPLEX: False, c.DTYPE_FLOAT: True}

_DEVICE_TYPES = {c.OCLTYPE_ACCELERATOR: "accelerator", c.OCLTYPE_CPU: "cpu", c.OCLTYPE_ANY: "any"}


def require(block: str, holds: bool, complaint: str) -> None:
    if not holds:
        raise ValueError(f"cldsp.{block}: {complaint}")


def choose(block: str, argument: str, value: int, choices: Mapping[int, T]) -> T:
    value = operator.index(value)
    require(block, value in choices,
            f"{argument} is {value!r}, but must be one of {', '.join(map(str, choices))}")
    return choices[value]


def device(block: str, type_code: int, selector: int, platform: int, index: int) -> str:
    """The `device` argument of a cldsp block that stands for these four numbers."""
    kind = _DEVICE_TYPES.get(type_code, "gpu")
    everything = cldsp.devices()
    found = [str(each.selector) for each in everything if kind in ("any", each.type)]
    if selector == c.OCLDEVICESELECTOR_SPECIFIC:
        found = [each for each in found if each.startswith(f"{platform:d}:")]
        if not 0 <= index < len(found):
            raise RuntimeError(f"cldsp.{block}: platform {platform} has no device {index} of type "
                               f"{kind}. This machine has: {everything or 'no OpenCL device'}")
        return found[index]
    if kind == "any" or not everything:
        return ""
    if found:
        return found[0]
    if kind == "gpu":
        warnings.warn(f"{block}: a GPU was asked for, but OpenCL finds none. The default device "
                      "is used instead.", RuntimeWarning, stacklevel=3)
        return ""
    return kind  # The block refuses it, and lists what there is.


def announce(block: cldsp.block, debug: int) -> None:
    """Says where the block runs, if its debug argument is 1."""
    if debug == 1:
        name = block.device_name()
        platform = next(each.platform for each in cldsp.devices() if each.name == name)
        print(f"{block.name()}: kernels built for {name}, on the platform {platform}")
