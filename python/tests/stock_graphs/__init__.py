# SPDX-License-Identifier: GPL-3.0-or-later
"""Seeded random flowgraphs of stock blocks, which are run with and without cldsp.accelerate().

A flowgraph is plain data: a list of nodes, each with the Python text of a block. It can therefore
be sent to another process, made smaller, and printed as something that reads like code.
"""
