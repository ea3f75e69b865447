# SPDX-License-Identifier: GPL-3.0-or-later
"""Where the results lie in the output folder."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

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

    def refuse_foreign_files(self) -> None:
        """Without a journal, nothing under the results' names is from a scan."""
        if self.journal.exists():
            return
        for each in self.table, *(self.root / name for name in SUBFOLDERS):
            if any(each.iterdir()) if each.is_dir() else os.path.lexists(each):
                raise ValueError(f"{each} is there already, and the results could overwrite it; "
                                 "choose another folder with --out")

    def has_results(self, name: str, cut_outs: Iterable[int]) -> bool:
        cut = (self.root / self.cut_out(name, each) for each in cut_outs)
        return (self.annotations(name).exists() and self.picture(name).exists()
                and all(each.exists() and each.with_suffix(".sigmf-data").exists() for each in cut))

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
