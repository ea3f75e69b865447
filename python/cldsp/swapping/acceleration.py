# SPDX-License-Identifier: GPL-3.0-or-later
"""cldsp.accelerate()"""

import atexit
import functools
import json
import weakref
from typing import Any, Iterable, Union

from ..cldsp_python import _placing
from . import flowgraphs, lengths, names, own_twins, registry, reports


@functools.cache
def _watch_gnu_radio() -> None:
    """The wrappers stay for good. They note no block that is made outside an acceleration."""
    own_twins.register_all()
    lengths.watch()
    names.watch_connections()
    flowgraphs.watch()
    atexit.register(registry.forget_all)


class accelerate:
    """Stock blocks that are made from now on run as their twins, wherever a flowgraph gains.

    As a `with` statement it ends at the block's end. `keep` names blocks to leave alone: by their
    class, with or without its type's letters, or by the attribute that holds one. With `report`,
    standard error gets an account of each flowgraph when the program ends. With `require_device`,
    a device that fails is an error, and stock blocks do not take over.
    """

    def __init__(self, device: str = "", keep: Union[str, Iterable[str]] = (),
                 report: bool = False, require_device: bool = False) -> None:
        _watch_gnu_radio()
        kept = list(keep.replace(",", " ").split() if isinstance(keep, str) else keep)
        outer = (registry.open_scopes or [_placing.scope(None, [], False)])[-1]
        chosen = _placing.twin_device(device) if device or not outer.device else outer.device
        self._scope = _placing.scope(chosen, kept + outer.keep,
                                     bool(require_device or outer.require_device))
        registry.open_scopes.append(self._scope)
        registry.share_scope()
        if report:
            reports.at_exit(reports.print_text)

    def close(self) -> None:
        """Ends it. The blocks that were made meanwhile can still move."""
        if self._scope in registry.open_scopes:
            registry.open_scopes.remove(self._scope)
            registry.share_scope()

    def closer(self) -> object:
        """An object at whose end this is closed."""
        token: set[None] = set()
        weakref.finalize(token, self.close)
        return token

    def report(self, graph: Any) -> dict[str, Any]:
        """Where each block of a top block ran and why, or before its start where it would."""
        found: dict[str, Any] = json.loads(flowgraphs.placed(graph).report())
        return found

    def __enter__(self) -> "accelerate":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
