# SPDX-License-Identifier: GPL-3.0-or-later
"""Which blocks move, on machines whose costs are given. Only a few of these flowgraphs run."""

import json
import os
import subprocess
import sys
import textwrap

import numpy as np
from gnuradio import analog, blocks, cldsp, digital, fft, filter as filters, gr

import support
from accelerated import AcceleratedTest, entries_of, needs_layer


def machine(cores, kernel_cores, launch_bytes, **seconds):
    return {"cores": cores, "host_slowness": 1, "scheduler_byte": 1.5e-10,
            "launch_bytes": launch_bytes, "kernels_use_host": kernel_cores > 1,
            **{name: {"seconds": each, "core_seconds": each * kernel_cores}
               for name, each in seconds.items()}}


CARD = machine(8, 1, 2 ** 24, round=4e-5, launch=6e-6, transfer=5e-6, upload_byte=4e-11,
               download_byte=4e-11, memory_byte=2e-12, product=2e-13, stage=1e-12, loop_step=2.2e-9)
CPU = machine(2, 2, 2 ** 22, round=5e-5, launch=2.5e-6, transfer=7e-7, upload_byte=8e-12,
              download_byte=8e-12, memory_byte=8e-12, product=1.6e-11, stage=3e-11,
              loop_step=5.7e-10)
SLOW_BUS = {**CARD, "upload_byte": {"seconds": 3e-10, "core_seconds": 3e-10},
            "download_byte": {"seconds": 3e-10, "core_seconds": 3e-10}}


def long_filter(decimation=1):
    return filters.fir_filter_ccf(decimation, [0.001] * 1000)


class host_sink(blocks.null_sink):
    """A subclass stays stock, so it stands for whatever reads the results on the host."""


class qa_decisions(AcceleratedTest):
    SETTINGS = {"CLDSP_PLACE": ""}

    def setUp(self):
        super().setUp()
        self.acceleration = cldsp.accelerate()
        self.addCleanup(self.acceleration.close)
        self.graph = gr.top_block()

    def moved(self, costs, *chain, source=None):
        """For each block of a chain from an endless source, whether it would move."""
        os.environ["CLDSP_COSTS"] = str(self.write("costs.json", json.dumps(costs)))
        self.graph = gr.top_block()
        self.graph.connect(source or blocks.null_source(8), *chain,
                           host_sink(chain[-1].output_signature().sizeof_stream_item(0)))
        self.entries = entries_of(self.acceleration, self.graph, *chain)
        return [each["swapped"] for each in self.entries]

    def test_a_cheap_block_moves_only_beside_a_dear_one(self):
        self.assertEqual(self.moved(SLOW_BUS, blocks.multiply_const_cc(2)), [False])
        self.assertEqual(self.moved(SLOW_BUS, long_filter(), blocks.multiply_const_cc(2),
                                    long_filter()), [True] * 3)

    def test_a_cheap_block_does_not_split_the_hosts_stage(self):
        self.assertEqual(self.moved(SLOW_BUS, long_filter(), blocks.tag_gate(8),
                                    blocks.multiply_const_cc(2), blocks.tag_gate(8)),
                         [True, False, False, False])
        self.assertIn("too little to repay", self.entries[2]["reason"])

    def test_a_thin_tail_stays(self):
        self.assertEqual(self.moved(CARD, long_filter(), long_filter(10_000), analog.agc_cc()),
                         [True, True, False])

    def test_nothing_moves_while_a_stage_that_must_stay_is_slower(self):
        self.assertEqual(self.moved(CARD, filters.fir_filter_ccf(1, [1] * 20),
                                    digital.costas_loop_cc(0.01, 2)), [False, False])
        self.assertIn("hardly speed", self.entries[0]["reason"])

    def test_a_cpu_takes_only_what_its_kernels_do_with_less_work(self):
        self.assertEqual(self.moved(CPU, long_filter(), blocks.complex_to_mag(),
                                    blocks.nlog10_ff())[::2], [True, False])
        self.assertEqual(self.moved(CPU, filters.single_pole_iir_filter_cc(0.1)), [False])
        self.assertEqual(self.moved(CPU, filters.pfb_arb_resampler_ccf(0.1, [1] * 6400)), [False])

    def test_a_block_between_stock_blocks_saves_little_scheduling(self):
        self.assertEqual(self.moved(CPU, blocks.tag_gate(8), blocks.stream_to_vector(8, 64),
                                    blocks.tag_gate(512)), [False] * 3)

    def test_rounds_take_cores_from_a_flowgraph_that_needs_them_all(self):
        for seconds, moves in ((5e-5, True), (5e-4, False)):
            costs = {**CPU, "round": {"seconds": seconds, "core_seconds": 2 * seconds}}
            loops = [digital.costas_loop_cc(0.01, 2) for _ in range(2)]
            self.assertEqual(self.moved(costs, filters.fir_filter_ccf(1, [1] * 110), *loops)[0],
                             moves)

    def test_a_chain_moves_on_a_cpu_because_it_is_fused(self):
        costs = {**CPU, "memory_byte": {"seconds": 1e-10, "core_seconds": 2e-10}}
        for passes, moves in (("all", True), ("batch,share", False)):
            os.environ["CLDSP_MERGE"] = passes
            self.assertEqual(self.moved(costs, *(blocks.conjugate_cc() for _ in range(6))),
                             [moves] * 6)

    def tuners_that_move(self, costs, make_chain):
        os.environ["CLDSP_COSTS"] = str(self.write("costs.json", json.dumps(costs)))
        self.graph, source = gr.top_block(), blocks.null_source(8)
        chains = [make_chain(place) for place in range(64)]
        for chain in chains:
            size = chain[-1].output_signature().sizeof_stream_item(0)
            self.graph.connect(source, *chain, host_sink(size))
        entries = entries_of(self.acceleration, self.graph, *(chain[-1] for chain in chains))
        return sum(each["swapped"] for each in entries)

    def test_loops_move_where_they_are_many(self):
        def loop():
            return digital.fll_band_edge_cc(4, 0.35, 44, 0.01)

        self.assertEqual(self.moved(CARD, loop()), [False])
        self.assertFalse(self.moved(CARD, long_filter(), loop(), long_filter())[1])
        self.assertEqual(self.tuners_that_move(
            CARD, lambda place: [filters.fir_filter_ccf(20, [1] * 100), loop()]), 64)
        wide = [long_filter(), blocks.keep_one_in_n(8, 10_000)]
        self.assertEqual(self.moved(CARD, *wide, loop()), [True, True, False])

    def test_a_null_sink_follows_its_writer(self):
        for first, moves in (long_filter(), True), (blocks.tag_gate(8), False):
            sink = blocks.null_sink(8)
            self.moved(CARD, long_filter(), first)
            self.graph.connect(first, sink)
            self.assertEqual(entries_of(self.acceleration, self.graph, sink)[0]["swapped"], moves)

    def test_tuners_move_where_they_can_share_a_bank(self):
        costs = {**CPU, "product": {"seconds": 1e-10, "core_seconds": 2e-10}}
        for grows, moved in ((0, 64), (1, 0)):
            self.assertEqual(self.tuners_that_move(costs, lambda place: [
                filters.freq_xlating_fir_filter_ccf(400, [1 + grows * place] * 4000, place, 64)]),
                moved)

    def test_thin_chains_move_where_their_launches_are_batched(self):
        costs = {**CARD, "cores": 2, "launch": {"seconds": 5e-5, "core_seconds": 5e-5}}
        for passes, moved in (("all", 64), ("share", 0)):
            os.environ["CLDSP_MERGE"] = passes
            self.assertEqual(self.tuners_that_move(costs, lambda place: [
                filters.freq_xlating_fir_filter_ccf(400, [1] * 4000, place, 64),
                analog.quadrature_demod_cf(1), filters.fir_filter_fff(5, [1] * 50)]), moved)

    def test_a_deinterleaver_costs_by_its_groups(self):
        self.assertEqual(self.moved(SLOW_BUS, blocks.deinterleave(8, 1)), [True])
        self.assertEqual(self.moved(SLOW_BUS, blocks.deinterleave(8, 256)), [False])

    def test_a_paced_flowgraph_is_judged_by_its_cores(self):
        for rate, moves in ((48e3, False), (3e6, True), (1e9, True)):
            self.assertEqual(self.moved(CARD, blocks.throttle(8, rate), long_filter()),
                             [False, moves])
        self.assertEqual(self.moved(CARD, long_filter(100), blocks.throttle(8, 480)), [False] * 2)
        self.assertIn("stock keeps up", self.entries[0]["reason"])

    def test_radios_and_sound_cards_are_known_by_their_names(self):
        for name in ("rtl_source_c", "rtl_tcp_source_c", "airspy_source_c", "sdrplay_source_c",
                     "pa_sink", "pa_source", "audio_alsa_sink", "decoder"):
            with self.subTest(name):
                named = gr.sync_block(name, [np.complex64], [np.complex64])
                moved = self.moved(CARD, named, long_filter())
                self.assertEqual(self.entries[0]["sets_pace"], name != "decoder")
                if name.startswith(("pa_", "audio")):  # Stock keeps up with a sound card.
                    self.assertEqual(moved, [False, False])
                    self.assertIn("stock keeps up", self.entries[1]["reason"])

    def test_a_finite_job_must_repay_the_start(self):
        def file_of(items, *rest):
            with open(self.folder / "zeros", "wb") as file:
                file.truncate(8 * items)
            return blocks.file_source(8, file.name, *rest)

        lengthened, refilled = blocks.head(8, 1), blocks.vector_source_c([0] * 10, True)
        lengthened.set_length(10 ** 8)
        refilled.set_repeat(False)
        for first, moves in ((blocks.head(8, 10 ** 5), False), (lengthened, True)):
            self.assertEqual(self.moved(CARD, first, long_filter())[1], moves)
        for source, moves in ((refilled, False), (blocks.vector_source_c([0], True), True),
                              (file_of(10 ** 8), True), (file_of(10 ** 8, False, 0, 100), False),
                              (file_of(10 ** 5, True), True), (file_of(10 ** 5), False)):
            self.assertEqual(self.moved(CARD, long_filter(), source=source), [moves])
        self.assertIn("too short", self.entries[0]["reason"])

    def test_taps_that_are_set_before_the_start_count(self):
        block = filters.fir_filter_ccf(100, [1])
        self.assertEqual(self.moved(SLOW_BUS, block), [False])
        block.set_taps([1] * 100_000)
        self.assertEqual(self.moved(SLOW_BUS, block), [True])

    def test_a_loop_of_messages_that_waits_stays(self):
        self.moved(CARD, long_filter())
        graph, dear = gr.top_block(), long_filter()
        graph.connect(blocks.null_source(8), dear, digital.ofdm_rx(64, 16), blocks.null_sink(1))
        entries = entries_of(self.acceleration, graph).values()
        self.assertEqual(sum("loop of messages" in each["reason"] for each in entries
                             if each["kind"] == "fft_vcc"), 1)
        self.assertTrue(entries_of(self.acceleration, graph, dear)[0]["swapped"])

    def test_the_same_flowgraph_gets_the_same_answer(self):
        answers = {tuple(self.moved(CARD, blocks.stream_to_vector(8, 64), fft.fft_vcc(64, True, []),
                                    blocks.complex_to_mag(64), blocks.nlog10_ff(1, 64)))
                   for _ in range(5)}
        self.assertEqual(answers, {(True,) * 4})

    def test_a_block_with_state_stays_on_the_side_where_it_has_run(self):
        os.environ["CLDSP_COSTS"] = str(self.write("costs.json", json.dumps(CARD)))
        source, sink = blocks.vector_source_c([1] * 3), support.sink(np.complex64)
        chain = blocks.rotator_cc(1), blocks.multiply_const_cc(1)
        self.graph.connect(source, *chain, sink)
        self.graph.run()
        os.environ["CLDSP_PLACE"] = "all"
        source.rewind()
        self.graph.run()
        self.assertEqual([hasattr(each, "stats") for each in chain], [False, True])
        os.environ["CLDSP_PLACE"] = ""
        source.rewind()
        self.graph.run()
        self.assertEqual([hasattr(each, "stats") for each in chain], [False, False])
        self.assert_close(sink.data(), np.exp(1j * np.arange(9)))

    def test_bad_settings_are_refused_by_name(self):
        self.assertRaisesRegex(ValueError, "json holds no costs", self.moved, {}, long_filter())
        os.environ["CLDSP_PLACE"] = "some"
        self.assertRaisesRegex(ValueError, "CLDSP_PLACE.*gains or all", self.graph.start)


class qa_measuring(AcceleratedTest):
    SETTINGS = {"CLDSP_PLACE": ""}

    def plan(self, items):
        """The report, and whether a driver was loaded."""
        script = textwrap.dedent(f"""
            import json, pathlib
            from gnuradio import blocks, cldsp, filter, gr
            graph, acceleration = gr.top_block(), cldsp.accelerate()
            graph.connect(blocks.null_source(8), blocks.head(8, {items}),
                          filter.fir_filter_ccf(1, [1] * 4000), blocks.null_sink(8))
            if {items} < 1000:
                graph.run()
            print(json.dumps([acceleration.report(graph),
                              "libpocl" in pathlib.Path("/proc/self/maps").read_text()]))""")
        # The driver's own cache stays where it is.
        usual = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        return json.loads(subprocess.check_output([sys.executable, "-c", script], env={
            "POCL_CACHE_DIR": f"{usual}/pocl/kcache", **os.environ,
            "XDG_CACHE_HOME": str(self.folder)}))

    @needs_layer
    def test_a_short_job_loads_no_driver(self):
        self.assertFalse(self.plan(100)[1])
        self.assertEqual(list(self.folder.iterdir()), [])

    @support.only_pocl
    def test_costs_are_measured_once_and_again_if_their_file_is_spoiled(self):
        first, has_driver = self.plan(10 ** 12)
        self.assertTrue(has_driver)
        self.assertEqual([each["swapped"] for each in first["blocks"]][::2], [False, True])
        self.assertEqual(self.plan(10 ** 12)[0], first)
        [cached] = self.folder.glob("gr-cldsp/*")
        cached.write_text("{")
        self.assertNotEqual(self.plan(10 ** 12)[0]["estimates"], first["estimates"])
        self.assertGreater(json.loads(cached.read_text())["product"]["seconds"], 0)


if __name__ == "__main__":
    support.main()
