# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells where a flowgraph's blocks ran, and why."""

import contextlib
import time
from collections import Counter
from typing import Any, Iterator, Optional

from gnuradio import gr

from .. import cldsp_python as twins
from . import hooks, policy
from .stand_ins import is_twin, swap_of
from .wiring import Edge, Wiring

_HOLDS_BACK = 0.5  # Of the time, spent in work()


def is_on_device(block: Any) -> bool:
    return isinstance(block, twins.block) and (is_twin(block) or not swap_of(block))


def _objection(block: Any) -> str:
    swap = swap_of(block)
    return swap.reason if swap else hooks.reasons.get(id(block), "")


def headline(blocks: list[Any]) -> str:
    moved = Counter(each.device_name() for each in blocks if is_on_device(each) and is_twin(each))
    objections = Counter(filter(None, map(_objection, blocks)))
    if not moved:
        return "0 blocks moved to a device: " + (
            objections.most_common(1)[0][0] if objections else "none has a twin that runs there")
    line = " and ".join(f"{count} block{'s' * (count > 1)} moved to {name}"
                        for name, count in moved.items())
    return line + f"; {objections.total()} with twins stayed stock" * bool(objections)


def of(wiring: Wiring) -> dict[str, Any]:
    began, ended = [*(wiring.times or [0.0, 0.0]), time.monotonic()][:2]
    seconds = ended - began
    placed = list(wiring.blocks())
    names = {id(block): "/".join(map(Wiring.name_of, path, (*path[1:], block)))
             for block, path in placed}
    blocks = [_entry(block, names[id(block)], seconds) for block, _ in placed]
    busiest = max((each for each in blocks if each["busy"] is not None),
                  key=lambda each: float(each["busy"]), default=None)
    return {"flowgraph": wiring.impl.name(), "seconds": seconds, "blocks": blocks,
            "crossings": list(_crossings(wiring.edges(), names)),
            "held_back_by": busiest["name"] if busiest and busiest["busy"] >= _HOLDS_BACK else None}


def _entry(block: Any, name: str, seconds: float) -> dict[str, Any]:
    swap, on_device = swap_of(block), is_on_device(block)
    if swap and is_twin(block):
        reason = policy.remark(swap.name) or (
            "it has a twin" if on_device else "its twin reads on several threads")
    else:
        reason = _objection(block) or ("it is ours already" if on_device else "it has no twin")
    stats = block.stats() if on_device else {}
    return {"name": name, "kind": block.to_basic_block().name(), "swapped": is_twin(block),
            "device": block.device_name() if on_device else None, "reason": reason,
            "bytes_to_device": stats.get("bytes_to_device", 0),
            "bytes_from_device": stats.get("bytes_from_device", 0),
            "error": block._error() if on_device or is_twin(block) else "",
            "busy": None if on_device else _busy(block, seconds)}


def _busy(block: Any, seconds: float) -> Optional[float]:
    """The share of the time that it spent in work(), if GNU Radio has counted that."""
    ticks = block.pc_work_time_total() if hasattr(block, "pc_work_time_total") else 0
    return min(float(ticks / gr.high_res_timer_tps() / seconds), 1.0) if ticks and seconds else None


def _crossings(edges: list[Edge], names: dict[int, str]) -> Iterator[dict[str, Any]]:
    """An output crosses once each way, however many read it."""
    found: dict[tuple[int, int, str], dict[str, Any]] = {}
    for edge in edges:
        linked = is_on_device(edge.reader) and any(
            edge.reader.stats()["linked_inputs"][edge.input:edge.input + 1])
        for way, block, count, port in (("from_device", edge.writer, "nitems_written", edge.output),
                                        ("to_device", edge.reader, "nitems_read", edge.input)):
            if is_on_device(block) and not linked:
                items = 0
                with contextlib.suppress(RuntimeError):  # It has not been started.
                    items = getattr(block, count)(port)
                size = edge.writer.output_signature().sizeof_stream_item(edge.output)
                entry = found.setdefault((id(edge.writer), edge.output, way), {
                    "from": names[id(edge.writer)], "port": edge.output, "to": [], "way": way,
                    "bytes": items * size})
                entry["to"].append(names[id(edge.reader)])
    return iter(sorted(found.values(), key=lambda each: -int(each["bytes"])))


def as_text(report: dict[str, Any]) -> str:
    blocks, crossings = report["blocks"], report["crossings"]
    width = max((len(each["name"]) for each in blocks), default=0)
    devices = sorted({each["device"] for each in blocks if each["device"]})
    lines = [f"cldsp: {report['flowgraph']} ran for {report['seconds']:.3g} s"
             + "".join(f", on {each}" for each in devices), "",
             f"{'Block':{width}}  Ran on  Busy  Why"]
    for each in blocks:
        busy = "" if each["busy"] is None else f"{each['busy']:.0%}"
        lines.append(f"{each['name']:{width}}  {'device' if each['device'] else 'host':6}  "
                     f"{busy:>4}  {each['reason']}"
                     + f". It failed: {each['error']}" * bool(each["error"]))
    lines += ["", "Across the bus:" if crossings else "Nothing crossed the bus."]
    lines += [f"{each['bytes'] / 1e6:12.3f} MB {'up  ' if each['way'] == 'to_device' else 'down'}  "
              f"{each['from']}:{each['port']} -> {', '.join(each['to'])}" for each in crossings]
    slowest = report["held_back_by"]
    return "\n".join([*lines, "", f"{slowest} holds the flowgraph back." if slowest else
                      "No block on the host is busy for half the time, so none holds it back."])
