# SPDX-License-Identifier: GPL-3.0-or-later
"""file_source against stock's."""

import os

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr

import support
from qa_twins import parameters
from recorded import FolderTest

DATA = support.noise(3000, np.uint8)


def played(source, count=10 ** 6, behind=()):
    """The first items' bytes, and the tags."""
    size = source.output_signature().sizeof_stream_item(0)
    graph, sink = gr.top_block(), support.sink(np.uint8, size)
    graph.connect(source, *behind, blocks.head(size, count), sink)
    graph.run()
    graph.disconnect_all()
    return bytes(sink.data()), support.tags_of(sink)


class qa_file_source(FolderTest):
    def setUp(self):
        super().setUp()
        self.path = str(self.write("débit 1.bin", DATA.tobytes()))

    def pair(self, *arguments):
        return [each.file_source(*arguments) for each in (cldsp, blocks)]

    def test_arguments_and_methods_are_stocks(self):
        self.assertEqual(set(dir(blocks.file_source)) - set(dir(cldsp.file_source)), set())
        for name in "__init__", "seek", "open":
            ours, theirs = (parameters(getattr(each.file_source, name)) for each in (cldsp, blocks))
            self.assertEqual(ours[:len(theirs)], theirs)

    def test_parts_repeats_and_begin_tags(self):
        for size, repeat, offset, length in ((1, False, 0, 0), (7, False, 5, 0), (8, True, 0, 0),
                                             (7, True, 400, 9), (4, False, 700, 10 ** 12),
                                             (3000, True, 0, 0)):
            with self.subTest(size=size, repeat=repeat, offset=offset, length=length):
                pair = self.pair(size, self.path, repeat, offset, length)
                for each in pair:
                    each.set_begin_tag(pmt.intern("begin"))
                self.assertEqual(*(played(each, 1000) for each in pair))

    def test_seek(self):
        for offset, steps in ((0, [(7, 0)]), (0, [(7, 0), (-3, 1)]), (0, [(10, 2)]), (0, [(0, 2)]),
                              (100, [(7, 0), (5, 1)]), (100, [(-1, 0)]), (0, [(750, 0)])):
            with self.subTest(offset=offset, steps=steps):
                pair = self.pair(4, self.path, False, offset, 0)
                self.assertEqual(*([each.seek(*step) for step in steps] for each in pair))
                self.assertEqual(*map(played, pair))

    def test_open_and_close(self):
        source = cldsp.file_source(2, self.path)
        self.assert_refused("absent: No such file", source.open, self.folder / "absent", False)
        self.assertEqual(played(source)[0], DATA.tobytes())
        self.assertEqual(played(source)[0], b"")
        source.open(self.write("other", b"abcdefg"), True, 1)
        self.assertEqual(played(source, 3)[0], b"cdefcd")
        source.close()
        self.assertEqual((played(source)[0], source.last_error()), (b"", "the file is closed"))

    def check_large_file(self, *behind, ring=None):
        data = support.noise(3_000_001, np.int32)
        source = cldsp.file_source(4, self.write("large", data.tobytes()))
        if ring:
            source.set_min_output_buffer(ring)
        graph, sink = gr.top_block(), support.long_sink(np.int32)
        graph.connect(source, *behind, sink)
        graph.run()
        np.testing.assert_array_equal(sink.data(), data)

    def test_a_large_file_into_one_of_our_blocks(self):
        self.check_large_file(cldsp.add_const_ii(0))

    def test_a_read_that_is_long_enough_for_several_threads(self):
        self.check_large_file(ring=1 << 23)

    def test_a_pipe_in_pieces_that_are_not_whole_items(self):
        os.mkfifo(self.folder / "fifo")
        source = cldsp.file_source(7, self.folder / "fifo", True, 2)  # It waits for no writer.
        self.assertFalse(source.seek(0, 0))
        graph, sink = gr.top_block(), support.sink(np.uint8, 7)
        graph.connect(source, sink)
        graph.start()
        with open(self.folder / "fifo", "wb", buffering=0) as pipe:
            for piece in np.array_split(DATA, 600):
                pipe.write(piece.tobytes())
        graph.wait()
        self.assertEqual(bytes(sink.data()), DATA[14:2996].tobytes())

    def test_a_silent_pipe_can_be_stopped(self):
        os.mkfifo(self.folder / "fifo")
        graph, source = gr.top_block(), cldsp.file_source(1, self.folder / "fifo")
        graph.connect(source, blocks.null_sink(1))
        with support.running(graph):
            source.set_begin_tag(pmt.PMT_T)
        self.assertEqual(source.last_error(), "")

    def test_a_file_that_shrinks_gives_what_is_left_and_says_so(self):
        source = cldsp.file_source(4, self.path)
        os.truncate(self.path, 100)
        self.assertEqual(played(source)[0], DATA[:100].tobytes())
        self.assertIn("has become shorter", source.last_error())

    def test_what_cannot_be_read_is_refused(self):
        for cause, *arguments in (("itemsize is 0", 0, self.path), ("is a folder", 1, self.folder),
                                  ("holds no samples", 3001, self.path),
                                  ("750 items, so it cannot start at 750", 4, self.path,
                                   False, 750),
                                  ("caf\xe9s: No such file", 1, b"/nonexistent/caf\xe9s")):
            self.assert_refused(cause, cldsp.file_source, *arguments)


if __name__ == "__main__":
    support.main()
