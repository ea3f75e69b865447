# SPDX-License-Identifier: GPL-3.0-or-later
"""The boxes and ports of a block in GNU Radio Companion. Saved flowgraphs depend on their keys."""

from dataclasses import dataclass, field, replace
from typing import Any, Callable, Optional

Entry = dict[str, Any]


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    dtype: str
    default: Optional[str] = None
    trial: Any = None  # The value that tests give it
    rule: str = ""  # What the editor demands of it, in Python
    argument: str = ""  # The constructor's argument that it feeds, if that is not `key`
    code: str = ""  # How it is passed, if not as it stands
    when_empty: str = ""  # What the constructor gets in place of an empty list
    more: Entry = field(default_factory=dict)  # Further keys of its YAML
    value: Optional[Callable[[Entry], Any]] = None  # What `code` makes of all fields' values
    untried: tuple[str, ...] = ()  # Options that the tests of all blocks leave out

    def but(self, **more: Any) -> "Field":
        return replace(self, more={**self.more, **more})

    def lacking(self, *names: str) -> "Field":
        """Options that only stock has. GRC would reset a value that a menu lacks, in silence."""
        attributes = {key: row + row[:1] * len(names)
                      for key, row in self.more.get("option_attributes", {}).items()}
        return replace(self, untried=names, rule=f"str({self.key}) not in {list(names)}").but(
            options=[*self.options, *names],
            **{"option_attributes": attributes} if attributes else {},
            option_labels=[*self.more["option_labels"],
                           *(f"{name} (only the stock block)" for name in names)])

    @property
    def options(self) -> list[str]:
        return [each for each in self.more.get("options", []) if each not in self.untried]

    @property
    def template(self) -> str:
        """A list that is left blank is an empty one."""
        is_list = (self.dtype.endswith("_vector") or self.default == "[]"
                   or isinstance(self.trial, list))
        return self.code or (f"${{{self.key} or []}}" if is_list else f"${{{self.key}}}")

    @property
    def first_template(self) -> str:
        return f"list({self.template}) or {self.when_empty}" if self.when_empty else self.template

    def entry(self) -> Entry:
        return {"id": self.key, "label": self.label, "dtype": self.dtype,
                **({} if self.default is None else {"default": self.default}), **self.more}


def count(key: str, label: str, default: Optional[str], trial: Any, argument: str = "") -> Field:
    """A whole number above zero."""
    return Field(key, label, "int", default, trial, f"{key} > 0", argument)


def menu(key: str, label: str, options: dict[str, str], dtype: str = "enum", **more: Any) -> Field:
    """`options` has a label for each stored value. The first is the default, if none is named."""
    rule = "" if dtype == "enum" else f"{key} not in (None, '')"  # These can be typed over.
    return replace(Field(key, label, dtype, next(iter(options)), rule=rule), **more).but(
        options=list(options), option_labels=list(options.values()))


def switch(key: str, label: str, no: str = "No", yes: str = "Yes", **more: Any) -> Field:
    return menu(key, label, {"False": no, "True": yes}, **more)


def plain_menu(key: str, label: str, *options: str, **more: Any) -> Field:
    return menu(key, label, {each: each for each in options}, **more)


def types(label: str, options: dict[str, str], **attributes: list[str]) -> Field:
    """The menu of a block's types. The attribute `fcn` has the suffixes of their classes."""
    return menu("type", label, options).but(
        **{"option_attributes": attributes} if attributes else {}, hide="part")


def item_types(label: str, *names: str, **attributes: list[str]) -> Field:
    return types(label, {name: name for name in names}, **attributes)


def port(dtype: str, **more: Any) -> Entry:
    return {"domain": "stream", "dtype": dtype, **more}


def vectors(dtype: str, **more: Any) -> Entry:
    return port(dtype, vlen="${ vlen }", **more)


def message(key: str, **more: Any) -> Entry:
    return {"domain": "message", "id": key, "optional": True, **more}


C, F, TYPED = [port("complex")], [port("float")], [port("${ type }")]

VLEN = count("vlen", "Vector Length", "1", 2).but(hide="${ 'part' if vlen == 1 else 'none' }")
CHANNELS = count("channels", "Channels", "1", 1).but(
    hide="${ 'part' if channels == 1 else 'none' }")
EACH_CHANNEL = [port("${ type }", vlen="${ channels }")]
NUM_INPUTS = count("num_inputs", "Num Inputs", "2", 3).but(hide="part")
DECIMATION = count("decim", "Decimation", "1", 2, "decimation")
SAMPLE_RATE = Field("samp_rate", "Sample Rate", "real", "samp_rate", 1000, "samp_rate > 0")
FFT_SIZE = count("fft_size", "FFT Size", "1024", 16)

FIRDES = "from gnuradio.filter import firdes"
WINDOWS = "from gnuradio.fft import window"
