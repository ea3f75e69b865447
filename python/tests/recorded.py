# SPDX-License-Identifier: GPL-3.0-or-later
"""What tests of files share: a folder, and a way to play a recording."""

import contextlib
import io
import fcntl
import os
import tempfile
from pathlib import Path

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr

import support
from file_formats import metadata, packed

X = (0.9 * support.noise(101 if support.SMALL else 5003)).astype(np.complex64)
NOON = 1704110400  # On 1 January 2024


def heard(source, count=10 ** 7):
    """Each output's samples, and its tags."""
    graph, sinks = gr.top_block(), []
    for port in range(source.output_signature().min_streams()):
        sinks.append(support.sink(np.complex64))
        graph.connect((source, port), blocks.head(8, count), sinks[-1])
    graph.run()
    assert source.last_error() == "", source.last_error()
    return [(np.array(each.data()),
             sorted((tag.offset, str(tag.key), pmt.to_python(tag.value)) for tag in each.tags()))
            for each in sinks]


def call_main(main, arguments):
    """A command's status, standard output and standard error."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(each) for each in arguments])
        except SystemExit as stop:
            status = stop.code
    return status, out.getvalue(), err.getvalue()


class FolderTest(support.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, data):
        path = self.folder / name
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    @contextlib.contextmanager
    def piped_in(self, data):
        """Meanwhile standard input is a pipe that holds `data`, of a megabyte at most."""
        reading, writing = os.pipe()
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 1 << 20)
        os.write(writing, data)
        os.close(writing)
        usual = os.dup(0)
        os.dup2(reading, 0)
        try:
            yield
        finally:
            os.dup2(usual, 0)
            os.close(usual)
            os.close(reading)


class RecordingTest(FolderTest):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)
        gr.logging().set_default_level(gr.log_levels.off)

    def assert_holds(self, path, *expected, step=1e-7, note=None):
        """`step` is the most that packing rounded a sample by."""
        info = cldsp.describe_recording(path)
        self.assertEqual((info.channels, info.length), (len(expected), len(expected[0])))
        self.assertRegex(" ".join(info.notes), note or "^$")
        for (actual, _), wanted in zip(heard(cldsp.recording_source(path)), expected, strict=True):
            self.assert_close(actual, wanted, max(step, 1e-7), 1)
        return info

    def sigmf(self, samples, *captures, name="a", **fields):
        self.write(f"{name}.sigmf-data",
                   samples if isinstance(samples, bytes) else packed(samples, "cf32"))
        return self.write(f"{name}.sigmf-meta",
                          metadata(captures, **{"datatype": "cf32_le", **fields}))


def half_step(name):
    return 0 if name[1] == "f" else 0.72 / 2 ** (int(name[2:].partition("_")[0]) - 1)
