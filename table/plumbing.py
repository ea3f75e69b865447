# SPDX-License-Identifier: GPL-3.0-or-later
"""Blocks that decide whether and where items go on, and sinks."""

from dataclasses import replace

from .fields import TYPED, VLEN, Field, count, item_types, message, switch, vectors
from .model import Block, Method, Stock, Workload, getter, setter
from .reshaping import FREE, ITEM, ODD_VLEN, ONE

ANY_ITEM = replace(ITEM, argument="sizeof_stream_item")
# The tests begin with a menu's last option.
OFF_LAST = {"options": ["True", "False"], "option_labels": ["Yes", "No"]}
ENABLED = switch("enabled", "Enabled", default="True")
VALVE = [getter("enabled", "Whether it passes items."),
         setter("set_enabled(enable)", "While it is disabled, it drops all items.", False,
                field="enabled")]
ENABLE = "self.${id}.set_enabled(${enabled})"
PROBED = item_types("Type", "complex", "float", "int", "short", "byte", fcn=list("cfisb"))


def index(side: str, trial: int) -> Field:
    return Field(f"{side}_index", f"{side.title()} Index", "int", "0", trial,
                 f"0 <= {side}_index < num_{side}s")


BLOCKS = [
    Block("copy", "Copy", "Stream Operators", "itemsize",
          "Passes its input while it is enabled, and otherwise drops the items. A boolean on the "
          "message port enables it." + FREE, [*ONE, message("en")], ONE, [ITEM, ENABLED, ODD_VLEN],
          VALVE, Stock("blocks", "blocks_copy", 0),
          ports="Any number in, as many out; messages in on `en`", after_make=ENABLE),
    Block("selector", "Selector", "Stream Operators", "itemsize, input_index, output_index",
          "Passes one of its inputs to one of its outputs. Each other input drops as many items as "
          "that one gives." + FREE,
          [vectors("${ type }", multiplicity="${ num_inputs }"),
           *map(message, ("en", "iindex", "oindex"))],
          [vectors("${ type }", multiplicity="${ num_outputs }")],
          [ITEM, ENABLED, count("num_inputs", "Number of Inputs", "2", 3),
           count("num_outputs", "Number of Outputs", "2", 3), index("input", 0), index("output", 1),
           ODD_VLEN],
          [*VALVE, getter("input_index", "The input in use."),
           getter("output_index", "The output in use."),
           Method("set_input_index(input_index)", "Chooses another input.", (1,), "input_index",
                  stock_shifts=True),
           Method("set_output_index(output_index)", "Chooses another output.", (0,),
                  "output_index", stock_shifts=True)],
          Stock("blocks", "blocks_selector", 0),
          ports="Any number in and out; messages in on `en`, `iindex` and `oindex`",
          after_make=ENABLE),
    Block("head", "Head", "Stream Operators", "sizeof_stream_item, nitems",
          "Passes the first so many items, and then ends the stream." + FREE, ONE,
          [vectors("${ type }", optional=True)],
          [ANY_ITEM,
           Field("num_items", "Num Items", "int", "1024", 900, "num_items >= 0", "nitems"),
           ODD_VLEN],
          [Method("reset()", "Starts counting afresh."),
           setter("set_length(nitems)", "Changes the number of items.", 60, field="num_items")],
          Stock("blocks", "blocks_head", 0), ports="1 in; 1 optional out"),
    Block("mute", "Mute", "Level Controllers", "mute=False",
          "Passes its input, or zeros in its place. A boolean on the message port mutes it. "
          "Between linked blocks, only the zeros cost a launch.",
          [*TYPED, message("set_mute")], TYPED,
          [item_types("Type", "complex", "float", "int", "short", fcn=["cc", "ff", "ii", "ss"]),
           switch("mute", "Mute", dtype="raw", code="bool(${mute})").but(**OFF_LAST)],
          [getter("mute", "Whether it gives zeros."),
           setter("set_mute(mute=False)", "Says whether to give zeros.", True, field="mute")],
          Stock("blocks", "blocks_mute_xx", 0), Workload("Mute", "false"),
          ports="1 in, 1 out; messages in on `set_mute`"),
    Block("null_sink", "Null Sink", "Stream Operators", "sizeof_stream_item",
          "Drops its inputs. Those from a linked block are not downloaded.",
          [vectors("${ type }", multiplicity="${ num_inputs }")], [],
          [ANY_ITEM, ODD_VLEN, count("num_inputs", "Num Inputs", "1", 2).but(hide="part")],
          stock=Stock("blocks", "blocks_null_sink", 0), ports="Any number in"),
    Block("probe_signal", "Probe Signal", "Level Controllers", "",
          "Keeps the latest item. From a linked block, only that is downloaded.", TYPED, [],
          [PROBED], [getter("level", "The latest item.")],
          Stock("blocks", "blocks_probe_signal_x", 0), ports="1 in"),
    Block("probe_signal_v", "Probe Signal Vector", "Level Controllers", "size",
          "Keeps the latest vector. From a linked block, only that is downloaded.", ONE, [],
          [PROBED, replace(VLEN, argument="size")], [getter("level", "The latest vector.")],
          Stock("blocks", "blocks_probe_signal_vx", 0), ports="Vectors in", joint=""),
]
