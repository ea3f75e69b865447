# SPDX-License-Identifier: GPL-3.0-or-later
"""What the tests of cldsp-scan share."""

import csv
import tempfile
from pathlib import Path

from gnuradio.cldsp.scan import command

import support
from recorded import FolderTest, call_main


class ScanTest(FolderTest):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def setUp(self):
        super().setUp()
        self.renew_out()

    def renew_out(self):
        out = tempfile.TemporaryDirectory()
        self.addCleanup(out.cleanup)
        self.out = Path(out.name)

    def call(self, *arguments):
        return call_main(command.main, arguments)

    def rows(self):
        """Only what is in quotes stays text."""
        with open(self.out / "signals.csv", newline="", encoding="utf-8") as table:
            return list(csv.DictReader(table, next(table).strip().split(","),
                                       quoting=csv.QUOTE_NONNUMERIC))

    def results(self):
        """All files but the journal."""
        return {each.relative_to(self.out): each.read_bytes() for each in self.out.rglob("*")
                if each.is_file() and not each.is_symlink() and ".cldsp-scan" not in each.parts}

    def scan(self, *arguments, out=None):
        """Into a new folder, unless one is named."""
        self.renew_out()
        self.out = out or self.out
        status, _, err = self.call(*arguments, "--out", self.out)
        self.assertEqual(status, 0, err)
        return self.rows()

    def scan_band(self, band, *options):
        return self.scan(self.write("band.cf32", band.samples.tobytes()), "--rate", band.rate,
                         *options)

    def assert_rows(self, rows, planted, decibels=1):
        for each in planted:
            own = [row for row in rows if each.is_in(row)]
            self.assertEqual(len(own), 1, each)
            self.assertAlmostEqual(own[0]["start_s"], each.start_s, delta=0.002)
            self.assertAlmostEqual(own[0]["duration_s"], each.duration_s, delta=0.003)
            self.assertAlmostEqual(own[0]["power_dbfs"], each.power_dbfs, delta=decibels)
            if each.kind == "noise":
                self.assertAlmostEqual(own[0]["bandwidth_hz"], each.bandwidth_hz,
                                       delta=2500 + each.bandwidth_hz / 10)
        self.assertEqual([row for row in rows if not any(each.is_in(row) for each in planted)], [])

    def assert_finds(self, band, decibels=1):
        rows = self.scan_band(band)
        self.assert_rows(rows, band.planted, decibels)
        return rows
