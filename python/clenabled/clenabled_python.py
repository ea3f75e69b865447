# SPDX-License-Identifier: GPL-3.0-or-later
"""The classes, under the name that gr-clenabled's extension module had."""

from .correlators import clXCorrelate, clxcorrelate_fft_vcf
from .elementwise import (clComplexToArg, clComplexToMag, clComplexToMagPhase, clLog,
                          clMagPhaseToComplex, clMathConst, clMathOp, clQuadratureDemod, clSNR)
from .filters import clComplexFilter, clFFT, clFilter, clPolyphaseChannelizer
from .streams import clCostasLoop, clKernel1To1, clKernel2To1, clSignalSource
from .xengine import clXEngine

__all__ = [
    "clComplexFilter", "clComplexToArg", "clComplexToMag", "clComplexToMagPhase", "clCostasLoop",
    "clFFT", "clFilter", "clKernel1To1", "clKernel2To1", "clLog", "clMagPhaseToComplex",
    "clMathConst", "clMathOp", "clPolyphaseChannelizer", "clQuadratureDemod", "clSNR",
    "clSignalSource", "clXCorrelate", "clXEngine", "clxcorrelate_fft_vcf",
]
