# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs programs that Debian packages, unedited and without hardware, stock and under cldsp-run.

catalogue lists the programs, and signals, gsm and television synthesise what they receive. launch
starts child in a process of its own, where stand_ins replaces the hardware and meter does the
timing. __main__ is the benchmark, and python/tests/qa_programs.py checks the programs' outputs.
"""
