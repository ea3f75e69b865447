# SPDX-License-Identifier: GPL-3.0-or-later
"""GNU Radio blocks that run on OpenCL devices.

Every block takes the arguments of its stock twin, and then two more:

device
    "" for the default, "gpu", "cpu", "accelerator", "P:D", or part of the name of a device or
    platform. devices() lists them.
max_batch
    The most input items in one launch; 0 chooses.
"""

from .chains import pipeline as pipeline  # noqa: F401
from .cldsp_python import *  # noqa: F401, F403
from .cldsp_python import __version__ as __version__  # noqa: F401
from .swapping.acceleration import accelerate as accelerate  # noqa: F401
from .swapping.registry import register_twin as register_twin  # noqa: F401
from .uvh5 import write_uvh5 as write_uvh5  # noqa: F401
from .visibilities import Visibilities as Visibilities  # noqa: F401
from .visibilities import read_visibilities as read_visibilities  # noqa: F401
