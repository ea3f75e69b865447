# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp.accelerate()"""

import atexit
import functools
import os
import sys
import threading
import time
import weakref
from typing import Any, Callable, Iterable, Optional, Union

from .. import cldsp_python as twins
from . import hooks, policy, reports
from .stand_ins import is_twin, swap_of
from .termination import before_sigterm
from .wiring import Wiring

# What a flowgraph needs of the device with its smallest launches, at most
_LEAST_BYTES = 8 << 20
_LEAST_BYTES_A_BLOCK = 1 << 20


class accelerate:
    """From now on, stock constructors that have twins make twins, in one shared context.

    As a `with` statement it ends at the block's end. `keep` names blocks to leave alone: by their
    class, with or without its type's letters, or by the attribute that holds one. With `report`,
    standard error gets an account of each flowgraph when the program ends.
    """

    def __init__(self, device: str = "", keep: Union[str, Iterable[str]] = (),
                 report: bool = False) -> None:
        outer = _process.newest()
        names = keep.replace(",", " ").split() if isinstance(keep, str) else list(keep)
        self._keep: list[str] = names + (outer._keep if outer else [])
        self._device: _Device = outer._device if outer and not device else _Device(device)
        hooks.install(_process)
        _process.open.append(self)
        if report:
            _process.report_at_exit(_print_reports)

    def close(self) -> None:
        """Ends it. The twins that were made stay as they are."""
        if self in _process.open:
            _process.open.remove(self)

    def closer(self) -> object:
        """An object at whose end this is closed."""
        token: set[None] = set()
        weakref.finalize(token, self.close)
        return token

    def report(self, graph: Any) -> dict[str, Any]:
        """Where each block of a top block ran and why, and what crossed the bus."""
        return reports.of(Wiring.of(graph))

    def __enter__(self) -> "accelerate":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _Device:
    """A shared context that is opened when a twin is first wanted, and serves any thread."""

    def __init__(self, selector: str) -> None:
        self.trouble = ""
        self._selector = selector
        self._context: Any = None
        self._facts: Any = None
        self._lock = threading.Lock()

    def facts(self) -> Any:
        """None if it cannot be opened."""
        with self._lock:
            if self._context is None and not self.trouble:
                try:
                    context = twins.shared_context(self._selector).open()
                    context.suspend()
                    self._facts = next(each for each in twins.devices()
                                       if each.name == context.device_name())
                    self._context = context
                except (ValueError, RuntimeError) as error:
                    self.trouble = str(error)
        return self._facts

    def within(self, make: Callable[[], Any]) -> Any:
        if not self._selector and twins.shared_context.newest_device_name() == self._facts.name:
            return make()  # The user's own context, which the blocks made by name have too
        self._context.resume()
        try:
            return make()
        finally:
            self._context.suspend()


class _Process:
    """The open accelerations, and what they have in common."""

    def __init__(self) -> None:
        self.open: list[accelerate] = []
        self._makers: "weakref.WeakKeyDictionary[Any, accelerate]" = weakref.WeakKeyDictionary()
        self._reports: Optional[dict[int, dict[str, Any]]] = None
        self._tellers: set[Callable[[list[dict[str, Any]]], None]] = set()
        self._said: set[str] = set()

    def newest(self) -> Optional[accelerate]:
        return self.open[-1] if self.open else None

    def choose(self, name: str, make_twin: Callable[[], Any]) -> Any:
        present = self.newest()
        if present is None:
            return None
        if policy.is_kept(name, present._keep):
            return "it was named in keep"
        facts = present._device.facts()
        if reason := present._device.trouble or policy.objection(name, facts):
            return reason
        try:
            made = present._device.within(make_twin)
        except (ValueError, TypeError, RuntimeError, MemoryError) as error:
            return str(error).partition("\n")[0] or "there is no memory"
        self._makers[swap_of(made)] = present
        return made

    def starting(self, graph: Any) -> None:
        wiring = Wiring.of(graph)
        if len(wiring.times) != 1:  # Or it is running already.
            self._choose_again(wiring)
            wiring.times = [time.monotonic()]
        blocks = [block for block, _ in wiring.blocks()]
        if self.open or any(swap_of(each) or id(each) in hooks.reasons for each in blocks):
            self._say(reports.headline(blocks))
        for wanted in self.open[-1]._keep if self.open else ():
            names = [*(name for _, name, _ in hooks.pairs()), "channelizer_ccf",
                     *(name for each in wiring.blocks() for name in _names_of(*each))]
            if not any(policy.is_kept(name, [wanted]) for name in names):
                self._say(f"keep has {wanted}, which names no twin and no block here")

    def finished(self, graph: Any) -> None:
        wiring = Wiring.of(graph)
        if len(wiring.times) == 1:
            wiring.times.append(time.monotonic())
            self._note(wiring)

    def report_at_exit(self, tell: Callable[[list[dict[str, Any]]], None]) -> None:
        self._tellers.add(tell)
        if self._reports is None:
            self._reports = {}
            # A block that sleeps in work(), as a throttle or a radio does, sets the pace too.
            os.environ.update(GR_CONF_PERFCOUNTERS_ON="True",
                              GR_CONF_PERFCOUNTERS_CLOCK="monotonic")
            atexit.register(self._tell, os.getpid())
            before_sigterm(functools.partial(self._tell, os.getpid()))

    def _tell(self, process: int) -> None:
        if process == os.getpid():
            for wiring in Wiring.running():
                self._note(wiring)
            for tell in self._tellers:
                tell(list((self._reports or {}).values()))

    def _note(self, wiring: Wiring) -> None:
        try:
            if self._reports is not None:
                self._reports[wiring.impl.unique_id()] = reports.of(wiring)
        except Exception as error:  # A script's own blocks may be anything, and it must go on.
            self._say(f"there is no report of {wiring.impl.name()}: {error}")

    def _say(self, line: str) -> None:
        """Once, as a script may run a thousand flowgraphs."""
        if line not in self._said:
            self._said.add(line)
            print(f"cldsp: {line}", file=sys.stderr, flush=True)

    def _choose_again(self, wiring: Wiring) -> None:
        """With the whole flowgraph in view, some twins are better given up."""
        def give_up(block: Any, reason: str) -> None:
            if reason and is_twin(block) and isinstance(block, twins.block):
                block._swap.retreat(block, reason)

        placed = [(block, path) for block, path in wiring.blocks() if is_twin(block)]
        for block, path in placed:
            keep = self._makers[block._swap]._keep
            if keep and any(policy.is_kept(name, keep) for name in _names_of(block, path)):
                block._swap.retreat(block, "it was named in keep")
            give_up(block, "the process has forked since it was made, and drivers do not follow"
                    * (block._swap.process != os.getpid()))

        linked = {id(end) for edge in wiring.edges() for end in (edge.writer, edge.reader)
                  if all(map(reports.is_on_device, (edge.writer, edge.reader)))}
        for block, _ in placed:
            give_up(block, "alone between stock blocks, it would not repay the trip to the device"
                    * (id(block) not in linked and not policy.wins_alone(block._swap.name)))

        left = [block for block, _ in placed if reports.is_on_device(block)]
        if left:
            wanted = min(_LEAST_BYTES + len(left) * _LEAST_BYTES_A_BLOCK, 128 << 20)
            try:
                self._makers[left[0]._swap]._device.within(
                    lambda: twins.stream_to_vector(1, 1, max_batch=wanted))
            except RuntimeError as error:
                for block in left:
                    give_up(block, f"the device has no room for the flowgraph: {error}")


def _names_of(block: Any, path: tuple[Wiring, ...]) -> list[str]:
    """The classes of the hierarchical blocks around it, and the attributes that hold each."""
    return [*(each.kind for each in path[1:]), *map(Wiring.name_of, path, (*path[1:], block))]


def _print_reports(every: list[dict[str, Any]]) -> None:
    print("\n\n".join(map(reports.as_text, every)) or "cldsp: no flowgraph was started",
          file=sys.stderr, flush=True)


_process = _Process()
atexit.register(_process.open.clear)  # Python 3.13 may leave it, and so the context, unfreed.
report_at_exit = _process.report_at_exit
