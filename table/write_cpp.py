# SPDX-License-Identifier: GPL-3.0-or-later
"""The C++ that follows from the table: Python's bindings, and the twins' workloads."""

import json
import re
from dataclasses import astuple
from typing import Any, Iterable, Iterator

from . import BLOCKS
from .costs import COSTS, Cost
from .model import REQUIRED, Block, dtype_of

HEAD = "// SPDX-License-Identifier: GPL-3.0-or-later\n// Made from table/ by table/write_cpp.py.\n"

# For the harness: what a port's items are made of, and the bytes that rates count as a sample.
ELEMENTS = {"complex": ("f32", 8), "float": ("f32", 4), "int": ("i32", 4), "short": ("i16", 4),
            "byte": ("i8", 2)}
ANY_ITEMS = ELEMENTS["complex"]


def includes(paths: Iterable[str]) -> str:
    return "".join(f"#include <gnuradio/{path}.h>\n" for path in sorted(set(paths)))


def our_header(block: Block) -> str:
    return f"cldsp/{block.header or block.name}"


def literal(value: Any) -> str:
    return "" if value in ([], None) else json.dumps(value).replace("[", "{").replace("]", "}")


def binding(block: Block, name: str) -> Iterator[str]:
    yield f'    bind_class<{name}>(module, "{name}", {json.dumps(block.doc)}'
    every = {**block.defaults(), "device": "", "max_batch": 0, **block.defaults(later=True)}
    for index, (argument, default) in enumerate(every.items()):
        yield f', "{block.renamed.get(name, {}).get(argument, argument)}"_a'
        if isinstance(default, list):
            yield f" = parameter<{name}, {index}>{literal(default) or '()'}"
        elif default is not REQUIRED:
            yield f" = parameter<{name}, {index}>({literal(default)})"
    yield ")"
    for method in (each for each in block.methods if not each.by_hand):
        arguments = "".join(re.sub(r"^\w+", r'"\g<0>"_a ', each).replace("False", "false") + ", "
                            for each in method.arguments)
        yield (f'\n        .def("{method.name}", &{name}::{method.name}, {arguments}without_gil(), '
               f"{json.dumps(method.doc)})")
    yield ";\n"


def stock_twin(module: str, name: str, cost: Cost, remark: str = "") -> str:
    figures = ", ".join(json.dumps(each) for each in astuple(cost)[1:-1])
    figures += f", twin_cost::{cost.part}"
    return (f'        {{ "{module}", "{name}", {{ twin_cost::{cost.method}, {figures} }}, '
            f"{json.dumps(remark)} }},\n")


def stock_twins() -> str:
    """The channelizer stands for a hierarchical block that only Python has."""
    rows = [stock_twin(block.stock.module, name, COSTS[block.name], block.stock.remark)
            for block in BLOCKS if block.stock for name in block.classes()]
    rows.append(stock_twin("filter.pfb", "channelizer_ccf", COSTS["pfb_channelizer"]))
    return ("auto gr::cldsp::bindings::table_twins() -> std::vector<stock_twin>\n"
            f"{{\n    return {{\n{''.join(rows)}    }};\n}}\n")


def bindings() -> str:
    blocks = [each for each in BLOCKS if each.classes() and not each.by_hand]
    body = "".join(part for block in blocks for name in block.classes()
                   for part in binding(block, name))
    return (f'{HEAD}#include "binding.h"\n\n{includes(map(our_header, blocks))}\n'
            f"void gr::cldsp::bindings::bind_table(py::module& module)\n{{\n{body}}}\n\n"
            f"{stock_twins()}")


def workload(block: Block) -> str:
    """The row of a block's first class."""
    assert block.stock and block.workload
    name, type_values = next(iter(block.classes().items()))
    element, sample_bytes = ELEMENTS.get(dtype_of(block.inputs[0], type_values), ANY_ITEMS)
    output = ELEMENTS.get(dtype_of(block.outputs[0], type_values), ANY_ITEMS)[0]
    sample_bytes = block.workload.sample_bytes or sample_bytes
    arguments = block.workload.arguments
    return (f"        twin_workload<{name}, gr::{block.stock.module}::{name}>("
            f'"{name}", {json.dumps(block.workload.title)}, '
            f"{{ element::{element}, element::{output}, {sample_bytes}, {block.stock.tolerance}, "
            f"{2 if 'multiplicity' in block.inputs[0] else 1} }}"
            f", std::tuple{{{block.workload.newer_arguments}}}"
            f"{arguments and ', ' + arguments}),\n")


def workloads() -> str:
    rows, headers = "", []
    for block in BLOCKS:
        if block.stock and block.workload:
            rows += workload(block)
            headers += [our_header(block),
                        f"{block.stock.module}/{block.workload.stock_header or block.name}"]
    return (f'{HEAD}#include "harness/catalogue.h"\n\n{includes(headers)}\n'
            "auto gr::cldsp::harness::table_workloads() -> std::vector<workload>\n"
            f"{{\n    return {{\n{rows}    }};\n}}\n")
