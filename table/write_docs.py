# SPDX-License-Identifier: GPL-3.0-or-later
"""The reference tables of docs/blocks.md."""

import re
from itertools import groupby
from typing import Callable, Iterable

from . import BLOCKS
from .model import Block

# A table follows a line that names its part, and ends at a blank line.
PARTS: dict[str, Callable[[Block], bool]] = {
    "twins": lambda block: block.stock is not None,
    "our own": lambda block: block.stock is None and block.on_device,
    "on the host": lambda block: not block.on_device,
}


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names if name)


def cells(block: Block, name: str) -> list[str]:
    renamed = block.renamed.get(name, {})
    signature = re.sub(r"\w+", lambda word: renamed.get(word[0], word[0]), block.signature or "")
    return [quoted([signature, block.later]), quoted(each.name for each in block.setters()),
            block.ports]


def reference(part: str) -> str:
    """Neighbours that differ only in name share a row."""
    text = "| Block | Arguments | Setters | Ports |\n|---|---|---|---|\n"
    classes = [(block, name) for block in BLOCKS if PARTS[part](block) for name in block.classes()]
    for rest, alike in groupby(classes, lambda each: cells(*each)):
        row = [quoted(name for _, name in alike), *rest]
        text += "|" + "".join(f" {cell} |" if cell else " |" for cell in row) + "\n"
    return text


def refreshed(page: str) -> str:
    return re.sub(r"(<!-- python3 -m table docs: (.*) -->\n)(?:\|.*\n)*",
                  lambda found: found[1] + reference(found[2]), page)
