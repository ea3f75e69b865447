# SPDX-License-Identifier: GPL-3.0-or-later
"""A flowgraph as data, and what can be told from its shape."""

import collections

# Flags. Each holds for a block's outputs and for all that follows them.
COUNT = "count"  # Stock's count depends on its call sizes.
PLACES = "places"  # A tag may go to either of two outputs.
DRIFT = "drift"  # Stock's phase or sum drifts.
ROUGH = "rough"  # Rounding may tip a decision. Only a sink follows such a block.
ENDS = "ends"  # It ends before its input does. This one is not passed on.

# An input or a sink is (node, port), and an output's type is (letter, vector length). `nested` is
# the number of hierarchical blocks around the block.
Node = collections.namedtuple("Node", "text inputs types flags nested")
Graph = collections.namedtuple("Graph", "nodes sinks largest_call")
SIZES = {"c": 8, "f": 4, "s": 2, "b": 1}


def completed(graph):
    """Returns the flowgraph with a sink on each output that nothing reads."""
    read = {end for node in graph.nodes for end in node.inputs}
    loose = [(index, port) for index, node in enumerate(graph.nodes)
             for port in range(len(node.types)) if (index, port) not in read]
    return graph._replace(sinks=sorted({*graph.sinks, *loose}))


def upstream(graph, index, avoiding=None):
    found, waiting = set(), [index]
    while waiting:
        each = waiting.pop()
        if each not in found and each != avoiding:
            found.add(each)
            waiting += [node for node, _ in graph.nodes[each].inputs]
    return found


def may_be_cut(graph, sink):
    """A reader that ends stops its writer, and so its siblings, at a chance moment."""
    for index, node in enumerate(graph.nodes):
        feeds = [upstream(graph, each) for each, _ in node.inputs]
        if feeds:
            common = set() if ENDS in node.flags else set.intersection(*feeds)
            stopped = set.union(*feeds) - common
            if stopped & upstream(graph, sink[0], avoiding=index):
                return True
    return False


def as_text(graph):
    def end(each):
        return f"n{each[0]}" + f".{each[1]}" * (len(graph.nodes[each[0]].types) > 1)
    return "; ".join([*(f"n{index} = {'Nest ' * node.nested}{node.text}"
                        + f" <- {', '.join(map(end, node.inputs))}" * bool(node.inputs)
                        for index, node in enumerate(graph.nodes)),
                      f"sinks {', '.join(map(end, graph.sinks))}", f"start({graph.largest_call})"])
