# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes the type stubs of a compiled module with mypy's stubgen.

Arguments: the folder that holds the packages, then the module's name.
"""

import re
import subprocess
import sys
from pathlib import Path

# What stubgen cannot tell from pybind11's docstrings
ADDITIONS = """\
import numpy.typing, typing
_T = typing.TypeVar("_T")
_Values = typing.Union[typing.Sequence[_T], numpy.typing.NDArray[typing.Any]]
"""

folder, module = sys.argv[1:]
subprocess.run([sys.executable, "-B", "-c", "from mypy.stubgen import main; main()", "--quiet",
                "--module", module, "--output", "."], cwd=folder, check=True)
path = Path(folder, *module.split(".")).with_suffix(".pyi")
# A std::vector parameter takes any sequence, and a NumPy array.
text = re.sub(r"\b(?:[Ll]ist|collections\.abc\.Sequence)\[(?=.*\) ->)", "_Values[",
              path.read_text())
# GNU Radio has no stubs, and stubgen takes a class within one of its classes for a module.
text = re.sub(r"(?m)^(import \S+_python)\S*$", r"\1  # type: ignore", text)
path.write_text(ADDITIONS + text + ("" if "__version__" in text else "__version__: str\n"))
