# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads the Markdown pages of the manual."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]

_FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)
_INDENTED = re.compile(r"(?<=\n\n)(?: {4}.*\n)+")
_EXCUSE = re.compile(r"<!-- not run: [^>]+ -->\s*\Z")


def snippets(page, language):
    """(code, whether it is meant to run) for each snippet. Indented ones count as "sh"."""
    text = page.read_text()
    found = [(each.start(), re.sub(f"(?m)^{each[1]}", "", each[3]))
             for each in _FENCE.finditer(text) if each[2] == language]
    if language == "sh":
        outside = _FENCE.sub(lambda fence: "-" * len(fence[0]), text)
        found += [(each.start(), each[0]) for each in _INDENTED.finditer(outside)]
    return [(code, not _EXCUSE.search(text[:start])) for start, code in sorted(found)]


def prose(page):
    return _FENCE.sub("", page.read_text())


def anchors(page):
    """The names that GitHub gives the headings."""
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


def rows(page, *headings):
    """The cells of the rows of each table whose first columns have these headings."""
    found = []
    for table in re.findall(r"(?:^\|.*\n)+", page.read_text(), re.M):
        head, _, *body = ([cell.strip() for cell in line.split("|")[1:-1]]
                          for line in table.splitlines())
        if tuple(head[:len(headings)]) == headings:
            found += body
    assert found, f"{page.name} has no table of {headings}"
    return found


def quoted(text):
    return re.findall(r"`([^`]+)`", text)
