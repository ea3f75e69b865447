# SPDX-License-Identifier: GPL-3.0-or-later
"""Blocks that read files."""

from .fields import VLEN, Field, count, item_types, port, switch, vectors
from .model import Block, Method, Stock

REPEAT = switch("repeat", "Repeat", default="True")


def amount(key: str, label: str) -> Field:
    return Field(key, label, "int", "0", rule=f"{key} >= 0")


def file_named(key: str) -> Field:
    return Field(key, "File", "file_open", rule=f"len({key}) > 0")


BLOCKS = [
    Block("file_source", "File Source", "Files",
          "itemsize, filename, repeat=False, offset=0, len=0",
          "Items from a file or a pipe. It reads on several threads, straight into the memory that "
          "goes to the device. Offset and Length count items, and a Length of 0 means all.",
          [], [vectors("${ type }")],
          [file_named("file"),
           item_types("Output Type", "complex", "float", "int", "short", "byte",
                      size=[f"gr.sizeof_{name}"
                            for name in ("gr_complex", "float", "int", "short", "char")]),
           REPEAT, VLEN, Field("begin_tag", "Add begin tag", "raw", "pmt.PMT_NIL"),
           amount("offset", "Offset"), amount("length", "Length")],
          [Method("set_begin_tag(val)", "")], Stock("blocks", "blocks_file_source"),
          ports="1 out. It also has `seek`, `open` and `close`", imports=["import pmt"],
          templates={"make": "cldsp.file_source(${type.size} * ${vlen}, ${file}, ${repeat}, "
                             "${offset}, ${length}, ${device}, ${max_batch})\n"
                             "self.${id}.set_begin_tag(${begin_tag or 'pmt.PMT_NIL'})",
                     "callbacks": ["open(${file}, ${repeat}, ${offset}, ${length})",
                                   "set_begin_tag(${begin_tag or 'pmt.PMT_NIL'})"]},
          by_hand=True),
    Block("recording_source", "Recording Source", "Files",
          'path, format="", repeat=False, start=0, count=0',
          "Complex samples at full scale 1 from a WAV, FLAC, SigMF, DADA, File Meta Sink or raw "
          "recording, with rx_rate, rx_freq and rx_time tags where the file or its name tells "
          "them.\n\n"
          "Format, such as cu8, cs16 or cf32, is only for a raw file whose name does not tell. "
          "Start and Count are in samples, and a Count of 0 means all. The outputs are the "
          "recording's first so many Channels.",
          [], [port("complex", multiplicity="${ num_channels }")],
          [file_named("path"), Field("format", "Format", "string", ""), REPEAT,
           amount("start", "Start"), amount("count", "Count"),
           count("num_channels", "Channels", "1", None).but(hide="part")],
          ports="One out for each channel: see [Recordings](recordings.md)", later="channels=[]",
          templates={"make": "cldsp.recording_source(${path}, ${format}, ${repeat}, ${start}, "
                             "${count}, ${device}, ${max_batch}, list(range(${num_channels})))"},
          by_hand=True),
]
