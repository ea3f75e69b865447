# SPDX-License-Identifier: GPL-3.0-or-later
"""Test cases that follow from the table of blocks."""

import ast

from gnuradio import analog, digital, gr
from gnuradio.fft import window

from table.model import REQUIRED

OWNERS = {"analog": analog, "digital": digital, "gr": gr, "window": window}


def value_of(option):
    """What a menu's option, or a trial that is written as one, stands for."""
    if not isinstance(option, str):
        return option
    if option.partition(".")[0] in OWNERS:
        return eval(option, dict(OWNERS))
    try:
        return ast.literal_eval(option)
    except (ValueError, SyntaxError):
        return option


def choices(menus):
    """Settings that between them take every option of every menu."""
    # The last options make the base, since they are the least like the blocks' own defaults.
    base = {key: options[-1] for key, options in menus.items()}
    return [base] + [{**base, key: option} for key, options in menus.items()
                     for option in options[:-1]]


def values(block):
    """The trial of each field that is not a menu."""
    return {each.key: each.trial for each in block.fields
            if not each.options and each.trial is not None}


def changes(block):
    """A new value for each of those fields that has a callback."""
    return {**{key: value for each in block.setters()
               for key, value in zip(each.field.split(), each.trial) if key in values(block)},
            **block.changes}


def arguments(block, fields, later=False):
    """The constructor's arguments in order, from the values of the editor's fields."""
    given = {name: value_of(each.value(fields) if each.value else fields[each.key])
             for name, each in block.argument_fields(later).items()}
    derived = {} if later else {name: find(fields) for name, find in block.derived.items()}
    made = {**block.defaults(later), **given, **derived}
    assert not any(each is REQUIRED for each in made.values()), made
    return made


def constructions(block):
    """arguments() for each choice of the menus that feed one."""
    menus = {each.key: each.options for each in block.argument_fields().values() if each.options}
    return [arguments(block, {**values(block), **chosen}) for chosen in choices(menus)]


def shifted(block, arguments, method):
    """The arguments of a block that is made as a setter's trial would leave it."""
    fed = {each.key: name for name, each in block.argument_fields().items()}
    names = [method.argument] if method.argument else [
        fed[key] for key in method.field.split()] or method.arguments
    assert set(names) <= set(arguments), names
    return {**arguments, **dict(zip(names, method.trial))}


def call(made, method):
    getattr(made, method.name)(*map(value_of, method.trial))
