# SPDX-License-Identifier: GPL-3.0-or-later
"""The classes that work sample by sample."""

from . import constants as c
from ._adapters import elementwise, with_constant
from ._arguments import ITEM_TYPES, announce, choose, device


class clMathOp(elementwise):
    """Multiplies (1), adds (2) or subtracts (3) two streams, or multiplies by a conjugate (5)."""

    def __init__(self, idataType: int, openCLPlatformType: int, devSelector: int, platformId: int,
                 devId: int, operatorType: int, setDebug: int = 0) -> None:
        name = "clMathOp"
        kind = choose(name, "idataType", idataType, ITEM_TYPES)
        formulas = {c.MATHOP_MULTIPLY: "a * b", c.MATHOP_ADD: "a + b", c.MATHOP_SUBTRACT: "a - b",
                    c.MATHOP_EMPTY: "0 * a * b"}
        if idataType == c.DTYPE_COMPLEX:
            formulas[c.MATHOP_MULTIPLY_CONJUGATE] = "a * conj(b)"
        super().__init__(name, choose(name, f"operatorType for {kind}", operatorType, formulas),
                         idataType, [],
                         device(name, openCLPlatformType, devSelector, platformId, devId))
        announce(self, setDebug)


class clMathConst(with_constant):
    """Multiplies by (1), adds (2) or subtracts (3) a real constant, or conjugates (4).

    The constant applies to both parts of a complex sample. For integers it is cut toward zero.
    """

    def __init__(self, idataType: int, openCLPlatformType: int, devSelector: int, platformId: int,
                 devId: int, fValue: float, operatorType: int, setDebug: int = 0) -> None:
        name = "clMathConst"
        kind = choose(name, "idataType", idataType, ITEM_TYPES)
        formulas = {c.MATHOP_MULTIPLY: "a * k", c.MATHOP_ADD: "a + k", c.MATHOP_SUBTRACT: "a - k",
                    c.MATHOP_EMPTY_W_COPY: "a * k", c.MATHOP_EMPTY: "0 * a"}
        if idataType == c.DTYPE_COMPLEX:
            formulas[c.MATHOP_COMPLEX_CONJUGATE] = "conj(a)"
        super().__init__(choose(name, f"operatorType for {kind}", operatorType, formulas),
                         idataType, fValue,
                         device(name, openCLPlatformType, devSelector, platformId, devId))
        announce(self, setDebug)


class _Conversion(elementwise):
    _name: str
    _formula: str

    def __init__(self, openCLPlatformType: int, devSelector: int, platformId: int, devId: int,
                 setDebug: int = 0) -> None:
        super().__init__(self._name, self._formula, c.DTYPE_FLOAT, [],
                         device(self._name, openCLPlatformType, devSelector, platformId, devId))
        announce(self, setDebug)


class _Logarithm(elementwise):
    _name: str
    _formula: str

    def __init__(self, openCLPlatformType: int, devSelector: int, platformId: int, devId: int,
                 nValue: float, kValue: float, setDebug: int = 0) -> None:
        super().__init__(self._name, self._formula, c.DTYPE_FLOAT, [nValue, kValue],
                         device(self._name, openCLPlatformType, devSelector, platformId, devId))
        announce(self, setDebug)


class clComplexToMag(_Conversion):
    """The magnitude of each sample."""

    _name, _formula = "clComplexToMag", "magnitude"


class clComplexToArg(_Conversion):
    """The angle of each sample, in radians."""

    _name, _formula = "clComplexToArg", "angle"


class clComplexToMagPhase(_Conversion):
    """The magnitude on output 0, and radians on output 1."""

    _name, _formula = "clComplexToMagPhase", "to polar"


class clMagPhaseToComplex(_Conversion):
    """Samples from magnitudes on input 0 and radians on input 1."""

    _name, _formula = "clMagPhaseToComplex", "from polar"


class clLog(_Logarithm):
    """nValue * log10(x) + kValue, with no floor."""

    _name, _formula = "clLog", "log"


class clSNR(_Logarithm):
    """abs(nValue * log10(input 0 / input 1) + kValue)."""

    _name, _formula = "clSNR", "snr"


class clQuadratureDemod(elementwise):
    """gain times the angle, in radians, from each sample to the next."""

    def __init__(self, gain: float, openCLPlatformType: int, devSelector: int, platformId: int,
                 devId: int, setDebug: int = 0) -> None:
        name = "clQuadratureDemod"
        super().__init__(name, "phase step", c.DTYPE_FLOAT, [gain],
                         device(name, openCLPlatformType, devSelector, platformId, devId))
        announce(self, setDebug)
