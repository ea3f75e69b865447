# SPDX-License-Identifier: GPL-3.0-or-later
"""Every block, declared once.

The Python bindings, the GRC definitions, the reference in docs/blocks.md, the benchmark's
element-wise rows and the test cases all follow from this table. See docs/adding-a-block.md.
"""

from . import (analog, arrays, conversion, correlators, custom, elementwise, filters, noise,
               recordings, recurrences, resamplers, reshaping, spectra)
from .model import Block

BLOCKS: list[Block] = [
    block for subject in (elementwise, conversion, reshaping, analog, noise, filters, resamplers,
                          recurrences, spectra, correlators, arrays, custom, recordings)
    for block in subject.BLOCKS]
