# SPDX-License-Identifier: GPL-3.0-or-later
"""Twins that pass for stock blocks, and give way to them where they would fall short."""

import copy
import functools
import inspect
import os
import threading
from typing import Any, Callable, Optional

import numpy as np

from .wiring import Wiring

_SETTERS = ("set_", "unset_", "declare_", "open", "seek")
_FOR_A_PORT = ("set_max_output_buffer", "set_min_output_buffer", "declare_sample_delay")


def frozen(value: Any) -> Any:
    """A copy of any list or array in it, which the script may go on to change."""
    if type(value) in (list, tuple):
        return type(value)(map(frozen, value))
    if isinstance(value, dict):
        return {key: frozen(each) for key, each in value.items()}
    return copy.copy(value) if isinstance(value, (np.ndarray, list, bytearray)) else value


class Swap:
    """What it takes to put the stock block in a twin's place after all."""

    def __init__(self, name: str, make_stock: Callable[[], Any]) -> None:
        self.name = name
        self.process = os.getpid()
        self.stock: Any = None
        self.reason = ""
        self._make_stock = make_stock
        self._calls: dict[Any, tuple[str, tuple[Any, ...], dict[str, Any]]] = {}

    def call(self, twin: Any, method: str, /, *args: Any, **kwargs: Any) -> Any:
        if self.stock is not None:
            return getattr(self.stock, method)(*args, **kwargs)
        try:
            result = object.__getattribute__(twin, method)(*args, **kwargs)
        except (ValueError, TypeError, RuntimeError, AttributeError) as error:
            refusal = str(error)
        else:
            key = (object() if method == "seek" and args[1:] != (os.SEEK_SET,) else
                   (method, *args[:-1]) if method in _FOR_A_PORT else method)
            self._calls.pop(key, None)  # The order of the last calls matters.
            self._calls[key] = method, frozen(args), frozen(kwargs)
            return result
        stock = self.replica()
        result = getattr(stock, method)(*args, **kwargs)  # If it refuses too, the twin stays.
        graphs = Wiring.started_with(twin)
        if not graphs or threading.current_thread() is threading.main_thread():
            self._rewire(graphs, twin, refusal, stock)
        else:  # A block's own thread cannot wait for the flowgraph to pause.
            threading.Thread(target=self._rewire, args=(graphs, twin, refusal, stock)).start()
        return result

    def retreat(self, twin: Any, reason: str, stock: Any = None) -> None:
        """Its flowgraph must be locked, or not running."""
        if self.stock is not None:
            return
        stock = self.replica() if stock is None else stock
        wires = [(wiring, wire) for wiring in list(Wiring.every) for wire in wiring.touching(twin)]
        for wiring, wire in wires:
            wiring.apply(wire, False)
        if twin.alias_set():  # Two blocks cannot have one.
            alias = twin.alias()
            object.__getattribute__(twin, "set_block_alias")(f"{twin.symbol_name()} (twin)")
            stock.set_block_alias(alias)
        self.stock, self.reason = stock, reason
        for wiring, wire in wires:
            wiring.apply(wire, True)

    def _rewire(self, graphs: list[Any], twin: Any, reason: str, stock: Any) -> None:
        for graph in graphs:
            graph.lock()
        try:
            self.retreat(twin, reason, stock)
        finally:
            for graph in graphs:
                graph.unlock()

    def replica(self) -> Any:
        stock = self._make_stock()
        for method, args, kwargs in self._calls.values():
            if method != "set_block_alias":
                getattr(stock, method)(*args, **kwargs)
        return stock


@functools.cache
def _stand_in(twin_class: type, stock_class: type) -> type:
    def attribute(self: Any, name: str) -> Any:
        if name == "__class__":  # isinstance() asks this too.
            return stock_class
        swap = object.__getattribute__(self, "_swap")
        is_own = name in ("_swap", "__dict__")
        if swap.stock is not None and not is_own and hasattr(swap.stock, name):
            return getattr(swap.stock, name)
        found = object.__getattribute__(self, name)
        if name.startswith(_SETTERS):
            return functools.partial(swap.call, self, name)
        if name.startswith("_") or not callable(found) or swap.stock is not None:
            return found
        # A method that is kept for later must follow if the twin gives way.
        return lambda *args, **kwargs: getattr(swap.stock, name, found)(*args, **kwargs)

    def lacking(self: Any, name: str) -> Any:
        """Such as a constant of stock's class, or a method that a later GNU Radio has."""
        found = getattr(stock_class, name)
        if inspect.isroutine(found) and not name.startswith("_"):
            return functools.partial(self._swap.call, self, name)
        return found.__get__(self._swap.replica()) if isinstance(found, property) else found

    return type(twin_class.__name__, (twin_class,),
                {"__getattribute__": attribute, "__getattr__": lacking,
                 "__module__": twin_class.__module__})


def make(twin_class: type, stock_class: type, swap: Swap, *args: Any, **kwargs: Any) -> Any:
    made = _stand_in(twin_class, stock_class)(*args, **kwargs)
    made._swap = swap
    return made


def swap_of(block: Any) -> Optional[Swap]:
    found = getattr(block, "__dict__", {}).get("_swap")
    return found if isinstance(found, Swap) else None


def is_twin(block: Any) -> bool:
    """Whether it is a stand-in that has not given way."""
    swap = swap_of(block)
    return swap is not None and swap.stock is None
