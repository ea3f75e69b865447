# SPDX-License-Identifier: GPL-3.0-or-later
"""Test cases that follow from the table of blocks."""

import ast

from gnuradio import analog

from table.model import REQUIRED


def value_of(option):
    """What a menu's option, or a trial that is written as one, stands for."""
    if not isinstance(option, str):
        return option
    if option.startswith("analog."):
        return getattr(analog, option.removeprefix("analog."))
    try:
        return ast.literal_eval(option)
    except ValueError:
        return option


def choices(menus):
    """Settings that between them take every option of every menu."""
    # The last options make the base, since they are the least like the blocks' own defaults.
    base = {key: options[-1] for key, options in menus.items()}
    return [base] + [{**base, key: option} for key, options in menus.items()
                     for option in options[:-1]]


def values(block):
    """The trial of each field that is not a menu."""
    return {each.key: each.trial for each in block.fields if not each.options}


def changes(block):
    """A new value for each of those fields that has a callback."""
    return {**block.changes, **{each.field: each.trial[0] for each in block.setters()
                                if each.field in values(block)}}


def arguments(block, fields):
    """The constructor's arguments in order, from the values of the editor's fields."""
    given = {name: value_of(fields[each.key]) for name, each in block.argument_fields().items()}
    made = {**block.defaults(), **given}
    assert not any(each is REQUIRED for each in made.values()), made
    return made


def constructions(block):
    """arguments() for each choice of the menus that feed one."""
    menus = {each.key: each.options for each in block.argument_fields().values() if each.options}
    return [arguments(block, {**values(block), **chosen}) for chosen in choices(menus)]


def call(made, method):
    getattr(made, method.name)(*map(value_of, method.trial))
