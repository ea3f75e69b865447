# SPDX-License-Identifier: GPL-3.0-or-later
"""The ways in which a flowgraph can come by its blocks, for tests that hold in each of them."""

import contextlib
import os

from gnuradio import blocks, cldsp, fft, filter as filters

BY_NAME = ("by name", "by name in a shared context")
OURS = ("twins", *BY_NAME)
LINKED = ("twins", "by name in a shared context")


class _StockModules:
    def __getattr__(self, name):
        return next(getattr(each, name) for each in (filters, blocks, fft) if hasattr(each, name))


@contextlib.contextmanager
def accelerate_on_any_device():
    """As cldsp.accelerate(), but from now on all blocks move that can, whatever they gain."""
    os.environ["CLDSP_PLACE"] = "all"
    with cldsp.accelerate() as made:
        yield made


@contextlib.contextmanager
def making(way):
    """Yields something with the blocks' constructors. `way` is "stock" or one of OURS."""
    scope = {"stock": contextlib.nullcontext, "twins": accelerate_on_any_device,
             "by name": contextlib.nullcontext, "by name in a shared context": cldsp.shared_context}
    with scope[way]():
        yield cldsp if way in BY_NAME else _StockModules()


def check_ran(way, *made):
    """Fails unless the blocks worked on the device without an error, or are meant to be stock."""
    for block in made if way != "stock" else ():
        assert block.last_error() == "", block.last_error()
        assert block.stats()["calls"] > 0, f"{block.name()} did not run on the device"
