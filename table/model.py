# SPDX-License-Identifier: GPL-3.0-or-later
"""What a row of the table says about a block."""

import ast
from dataclasses import dataclass, field
from typing import Any, Callable, Optional

from .fields import Entry, Field

REQUIRED = object()  # In place of an argument's default
MANY_CHANNELS = "channels=1"
ROUGH = 2e-4  # Stock takes angles from a table.


@dataclass(frozen=True)
class Method:
    call: str  # Its name and its arguments' names, as in "set_k(k)"
    doc: str
    trial: tuple[Any, ...] = ()  # What tests call a setter with
    field: str = ""  # The keys of the fields that call a setter while the flowgraph runs
    # Stock's setter shifts the stream, so ours is compared with a stock block made with the value.
    stock_shifts: bool = False
    argument: str = ""  # The constructor's argument for that, if the field and its name do not say
    fixed: bool = False  # A setter that takes only the value that it has
    by_hand: bool = False  # Its binding is in python/bindings.
    reads: bool = False  # A getter of numbers that are the same as stock's

    @property
    def name(self) -> str:
        return self.call.partition("(")[0]

    @property
    def arguments(self) -> list[str]:
        return self.call.partition("(")[2].rstrip(")").replace(",", " ").split()


@dataclass(frozen=True)
class Stock:
    """What a block is a twin of. The class has our name; GRC's block has our fields' keys."""

    module: str  # Under gnuradio. Empty where only the editor has the block.
    grc_id: str  # Empty where the editor has no usable entry for the class
    tolerance: float = 2e-5  # Of full scale
    tail: int = 0  # How many more outputs either may give: see "Differences from stock"
    loses_tags: bool = False  # Now and then, as it passes items on before their tags
    own_tags: bool = False  # Its tags are not quite stock's, and a test of its own says how.
    crashes_on_nan: bool = False  # It makes an index of one.
    random: bool = False  # Only its statistics are stock's.
    remark: str = ""  # What the report of cldsp-run says of it when it moves


@dataclass(frozen=True)
class Workload:
    """A twin's row in test-clenabled and cldsp-bench, where it needs no C++ of its own."""

    title: str
    arguments: str = ""  # Of both make()s, in C++
    stock_header: str = ""  # If it is not named as ours is
    sample_bytes: int = 0  # If they are not the usual for its input's type
    newer_arguments: str = ""  # The rest of ours, which not every GNU Radio's stock block takes


@dataclass(frozen=True)
class Block:
    """A block in all its types: one entry in the editor, one header, and a class for each type."""

    name: str
    label: str
    category: str
    signature: Optional[str]  # In Python, without device and max_batch. None if it has no class.
    doc: str
    inputs: list[Entry]
    outputs: list[Entry]
    fields: list[Field] = field(default_factory=list)
    methods: list[Method] = field(default_factory=list)
    stock: Optional[Stock] = None
    workload: Optional[Workload] = None
    ports: str = "1 in, 1 out"  # In the manual's words
    header: str = ""  # If it is not `name`
    later: str = ""  # Arguments of our own, after device and max_batch
    renamed: dict[str, Entry] = field(default_factory=dict)  # A class's own names for arguments
    joint: str = "_"  # Between its name and a type's suffix

    # For the editor
    editor_doc: str = ""  # If `doc` would not do, as it names arguments and not fields
    imports: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)  # On several fields
    templates: Entry = field(default_factory=dict)  # In place of those that follow from the fields
    after_make: str = ""

    # For tests
    changes: Entry = field(default_factory=dict)  # New values for the callbacks in `templates`
    other_paths: list[Entry] = field(default_factory=list)  # Arguments that lead to other kernels
    derived: dict[str, Callable[[Entry], Any]] = field(default_factory=dict)  # Fed by no field
    retunes: bool = False  # A setter keeps the old phase, which a new block does not have.

    on_device: bool = True
    by_hand: bool = False  # Its binding is in python/bindings, and its cases are in the tests.

    @property
    def grc_id(self) -> str:
        return f"cldsp_{self.name}"

    def field_named(self, key: str) -> Field:
        return next(each for each in self.fields if each.key == key)

    def classes(self) -> dict[str, dict[str, str]]:
        """Each class's name, and what `type` and its attributes are for that class."""
        if self.signature is None:
            return {}
        menu = self.class_menu()
        if menu is None:
            return {self.name: {}}
        attributes = menu.more["option_attributes"]
        return {f"{self.name}{self.joint}{attributes['fcn'][index]}":
                {menu.key: option,
                 **{f"{menu.key}.{key}": row[index] for key, row in attributes.items()}}
                for index, option in enumerate(menu.options)}

    def class_menu(self) -> Optional[Field]:
        return next((each for each in self.fields
                     if "fcn" in each.more.get("option_attributes", {})), None)

    def defaults(self, later: bool = False) -> Entry:
        """The arguments before device, or the `later` ones, with their defaults or REQUIRED."""
        function = ast.parse(f"def make({self.later if later else self.signature}): ...").body[0]
        assert isinstance(function, ast.FunctionDef)
        names = [each.arg for each in function.args.args]
        values = [ast.literal_eval(each) for each in function.args.defaults]
        return dict(zip(names, [REQUIRED] * (len(names) - len(values)) + values))

    def argument_fields(self, later: bool = False) -> dict[str, Field]:
        """The field that feeds each argument, for those that have one."""
        fed = {each.argument or each.key: each for each in self.fields}
        return {name: fed[name] for name in self.defaults(later) if name in fed}

    def setters(self) -> list[Method]:
        return [each for each in self.methods
                if each.trial or (self.by_hand and each.name.startswith("set_"))]


def dtype_of(port: Entry, type_values: dict[str, str]) -> str:
    """A port's type in one of a block's classes()."""
    dtype: str = port["dtype"]
    return type_values.get(dtype.strip("${ }"), dtype)


def getter(name: str, doc: str) -> Method:
    return Method(f"{name}()", doc, reads=True)


def setter(call: str, doc: str, *trial: Any, field: str = "", stock_shifts: bool = False) -> Method:
    return Method(call, doc, trial, field, stock_shifts)


def fixed_rate(what: str, verb: str) -> list[Method]:
    return [getter(what, f"The factor that the rate is {verb} by."),
            Method(f"set_{what}({what})", "Refuses any but the one that it has.", fixed=True)]


DECIMATOR = fixed_rate("decimation", "divided")
INTERPOLATOR = fixed_rate("interpolation", "multiplied")
NTHREADS = [getter("nthreads", "The value last set, which has no effect."),
            setter("set_nthreads(n)", "Has no effect.", 2)]
