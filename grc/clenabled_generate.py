# SPDX-License-Identifier: GPL-3.0-or-later
"""Usage: clenabled_generate.py FOLDER    Writes a GRC definition for each row of the table."""

import json
import sys
from pathlib import Path

from clenabled_table import ROWS, Entry, Row, menu

IDS = {digit: digit for digit in "0123"}
IF_SPECIFIC = "${ 'none' if devices == '2' else 'all' }"
DEVICE = [
    menu("openCLPlatform", "Device Type", {"1": "GPU", "2": "Accelerator", "3": "CPU", "4": "Any"}),
    menu("devices", "Device", {"1": "Any", "2": "Specific"}),
    menu("platformId", "Platform Id", IDS, hide=IF_SPECIFIC),
    menu("deviceId", "Device Id", IDS, hide=IF_SPECIFIC),
]


def definition(row: Row) -> Entry:
    device = ", ".join(f"${{{each['id']}}}" for each in DEVICE)
    debug = dict(zip(row.debug, ("Off", "On")))
    return {
        "id": f"clenabled_{row.id}",
        "label": f"OpenCL {row.label} (clenabled)",
        "category": "[OpenCL clenabled]",
        "flags": ["python"],
        "parameters": [*DEVICE, *row.parameters,
                       *([menu("setDebug", "Debug", debug, hide="part")] if debug else [])],
        "inputs": row.inputs,
        "outputs": row.outputs,
        "asserts": [f"${{ {each} }}" for each in row.asserts],
        "templates": {
            "imports": "\n".join(["import clenabled", *row.imports]),
            "make": "clenabled." + row.call.replace("DEV", device).replace("DEBUG", "${setDebug}"),
            "callbacks": [row.callback] if row.callback else [],
        },
        "documentation": "Keeps flowgraphs from gr-clenabled working. Its successor is "
                         f"cldsp_{row.successor}, under [OpenCL DSP].",
        "file_format": 1,
    }


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for each in map(definition, ROWS):
        # JSON is YAML, and needs no package at build time.
        (folder / f"{each['id']}.block.yml").write_text(json.dumps(each, indent=4) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
