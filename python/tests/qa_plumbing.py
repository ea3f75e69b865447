# SPDX-License-Identifier: GPL-3.0-or-later
"""Blocks that decide whether and where items go on, and sinks that need no download."""

import time

import numpy as np
import pmt
from gnuradio import analog, blocks, cldsp, gr

import support
from live import hand_fed_source, wait_until
from support import noise

COUNT = 300 if support.SMALL else 70_000


def values_of(sink):
    return np.array(sink.data(), np.complex64)


class qa_plumbing(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def test_a_chain_of_plumbing_downloads_nothing(self):
        x, graph, probe = noise(COUNT), gr.top_block(), cldsp.probe_signal_c()
        chain = [cldsp.multiply_const_cc(2), cldsp.copy(8), cldsp.mute_cc(),
                 cldsp.selector(8, 0, 0), cldsp.head(8, COUNT - 7), cldsp.add_const_cc(1)]
        drain = cldsp.null_sink(8)
        graph.connect(support.source(x), *chain, drain)
        graph.connect(chain[-1], probe)
        graph.run()
        self.assertEqual(drain.nitems_read(0), COUNT - 7)
        self.assert_close(probe.level(), 2 * x[-8] + 1)
        self.assertEqual([each.stats()["bytes_from_device"] for each in chain], [0] * 6)
        self.assertLessEqual(probe.stats()["bytes_from_device"], 8 * probe.stats()["calls"])

    def test_a_head_ends_an_endless_source_and_can_be_reset(self):
        for linked in True, False:
            with self.subTest(linked=linked):
                graph, sink = gr.top_block(), support.sink(np.complex64)
                head, x = cldsp.head(8, COUNT), noise(100)
                graph.connect(support.source(x, repeat=True), *[cldsp.copy(8)] * linked, head, sink)
                graph.run()
                self.assert_close(values_of(sink), np.resize(x, COUNT), 0)
                graph.run()
                self.assertEqual(len(sink.data()), COUNT)
                head.reset()
                head.set_length(11)
                graph.run()
                self.assertEqual(len(sink.data()), COUNT + 11)

    def test_a_head_needs_no_output(self):
        graph, head = gr.top_block(), cldsp.head(8, COUNT)
        graph.connect(cldsp.sig_source_c(1, analog.GR_COS_WAVE, 0.1, 1), head)
        graph.run()
        self.assertEqual(head.nitems_read(0), COUNT)

    def switched(self, block, phases, before=(), after=()):
        """Feeds 100 items with a tag after each of `phases`. Gives those, the output and tags."""
        source = hand_fed_source(tags=range(5, 100 * len(phases), 100))
        graph, sink = gr.top_block(), support.sink(np.complex64)
        graph.connect(source, *before, block, *after, sink)
        x = noise(100 * len(phases))
        with support.running(graph):
            for index, change in enumerate(phases):
                change()
                source.given.put(x[100 * index:100 * index + 100])
                wait_until(lambda: block.nitems_read(0) == 100 * index + 100)
            wait_until(lambda: sink.nitems_read(0) == block.nitems_written(0))
        return x, values_of(sink), [(each[0], int(each[2])) for each in support.tags_of(sink)]

    def test_a_disabled_copy_drops_items_and_their_tags(self):
        for linked in True, False:
            with self.subTest(linked=linked):
                valve = cldsp.copy(8)

                def by_message():
                    valve._post(pmt.intern("en"), pmt.PMT_T)
                    wait_until(valve.enabled)

                x, y, tags = self.switched(
                    valve, [lambda: None, lambda: valve.set_enabled(False), by_message],
                    *([[cldsp.conjugate_cc()] for _ in range(2)] if linked else []))
                self.assert_close(y, np.r_[x[:100], x[200:]], 0)
                self.assertEqual(tags, [(5, 5), (105, 205)])

    def test_a_mute_gives_zeros_and_keeps_tags(self):
        for linked in True, False:
            with self.subTest(linked=linked):
                mute = cldsp.mute_cc()
                x, y, tags = self.switched(
                    mute, [lambda each=each: mute.set_mute(each) for each in (False, True, False)],
                    *([[cldsp.conjugate_cc()] for _ in range(2)] if linked else []))
                self.assert_close(y, np.r_[x[:100], np.zeros(100), x[200:]], 0)
                self.assertEqual([each[0] for each in tags], [5, 105, 205])

    def test_a_selector_keeps_its_inputs_in_step_and_its_outputs_apart(self):
        graph, selector = gr.top_block(), cldsp.selector(8, 0, 0)
        source, first = hand_fed_source(tags=range(5, 400, 100)), cldsp.copy(8)
        sinks = [support.sink(np.complex64) for _ in range(2)]
        graph.connect(source, first)
        for port, sink in enumerate(sinks):
            graph.connect(first, cldsp.multiply_const_cc(port + 1), (selector, port))
            graph.connect((selector, port), (cldsp, blocks)[port].copy(8), sink)
        x, routes = noise(400), [(0, 0), (1, 0), (1, 1), (0, 0)]
        with support.running(graph):
            for index, (chosen, output) in enumerate(routes):
                selector.set_input_index(chosen)
                selector.set_output_index(output)
                end = 100 * index + 100
                source.given.put(x[end - 100:end])
                wait_until(lambda: sum(each.nitems_read(0) for each in sinks) == end
                           and selector.nitems_read(1 - chosen) == end)
            self.assert_refused("input_index is 2", selector.set_input_index, 2)
        self.assert_close(values_of(sinks[0]), np.r_[x[:100], 2 * x[100:200], x[300:]], 0)
        self.assert_close(values_of(sinks[1]), 2 * x[200:300], 0)
        self.assertEqual([[(each[0], int(each[2])) for each in support.tags_of(sink)]
                          for sink in sinks], [[(5, 5), (105, 105), (205, 305)], [(5, 205)]])

    def test_a_bypass_of_two_selectors_loses_nothing_between_their_switches(self):
        for module in cldsp, blocks:  # That of the two paths
            with self.subTest(module.__name__):
                graph, source, sink = gr.top_block(), hand_fed_source(), support.sink(np.complex64)
                fork, join = cldsp.selector(8, 0, 0), cldsp.selector(8, 0, 0)
                paths, x = [module.multiply_const_cc(1) for _ in range(2)], noise(200)
                graph.connect(source, fork)
                graph.connect(join, sink)
                for port, path in enumerate(paths):
                    graph.connect((fork, port), path, (join, port))
                with support.running(graph):
                    source.given.put(x[:100])
                    wait_until(lambda: sink.nitems_read(0) == 100)
                    fork.set_output_index(1)
                    source.given.put(x[100:])
                    wait_until(lambda: fork.nitems_read(0) == 200)
                    time.sleep(0.05)  # In which they could be lost
                    join.set_input_index(1)
                    wait_until(lambda: sink.nitems_read(0) == 200)
                self.assert_close(values_of(sink), x, 0)

    def test_a_selector_whose_idle_input_lags_does_not_hold_up_the_source(self):
        x = noise(20 * COUNT)
        graph, selector, source = gr.top_block(), cldsp.selector(8, 0, 0), support.source(x)
        sink = support.sink(np.complex64)
        graph.connect(source, selector, sink)
        graph.connect(source, *(blocks.copy(8) for _ in range(4)), (selector, 1))
        graph.run()
        self.assert_close(values_of(sink), x, 0)

    def test_a_selector_does_not_wait_for_an_idle_input(self):
        x = noise(COUNT)
        for idle in x[:0], x[:50], noise(3 * COUNT):
            with self.subTest(len(idle)):
                graph, selector = gr.top_block(), cldsp.selector(8, 1, 0)
                sink = support.sink(np.complex64)
                graph.connect(support.source(idle), cldsp.conjugate_cc(), (selector, 0), sink)
                graph.connect(support.source(x), (selector, 1))
                graph.run()
                self.assert_close(values_of(sink), x, 0)


if __name__ == "__main__":
    support.main()
