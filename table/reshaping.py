# SPDX-License-Identifier: GPL-3.0-or-later
"""Blocks that only move items, of any size."""

from dataclasses import replace
from typing import Optional

from .fields import VLEN, Entry, Field, count, item_types, menu, message, port, vectors
from .model import (DECIMATOR, INTERPOLATOR, Block, Method, Stock, Workload, getter, setter)

SIZES = {"complex": 8, "float": 4, "int": 4, "short": 2, "byte": 1}
ITEM = replace(item_types("IO Type", *SIZES, size=list(map(str, SIZES.values()))),
               argument="itemsize", code="${type.size} * ${vlen}",
               value=lambda fields: SIZES[fields["type"]] * fields["vlen"])
ODD_VLEN = replace(VLEN, trial=3)
ITEMS = count("num_items", "Num Items", "2", 5, "nitems_per_block")
STREAMS = count("num_streams", "Num Streams", "2", 3, "nstreams")
BLOCK_SIZE = count("blocksize", "Block Size", "1", 2).but(hide="part")
PORTS = count("num_ports", "Num Ports", "1", 2).but(hide="part")

ONE = [vectors("${ type }")]
EACH_STREAM = [vectors("${ type }", multiplicity="${ num_streams }")]
EACH_PORT = vectors("${ type }", multiplicity="${ num_ports }")
FREE = " Between linked blocks it costs no launch."


def joined(factor: str) -> list[Entry]:
    return [port("${ type }", vlen=f"${{ vlen * {factor} }}")]


def moving(name: str, label: str, signature: str, doc: str, inputs: list[Entry],
           outputs: list[Entry], fields: list[Field], arguments: str, ports: str = "1 in, 1 out",
           methods: Optional[list[Method]] = None) -> Block:
    """`arguments` are the benchmark's, after the item size."""
    return Block(name, label, "Stream Operators", f"itemsize, {signature}", doc, inputs, outputs,
                 [ITEM, *fields, ODD_VLEN], methods or [],
                 Stock("blocks", f"blocks_{name}", 0, loses_tags=name == "deinterleave"),
                 Workload(label.capitalize(), f"8, {arguments}"), ports)


BLOCKS = [
    moving("stream_to_vector", "Stream to Vector", "nitems_per_block",
           "Joins so many items into one." + FREE, ONE, joined("num_items"), [ITEMS], "1024",
           methods=DECIMATOR),
    moving("vector_to_stream", "Vector to Stream", "nitems_per_block",
           "Cuts each item into so many." + FREE, joined("num_items"), ONE, [ITEMS], "1024",
           methods=INTERPOLATOR),
    moving("streams_to_vector", "Streams to Vector", "nstreams",
           "Joins an item of each input into one.", EACH_STREAM, joined("num_streams"), [STREAMS],
           "2", "`nstreams` in, 1 out"),
    moving("streams_to_stream", "Streams to Stream", "nstreams",
           "Takes items from the inputs in turn.", EACH_STREAM, ONE, [STREAMS], "2",
           "`nstreams` in, 1 out", INTERPOLATOR),
    moving("vector_to_streams", "Vector to Streams", "nstreams",
           "Cuts each item into one for each output.", joined("num_streams"), EACH_STREAM,
           [STREAMS], "2", "1 in, `nstreams` out"),
    moving("stream_to_streams", "Stream to Streams", "nstreams",
           "Gives items to the outputs in turn.", ONE, EACH_STREAM, [STREAMS], "2",
           "1 in, `nstreams` out", DECIMATOR),
    moving("interleave", "Interleave", "blocksize=1",
           "Takes a block of items from each input in turn.", EACH_STREAM, ONE,
           [STREAMS, BLOCK_SIZE], "4", "Any number in, 1 out"),
    moving("deinterleave", "Deinterleave", "blocksize=1",
           "Gives a block of items to each output in turn.", ONE, EACH_STREAM,
           [STREAMS, BLOCK_SIZE], "4", "1 in, any number out"),
    moving("delay", "Delay", "delay",
           "Puts zeros ahead of each stream. A longer delay while running adds zeros, and a "
           "shorter one drops items. A number on the message port sets it.",
           [EACH_PORT, message("dly")], [EACH_PORT],
           [Field("delay", "Delay", "int", "0", 5, "delay >= 0"), PORTS], "100",
           "Any number in, as many out; messages in on `dly`",
           [getter("dly", "The delay, in items."),
            setter("set_dly(d)", "Changes the delay.", 9, field="delay", stock_shifts=True)]),
    moving("skiphead", "Skip Head", "nitems_to_skip", "Drops the first items.", ONE, ONE,
           [Field("num_items", "Num Items", "int", "1024", 20, "num_items >= 0", "nitems_to_skip")],
           "100"),
    moving("keep_one_in_n", "Keep 1 in N", "n", "Keeps the last of every n items.", ONE, ONE,
           [count("n", "N", "1", 3)], "10",
           methods=[setter("set_n(n)", "Changes n, and starts counting afresh.", 7, field="n")]),
    replace(
        moving("keep_m_in_n", "Keep M in N", "m, n, offset",
               "Keeps m of every n items, from the offset on. If those pass the end of the n, the "
               "rest are its first ones.", ONE, ONE, [], "3, 8, 2",
               methods=[setter("set_m(m)", "Changes m.", 4, field="m"),
                        setter("set_n(n)", "Changes n.", 9, field="n"),
                        setter("set_offset(offset)", "Changes the offset.", 1, field="offset")]),
        fields=[ITEM, count("m", "M", "1", 3), count("n", "N", "2", 5),
                Field("offset", "Offset", "int", "0", 3, "0 <= offset < n"),
                replace(VLEN, trial=1)], rules=["m <= n"]),
    moving("repeat", "Repeat", "repeat",
           "Gives each item so many times. A pair on the message port sets how many.",
           [*ONE, message("interpolation")], ONE,
           [count("interp", "Interpolation", "1", 3, "repeat")], "4",
           "1 in, 1 out; messages in on `interpolation`",
           [INTERPOLATOR[0], setter("set_interpolation(interp)", "Changes how many times.", 11,
                                    field="interp", stock_shifts=True)]),
    Block("swap_iq", "Swap IQ", "Type Converters", "datatype, datasize",
          "Exchanges I and Q. datatype and datasize are 1 and 8 for complex items, 2 and 2 for "
          "interleaved shorts, or 3 and 1 for interleaved bytes.",
          [port("${ datatype }")], [port("${ datatype }")],
          [replace(menu("datatype", "Input Type", {each: each for each in
                                                   ("complex", "short", "byte")}),
                   code="${datatype.datatype}, datasize=${datatype.datasize}",
                   value=lambda fields: {8: 1, 2: 2, 1: 3}[SIZES[fields["datatype"]]])
           .but(option_attributes={"datatype": ["1", "2", "3"], "datasize": ["8", "2", "1"]})],
          stock=Stock("blocks", "", 0),  # The ports of its entry in the editor have no type.
          workload=Workload("Swap I and Q", "1, 8", "correctiq_swapiq"),
          editor_doc="Exchanges I and Q.",
          derived={"datasize": lambda fields: SIZES[fields["datatype"]]}),
]
