# SPDX-License-Identifier: GPL-3.0-or-later
"""The file of results, which lets a run resume. It has one line of JSON for each event."""

import json
import os

FAILURES = ("failed", "crashed", "timed out")


class Journal:
    """Several processes may append at once, because each record is a single write."""

    def __init__(self, path):
        self.path = path

    def add(self, **record):
        with open(self.path, "ab", buffering=0) as file:
            file.write(json.dumps(record).encode() + b"\n")

    def records(self):
        if not self.path.exists():
            return []
        *lines, _unfinished = self.path.read_text().split("\n")
        return [json.loads(line) for line in lines]

    def steps(self):
        """The record of each finished step, by its name."""
        return {each["step"]: each for each in self.records()
                if "outcome" in each and "test" not in each}

    def tests(self, step):
        """The latest record of each test of a suite. One without an outcome has only started."""
        return {each["test"]: each for each in self.records()
                if each.get("step") == step and "test" in each}

    def keep(self, wanted):
        """Rewrites the file with the wanted records, and without a line that was cut short."""
        draft = self.path.with_suffix(".new")
        draft.write_text("".join(json.dumps(each) + "\n"
                                 for each in self.records() if wanted(each)))
        os.replace(draft, self.path)
