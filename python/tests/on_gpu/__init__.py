# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the test suites and the benchmark on a real GPU. See docs/diagnostics.md."""
