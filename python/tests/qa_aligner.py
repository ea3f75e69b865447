# SPDX-License-Identifier: GPL-3.0-or-later
"""sequence_aligner. Each item's value is its own sequence number, so any slip shows."""

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr

import support
from support import tag


def numbered(numbers, every=16, key="seq", make=pmt.from_uint64):
    """Tags as a packet source would put them: now and then, and after each gap."""
    return [tag(at, key, make(int(number))) for at, number in enumerate(numbers)
            if at % every == 0 or number != numbers[at - 1] + 1]


def align(streams, tags=None, cut=None, **options):
    graph = gr.top_block()
    block = cldsp.sequence_aligner(gr.sizeof_int, len(streams), **options)
    sinks, messages = [support.sink(np.int32) for _ in streams], blocks.message_debug()
    for port, numbers in enumerate(streams):
        source = support.source(np.array(numbers, np.int32),
                                tags=tags[port] if tags else numbered(numbers))
        graph.connect(source, (block, port), sinks[port])
    graph.msg_connect(block, "sync", messages, "store")
    if cut:
        block.set_max_noutput_items(cut)
    graph.run()
    return block, sinks, [pmt.to_python(messages.get_message(index))
                          for index in range(messages.num_messages())]


def values_of(sink, key):
    return [(each.offset, pmt.to_python(each.value)) for each in sink.tags()
            if str(each.key) == key]


class qa_aligner(support.TestCase):
    def assert_outputs(self, sinks, expected):
        for each in sinks:
            self.assertEqual(list(each.data()), list(expected))

    def test_all_ports_start_at_the_highest_number(self):
        block, sinks, messages = align([range(start, 1200) for start in (1000, 1032, 1016, 1003)])
        self.assert_outputs(sinks, range(1032, 1200))
        self.assertEqual(messages, [("synctimestamp", 1032)])
        self.assertEqual((block.dropped(), block.last_error()), ([32, 0, 16, 29], ""))

    def test_random_losses_leave_exactly_the_common_items(self):
        random = np.random.default_rng(1)
        for cut in (None, 7):
            packets = np.arange(40000).reshape(-1, 50)
            streams = [packets[random.random(len(packets)) > 0.01].ravel() for _ in range(3)]
            common = np.array(sorted(set(streams[0]).intersection(*streams)))
            starts = np.flatnonzero(np.diff(common, prepend=-2) != 1)
            block, sinks, _ = align(streams, [numbered(each, 50) for each in streams], cut)
            self.assert_outputs(sinks, common)
            self.assertEqual(block.alignments(), len(starts))
            for each in sinks:
                self.assertEqual(values_of(each, "aligned"),
                                 [(at, (at, common[at])) for at in starts])

    def test_repeated_packet_is_dropped(self):
        block, sinks, _ = align([range(64), [*range(32), *range(16, 64)]])
        self.assert_outputs(sinks, range(64))
        self.assertEqual(block.alignments(), 1)

    def test_counters_that_restart_together(self):
        numbers = [*range(500, 532), *range(32)]
        block, sinks, _ = align([numbers, numbers])
        self.assert_outputs(sinks, numbers)
        self.assertEqual(block.alignments(), 2)

    def test_items_before_the_first_number_and_foreign_tags(self):
        clock = pmt.make_tuple(pmt.from_uint64(5), pmt.from_double(0.5))
        late = [tag(0, "rx_time", clock), tag(5, "seq", pmt.from_uint64(105)), tag(20, "mark")]
        _, sinks, _ = align([range(100, 150)] * 2, [numbered(range(100, 150)), late])
        self.assert_outputs(sinks, range(105, 150))
        self.assertEqual([values_of(each, "mark") for each in sinks], [[], [(15, 20)]])

    def test_key_picks_the_tags_and_allows_plain_integers(self):
        streams = [range(0, 90), range(7, 90)]
        tags = [numbered(each, make=pmt.from_long) + [tag(30, "other", pmt.from_uint64(9999))]
                for each in streams]
        self.assert_outputs(align(streams, tags, key="seq")[1], range(7, 90))

    def test_untagged_input_is_reported(self):
        block, sinks, _ = align([range(100), range(5, 100), range(100)],
                                [numbered(range(100)), numbered(range(5, 100)), []])
        self.assert_outputs(sinks, [])
        self.assertRegex(block.last_error(), "input 2 .* no tag")

    def test_max_drop_ends_a_hopeless_wait(self):
        block, sinks, _ = align([[*range(10), *range(9000, 9100)], range(2000)], max_drop=500)
        self.assert_outputs(sinks, range(10))
        self.assertRegex(block.last_error(), "input 1 .* still behind")

    def test_a_counter_that_restarts_alone_ends_the_stream(self):
        start = 10 ** 9
        block, sinks, _ = align([range(start, start + 99), [*range(start, start + 50), *range(49)]])
        self.assert_outputs(sinks, range(start, start + 50))
        self.assertRegex(block.last_error(),
                         f"input 1 restarted at 0, while others went on at {start + 50}")

    @support.not_quick
    def test_an_endless_input_without_numbers_ends_the_stream(self):
        graph, block = gr.top_block(), cldsp.sequence_aligner(gr.sizeof_int, 1)
        graph.connect(blocks.null_source(gr.sizeof_int), blocks.throttle(gr.sizeof_int, 1e6), block,
                      blocks.null_sink(gr.sizeof_int))
        graph.run()
        self.assertRegex(block.last_error(), "input 0 .* no tag")

    def test_bad_arguments(self):
        self.assert_refused("item_size is 0", cldsp.sequence_aligner, 0, 2)
        self.assert_refused("num_ports is 0", cldsp.sequence_aligner, 8, 0)
        self.assert_refused("max_drop is -1", cldsp.sequence_aligner, 8, 2, max_drop=-1)


if __name__ == "__main__":
    support.main()
