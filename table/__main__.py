# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes what follows from the table. The build does all but `docs`, whose result is committed."""

import argparse
from pathlib import Path

from . import write_cpp, write_docs, write_stand_ins

REFERENCE = Path(__file__).resolve().parents[1] / "docs" / "blocks.md"


def main() -> None:
    parser = argparse.ArgumentParser("python3 -m table", description=__doc__)
    parser.add_argument("what", choices=["docs", "grc", "bindings", "workloads", "stand-ins"])
    parser.add_argument("where", type=Path, nargs="?", help="the file, or for grc the folder")
    parser.add_argument("--headers", type=Path, help="for stand-ins, GNU Radio's folder of them")
    parser.add_argument("--modules", default="", help="for stand-ins, those that are linked")
    asked = parser.parse_args()
    if asked.what == "docs":
        page = asked.where or REFERENCE
        page.write_text(write_docs.refreshed(page.read_text("utf-8")), "utf-8")
    elif asked.where is None:
        parser.error(f"say where to write the {asked.what}")
    elif asked.what == "grc":
        from . import write_grc  # Only this needs PyYAML, which comes with GRC.
        write_grc.write(asked.where, write_grc.definitions())
    elif asked.what == "stand-ins":
        asked.where.write_text(write_stand_ins.stand_ins(asked.headers, asked.modules.split(",")))
    else:
        asked.where.write_text(getattr(write_cpp, asked.what)())


main()
