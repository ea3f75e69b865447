# SPDX-License-Identifier: GPL-3.0-or-later
"""Where the results lie in the output folder."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

STATE = ".cldsp-scan"
SUBFOLDERS = "annotations", "pictures", "signals"


@dataclass(frozen=True)
class Folder:
    root: Path  # Absolute, since workers have other working folders

    @property
    def table(self) -> Path:
        return self.root / "signals.csv"

    @property
    def journal(self) -> Path:
        return self.root / STATE / "journal.sqlite"

    @property
    def scratch(self) -> Path:
        return self.root / STATE / "scratch"

    def annotations(self, name: str, suffix: str = ".sigmf-meta") -> Path:
        return self.root / "annotations" / (name + suffix)

    def picture(self, name: str) -> Path:
        return self.root / "pictures" / f"{name}.png"

    @staticmethod
    def cut_out(name: str, number: int) -> str:
        """From the root."""
        return f"signals/{name}/{number:06}.sigmf-meta"

    def would_change(self, path: Path) -> bool:
        real = path.resolve()
        return real == self.table.resolve() or any(
            real.is_relative_to((self.root / each).resolve()) for each in (STATE, *SUBFOLDERS))

    def prepare(self) -> None:
        """Also removes what a killed run has left half written."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        for each in self.scratch, self.annotations("x").parent, self.picture("x").parent:
            each.mkdir(exist_ok=True)

    def remove_results(self, name: str) -> None:
        self.annotations(name).unlink(missing_ok=True)
        self.picture(name).unlink(missing_ok=True)
        for each in (self.root / self.cut_out(name, 0)).parent.glob("*"):
            if re.fullmatch(r"\d{6,}\.sigmf-(meta|data)", each.name):
                each.unlink()
