# SPDX-License-Identifier: GPL-3.0-or-later
"""Shared contexts, and neighbours that keep their samples on the device."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
from gnuradio import blocks, cldsp, gr

import random_graphs
import support
from live import bytes_while_running, hand_fed_source
from support import LARGE_PRIME, convolve, noise

GRAPHS = 3000 if support.LONG else 300 if support.FULL else 12 if support.QUICK else 20
ITEM_BYTES = {"c": 8, "f": 4, "v": 8 * random_graphs.VLEN}


def linked(first, second):
    """Runs two conjugations in a row, and says whether the samples stayed on the device."""
    graph, sink, x = gr.top_block(), support.sink(np.complex64), noise(37)
    graph.connect(support.source(x), first, second, sink)
    graph.run()
    np.testing.assert_array_equal(sink.data(), x)
    assert first.stats()["linked_outputs"] == second.stats()["linked_inputs"]
    return second.stats()["linked_inputs"] == [True]


def link_in_child(**variables):
    """What a new process prints that links two pairs of blocks, for what is read or said once."""
    script = ("from qa_sharing import *\n"
              "for _ in range(2): print(linked(cldsp.conjugate_cc(), cldsp.conjugate_cc()))")
    variables.update(GR_CONF_LOG_LOG_LEVEL="info", GR_CONF_LOG_LOG_FILE="stdout")
    child = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True,
                           cwd=Path(__file__).parent, env=dict(os.environ, **variables), check=True)
    assert "conjugate_cc" not in child.stdout, child.stdout  # Only GNU Radio may log there.
    return child.stdout + child.stderr


class qa_asking(support.TestCase):
    def test_only_blocks_of_one_scope_are_linked(self):
        before = cldsp.conjugate_cc()
        with cldsp.shared_context():
            first = cldsp.conjugate_cc()
            with cldsp.shared_context():
                inner = cldsp.conjugate_cc()
            second = cldsp.conjugate_cc()
            named = cldsp.conjugate_cc(device=first.device_name())
            with ThreadPoolExecutor(1) as pool:
                other_thread = pool.submit(cldsp.conjugate_cc).result()
        after = cldsp.conjugate_cc()
        self.assertEqual([linked(first, each) for each in (second, named)], [True] * 2)
        self.assertEqual([linked(first, each) for each in (before, inner, other_thread, after)],
                         [False] * 4)

    def test_variable(self):
        with mock.patch.dict(os.environ, CLDSP_SHARE_CONTEXT="1"):
            self.assertTrue(linked(cldsp.conjugate_cc(), cldsp.conjugate_cc()))

    def test_preference(self):
        device = cldsp.conjugate_cc().device_name()
        quoted = f"""device = "{device}"\r\nshare_context = "1"\r\ntransfer = 'staged'"""
        for text in ("share_context = True", quoted, f"share_context=1\ndevice = {device}"):
            with self.subTest(text), tempfile.TemporaryDirectory() as folder:
                Path(folder, "config.conf").write_text(f"[cldsp]\n{text}\n")
                said = link_in_child(GR_PREFS_PATH=folder, CLDSP_SHARE_CONTEXT="", CLDSP_DEVICE="",
                                     CLDSP_TRANSFER="").splitlines()
                self.assertEqual([line for line in said if line in ("True", "False")], ["True"] * 2)

    def test_another_device_is_foreign(self):
        usual = cldsp.conjugate_cc().device_name()
        devices = [each for each in cldsp.devices() if each.type == "cpu" or each.name == usual]
        if len(devices) < 2:
            self.skipTest("needs two devices")
        with cldsp.shared_context():
            self.assertFalse(linked(*(cldsp.conjugate_cc(each.selector) for each in devices[:2])))

    def test_one_hint_and_only_where_it_helps(self):
        for sharing, hints in (("0", 1), ("1", 0)):
            output = link_in_child(CLDSP_SHARE_CONTEXT=sharing)
            self.assertEqual(output.count("cldsp.shared_context()"), hints)


class qa_linking(support.TestCase):
    def test_stats_of_a_chain(self):
        x, taps = noise(LARGE_PRIME), noise(33, np.float32)
        with cldsp.shared_context():
            chain = [cldsp.conjugate_cc(), cldsp.fir_filter_ccf(4, taps), cldsp.complex_to_mag()]
        graph, sink = gr.top_block(), support.sink(np.float32)
        graph.connect(support.source(x), *chain, sink)
        graph.run()
        self.assert_close(sink.data(), np.abs(convolve(np.conj(x), taps)[::4][:len(x) // 4]))
        stats = [block.stats() for block in chain]
        self.assertEqual([(each["bytes_to_device"], each["bytes_from_device"]) for each in stats],
                         [(x.nbytes, 0), (0, 0), (0, len(x) // 4 * 4)])
        for each, items in zip(stats, (len(x), len(x), len(x) // 4)):
            self.assertAlmostEqual(each["calls"] * each["mean_batch"], items, 3)
            self.assertGreater(min(each["kernel_seconds"], each["transfer_seconds"]), 0)

    @support.not_quick
    def test_buffer_bytes_follow_the_batch(self):
        block = cldsp.fir_filter_ccf(1, [1], max_batch=4096)
        graph, source = gr.top_block(), hand_fed_source()
        graph.connect(source, block, blocks.null_sink(8))
        bytes_while_running(graph, block)  # From its first run on, it keeps its history.
        idle = block.stats()["buffer_bytes"]
        self.assertEqual(bytes_while_running(graph, block), [idle + 2 * 4096 * 8])
        self.assertEqual(block.stats()["buffer_bytes"], idle)
        block.set_taps([1] * 5000)
        self.assertGreater(block.stats()["buffer_bytes"], idle + 5000 * 8)
        block.set_taps([1])
        self.assertEqual(block.stats()["buffer_bytes"], idle)

    def test_work_memory_does_not_grow_with_the_decimation(self):
        for decimation in support.by_size([8192], [1000]):
            taps = [1 / decimation] * (40 * decimation)
            for block in (cldsp.pfb_channelizer(decimation, taps, 1, [0]),
                          cldsp.fir_filter_ccf(decimation, taps)):
                with self.subTest(block.name(), decimation=decimation):
                    y = support.run(block, np.ones(41 * decimation, np.complex64))
                    self.assert_close(y[-1:], [40], 1e-3)
                    self.assertLess(block.stats()["buffer_bytes"], 256 << 20)

    def test_several_outputs_with_mixed_readers(self):
        x = noise(LARGE_PRIME)
        with cldsp.shared_context():
            split, join = cldsp.complex_to_magphase(max_batch=999), cldsp.magphase_to_complex()
        graph, sink, phases = gr.top_block(), support.sink(x.dtype), support.sink(np.float32)
        graph.connect(support.source(x), split, join, sink)
        graph.connect((split, 1), (join, 1))
        graph.connect((split, 1), phases)
        graph.run()
        self.assert_close(sink.data(), x)
        self.assert_close(phases.data(), np.angle(x))
        self.assertEqual((split.stats()["bytes_from_device"], join.stats()["bytes_to_device"]),
                         (4 * len(x), 0))

    def test_eight_tuners_share_one_upload(self):
        x, taps = noise(LARGE_PRIME), noise(9, np.float32)
        with cldsp.shared_context():
            tuners = [cldsp.freq_xlating_fir_filter_ccf(4, taps * gain, 0, 1, max_batch=batch)
                      for gain, batch in enumerate((0, 0, 0, 0, 0, 4000, 1000, 52), 1)]
        graph, source = gr.top_block(), support.source(x)
        sinks = [support.sink(x.dtype) for _ in tuners]
        for tuner, sink in zip(tuners, sinks):
            graph.connect(source, tuner, sink)
        graph.run()
        self.assertEqual(sum(each.stats()["bytes_to_device"] for each in tuners), x.nbytes)
        for gain, sink in enumerate(sinks, 1):
            self.assert_close(sink.data(), gain * convolve(x, taps)[::4][:len(x) // 4])

    def test_scanner_is_stock_and_its_channels_get_small_buffers(self):
        channels = 16
        x, taps = noise(LARGE_PRIME // channels * channels), noise(12, np.float32).tolist()
        with cldsp.shared_context():
            splitter = cldsp.pfb_channelizer(channels, taps * 4)
            chains = [(cldsp.complex_to_mag(), cldsp.fir_filter_fff(3, taps),
                       support.sink(np.float32)) for _ in range(channels)]
        graph, source, silent = gr.top_block(), support.source(x), hand_fed_source()
        graph.connect(source, splitter)
        for channel, chain in enumerate(chains):
            graph.connect((splitter, channel), *chain)
        graph.run()
        for y, chain in zip(support.run(cldsp.pfb_channelizer(channels, taps * 4), x), chains):
            self.assert_close(chain[2].data(), convolve(np.abs(y), taps)[::3][:len(y) // 3])
        graph.disconnect(source, splitter)
        graph.connect(silent, splitter)
        wide, thin = bytes_while_running(graph, splitter, chains[-1][1])
        self.assertLess(thin, wide / 8)

    def test_large_transfers_beside_a_chain(self):
        """One launch of a megabyte or more, which takes other queues than the chain's."""
        x = noise(1 << 18)
        with cldsp.shared_context():
            chain = [cldsp.conjugate_cc(), cldsp.fir_filter_ccf(1, [0, 1]), cldsp.conjugate_cc()]
        graph, sinks = gr.top_block(), [support.long_sink(x.dtype) for _ in range(2)]
        source = support.source(np.tile(x, 3))
        source.set_output_multiple(len(x))
        for block in chain:
            block.set_min_output_buffer(2 * len(x))
        graph.connect(source, *chain, sinks[0])
        graph.connect(chain[0], sinks[1])
        graph.run()
        np.testing.assert_array_equal(sinks[0].data()[1:], np.tile(x, 3)[:-1])
        np.testing.assert_array_equal(sinks[1].data(), np.tile(x, 3).conj())
        self.assertGreaterEqual(chain[2].stats()["mean_batch"], len(x) / 2)

    def check_traffic(self, plan, pool):
        """Each byte that crosses the bus is on an edge with a stock block, and crosses once."""
        on_device = [False] + [node.ours for node in plan.nodes]
        sizes = [stream.length * ITEM_BYTES[stream.kind] for stream in plan.streams]
        uploaded = 0
        for made, node in enumerate(plan.nodes, 1):
            if node.ours:
                stats = pool[node.kind, node.copy].stats()
                to_host = made in plan.watched or any(made in other.feeds and not other.ours
                                                      for other in plan.nodes)
                self.assertEqual(stats["linked_inputs"], [on_device[feed] for feed in node.feeds])
                uploaded += stats["bytes_to_device"]
                self.assertEqual(stats["bytes_from_device"], sizes[made] * to_host)
        feeds = {feed for node in plan.nodes if node.ours for feed in node.feeds}
        expected = sum(sizes[feed] for feed in feeds if not on_device[feed])
        self.assertEqual(uploaded, expected)

    def test_random_graphs(self):
        # Blocks that change their port count between graphs make GNU Radio warn of ring sizes.
        gr.logging().set_default_level(gr.log_levels.err)
        unshared = random_graphs.make_pool()
        with cldsp.shared_context():
            shared = random_graphs.make_pool()
        for seed in range(GRAPHS):
            plan = random_graphs.plan(seed)
            expected = random_graphs.run(plan)
            for pool in (shared, unshared):
                with self.subTest(seed=seed, shared=pool is shared):
                    for (data, tags), (stock_data, stock_tags) in zip(random_graphs.run(plan, pool),
                                                                      expected):
                        # The source's full scale is 1, however small a short stream comes out.
                        self.assert_close(data, stock_data,
                                          full_scale=np.max(np.abs(stock_data), initial=1))
                        self.assertEqual(tags, stock_tags)
            with self.subTest(seed=seed):
                self.check_traffic(plan, shared)


if __name__ == "__main__":
    support.main()
