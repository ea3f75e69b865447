# SPDX-License-Identifier: GPL-3.0-or-later
"""Has Python's top blocks run through placing, and tells that what only Python knows."""

import contextlib
import functools
import math
import sys
import threading
import weakref
from typing import Any, Callable

from gnuradio import gr

from ..cldsp_python import _placing
from . import names, notes, registry

_CATCHES = "_cldsp_catches_exceptions"
_said: set[str] = set()

# Each is called with a flowgraph.
before_start: list[Callable[[Any], None]] = []
after_wait: list[Callable[[Any], None]] = []


def say(line: str) -> None:
    """Once, as a script may run a thousand flowgraphs."""
    if line not in _said:
        _said.add(line)
        print(f"cldsp: {line}", file=sys.stderr, flush=True)


class _Placed(_placing.top_block):
    """A top block's `_impl`. It runs the flowgraph, and passes all changes to the original."""

    def __init__(self, graph: Any) -> None:
        self.original = graph._impl
        super().__init__(graph._impl, vars(graph).get(_CATCHES, True),
                         functools.partial(_describe, weakref.ref(graph), names.Members.of(graph)),
                         _announce)


def _pass_on(name: str) -> None:
    setattr(_Placed, name, property(lambda self: getattr(self.original, name)))


def placed(graph: Any) -> Any:
    if not isinstance(graph._impl, _Placed):
        graph._impl = impl = _Placed(graph)
        weakref.finalize(impl, notes.forget_ended).atexit = False
        # From 3.10.6 on, GNU Radio copies the methods of `_impl` to the top block.
        for name in vars(gr.top_block_pb).keys() & vars(graph).keys():
            if getattr(vars(graph)[name], "__self__", None) is impl.original:
                vars(graph)[name] = getattr(impl, name)
    return graph._impl


def _announce(line: str) -> None:
    if registry.open_scopes or not line.endswith("none has a twin that runs there"):
        say(line)


def _replan(graph: "weakref.ref[Any]") -> None:
    def pause() -> None:
        if (alive := graph()) is not None:
            alive._impl.lock()
            gr.top_block_unlock_unlocked(alive._impl)

    if threading.current_thread() is threading.main_thread():
        pause()
    else:  # A block's own thread cannot wait for the flowgraph to pause.
        threading.Thread(target=pause).start()


def _radio_rates(graph: Any) -> dict[Any, float]:
    """Of the radios that are attributes of the flowgraph, as GRC makes them."""
    rates = {}
    for block in list(vars(graph).values()) if graph is not None else ():
        if isinstance(block, gr.gr_python.basic_block):
            for getter, arguments in (("get_samp_rate", ()), ("get_sample_rate", (0,))):
                with contextlib.suppress(Exception):  # A driver may raise anything.
                    if hasattr(type(block), getter):
                        rates[block.unique_id()] = float(getattr(block, getter)(*arguments))
    return rates


def _describe(graph: "weakref.ref[Any]", members: names.Members, ids: list[int]) -> list[Any]:
    notes.forget_ended()
    candidates = [found.candidate() if (found := notes.find(each)) else None for each in ids]
    # The hierarchical blocks of C++ around each block, from the inside out
    around = {each: dict(_placing.blocks_around(each)) for each in ids}
    members.prune({*ids, *(each.own_id for each in candidates if each),
                   *(whole for each in around.values() for whole in each)})
    owner = graph()
    places, rates = members.places(), _radio_rates(owner)
    described, known = [], {each.kind for each in registry.twins.values()}
    for block_id, candidate in zip(ids, candidates):
        place = places.get(candidate.own_id if candidate else block_id)
        outer = place or next((places[each] for each in around[block_id] if each in places), None)
        called = list(outer.names) if outer else []
        made = _placing.describe_compiled(block_id, called, owner and owner._impl)
        known.update(called, around[block_id].values())
        if place:
            made.name = place.path
        elif outer and outer.path.rpartition("/")[2]:  # An attribute holds the block around it.
            made.name = f"{outer.path}/"
        if not place and not candidate and not around[block_id]:
            made.no_twin = "it was made in C++, or before accelerate()"
        if found := notes.find(block_id):
            made.length = math.inf if found.repeats else found.items
        made.pace = rates.get(block_id, 0)
        if candidate:
            candidate.replan = functools.partial(_replan, graph)
            is_kept = _placing.is_kept([candidate.twin.kind, *called], candidate.scope.keep)
            made.offer = candidate.offer("it was named in keep" if is_kept else "")
        described.append(made)
    for wanted in registry.open_scopes[-1].keep if registry.open_scopes else ():
        if not _placing.is_kept(list(known), [wanted]):
            say(f"keep has {wanted}, which names no twin and no block here")
    return described


def watch() -> None:
    for name in {*vars(gr.hier_block2_pb), *vars(gr.gr_python.basic_block)}:
        if not name.startswith("__") and name not in vars(gr.top_block_pb):
            _pass_on(name)
    initialise, start, wait = gr.top_block.__init__, gr.top_block.start, gr.top_block.wait

    @functools.wraps(initialise)
    def new_initialise(self: Any, *args: Any, **kwargs: Any) -> None:
        initialise(self, *args, **kwargs)
        vars(self)[_CATCHES] = kwargs.get("catch_exceptions", (*args[1:], True)[0])

    @functools.wraps(start)
    def new_start(self: Any, *args: Any, **kwargs: Any) -> None:
        if not (registry.open_scopes or notes.are_any() or isinstance(self._impl, _Placed)):
            start(self, *args, **kwargs)
            return
        impl = placed(self)
        for each in before_start:
            each(self)
        impl.before_start()
        start(self, *args, **kwargs)
        impl.after_start()

    @functools.wraps(wait)
    def new_wait(self: Any, *args: Any, **kwargs: Any) -> None:
        wait(self, *args, **kwargs)
        if isinstance(self._impl, _Placed):
            self._impl.after_wait()
            for each in after_wait:
                each(self)

    gr.top_block.__init__, gr.top_block.start = new_initialise, new_start
    gr.top_block.wait = new_wait
