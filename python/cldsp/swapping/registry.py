# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp.register_twin()

Classes are changed in place, so it does not matter who imported them, or when. Their blocks stay
what they were. The wrappers only note how each was made, and pass calls on to a twin once there is
one.
"""

import functools
import inspect
import weakref
from typing import Any, Callable, Optional

from gnuradio import gr

from ..cldsp_python import _placing
from . import notes
from .candidates import SETTERS, Candidate, Twin

open_scopes: list[Any] = []  # What each accelerate() asks for, as a _placing.scope
twins: dict[type, Twin] = {}

_KEY = "_cldsp_candidate"
_NOT_FOR_TWINS = ("set_block_alias", "set_detail", "work", "general_work", "forecast", "start",
                  "stop", "check_topology")
_wrapped: set[tuple[type, str]] = set()


def register_twin(stock_class: type, make_twin: Callable[..., Any]) -> None:
    """Gives the blocks of `stock_class` a twin under accelerate() and cldsp-run.

    `make_twin` takes the constructor's arguments, and returns one of our blocks or a list of them
    in a chain. It is called when a flowgraph starts, on any thread, and only if the block moves.
    """
    block_classes = gr.gr_python.basic_block, gr.hier_block2, gr.gateway.gateway_block
    if not isinstance(stock_class, type) or not issubclass(stock_class, block_classes):
        raise TypeError(f"cldsp.register_twin: {stock_class!r} is not a class of GNU Radio blocks")
    if not callable(make_twin):
        raise TypeError(f"cldsp.register_twin: make_twin is {make_twin!r}, which cannot be called")
    register(stock_class, Twin(stock_class.__name__, make_twin, _placing.twin_cost()))


def register(stock_class: Any, twin: Twin) -> None:
    if stock_class not in twins:
        after_construction(stock_class, functools.partial(_note_candidate, stock_class))
        if twin.speaker is None:
            watch_methods(stock_class)
    twins[stock_class] = twin


def share_scope() -> None:
    """Blocks that C++ makes are seen too, if the library of stand-ins has been loaded."""
    _placing.set_compiled_scope(open_scopes[-1] if open_scopes else None)


def forget_all() -> None:
    """Python never frees GNU Radio's classes, and so nothing that their wrappers know."""
    open_scopes.clear()
    share_scope()
    twins.clear()
    notes.forget_all()


def after_construction(stock_class: Any, note: Callable[..., None]) -> None:
    """While an acceleration is open, `note` gets each new block and its constructor's arguments."""
    original = stock_class.__init__

    @functools.wraps(original)
    def __init__(self: Any, /, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        if open_scopes:
            note(self, *args, **kwargs)

    stock_class.__init__ = __init__


def _note_candidate(stock_class: type, block: Any, /, *args: Any, **kwargs: Any) -> None:
    candidate = Candidate(block, twins[stock_class], open_scopes[-1], (args, kwargs))
    if type(block) is not stock_class:
        candidate.stock.give_way(f"its class is {type(block).__name__}, a subclass")
    members = candidate.stock.member_ids()
    for each in members:
        _placing.leave_stock(each, "Python has a twin for it")
    found = notes.make(block, *members)
    if isinstance(block, gr.gateway.gateway_block):
        # Its arguments may lead back to it, and only Python can free such a cycle.
        vars(block)[_KEY] = candidate
        found.candidate = weakref.ref(candidate)
    else:
        found.candidate = lambda: candidate


def _candidate_of(block_id: Optional[int]) -> Optional[Candidate]:
    found = notes.find(block_id)
    return found.candidate() if found else None


def _passed_on(name: str, method: Callable[..., Any], block: Any, /, *args: Any,
               **kwargs: Any) -> Any:
    block_id = notes.id_of(block)
    candidate = _candidate_of(block_id)
    if candidate is None:
        return method(block, *args, **kwargs)
    is_own = block_id == candidate.own_id or candidate.twin.speaker is not None
    return candidate.call(block, name, method, (args, kwargs), is_own)


def _wrap(owner: type, name: str) -> None:
    method = getattr(owner, name)

    @functools.wraps(method)
    def wrapper(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        return _passed_on(name, method, self, *args, **kwargs)

    setattr(owner, name, wrapper)


def watch_methods(stock_class: Any) -> None:
    """Of GNU Radio's base classes only the setters are watched. Their counts follow the twin's."""
    for owner in stock_class.__mro__[:-1]:
        is_base = owner.__module__.startswith("gnuradio.gr.")
        for name, member in list(vars(owner).items()):
            is_method = inspect.isfunction(member) or type(member).__name__ == "instancemethod"
            if (is_method and (owner, name) not in _wrapped and name not in _NOT_FOR_TWINS
                    and (name.startswith(SETTERS) if is_base else not name.startswith("_"))):
                _wrapped.add((owner, name))
                _wrap(owner, name)
    if issubclass(stock_class, gr.gr_python.basic_block):
        stock_class.__getattr__ = _twins_own
    else:
        watch_methods(gr.gr_python.block)
        _watch_attributes(stock_class)


def _twins_own(block: Any, name: str) -> Any:
    """Such as stats(), while the block has a twin."""
    is_public = not name.startswith("_") and name != "to_basic_block"
    candidate = _candidate_of(notes.id_of(block)) if is_public else None
    if found := candidate and candidate.live_method(name):
        return found
    raise AttributeError(f"{type(block).__name__!r} object has no attribute {name!r}")


def _watch_attributes(stock_class: Any) -> None:
    """GRC changes a Python block by assigning to it. For its twin, `x = 1` is `set_x(1)`."""
    original = stock_class.__setattr__

    def __setattr__(self: Any, name: str, value: Any) -> None:
        _passed_on(f"set_{name}", lambda block, given: original(block, name, given), self, value)

    stock_class.__setattr__ = __setattr__
