# SPDX-License-Identifier: GPL-3.0-or-later
"""Looks for a smaller flowgraph that fails in the same way."""

import ast
import time

from .description import ENDS, completed, upstream


def without(graph, gone, replacement=None):
    """Removes the nodes in `gone`. Their readers then read `replacement`."""
    kept = [index for index in range(len(graph.nodes)) if index not in gone]

    def moved(end):
        node, port = replacement if end[0] in gone else end
        return kept.index(node), port

    nodes = [graph.nodes[index]._replace(inputs=list(map(moved, graph.nodes[index].inputs)))
             for index in kept]
    return completed(graph._replace(nodes=nodes, sinks=[
        moved(each) for each in graph.sinks if replacement or each[0] not in gone]))


def smaller(graph):
    everything = set(range(len(graph.nodes)))
    for index in range(1, len(graph.nodes)):
        if gone := everything - upstream(graph, index):
            yield without(graph, gone)
    yield completed(graph._replace(sinks=[]))
    yield graph._replace(nodes=[each._replace(nested=0) for each in graph.nodes])
    yield graph._replace(largest_call=10_000_000)
    for index, node in enumerate(graph.nodes):
        for writer, port in node.inputs:
            if {graph.nodes[writer].types[port]} == set(node.types):
                yield without(graph, {index}, (writer, port))
        if node.text.startswith("source("):
            kind, count, seed, tags = ast.literal_eval(node.text[len("source"):])
            for fewer in ((kind, count // 10, seed, tags), (kind, count, seed, min(tags, 2))):
                yield graph._replace(nodes=[each._replace(text=f"source{fewer}") if each is node
                                            else each for each in graph.nodes])


def is_endless(graph):
    ended = {writer for node in graph.nodes if ENDS in node.flags for writer, _ in node.inputs}
    return any("sig_source" in node.text and index not in ended
               for index, node in enumerate(graph.nodes))


def shrink(worker, graph, verdict, seconds):
    """Returns the smallest flowgraph that was found in the time, and its verdict."""
    deadline = time.monotonic() + seconds
    while True:
        for candidate in smaller(graph):
            if time.monotonic() > deadline:
                return graph, verdict
            if candidate == graph or is_endless(candidate):
                continue
            if (found := worker.judge(candidate)).kind == verdict.kind:
                graph, verdict = candidate, found
                break
        else:
            return graph, verdict
