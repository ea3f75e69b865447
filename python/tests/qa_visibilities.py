# SPDX-License-Identifier: GPL-3.0-or-later
"""visibility_sink and read_visibilities."""

import json
import os
import signal
import struct
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import numpy as np
import pmt
from gnuradio import cldsp, gr

import support
from qa_aligner import numbered
from support import noise

# The first format, written out by hand. Every later release must read it: never edit this.
FIRST_FORMAT_SIDE_FILE = """{
  "sync_timestamp": 1700000000,
  "first_seq_num": -1,
  "object_name": "Cas A",
  "num_baselines": 3,
  "first_channel": 100,
  "first_channel_center_freq": 1420000000.000000,
  "channels": 2,
  "channel_width": 250000.500000,
  "polarizations": 2,
  "antennas": 2,
  "antenna_names": ["north","south"],
  "ntime": 16,
  "samples_per_block": 24,
  "bytes_per_block": 192,
  "data_type": "cf32_le",
  "data_format": "triangular order"
}
"""
FIRST_FORMAT_DATA = b"".join(struct.pack("<ff", n, 0.5) for n in range(48))

SHAPE = (2, 1, 5, 16)  # An integration is 5 vectors of 3 values, or 120 bytes.


class FolderTest(support.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.base = self.folder / "run"

    def sizes(self):
        return {each.name: each.stat().st_size for each in self.folder.iterdir()
                if each.suffix != ".json"}

    def record(self, sink, values, tags=(), cut=None):
        graph = gr.top_block()
        support.feed(graph, sink, [values], tags)
        if cut:
            sink.set_max_noutput_items(cut)
        graph.run()
        graph.disconnect_all()
        return sink


class qa_first_format(FolderTest):
    def store(self, name="run", text=FIRST_FORMAT_SIDE_FILE):
        (self.folder / name).write_bytes(FIRST_FORMAT_DATA)
        (self.folder / f"{name}.json").write_text(text)

    def test_it_is_read(self):
        self.store()
        for name in ("run", "run.json"):
            found = cldsp.read_visibilities(self.folder / name)
            self.assertEqual(np.shape(found), (2, 2, 3, 4))
            self.assertEqual(found[1, 0, 2, 1], 24 + 2 * 4 + 1 + 0.5j)
            self.assertEqual(found.baselines, [(0, 0), (1, 0), (1, 1)])
            self.assertEqual(found.frequencies.tolist(), [1420e6, 1420250000.5])
            self.assertEqual(found.sequence, [None, None])
            self.assertEqual(found.metadata["object_name"], "Cas A")
            self.assertEqual(found.baseline("south", "north", "XY")[0].tolist(),
                             [5 + 0.5j, 17 + 0.5j])
            self.assertEqual(found.baseline(0, 1, "XY")[0].tolist(), [6 - 0.5j, 18 - 0.5j])

    def test_its_sequence_breaks_are_read(self):
        self.store(text=FIRST_FORMAT_SIDE_FILE.replace("-1,", '7, "sequence_breaks": [[1,99]],'))
        self.assertEqual(cldsp.read_visibilities(self.base).sequence, [7, 99])

    def test_it_is_written(self):
        self.record(cldsp.visibility_sink(
            self.base, 2, 2, 2, 16, object_name="Cas A", antenna_names=["north", "south"],
            first_channel=100, first_channel_center_freq=1420e6, channel_width=250000.5,
            sync_timestamp=1700000000), np.arange(48, dtype=np.complex64) + 0.5j)
        self.assertEqual(self.base.read_bytes(), FIRST_FORMAT_DATA)
        self.assertEqual(list(json.loads((self.folder / "run.json").read_text()).items()),
                         list(json.loads(FIRST_FORMAT_SIDE_FILE).items()))

    def test_damaged_side_files(self):
        for pattern, old, new in (("line 2", "{", ""), ("lacks the key 'ntime'", "ntime", "time"),
                                  ("bytes_per_block is 96", "192", "96"),
                                  ("data_type is 'ci8'", "cf32_le", "ci8")):
            self.store(text=FIRST_FORMAT_SIDE_FILE.replace(old, new))
            self.assert_refused(f"run.json.*{pattern}", cldsp.read_visibilities, self.base)

    def test_parts_that_do_not_belong_together(self):
        self.assertRaisesRegex(OSError, "no side file", cldsp.read_visibilities, self.base)
        self.store("run_001")
        self.store("run_003")
        self.assertRaisesRegex(OSError, "run_002.json", cldsp.read_visibilities, self.base)
        self.store("run_002", FIRST_FORMAT_SIDE_FILE.replace(": 16", ": 32"))
        self.assert_refused("ntime is 32", cldsp.read_visibilities, self.base)
        self.store()
        self.assert_refused("both", cldsp.read_visibilities, self.base)

    def test_a_stored_file_may_say_that_its_frequencies_are_wrong(self):
        self.store(text=FIRST_FORMAT_SIDE_FILE.replace("{", '{"misordered": true,'))
        with self.assertWarnsRegex(UserWarning, "frequencies of .* are wrong"):
            cldsp.read_visibilities(self.base)

    def test_unknown_labels(self):
        self.store()
        found = cldsp.read_visibilities(self.base)
        self.assert_refused("'east' is not", found.baseline, "east", 0)
        self.assert_refused("2 is not", found.baseline, 0, 2)
        self.assert_refused("product is 'RR'", found.baseline, 0, 1, "RR")


class qa_sink(FolderTest):
    def test_roll_over_never_splits_an_integration(self):
        values = noise(7 * 15 + 6)
        # The unfinished integration may start a file, but leaves nothing in it.
        for cut, megabytes, sizes in ((None, 300e-6, [360, 360, 120]), (2, 1e-9, [120] * 7 + [0]),
                                      (None, 1, [840])):
            sink = cldsp.visibility_sink(self.base, *SHAPE, rollover_size_mb=megabytes,
                                         overwrite=True)
            self.assertEqual(self.record(sink, values, cut=cut).integrations(), 7)
            self.assertEqual(self.sizes(), {f"run_{n:03}": size for n, size in enumerate(sizes, 1)})
            np.testing.assert_array_equal(np.ravel(cldsp.read_visibilities(self.base)),
                                          values[:7 * 15])

    def test_text_stays_text(self):
        text = 'a "b" \\ \n\t\0 {} %s Zoë 日本 🛰'
        base = self.folder / os.fsdecode(b"[caf\xe9] 100%")
        cldsp.visibility_sink(base, *SHAPE, rollover_size_mb=1, object_name=text,
                              antenna_names=[text, "b"])
        found = cldsp.read_visibilities(base)
        self.assertEqual((found.metadata["object_name"], found.antenna_names, len(found)),
                         (text, [text, "b"], 0))

    def test_second_run_appends_and_lost_vectors_cost_one_integration(self):
        values = noise(13 * 3)
        starts = [support.tag(at, "first_sample", pmt.from_uint64(0)) for at in (0, 3, 8)]
        sink = self.record(cldsp.visibility_sink(self.base, *SHAPE), values[:21])
        self.record(sink, values, starts)
        np.testing.assert_array_equal(np.ravel(cldsp.read_visibilities(self.base)),
                                      np.concatenate([values[:15], values[9:]]))

    def test_earlier_recording_is_kept(self):
        self.record(cldsp.visibility_sink(self.base, *SHAPE), noise(15))
        self.assertRaisesRegex(RuntimeError, "exists already", cldsp.visibility_sink, self.base,
                               *SHAPE)
        self.assert_refused("UTF-8", cldsp.visibility_sink, self.base, *SHAPE, overwrite=True,
                            object_name=b"\xff")
        cldsp.visibility_sink(self.base, *SHAPE, overwrite=True, rollover_size_mb=1)  # Never run
        self.assertEqual(self.sizes(), {"run": 120})

    def test_rollover_makes_no_other_name(self):
        rolled, plain = {"rollover_size_mb": 1e-4}, {}
        self.record(cldsp.visibility_sink(f"{self.base}_2024", *SHAPE), noise(15))
        for first, second, files in ((rolled, plain, {"run": 120}),
                                     (plain, rolled, {"run_001": 120})):
            self.record(cldsp.visibility_sink(self.base, *SHAPE, overwrite=True, **first),
                        noise(45))
            before = self.sizes()
            self.assertRaisesRegex(RuntimeError, "exists already", cldsp.visibility_sink, self.base,
                                   *SHAPE, **second)
            self.assertEqual(self.sizes(), before)
            self.record(cldsp.visibility_sink(self.base, *SHAPE, overwrite=True, **second),
                        noise(15))
            self.assertEqual(self.sizes(), {**files, "run_2024": 120})
            np.testing.assert_array_equal(np.ravel(cldsp.read_visibilities(self.base)), noise(15))

    def test_rolling_into_a_stray_part_keeps_it(self):
        self.record(cldsp.visibility_sink(f"{self.base}_003", *SHAPE), noise(30))
        sink = cldsp.visibility_sink(self.base, *SHAPE, rollover_size_mb=1e-4)
        graph = gr.top_block()
        graph.connect(support.source(noise(45), 3), sink)
        graph.run()
        self.assertIn("run_003 exists already", sink.last_error())
        self.assertEqual(self.sizes(), {"run_001": 120, "run_002": 120, "run_003": 240})

    def in_a_child(self, ending):
        script = f"""
            import os, resource, signal, time
            from gnuradio import cldsp, gr
            import support
            graph, sink = gr.top_block(), cldsp.visibility_sink("run", *{SHAPE})
            graph.connect(support.source(support.noise(15), 3, repeat=True), sink)
        """
        return subprocess.run([sys.executable, "-c", textwrap.dedent(script) + ending],
                              cwd=self.folder, capture_output=True, text=True)

    def assert_holds(self, least):
        found = cldsp.read_visibilities(self.base)
        self.assertGreaterEqual(len(found), least)
        self.assertTrue(np.all(found.data.reshape(-1, 15) == noise(15)))

    def test_file_that_cannot_grow_ends_the_stream_at_a_whole_integration(self):
        done = self.in_a_child("resource.setrlimit(resource.RLIMIT_FSIZE, (2000000, 2000000))\n"
                               "graph.run()\nprint(sink.last_error())")
        self.assertIn("cannot write run: File too large", done.stdout, done.stderr)
        self.assertEqual(self.sizes(), {"run": 2000000 // 120 * 120})
        self.assert_holds(2000000 // 120)

    def test_full_disk(self):
        self.base.symlink_to("/dev/full")
        sink = self.record(cldsp.visibility_sink(self.base, *SHAPE), noise(15))
        self.assertRegex(sink.last_error(), "run: No space left")
        self.assertEqual(sink.integrations(), 0)

    def test_killed_run(self):
        done = self.in_a_child(
            "graph.start()\nwhile sink.integrations() < 3: time.sleep(0.001)\n"
            "print(sink.integrations(), flush=True)\nos.kill(os.getpid(), signal.SIGKILL)")
        self.assertEqual(done.returncode, -signal.SIGKILL, done.stderr)
        self.assert_holds(int(done.stdout.split()[-1]))
        with self.base.open("ab") as file:
            file.write(b"cut")
        self.assert_holds(3)

    def test_bad_arguments(self):
        make = cldsp.visibility_sink
        self.assert_refused("num_polarizations is 3", make, self.base, 2, 3, 5, 16)
        self.assert_refused("antenna_names has 1", make, self.base, *SHAPE, antenna_names=["a"])
        self.assert_refused("channel_width", make, self.base, *SHAPE, channel_width=np.nan)
        self.assert_refused("must name a file", make, "", *SHAPE)
        self.assertRaisesRegex(RuntimeError, "cannot create .*absent/run", make,
                               self.folder / "absent" / "run", *SHAPE)
        self.assertEqual(self.sizes(), {})


class qa_whole_chain(FolderTest):
    def test_a_shape_other_than_the_engines_is_noticed(self):
        script = """
            import sys
            from gnuradio import cldsp, gr
            import support
            graph, engine = gr.top_block(), cldsp.xengine(2, 1, 4, 10)
            sink = cldsp.visibility_sink("run", 2, 1, *map(int, sys.argv[1:]), overwrite=True)
            support.feed(graph, engine, [support.noise(400)] * 2)
            graph.connect(engine, sink)
            graph.run()
            print(f"{sink.integrations()} integrations, error '{sink.last_error()}'")
        """
        for shape, pattern in [
                ("4 10", r"^10 integrations, error ''$"),
                ("4 99", r"integration is 99, but the engine's is 10.*\n10 integrations, error ''"),
                *((f"{count} 10", f"error 'num_channels is {count}, but .* have 4'")
                  for count in (2, 3, 8))]:
            done = subprocess.run([sys.executable, "-c", textwrap.dedent(script), *shape.split()],
                                  cwd=self.folder, text=True, stdout=subprocess.PIPE,
                                  stderr=subprocess.STDOUT,
                                  env={**os.environ, "GR_CONF_LOG_LOG_LEVEL": "warn",
                                       "GR_CONF_LOG_LOG_FILE": "stdout"})
            self.assertRegex(done.stdout, pattern)
            self.assertEqual(cldsp.read_visibilities(self.folder / "run").metadata["ntime"], 10)

    def test_both_polarizations_are_aligned_and_gaps_are_recorded(self):
        x = noise(4 * 200 * 3).reshape(4, 200, 3)  # Port, sequence number, channel
        # Port 3 is Y of antenna 1. One gap falls inside an integration, and one between two.
        streams = [range(200), range(4, 200), range(200), np.r_[10:50, 60:100, 105:200]]
        common = np.array(streams[3])[:160].reshape(10, 16)
        for full_matrix in (False, True):
            graph = gr.top_block()
            aligner = cldsp.sequence_aligner(3 * gr.sizeof_gr_complex, 4)
            engine = cldsp.xengine(2, 2, 3, 16, full_matrix=full_matrix)
            for port, numbers in enumerate(streams):
                graph.connect(support.source(x[port, numbers], 3, numbered(numbers)),
                              (aligner, port), (engine, port))
            graph.connect(engine, cldsp.visibility_sink(self.base, 2, 2, 3, 16, full_matrix,
                                                        rollover_size_mb=0.002, overwrite=True))
            graph.run()

            found = cldsp.read_visibilities(self.base)
            self.assertEqual(found.sequence, common[:, 0].tolist())
            for a, b, p, q in np.ndindex(2, 2, 2, 2):
                self.assert_close(found.baseline(a, b, "XY"[p] + "XY"[q]),
                                  np.sum(x[2 * p + a, common] * np.conj(x[2 * q + b, common]), 1))
            second = json.loads((self.folder / "run_002.json").read_text())
            self.assertEqual(second["first_seq_num"], common[6 if full_matrix else 7, 0])


if __name__ == "__main__":
    support.main()
