# SPDX-License-Identifier: GPL-3.0-or-later
"""The signal source, the Costas loop and users' kernels."""

import os

from . import constants as c
from ._adapters import costas_loop, kernel, signal_source
from ._arguments import ITEM_TYPES, announce, choose, device


class clSignalSource(signal_source):
    """A cosine (waveform 1) or a sine (2). Complex output is exp(j phase) for either."""

    def __init__(self, idataType: int, openCLPlatformType: int, devSelector: int, platformId: int,
                 devId: int, samp_rate: float, waveform: int, freq: float, amplitude: float,
                 setDebug: int = 0) -> None:
        name = "clSignalSource"
        choose(name, "idataType", idataType, ITEM_TYPES)
        sine = idataType != c.DTYPE_COMPLEX and choose(
            name, "waveform", waveform, {c.SIGSOURCE_COS: False, c.SIGSOURCE_SIN: True})
        super().__init__(idataType, samp_rate, sine, freq, amplitude,
                         device(name, openCLPlatformType, devSelector, platformId, devId))
        announce(self, setDebug)


class clCostasLoop(costas_loop):
    """Carrier recovery for BPSK (order 2) or QPSK (4)."""

    def __init__(self, openCLPlatformType: int, devSelector: int, platformId: int, devId: int,
                 loop_bw: float, order: int, setDebug: int = 0) -> None:
        name = "clCostasLoop"
        super().__init__(loop_bw, choose(name, "order", order, {2: 2, 4: 4}),
                         device(name, openCLPlatformType, devSelector, platformId, devId))
        announce(self, setDebug)


class _Kernel(kernel):
    _inputs: int

    def __init__(self, idataType: int, openCLPlatformType: int, devSelector: int, platformId: int,
                 devId: int, kernelFnName: str, filename: str, setDebug: int = 0) -> None:
        name = f"clKernel{self._inputs}To1"
        super().__init__(self._inputs, choose(name, "idataType", idataType, ITEM_TYPES),
                         kernelFnName, os.fspath(filename),
                         device(name, openCLPlatformType, devSelector, platformId, devId))
        announce(self, setDebug)


class clKernel1To1(_Kernel):
    """Runs a kernel from a file. Its parameters are the input and the output."""

    _inputs = 1


class clKernel2To1(_Kernel):
    """Runs a kernel from a file. Its parameters are the two inputs and the output."""

    _inputs = 2
