# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads the declarations of stock's block classes from GNU Radio's installed headers.

It finds only names and counts. The compiler takes all types from the headers themselves.
"""

import functools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Optional

PLAIN_BASES = ("block", "sync_block", "sync_decimator", "sync_interpolator", "tagged_stream_block")
SCHEDULERS_OWN = ("work", "general_work", "forecast", "start", "stop", "check_topology",
                  "setup_rpc", "fixed_rate_ninput_to_noutput", "fixed_rate_noutput_to_ninput")


class Inexpressible(Exception):
    """Why a class can have no stand-in."""


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[str, ...]
    is_virtual: bool
    is_const: bool
    is_inline: bool
    returns_nothing: bool


@dataclass(frozen=True)
class Class:
    module: str
    name: str
    header: str
    is_template: bool
    bases: tuple[str, ...]
    functions: tuple[Function, ...]  # The public ones

    @property
    def qualified(self) -> str:
        return f"gr::{self.module}::{self.name}"


def _flattened(text: str, opening: str, closing: str, filler: str) -> str:
    """With each outermost pair of those brackets, and its content, replaced by `filler`."""
    kept, depth = "", 0
    for letter in text:
        if letter in opening:
            kept += filler * (depth == 0)
            depth += 1
        elif letter in closing:
            if depth == 0:
                break
            depth -= 1
        elif depth == 0:
            kept += letter
    return kept


def _parameters(text: str) -> tuple[str, ...]:
    """Each as it is written, without its default."""
    found = [""]
    for piece in text.split(","):
        found[-1] += piece
        if sum(map(found[-1].count, "<([{")) == sum(map(found[-1].count, ">)]}")):
            found.append("")
        else:
            found[-1] += ","
    written = (" ".join(each.partition("=")[0].split()) for each in found)
    return tuple(each for each in written if each not in ("", "void"))


def _function(statement: str) -> Optional[Function]:
    found = re.match(r"([^(=]*[\s&*])(\w+)\s*\((.*)\)([^)]*)$", statement, re.DOTALL)
    if not found or re.search(r"\b(typedef|using|friend|template|explicit)\b", found[1]):
        return None
    before, name, inside, after = found.groups()
    return Function(name, _parameters(inside), "virtual" in before.split() or "override" in after,
                    "const" in after, "{}" in after, before.split()[-1:] == ["void"])


def _public_functions(name: str, body: str) -> Iterator[Function]:
    sections = re.split(r"\b(public|protected|private)\s*:", _flattened(body, "{", "}", "{}"))
    for access, section in zip(sections[1::2], sections[2::2]):
        # A body ends a statement, but the braces of a default argument do not.
        for statement in re.sub(r"\{\}(?!\s*[,)])", "{};", section).split(";"):
            found = _function(statement.strip()) if access == "public" else None
            if found and found.name != name and found.name not in SCHEDULERS_OWN:
                yield found


class Headers:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @functools.cache
    def _module(self, module: str) -> dict[str, Class]:
        """By their names, and by those of their typedefs."""
        classes, aliases = {}, {}
        for path in sorted((self._folder / module).glob("*.h")):
            text = re.sub(r"/\*.*?\*/|//[^\n]*|^\s*#[^\n]*", " ",
                          path.read_text("utf-8", "replace"), flags=re.DOTALL | re.MULTILINE)
            if re.search(r"\bnamespace kernel\b", text):
                continue
            for found in re.finditer(r"(>\s*)?\bclass\s+(?:\w+_API\s+)?(\w+)\s*(:[^{;]*)?\{", text):
                bases = re.sub(r"\b(virtual|public)\b|^:", "",
                               _flattened(found[3] or "", "<", ">", ""))
                classes[found[2]] = Class(
                    module, found[2], f"{module}/{path.stem}", bool(found[1]),
                    tuple(bases.replace(",", " ").split()),
                    tuple(_public_functions(found[2], text[found.end():])))
            for template, alias in re.findall(r"\btypedef\s+(\w+)\s*<[^;]*>\s*(\w+)\s*;", text):
                aliases[alias] = template
            aliases.update(re.findall(r"\busing\s+(\w+)\s*=\s*(\w+)\s*<", text))
        return {**{alias: classes[name] for alias, name in aliases.items() if name in classes},
                **classes}

    def find(self, module: str, name: str) -> Optional[Class]:
        return self._module(module).get(name.partition("<")[0])

    def bases_of(self, derived: Class) -> Iterator[Class]:
        """At all depths, but for GNU Radio's own kinds of block."""
        for written in derived.bases:
            *scopes, name = written.split("::")
            if name not in PLAIN_BASES:
                module = scopes[-1] if scopes and scopes[-1] != "gr" else derived.module
                if (base := self.find(module, name)) is None or base.is_template:
                    raise Inexpressible(f"its base {written} cannot be read")
                yield base
                yield from self.bases_of(base)
