# SPDX-License-Identifier: GPL-3.0-or-later
"""The stand-ins for stock's make() functions and methods. lib/preload/stand_in.h explains them.

The table says which classes have twins, and the installed headers say what each declares. So a
method that a row does not list is watched too, and a call of it keeps the block stock.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from . import BLOCKS
from .costs import COSTS, Cost
from .model import Block
from .stock_headers import Class, Function, Headers, Inexpressible
from .write_cpp import includes, our_header, stock_twin

# Stock's classes that are not named as their twins are
NOT_NAMESAKES = {f"fft_v{letter}c": [f"fft_v<{sample}, {way}>" for way in ("true", "false")]
                 for letter, sample in (("c", "gr_complex"), ("f", "float"))}
# Those whose lengths lib/preload/lengths.h follows, with or without a twin
ENDING = ["head", "wavfile_source", *(f"vector_source_{letter}" for letter in "bsifc")]
# The place of the file's name among each one's arguments
FILE_SINKS = {"file_sink": 1, "file_meta_sink": 1, "wavfile_sink": 0}


@dataclass(frozen=True)
class Subject:
    """A stock class that gets a stand-in."""

    stock: str  # In C++
    declared: Class
    row: str  # Its `table_row`
    twin: str = ""
    twin_header: str = ""
    # Getters whose values are noise. Stock's answer is as good, and work() calls them per sample.
    unwatched: tuple[str, ...] = ()


def is_setter(method: Function) -> bool:
    """Whether it may change the block. To take a getter for a setter does no harm."""
    return not method.is_const and not method.name.startswith("print_") and (
        method.returns_nothing or bool(method.parameters))


def noise_getters(block: Block) -> tuple[str, ...]:
    return tuple(each.name for each in block.methods
                 if block.stock and block.stock.random and not (each.reads or each.arguments))


def parameters(function: str, count: int) -> str:
    return ", ".join(f"parameter_of<decltype(&{function}), {index}> a{index}"
                     for index in range(count))


def arguments(count: int) -> str:
    return "".join(f", a{index}" for index in range(count))


def methods_of(subject: Subject, headers: Headers) -> Iterator[tuple[str, Function]]:
    """Each with the C++ name of the class that declares it. An inline one cannot be watched."""
    for owner in (subject.declared, *headers.bases_of(subject.declared)):
        names = [each.name for each in owner.functions]
        for method in owner.functions:
            if method.name != "make" and names.count(method.name) > 1:
                raise Inexpressible(f"its {method.name}() is overloaded")
            if any(re.search(r"[&*]", each) and "const" not in each for each in method.parameters):
                raise Inexpressible(f"its {method.name}() may write to an argument")
            if method.name in ("make", *subject.unwatched) or (
                    method.is_inline and not method.is_virtual):
                continue
            if not method.is_virtual and owner.is_template:
                raise Inexpressible(f"its {method.name}() is neither virtual nor in a library")
            yield subject.stock if owner is subject.declared else owner.qualified, method


def call(subject: Subject, owner: str, method: Function) -> str:
    twin = subject.twin or "no_twin"
    return (f'stock_call<{subject.stock}, {twin}, &{owner}::{method.name}>("{method.name}", '
            f"{str(is_setter(method)).lower()}, CLDSP_TWINS({method.name})"
            f"{arguments(len(method.parameters))})")


def makes_of(stock: str, declared: Class) -> Iterator[tuple[str, str, int]]:
    """For each make(): the head of its definition, GNU Radio's function, and its arity."""
    found = [each for each in declared.functions if each.name == "make"]
    if not found or (len(found) > 1 and declared.is_template):
        raise Inexpressible(f"it has {len(found)} make() functions")
    for make in found:
        count = len(make.parameters)
        # One of several cannot be named to the compiler but by its types, so they are written out.
        listed = parameters(f"{stock}::make", count) if len(found) == 1 else ", ".join(
            re.sub(r"\w+$", f"a{index}", each) for index, each in enumerate(make.parameters))
        yield (f"{'template <> ' * declared.is_template}auto {stock}::make({listed}) -> sptr",
               f"stocks<static_cast<sptr (*)({listed})>(&make)>()", count)


def make_stand_in(subject: Subject, headers: Headers) -> str:
    hooks = "".join(
        f"\n            && virtual_hook<{subject.stock}, &{owner}::{method.name}>::install(made, "
        f"[]({parameters(f'{owner}::{method.name}', len(method.parameters))}) "
        f"{{ return {call(subject, owner, method)}; }})"
        for owner, method in methods_of(subject, headers) if method.is_virtual)
    maker = f"CLDSP_MAKER({subject.twin})" if subject.twin else "nullptr"
    return "".join(
        f"{head}\n{{\n    return make_noted<{subject.stock}>({original}, {subject.row}, {maker},\n"
        f"        []([[maybe_unused]] const {subject.stock}& made) {{ return true{hooks}; }}"
        f"{arguments(count)});\n}}\n\n"
        for head, original, count in makes_of(subject.stock, subject.declared))


def method_stand_ins(subjects: list[Subject], headers: Headers) -> Iterator[str]:
    """For the methods that are not virtual. Several classes may have one from a common base."""
    users: dict[tuple[str, Function], list[Subject]] = {}
    for subject in subjects:
        for owner, method in methods_of(subject, headers):
            if not method.is_virtual:
                users.setdefault((owner, method), []).append(subject)
    for (owner, method), derived in users.items():
        name, count = f"{owner}::{method.name}", len(method.parameters)
        cases = "".join(f"        if (dynamic_cast<const {each.stock}*>(this) != nullptr) "
                        f"{{ return {call(each, owner, method)}; }}\n" for each in derived)
        yield (f"auto {name}({parameters(name, count)}){' const' * method.is_const} "
               f"-> result_of<&{name}>\n{{\n    return pass_on(stocks<&{name}>(), this, [&] {{\n"
               f'{cases}        return gr::cldsp::method_call{{ "{method.name}", true }};\n'
               f"    }}{arguments(count)});\n}}\n\n")


def sink_stand_ins(declared: Class) -> Iterator[str]:
    for head, original, count in makes_of(declared.qualified, declared):
        given = (f"sink_file(a{index})" if index == FILE_SINKS[declared.name] else f"a{index}"
                 for index in range(count))
        yield f"{head}\n{{\n    return {original}({', '.join(given)});\n}}\n\n"


def subjects_in(headers: Headers, modules: list[str]) -> Iterator[Subject]:
    """It tells of each twin that compiled programs cannot have."""
    rows = [(block.stock.module, name, COSTS[block.name], block.stock.remark, our_header(block),
             noise_getters(block))
            for block in BLOCKS if block.stock for name in block.classes()]
    rows += [("blocks", name, Cost(), "", "", ()) for name in ENDING
             if name not in (row[1] for row in rows)]
    for module, name, cost, remark, twin_header, unwatched in rows:
        for stock_name in NOT_NAMESAKES.get(name, [name]):
            try:
                if (declared := headers.find(module, stock_name)) is None:
                    raise Inexpressible("this GNU Radio has no such class in C++")
                if any(each.endswith("hier_block2") for each in declared.bases):
                    continue  # The blocks inside it move by themselves.
                if module not in modules:
                    raise Inexpressible(f"lib/preload/CMakeLists.txt does not list {module}")
                subject = Subject(f"gr::{module}::{stock_name}", declared,
                                  stock_twin(module, name, cost, remark).strip(" ,\n"),
                                  twin_header and f"gr::cldsp::{name}", twin_header, unwatched)
                make_stand_in(subject, headers)
                yield subject
            except Inexpressible as cause:
                print(f"In compiled programs {module}::{stock_name} will stay stock: {cause}",
                      file=sys.stderr)


def stand_ins(folder: Path, modules: list[str]) -> str:
    headers = Headers(folder)
    subjects = list(subjects_in(headers, modules))
    sinks = [found for name in FILE_SINKS if (found := headers.find("blocks", name))]
    paths = [*(each.declared.header for each in subjects), *(each.header for each in sinks),
             *(each.twin_header for each in subjects if each.twin)]
    return ("// SPDX-License-Identifier: GPL-3.0-or-later\n"
            "// Made from table/ by table/write_stand_ins.py.\n"
            f'#include "preload/stand_in.h"\n\n{includes(paths)}\n'
            "using namespace gr::cldsp::preload;\nusing gr::cldsp::twin_cost;\n\n"
            + "".join([*(make_stand_in(each, headers) for each in subjects),
                       *method_stand_ins(subjects, headers),
                       *(text for each in sinks for text in sink_stand_ins(each))]))
