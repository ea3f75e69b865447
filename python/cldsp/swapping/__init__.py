# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs flowgraphs that were written for stock blocks on their twins. See docs/accelerate.md."""
