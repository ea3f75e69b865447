# SPDX-License-Identifier: GPL-3.0-or-later
"""GNU Radio Companion's definition of each block."""

import json
from pathlib import Path
from textwrap import fill
from typing import Iterable

import yaml

from . import BLOCKS
from .fields import Entry, Field, switch
from .model import Block, Method

DEVICE = Field("device", "Device", "string", "")
ADVANCED = [each.but(category="Advanced", hide="part") for each in (
    DEVICE, Field("max_batch", "Max Batch", "int", "0", rule="max_batch >= 0"))]
ADVANCED_NOTE = ("\n\nDevice: empty for the default, or gpu, cpu, P:D or part of a name.\n"
                 "Max Batch: the most input items in a launch; 0 chooses.")


def definition(grc_id: str, label: str, category: str, fields: list[Field], rules: list[str],
               doc: str, **rest: object) -> Entry:
    return {
        "id": grc_id, "label": label, "category": category, "flags": ["python"],
        "parameters": [each.entry() for each in fields],
        "asserts": [f"${{ {rule} }}" for rule in [*(each.rule for each in fields), *rules] if rule],
        **rest,
        "documentation": "\n".join(fill(line, 96) for line in doc.splitlines()),
        "file_format": 1,
    }


def callback(block: Block, method: Method) -> str:
    values = ", ".join(block.field_named(key).template for key in method.field.split())
    # GRC puts the block's name in front only of one that does not mention it.
    return "self.${id}." * ("self." in values) + f"{method.name}({values})"


def templates(block: Block) -> Entry:
    imports = {"imports": "\n".join(["from gnuradio import cldsp", *block.imports])}
    if block.templates:
        return {**imports, **block.templates}
    menu = block.class_menu()
    suffix = f"{block.joint}${{{menu.key}.fcn}}" if menu else ""
    fed = {**block.argument_fields(), **{each.key: each for each in ADVANCED},
           **block.argument_fields(later=True)}
    unnamed = block.defaults() if block.renamed else {}  # Its classes differ in their names.
    arguments = ", ".join(f"{name}=" * (name not in unnamed) + each.first_template
                          for name, each in fed.items())
    return {**imports,
            "make": f"cldsp.{block.name}{suffix}({arguments})\n{block.after_make}".strip(),
            "callbacks": [callback(block, each) for each in block.setters() if each.field]}


def block_definition(block: Block) -> Entry:
    prefix, advanced, note = (("OpenCL ", ADVANCED, ADVANCED_NOTE) if block.on_device
                              else ("", [], ""))
    return definition(block.grc_id, prefix + block.label, f"[OpenCL DSP]/{block.category}",
                      [*block.fields, *advanced], block.rules,
                      (block.editor_doc or block.doc) + note,
                      inputs=block.inputs, outputs=block.outputs, templates=templates(block))


# A value makes this a variable, and GRC sets up variables before any block. The scope is a local of
# the constructor, so it ends there and does not reach blocks of other flowgraphs.
SHARED_CONTEXT = definition(
    "cldsp_shared_context", "OpenCL Shared Context", "[OpenCL DSP]", [DEVICE], [],
    "Makes all OpenCL blocks of this flowgraph share one context, so that neighbours among them "
    "keep their samples on the device. It needs no connections.\n\n"
    "Device is taken by every block whose own Device is empty: empty for the default, or gpu, cpu, "
    "P:D or part of a name.",
    flags=["python", "not_dsp"], value="${ device }",
    templates={"imports": "from gnuradio import cldsp",
               "var_make": "self.${id} = ${id} = ${device}\n"
                           "_${id}_scope = cldsp.shared_context(${id}).open()"})

ACCELERATE = definition(
    "cldsp_accelerate", "OpenCL Accelerate", "[OpenCL DSP]",
    [DEVICE, Field("keep", "Keep", "string", ""), switch("report", "Report"),
     switch("require_device", "Require Device").but(hide="part")], [],
    "Moves the stock blocks of this flowgraph that have twins to an OpenCL device, also those "
    "inside hierarchical blocks. Whatever cannot move, or would not gain, stays stock. It needs no "
    "connections.\n\n"
    "Keep names blocks to leave alone, by their ids or their classes, with commas between them. "
    "Report tells at the end where each block ran and why, and what holds the flowgraph back. "
    "With Require Device, a device that fails is an error, and stock blocks do not take over.",
    flags=["python", "not_dsp"], value="${ device }",
    templates={"imports": "from gnuradio import cldsp",
               "var_make": "self.${id} = ${id} = ${device}\n"
                           "_${id}_scope = cldsp.accelerate(${id}, ${keep}, ${report}, "
                           "${require_device}).closer()"})


def definitions() -> list[Entry]:
    return [*map(block_definition, BLOCKS), SHARED_CONTEXT, ACCELERATE]


def write(folder: Path, entries: Iterable[Entry]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for each in entries:
        unshared = json.loads(json.dumps(each))  # GRC changes what it loads, so YAML may not alias.
        (folder / f"{each['id']}.block.yml").write_text(
            "# SPDX-License-Identifier: GPL-3.0-or-later\n# Made from gr-cldsp's table of blocks.\n"
            + yaml.safe_dump(unshared, sort_keys=False, width=100))
