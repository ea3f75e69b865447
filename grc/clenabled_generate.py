# SPDX-License-Identifier: GPL-3.0-or-later
"""Usage: clenabled_generate.py FOLDER    Writes a GRC definition for each row of the table."""

import sys
from pathlib import Path

from clenabled_table import ROWS, Row
from table import write_grc
from table.fields import Entry, menu, plain_menu

IF_SPECIFIC = "${ 'none' if devices == '2' else 'all' }"
DEVICE = [
    menu("openCLPlatform", "Device Type", {"1": "GPU", "2": "Accelerator", "3": "CPU", "4": "Any"}),
    menu("devices", "Device", {"1": "Any", "2": "Specific"}),
    plain_menu("platformId", "Platform Id", *"0123").but(hide=IF_SPECIFIC),
    plain_menu("deviceId", "Device Id", *"0123").but(hide=IF_SPECIFIC),
]


def definition(row: Row) -> Entry:
    device = ", ".join(each.template for each in DEVICE)
    debug = dict(zip(row.debug, ("Off", "On")))
    return write_grc.definition(
        f"clenabled_{row.id}", f"OpenCL {row.label} (clenabled)", "[OpenCL clenabled]",
        [*DEVICE, *row.parameters,
         *([menu("setDebug", "Debug", debug).but(hide="part")] if debug else [])], row.asserts,
        "Keeps flowgraphs from gr-clenabled working. Its successor is "
        f"cldsp_{row.successor}, under [OpenCL DSP].",
        inputs=row.inputs, outputs=row.outputs,
        templates={
            "imports": "\n".join(["import clenabled", *row.imports]),
            "make": "clenabled." + row.call.replace("DEV", device).replace("DEBUG", "${setDebug}"),
            "callbacks": [row.callback] if row.callback else [],
        })


if __name__ == "__main__":
    write_grc.write(Path(sys.argv[1]), map(definition, ROWS))
