# SPDX-License-Identifier: GPL-3.0-or-later
"""The sample formats, their names elsewhere, and the block that unpacks each."""

from dataclasses import dataclass
from typing import Any, Callable, Optional

from gnuradio import cldsp


@dataclass(frozen=True)
class Format:
    name: str
    sigmf_name: str
    suffixes: tuple[str, ...]
    sample_bytes: int
    item_bytes: int  # Of the stream that feeds `unpacker`
    unpacker: Optional[Callable[[], Any]]


FORMATS = {each.name: each for each in (
    Format("cf32", "cf32_le", (".cf32", ".fc32", ".cfile"), 8, 8, None),
    Format("cs16", "ci16_le", (".cs16", ".sc16", ".ci16"), 4, 4,
           lambda: cldsp.interleaved_short_to_complex(True, False, 32768)),
    Format("cs8", "ci8", (".cs8", ".sc8", ".ci8"), 2, 2,
           lambda: cldsp.interleaved_char_to_complex(True, 128)),
    Format("cu8", "cu8", (".cu8",), 2, 1, cldsp.interleaved_uchar_to_complex),
)}
