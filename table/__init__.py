# SPDX-License-Identifier: GPL-3.0-or-later
"""Every block, declared once.

The Python bindings, the GRC definitions, the reference in docs/blocks.md, the benchmark's
element-wise rows and the test cases all follow from this table. See docs/adding-a-block.md.
"""

from . import (analog, arrays, banks, conversion, correlators, custom, elementwise, filters, levels,
               loops, noise, plumbing, recordings, recurrences, resamplers, reshaping, spectra)
from .model import Block

BLOCKS: list[Block] = [
    block for subject in (elementwise, conversion, reshaping, plumbing, analog, noise, filters,
                          banks, resamplers, recurrences, levels, loops, spectra, correlators,
                          arrays, custom, recordings)
    for block in subject.BLOCKS]
