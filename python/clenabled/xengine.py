# SPDX-License-Identifier: GPL-3.0-or-later
"""The X-engine, with its messages, its files and its alignment by tags."""

import os
from collections.abc import Sequence

from . import constants as c
from ._adapters import visibility_info, xengine
from ._arguments import announce, choose, device, require

_FORMATS = {c.DTYPE_COMPLEX: "cf32", c.DTYPE_BYTE: "ci8", c.DTYPE_PACKEDXY: "ci4"}
_TAG_INTERVAL = 16


class clXEngine(xengine):
    """Correlates every pair of num_inputs antennas, and sends or records each integration.

    8-bit samples are divided by 127 and 4-bit ones by 7; the 4-bit code 8 stands for zero. With
    output_file, an earlier recording of the same name is replaced when the first samples come.
    """

    def __init__(self, openCLPlatformType: int, devSelector: int, platformId: int, devId: int,
                 setDebug: bool, data_type: int, polarization: int, num_inputs: int,
                 output_format: int, first_channel: int, num_channels: int, integration: int,
                 antenna_list: Sequence[str], output_file: bool = False, file_base: str = "",
                 rollover_size_mb: int = 0, internal_synchronizer: bool = False,
                 sync_timestamp: int = 0, object_name: str = "",
                 starting_chan_center_freq: float = 0.0, channel_width: float = 0.0,
                 disable_output: bool = False, pipeline_integration: int = 0) -> None:
        name = "clXEngine"
        sample_format = choose(name, "data_type", data_type, _FORMATS)
        require(name, num_inputs >= 2, f"num_inputs is {num_inputs}, but must be at least 2")
        if internal_synchronizer and integration % _TAG_INTERVAL:
            raise IndexError(f"cldsp.{name}: integration is {integration}, but the synchronizer "
                             f"needs a multiple of {_TAG_INTERVAL}")
        info = visibility_info(
            num_inputs, 2 if data_type == c.DTYPE_PACKEDXY else polarization, num_channels,
            integration * max(pipeline_integration, 1),
            output_format != c.CLXCORR_TRIANGULAR_ORDER, object_name,
            antenna_list if len(antenna_list) > 1 else [], first_channel, starting_chan_center_freq,
            channel_width, sync_timestamp)
        path = os.fsencode(file_base) if output_file and not disable_output else None
        super().__init__(info, sample_format, internal_synchronizer, not disable_output, path,
                         rollover_size_mb,
                         device(name, openCLPlatformType, devSelector, platformId, devId))
        announce(self, bool(setDebug))
