# SPDX-License-Identifier: GPL-3.0-or-later
"""In a process with the stand-ins preloaded, Python's stock blocks can be placed just as those of a
compiled program are, without accelerate()."""

import contextlib
import json
import os

from gnuradio.cldsp.cldsp_python import _placing

PRESENT = "libgnuradio-cldsp-accelerate" in os.environ.get("LD_PRELOAD", "")
_SCOPE = _placing.scope(_placing.twin_device(""), [], False)

if PRESENT:
    os.environ["CLDSP_PLACE"] = "all"
    _placing.set_compiled_scope(None)  # The library has opened one for the whole process.


@contextlib.contextmanager
def as_compiled():
    """Make the blocks within it, and start their flowgraph within it too."""
    assert PRESENT
    _placing.set_compiled_scope(_SCOPE)
    try:
        yield
    finally:
        _placing.set_compiled_scope(None)


def report(graph):
    return json.loads(_placing.report_of_compiled(graph._impl))
