# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes the NumPy types of each class's ports as JSON, for cldsp.pipeline."""

import json
import sys
from pathlib import Path
from typing import Optional

from . import BLOCKS
from .model import dtype_of

NUMBERS = {"complex": ["complex64"], "float": ["float32"], "int": ["int32"], "short": ["int16"]}


def numbers(kind: str, name: str) -> Optional[list[str]]:
    """The types that suit a port, the usual one first. None if its block takes any items."""
    if kind == "byte":  # GNU Radio's have no sign, unless the block's name says so.
        return ["uint8"] if "uchar" in name else ["int8"] if "char" in name else ["uint8", "int8"]
    return NUMBERS.get(kind)


def port_types() -> dict[str, list[list[Optional[list[str]]]]]:
    """For each class, its inputs and its outputs. The last of each stands for any further ones."""
    return {name: [[numbers(dtype_of(port, values), name) for port in ports
                    if port["domain"] == "stream"] for ports in (block.inputs, block.outputs)]
            for block in BLOCKS for name, values in block.classes().items()}


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(port_types()), "utf-8")
