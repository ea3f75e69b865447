# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes the type stubs of a compiled module, from the signatures in pybind11's docstrings.

Arguments: the folder that holds the packages, then the module's name.
"""

import importlib
import inspect
import re
import sys
from pathlib import Path
from textwrap import indent
from types import ModuleType
from typing import Any, Iterator

PREAMBLE = """\
# SPDX-License-Identifier: GPL-3.0-or-later
# Made from the compiled module by cmake/write_stubs.py.
from typing import (Any, Callable, Dict, Iterable, Iterator, List, Optional, Sequence, Set, Tuple,
                    TypeVar, Union, overload)
import numpy.typing
{imports}
_T = TypeVar("_T")
_Values = Union[Sequence[_T], numpy.typing.NDArray[Any]]
"""
INDENT = " " * 4
DOTTED_NAME = re.compile(r"\b((?:[a-z_]\w*\.)+)(\w+)")


class Stubs:
    def __init__(self, module: ModuleType) -> None:
        self.module = module
        self.imports: set[str] = set()

    def text(self) -> str:
        body = "\n".join(self.members(self.module))
        imports = "".join(f"import {name}  # type: ignore\n" for name in sorted(self.imports))
        return PREAMBLE.format(imports=imports) + body + "\n"

    def resolve(self, types: str) -> str:
        """Shortens the module's own names, and notes the imports that others need."""
        types = types.replace(f"{self.module.__name__}.", "")
        # A name may be that of a class within a class.
        self.imports.update(re.sub(r"(?<=_python)\..*", "", name[:-1])
                            for name, _ in DOTTED_NAME.findall(types))
        return types

    def name_of(self, kind: type) -> str:
        if kind.__module__ == "pybind11_builtins":
            return "object"
        return self.resolve(f"{kind.__module__}.{kind.__name__}".removeprefix("builtins."))

    def function(self, name: str, doc: str) -> Iterator[str]:
        forms = re.split(rf"\n\d+\. (?={name}\()", doc)
        for form in forms[1:] or forms:
            signature, _, words = form.partition("\n")
            parameters, _, result = signature.rpartition(" -> ")
            parameters = re.sub(r"\(self: [\w.]+", "(self", parameters)
            parameters = re.sub(r"= <[^>]*>", "= ...", parameters)
            parameters = re.sub(r"\*(args|kwargs)(?!:)", r"*\1: Any", parameters)
            # A std::vector takes any sequence, and a NumPy array.
            parameters = re.sub(r"\b([Ll]ist|collections\.abc\.Sequence)\[", "_Values[", parameters)
            result = re.sub(r"^dict$", "Dict[str, Any]", result)
            if len(forms) > 1:
                yield "@overload"
            yield f"def {self.resolve(parameters)} -> {self.resolve(result)}:"
            yield INDENT + (repr(words.strip()) if words.strip() else "...")

    def attribute(self, name: str, member: property) -> Iterator[str]:
        result = self.resolve(str(member.fget.__doc__).partition(" -> ")[2].splitlines()[0])
        yield from ("@property", f"def {name}(self) -> {result}:", INDENT + repr(member.__doc__))
        if member.fset:
            yield from (f"@{name}.setter", f"def {name}(self, value: {result}) -> None: ...")

    def members(self, owner: Any) -> Iterator[str]:
        for name, member in vars(owner).items():
            if inspect.isclass(member):
                # The first base has the others as its own.
                yield f"\nclass {name}({self.name_of(member.__bases__[0])}):"
                yield indent("\n".join([repr(member.__doc__), *self.members(member)]), INDENT)
            elif isinstance(member, property):
                yield from self.attribute(name, member)
            elif callable(member):
                doc = getattr(owner, name).__doc__ or ""
                if doc.startswith(f"{name}("):
                    if isinstance(member, staticmethod):
                        yield "@staticmethod"
                    yield from self.function(name, doc)
            elif name == "__version__" or not name.startswith("_"):
                yield f"{name}: {self.name_of(type(member))}"


sys.path.insert(0, sys.argv[1])
compiled = importlib.import_module(sys.argv[2])
Path(sys.argv[1], *compiled.__name__.split(".")).with_suffix(".pyi").write_text(
    Stubs(compiled).text(), encoding="utf-8")
