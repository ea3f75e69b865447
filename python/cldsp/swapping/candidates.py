# SPDX-License-Identifier: GPL-3.0-or-later
"""A stock block that could have a twin: how it was made, and what has been set on it since."""

import copy
import numbers
import threading
from dataclasses import dataclass
from typing import Any, Callable, Optional, Union

import numpy as np

from .. import cldsp_python as ours
from ..cldsp_python import _placing
from . import notes

SETTERS = ("set_", "unset_", "declare_")
_FOR_A_PORT = ("set_max_output_buffer", "set_min_output_buffer", "declare_sample_delay")
_REFUSALS = (ValueError, TypeError, RuntimeError, AttributeError, MemoryError)

Arguments = tuple[tuple[Any, ...], dict[str, Any]]


def frozen(value: Any) -> Any:
    """A copy of any list or array in it, which the script may go on to change."""
    if type(value) in (list, tuple):
        are_numbers = len(value) > 8 and isinstance(value[0], numbers.Number)
        return type(value)(value if are_numbers else map(frozen, value))
    if isinstance(value, dict):
        return {key: frozen(each) for key, each in value.items()}
    return copy.copy(value) if isinstance(value, (np.ndarray, list, bytearray)) else value


def _as_given(block: Any, given: Arguments) -> Arguments:
    return frozen(given[0]), frozen(given[1])


@dataclass(frozen=True)
class Twin:
    """How the blocks of one class get their twins."""

    kind: str
    make: Callable[..., Any]
    cost: Any
    remark: str = ""
    # The arguments of `make`, from a block that has just been made and its constructor's
    arguments: Callable[[Any, Arguments], Arguments] = _as_given
    # The taps that one output takes, or 0 if the block's history tells, and a sum over them
    taps: Callable[[Any], tuple[float, float]] = lambda block: (0, 0)
    # The member of a hierarchical block whose methods are the twin's
    speaker: Optional[Callable[[Any], Any]] = None


class Candidate:
    """Each change goes to the stock block first, so that block can always take the work back."""

    def __init__(self, block: Any, twin: Twin, scope: Any, given: Arguments) -> None:
        self.twin, self.scope = twin, scope
        self.stock = _placing.substitution(notes.plain(block), scope.require_device)
        self.own_id = notes.id_of(block)
        self.replan: Callable[[], None] = lambda: None  # Has its flowgraph placed again
        self._arguments = twin.arguments(block, given)
        self._taps = twin.taps(twin.speaker(block) if twin.speaker else block)
        self._changes = _placing.setter_log()
        self._chain: list[Any] = []
        self._lock = threading.RLock()
        self._in_call = False
        self._call_has_changed = False

    def offer(self, objection: str) -> Any:
        return _placing.twin_offer(self.stock, self.scope.device, self.twin.kind, self.twin.cost,
                                   *self._taps, objection, self.twin.remark, self._make)

    def live_method(self, name: str) -> Any:
        """The twin's, if one is in use and just one of its blocks has it."""
        if not self.stock.uses_twin():
            self._chain = []
        return _method_of(self._chain, name)

    def call(self, block: Any, name: str, method: Callable[..., Any], given: Arguments,
             is_own: bool) -> Any:
        """Calls a method of the stock block, or if not `is_own` of a block inside it."""
        if self.stock.stays_stock():
            return method(block, *given[0], **given[1])
        is_setter = name.startswith(SETTERS) or name in ("seek", "squelch_enable")
        with self._lock:
            if self._in_call:  # The outer call stands for this one.
                self._call_has_changed |= is_setter
                return method(block, *given[0], **given[1])
            if is_setter:
                self.stock.catch_up()
            self._in_call, self._call_has_changed = True, is_setter
            try:
                result = method(block, *given[0], **given[1])
                self._call_has_changed |= result is None and not name.startswith("print_")
                if self._call_has_changed and not self._chain:
                    taps = self.twin.taps(block)
                    self._taps = taps if taps[0] else self._taps
            finally:
                self._in_call = False
            if not self._call_has_changed:
                return self._answer(name, given, result) if is_own else result
            answer, refusal = self._change(name, given) if is_own else (
                None, f"{name}() was called on a block inside it")
        if refusal and not self.stock.give_way(refusal):
            self.replan()
        return result if answer is None or result is None else answer

    def _answer(self, name: str, given: Arguments, stocks: Any) -> Any:
        try:
            getter = None if stocks is None else self.live_method(name)
            return getter(*given[0], **given[1]) if getter else stocks
        except _REFUSALS:
            return stocks

    def _change(self, name: str, given: Arguments) -> tuple[Any, str]:
        """The twin's answer, and why it has refused if it has."""
        port = repr(given[0][:-1]) if name in _FOR_A_PORT else ""
        try:
            self.live_method(name)
            self._changes.note(name, port, frozen(given), bool(self._chain))
            return _apply(self._chain, name, given) if self._chain else None, ""
        except _REFUSALS as error:
            return None, _words(error)

    def _make(self) -> Union[str, list[Any]]:
        try:
            made = self.twin.make(*self._arguments[0], **self._arguments[1])
            chain = list(made) if isinstance(made, (list, tuple)) else [made]
            if not chain or not all(isinstance(each, (ours.block, ours.file_source))
                                    for each in chain):
                return f"its make_twin gave {made!r}, which is no block of cldsp or list of them"
            with self._lock:
                for name, given in self._changes.calls():
                    _apply(chain, name, given)
                self._chain = chain
            return chain
        except Exception as error:  # Another module's make_twin may raise anything.
            if self.scope.require_device and isinstance(error, RuntimeError):
                raise
            return _words(error)


def _method_of(chain: list[Any], name: str) -> Any:
    """What every block has, such as a limit on its output ring, is the last one's."""
    takers = chain[-1:] if hasattr(ours.block, name) else [
        each for each in chain if hasattr(each, name)]
    return getattr(takers[0], name, None) if len(takers) == 1 else None


def _apply(chain: list[Any], name: str, given: Arguments) -> Any:
    method = _method_of(chain, name)
    if method is None:
        raise AttributeError(f"its twin has no {name}()")
    return method(*given[0], **given[1])


def _words(error: Exception) -> str:
    return str(error).partition("\n")[0] or f"making its twin raised {type(error).__name__}"
