# SPDX-License-Identifier: GPL-3.0-or-later
"""Compares a flowgraph's results with and without twins.

What stock leaves to chance, or docs/blocks.md lists as different, is not compared. A difference
counts only if two more stock runs agree with the first.
"""

import collections
import os
from unittest import mock

import numpy as np

import layer
from .description import COUNT, DRIFT, PLACES, ROUGH, may_be_cut, upstream
from .running import run

Verdict = collections.namedtuple("Verdict", "kind details moved", defaults=("", 0))
SOME_PASSES = ("none", "batch,share", "fuse,share", "fuse,batch")
PASSING = ("same", "skipped")

# After so many seconds without an item, a stock run is taken to hang, and the flowgraph is skipped.
STOCK_PATIENCE = 1.5


def with_decision_inputs(graph):
    """Returns the flowgraph with a sink on the input of each block that makes a decision."""
    inputs = {node.inputs[0] for node in graph.nodes if ROUGH in node.flags}
    return graph._replace(sinks=sorted({*graph.sinks, *inputs}))


def decided_by_rounding(graph, sink, stock):
    """Returns the outputs of a decision whose input is zero but for rounding, as after a delay."""
    node = graph.nodes[sink[0]]
    if ROUGH not in node.flags:
        return []
    places = np.flatnonzero(np.abs(stock[node.inputs[0]][0]) < 1e-5)
    return np.union1d(places, places + 1) if "quadrature_demod" in node.text else places


def difference(graph, sink, stock, ours):
    """Returns the kind of difference and its details, or None."""
    (want, want_tags), (got, got_tags) = stock[sink], ours[sink]
    above = upstream(graph, sink[0])
    flags = {flag for index in above for flag in graph.nodes[index].flags}
    exact = not may_be_cut(graph, sink)
    # Stock's arithmetic may drop a tail shorter than its alignment if one input goes on.
    joined = any(len(graph.nodes[index].inputs) > 1 for index in above)
    if exact and (len(got) < len(want) * 0.99 - 200 if COUNT in flags else
                  len(got) < len(want) if joined else len(got) != len(want)):
        return "count", f"stock {len(want)}, ours {len(got)}"
    common = min(len(want), len(got))
    if any(name in graph.nodes[sink[0]].text for name in ("complex_to_arg", "quadrature_demod")):
        want, got = np.exp(1j * want), np.exp(1j * got)  # Rounding chooses between pi and -pi.
    if common:
        # Full scale is at least the sources', as the difference of equal streams is only rounding.
        scale = max(1, np.abs(want[np.isfinite(want)]).max(initial=0))
        wrong = np.flatnonzero(~np.isclose(got[:common], want[:common], 0, equal_nan=True,
                                           atol=scale * (2e-2 if DRIFT in flags else 1e-3)))
        wrong = np.setdiff1d(wrong, decided_by_rounding(graph, sink, stock))
        if len(wrong) > (2 + common // 20 if ROUGH in flags else 0):
            return "values", (f"{len(wrong)} of {common} differ, first at {wrong[0]}: "
                              f"stock {want[wrong[0]]:.5g}, ours {got[wrong[0]]:.5g}")
    if PLACES in flags or any("squelch" in graph.nodes[index].text for index in above):
        return None
    items = common // graph.nodes[sink[0]].types[sink[1]][1]
    want_tags, got_tags = (collections.Counter(tag for tag in each if tag[0] < items)
                           for each in (want_tags, got_tags))
    if want_tags != got_tags:
        return "tags", (f"only stock has {sorted(want_tags - got_tags)[:3]}, "
                        f"only ours {sorted(got_tags - want_tags)[:3]}")
    return None


def first_difference(graph, stock, ours):
    for sink in graph.sinks:
        if found := difference(graph, sink, stock, ours):
            return found[0], f"at n{sink[0]}: {found[1]}"
    return None


def judge(graph, patience, announce):
    """Returns a Verdict. `announce` is told whose run begins, so that a crash can be blamed."""
    try:
        stock, _ = run(with_decision_inputs(graph), False, STOCK_PATIENCE)
    except Exception as error:
        return Verdict("skipped", f"stock raises {error!r}")
    if stock is None:
        return Verdict("skipped", "stock hangs")
    announce("ours")
    for passes in "all", SOME_PASSES[len(graph.nodes) % len(SOME_PASSES)]:
        try:
            with mock.patch.dict(os.environ, CLDSP_MERGE=passes):
                ours, moved = run(graph, True, patience)
        except Exception as error:
            return Verdict("error", repr(error)[:300])
        if layer.PRESENT and (findings := layer.take_findings()):
            return Verdict("finding", findings[:300], moved)
        if ours is None:
            found = "hang", f"no sink got an item for {patience:g} s"
        else:
            found = first_difference(graph, stock, ours)
        if found:
            found = found[0], f"{found[1]}, with CLDSP_MERGE={passes}"
            break
    announce("stock")
    if not found:
        return Verdict("same", moved=moved)
    for _ in range(2):
        again, _ = run(graph, False, STOCK_PATIENCE)
        if again is None or first_difference(graph, stock, again):
            return Verdict("skipped", "stock differs from itself", moved)
    return Verdict(*found, moved)
