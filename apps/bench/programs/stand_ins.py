# SPDX-License-Identifier: GPL-3.0-or-later
"""Puts files and null sinks in the place of a program's radios, sound, displays and sockets."""

import importlib
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import pmt
from gnuradio import blocks, gr

from .job import Job

_DISPLAYS = "sink", "freq_sink", "time_sink", "waterfall_sink"
_COMPLEX = gr.sizeof_gr_complex


class _HostSink(blocks.null_sink):  # type: ignore[misc]
    """It needs its items, as the display or the sound card does. A subclass has no twin."""


class _Device(gr.hier_block2):  # type: ignore[misc]
    """A hierarchical block that accepts and ignores the settings of a radio or a display."""

    def __init__(self, name: str, item_size: int, inputs: int, outputs: int) -> None:
        super().__init__(name, *(gr.io_signature(ports, ports, item_size if ports else 0)
                                 for ports in (inputs, outputs)))

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)
        except AttributeError:
            if not name.startswith(("set_", "enable_", "disable_")):
                raise
        return lambda *_: None

    def qwidget(self) -> int:
        self.widget = importlib.import_module("PyQt5.QtWidgets").QWidget()
        return int(importlib.import_module("PyQt5.sip").unwrapinstance(self.widget))


class _Socket(gr.basic_block):  # type: ignore[misc]
    """Appends each datagram to a file."""

    def __init__(self, *_: Any) -> None:
        super().__init__("socket", None, None)
        self.message_port_register_in(pmt.intern("pdus"))
        self.message_port_register_out(pmt.intern("pdus"))
        self.set_msg_handler(pmt.intern("pdus"), self.append)

    def append(self, pdu: Any) -> None:
        with open("socket", "ab") as file:
            file.write(bytes(pmt.u8vector_elements(pmt.cdr(pdu))))


class StandIns:
    """Replaces the constructors that the job's script names, and keeps the blocks to watch."""

    def __init__(self, job: Job, script_text: str) -> None:
        self.job = job
        self.throttles: list[tuple[Any, float]] = []  # Each with its rate
        self.outputs: list[Any] = []  # The blocks at the ends of the program's output streams
        self.samples: Callable[[], float]  # How many have passed the radio
        self._made: list[Any] = []  # A Python block must outlive the script's reference to it.
        self._file_source, self._file_sink = blocks.file_source, blocks.file_sink
        self._throttle = blocks.throttle

        makers: dict[str, Callable[..., Any]] = {
            "gnuradio.blocks.file_source": lambda size, *_: self._source(size),
            "gnuradio.blocks.file_sink": lambda size, *_: self._sink("file", size),
            "gnuradio.blocks.tag_debug": lambda size, *_: self._sink("tag_debug", size),
            "gnuradio.blocks.throttle": lambda size, *_: self._own_throttle(size),
            "gnuradio.soapy.sink": lambda *_: self._sink("radio", _COMPLEX),
            "gnuradio.audio.sink": lambda *_: self._sink("audio", 4, job.audio_channels),
            "gnuradio.network.socket_pdu": _Socket,
            "gnuradio.qtgui.const_sink_c": partial(self._display, "const_sink_c"),
            **{f"gnuradio.qtgui.{name}_{letter}": partial(self._display, f"{name}_{letter}")
               for name in _DISPLAYS for letter in "cf"},
            **dict.fromkeys(("gnuradio.soapy.source", "gnuradio.uhd.usrp_source", "osmosdr.source"),
                            lambda *_, **__: self._source(_COMPLEX)),
        }
        # Importing a module that the script does not use would delay its first sample.
        used = {"blocks", *re.findall(r"(\w+)\.\w+\(", script_text)}
        for name, make in makers.items():
            if name.split(".")[-2] in used:
                setattr(*_locate(name), partial(self._keep, self._made, make))
        if job.last_block:
            module, name = _locate(job.last_block)
            setattr(module, name, partial(self._keep, self.outputs, getattr(module, name)))

    @staticmethod
    def _keep(kept: list[Any], make: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        kept.append(make(*arguments, **keywords))
        return kept[-1]

    def _pacer(self, place: str, item_size: int) -> list[Any]:
        """A throttle if one belongs here. Like a radio, it passes at most 10 ms at a time."""
        if (self.job.mode, self.job.pace) != ("paced", place):
            return []
        rate = self.job.rate * _items_a_sample(item_size)
        throttle = self._throttle(item_size, rate)
        throttle.set_max_noutput_items(int(rate / 100))
        self.throttles.append((throttle, rate))
        return [throttle]

    def _source(self, item_size: int) -> _Device:
        device = _Device("source", item_size, 0, 1)
        chain = [self._file_source(item_size, self.job.signal, self.job.mode != "once"),
                 *self._pacer("source", item_size)]
        device.connect(*chain, device)
        if self.job.pace == "source":
            self.samples = lambda: float(chain[-1].nitems_written(0) / _items_a_sample(item_size))
        return device

    def _sink(self, kind: str, item_size: int, inputs: int = 1) -> _Device:
        device = _Device(kind, item_size, inputs, 0)
        for port in range(inputs):
            if (self.job.mode, self.job.output) == ("once", kind):
                end = self._file_sink(item_size, f"{kind}.{len(self.outputs)}")
                end.set_unbuffered(True)
            else:
                end = _HostSink(item_size)
            self._made.append(end)
            if kind == self.job.output:
                self.outputs.append(end)
            pacer = self._pacer("sink", item_size) if kind == "radio" else []
            device.connect((device, port), *pacer, end)
        if kind == "radio":
            self.samples = lambda: float(end.nitems_read(0))
        return device

    def _display(self, kind: str, *arguments: Any) -> _Device:
        # All but the general-purpose display end with the number of inputs and the parent widget.
        inputs = 1 if kind.startswith("sink") else arguments[-2]
        return self._sink(kind, _COMPLEX if kind.endswith("c") else gr.sizeof_float, inputs)

    def _own_throttle(self, item_size: int) -> Any:
        if self.job.mode == "paced":
            block = self._throttle(item_size, self.job.rate)
            self.throttles.append((block, self.job.rate))
        else:
            block = blocks.copy(item_size)
        self.samples = lambda: float(block.nitems_written(0))
        return block


def _items_a_sample(item_size: int) -> int:
    """A file of short integers has I and Q as separate items."""
    return 2 if item_size == gr.sizeof_short else 1


def _locate(dotted_name: str) -> tuple[Any, str]:
    module, _, name = dotted_name.rpartition(".")
    return importlib.import_module(module), name
