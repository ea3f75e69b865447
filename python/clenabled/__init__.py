# SPDX-License-Identifier: GPL-3.0-or-later
"""gr-clenabled's classes and constants, running on gr-cldsp. New code should use gnuradio.cldsp.

Each class takes four integers that choose its device:

openCLPlatformType
    1 GPU, 2 accelerator, 3 CPU, 4 any.
devSelector
    1 for the first device of that type, 2 for the one that the next two name.
platformId, devId
    Counted from 0; devId counts only the platform's devices of that type.
"""

from . import clenabled_python  # noqa: F401
from .clenabled_python import *  # noqa: F401, F403
from .constants import *  # noqa: F401, F403
