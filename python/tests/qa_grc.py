# SPDX-License-Identifier: GPL-3.0-or-later
"""Every GRC block is compiled and run with each of its choices, and through each callback."""

import os
import re
from unittest import mock

import numpy as np
import pmt
import yaml
from gnuradio import blocks, cldsp, gr
from gnuradio.filter import pfb

import cases
import companion
import support
from companion import block, stimulus, wrap
from support import DTYPES
from table import BLOCKS
from table.model import Stock

ITEMS = 960
CASES = {each.grc_id: each for each in BLOCKS if not each.by_hand}
TESTED_APART = {"cldsp_kernel", "cldsp_sequence_aligner", "cldsp_shared_context",
                "cldsp_visibility_sink", "cldsp_file_source", "cldsp_recording_source",
                "cldsp_accelerate"}
UNTRIED = {(block.grc_id, each.key, option) for block in BLOCKS for each in block.fields
           for option in each.untried}
# Stock's fields that a twin's entry lacks, and why
NOT_TWINNED = {"showports": "ours always shows its message ports",
               **dict.fromkeys(("bus_structure_source", "bus_structure_sink"),
                               "it only bundles wires in the editor"),
               "nthreads": "it has no effect", "Fs": "stock does not use it"}
KERNEL_TYPES = {"complex": "float2", "float": "float", "int": "int", "short": "short",
                "byte": "uchar"}


def definition(block_id):
    return companion.platform().blocks[block_id]


def menus(block_id):
    return {each["id"]: list(map(str, each["options"]))
            for each in definition(block_id).parameters_data if "options" in each}


def choices(block_id):
    return cases.choices({key: [each for each in options if (block_id, key, each) not in UNTRIED]
                          for key, options in menus(block_id).items()})


def made_by_hand(case, fields):
    """The block that the editor's fields stand for."""
    [name] = (name for name, type_values in case.classes().items()
              if type_values.get("type") == fields.get("type"))
    made = getattr(cldsp, name)(*cases.arguments(case, fields).values(),
                                **cases.arguments(case, fields, later=True))
    for method in (each for each in case.setters() if each.name in case.after_make):
        getattr(made, method.name)(*(each.value(fields) if each.value else fields[each.key]
                                     for each in map(case.field_named, method.field.split())))
    if case.name == "pfb_channelizer":  # Stock's counts it after dealing out the input.
        made.declare_sample_delay(fields["samp_delay"] * fields["nchans"])
    return made


def stock_has_its_fields(case):
    if not (case.stock and case.stock.grc_id):
        return False
    theirs = {each["id"] for each in definition(case.stock.grc_id).parameters_data}
    return not (case.workload and case.workload.newer_arguments) or all(
        each.key in theirs for each in case.argument_fields().values())


def outputs(made, view):
    """Runs a block with the ports of `view`, and returns each output's values and tags."""
    graph = gr.top_block()
    inputs = [port for port in view.active_sinks if port.domain == "stream"]
    for index, port in enumerate(inputs):
        tags = [support.tag(100)] if index == 0 else []
        graph.connect(support.source(stimulus(port, ITEMS, index), port.vlen, tags), (made, index))
    sinks = []
    for index, port in enumerate(view.active_sources):
        if port.domain == "stream":
            sinks.append(support.sink(DTYPES[port.dtype], port.vlen))
            limit = [] if inputs else [blocks.head(sinks[-1].input_signature()
                                                   .sizeof_stream_item(0), ITEMS)]
            graph.connect((made, index), *limit, sinks[-1])
        else:
            sinks.append(blocks.message_debug())
            graph.msg_connect(getattr(made, "subject", made), port.key, sinks[-1], "store")
    graph.run()
    return [(np.array(each.data()), support.tags_of(each)) if hasattr(each, "data")
            else (np.ravel([pmt.to_python(pmt.cdr(each.get_message(index)))
                            for index in range(each.num_messages())]), []) for each in sinks]


class qa_blocks(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def assert_same_outputs(self, made, reference, view, retuned, rule):
        ours, theirs = outputs(made, view), outputs(reference, view)
        # Only a sink has no output, and only a disabled block gives nothing.
        self.assertTrue(any(len(values) for values, _ in theirs) or not theirs
                        or not made.subject.enabled())
        for (actual, tags), (expected, expected_tags) in zip(ours, theirs, strict=True):
            self.assertGreaterEqual(len(actual), len(expected) - rule.tail)
            expected = expected[:len(actual)]
            actual = actual[:len(expected)]  # Stock may hold back a tail.
            if rule.random:
                self.assertAlmostEqual(np.std(actual) / np.std(expected), 1, delta=0.3)
                continue
            if retuned:  # Each element of a vector has a phase of its own.
                columns = [each.reshape(-1, view.active_sources[0].vlen)
                           for each in (actual, expected)]
                turns = np.angle(np.sum(columns[0].conj() * columns[1], 0))
                actual = np.ravel(columns[0] * np.exp(1j * turns))
            self.assert_close(actual, expected, max(rule.tolerance, support.TOLERANCE))
            if rule.own_tags:
                continue
            # The reference was made with the new values, so it announces no change.
            self.assert_same_tags([each for each in tags if not (retuned and each[1] == "freq")],
                                  expected_tags, rule)

    def check_all(self, trials):
        """A trial is a block id, its settings, and changes to make through its callbacks."""
        wrapped = companion.wrap_by_grcc(
            (block_id, settings, cases.values(CASES[block_id])) for block_id, settings, _ in trials)
        for (block_id, settings, changes), (hier, view) in zip(trials, wrapped):
            with self.subTest(block_id, **settings):
                self.check(CASES[block_id], settings, changes, hier, view)

    def check(self, case, settings, changes, hier, view):
        made = hier()
        for port in view.active_sinks:
            if port.domain == "message":
                self.assertIn(port.key, pmt.write_string(made.subject.message_ports_in()))
        for key, value in changes.items():
            getattr(made, f"set_my_{key}")(value)
        values = {**cases.values(case), **changes}
        if stock_has_its_fields(case):  # It gets the very same parameters.
            reference = wrap(case.stock.grc_id, settings, values)[0]()
        else:
            reference = made_by_hand(case, {**values, **settings})
        self.assert_same_outputs(made, reference, view, case.retunes and changes,
                                 case.stock or Stock("", ""))

    def test_every_choice(self):
        # The quick form leaves a block with callbacks to the next test.
        self.check_all([(block_id, settings, {}) for block_id, case in CASES.items()
                        if not (support.QUICK and cases.changes(case))
                        for settings in support.sample(choices(block_id))])

    def test_every_callback(self):
        for block_id, case in CASES.items():
            with self.subTest(block_id):
                settings = choices(block_id)[0]
                callbacks = " ".join(definition(block_id).templates["callbacks"])
                live = set(re.findall(r"\$\{\s*(\w+)", callbacks)) - {"id"}
                self.assertEqual(live - set(settings) - set(cases.changes(case)), set())
        self.check_all([(block_id, choices(block_id)[0], cases.changes(case))
                        for block_id, case in CASES.items() if cases.changes(case)])

    def test_device_and_max_batch_reach_the_block(self):
        for block_id, case in support.thinned(CASES.items(), 5):
            with self.subTest(block_id):
                hier, view = wrap(block_id, choices(block_id)[0],
                                  {**cases.values(case), "device": "", "max_batch": 0})
                for key in ("device", "max_batch"):
                    self.assertEqual((view.params[key].category, view.params[key].hide),
                                     ("Advanced", "part"))
                self.assertRaisesRegex((ValueError, RuntimeError), "abacus", hier,
                                       my_device="abacus")
                self.assert_refused("max_batch", hier, my_max_batch=-1)

    def test_nothing_is_left_out(self):
        ours = {key for key in companion.platform().blocks if key.startswith("cldsp_")}
        files = {each.name.split(".")[0] for each in companion.DEFINITIONS.glob("*.yml")}
        self.assertEqual(ours, files)
        self.assertEqual(ours, set(CASES) | TESTED_APART)
        for each in ours:
            self.assertEqual(definition(each).category[0].strip("[]"), "OpenCL DSP")
            self.assertTrue(definition(each).documentation[""], each)

        bound = {name for name, value in vars(cldsp).items()
                 if hasattr(value, "to_basic_block") and value is not cldsp.block}
        code = ""
        for block_id in ours:
            for settings in choices(block_id):
                code += companion.view(block("a", block_id, **settings)).templates.render("make")
        self.assertEqual(bound - set(re.findall(r"cldsp\.(\w+)\(", code)), set())

    def test_what_was_released_stays(self):
        released = yaml.safe_load((companion.ROOT / "python/tests/released_grc.yml").read_text())
        for block_id, fields in released.items():
            today = {each["id"]: set(map(str, each.get("options", [])))
                     for each in definition(block_id).parameters_data}
            for key, options in fields.items():
                with self.subTest(block_id, key=key):
                    self.assertLessEqual(set(options), today[key])

    def test_a_swapped_id_keeps_every_value(self):
        for block_id, case in ((each.grc_id, each) for each in BLOCKS):
            if case.stock and case.stock.grc_id:
                with self.subTest(block_id):
                    ours, theirs = ({each["id"] for each in definition(key).parameters_data}
                                    for key in (block_id, case.stock.grc_id))
                    self.assertEqual(theirs - ours - set(NOT_TWINNED), set())
                    for each in definition(case.stock.grc_id).parameters_data:
                        if each.get("dtype") == "enum" and each["id"] in ours:
                            self.assertLessEqual(set(map(str, each["options"])),
                                                 set(menus(block_id)[each["id"]]))

    def test_a_field_that_is_live_in_stock_is_live_here(self):
        def live(block_id):
            callbacks = " ".join(definition(block_id).templates.get("callbacks") or [])
            words = re.findall(r"\w+", " ".join(re.findall(r"\$\{(.*?)\}", callbacks)))
            keys = {each["id"] for each in definition(block_id).parameters_data}
            return set(words) & keys - {"id"}

        for case in (each for each in BLOCKS if each.stock and each.stock.grc_id):
            with self.subTest(case.grc_id):
                self.assertLessEqual(live(case.stock.grc_id) - live(case.grc_id), set(NOT_TWINNED))

    def test_a_type_that_only_stock_has_is_flagged(self):
        for block_id, key, option in UNTRIED:
            with self.subTest(block_id, option=option):
                view = companion.view(block("a", block_id, **{key: option}))
                self.assertEqual(view.params[key].get_value(), option)
                self.assertRegex(" ".join(view.get_error_messages()), f"Assertion.*{key}.*failed")

    def test_constants_of_vectors(self):
        x = support.noise(30)
        for name, formula in ("add", np.add), ("multiply", np.multiply):
            for first, second in (2, 3), ([1, 2, 3], [4, 5j, 6]):
                made = wrap(f"cldsp_{name}_const", {"vlen": 3}, {"const": first})[0]()
                made.set_my_const(second)
                self.assert_close(support.run(made, x), formula(x.reshape(-1, 3), second).ravel())

    def test_taps_are_designed_as_stock_does(self):
        designed = pfb.channelizer_ccf.create_taps(4, 50)  # Stock's entry cannot be left blank.
        for name, stock_id, taps, values in (
                ("pfb_channelizer", "_ccf", list(designed), {"nchans": 4, "atten": 50}),
                ("pfb_arb_resampler", "_xxx", [], {"rrate": 0.73, "nfilts": 8})):
            made, view = wrap(f"cldsp_{name}", {"taps": ""}, values)
            reference = wrap(name + stock_id, {"taps": list(map(float, taps))}, values)[0]
            for (actual, _), (expected, _) in zip(*(outputs(each(), view)
                                                    for each in (made, reference))):
                self.assert_close(actual[:200], expected[:200])

    def test_channel_map_sets_the_ports(self):
        values = {"nchans": 4, "taps": [1 / 132] * 132}
        self.assertEqual(len(wrap("cldsp_pfb_channelizer", {}, values)[1].active_sources), 4)
        made = wrap("cldsp_pfb_channelizer", {}, {**values, "ch_map": [3, 1]})[0]()
        first, second = support.run(made, support.tone(4000, -1 / 4))
        self.assert_close(np.abs([first[-1], second[-1]]), [1, 0])

    def test_every_setter_has_a_callback(self):
        for block_id, case in support.thinned(CASES.items(), 5):
            with self.subTest(block_id):
                made = wrap(block_id, choices(block_id)[0], cases.values(case))[0]().subject
                setters = {name for name in vars(type(made)) if name.startswith("set_")}
                if not case.classes():  # It sets up another entry's class, with fewer fields.
                    continue
                callbacks = " ".join(definition(block_id).templates["callbacks"])
                self.assertEqual(setters - set(re.findall(r"set_\w+", callbacks))
                                 - {each.name for each in case.methods if not each.field}, set())

    def test_the_editor_catches_the_small_values_that_a_block_refuses(self):
        refused, tried = 0, support.thinned(CASES.items(), 5)
        for block_id, case in tried:
            settings, values = choices(block_id)[0], {**cases.values(case), "max_batch": 0}
            hier = wrap(block_id, settings, values)[0]
            for key, value in values.items():
                for bad in [[]] if isinstance(value, list) else [0, -1]:
                    try:
                        hier(**{f"my_{key}": bad})
                    except (ValueError, TypeError, IndexError, RuntimeError):
                        refused += 1
                        view = companion.view(
                            block("a", block_id, **settings, **{**values, key: bad}))
                        with self.subTest(block_id, key=key, value=bad):
                            self.assertIn("Assertion", " ".join(view.get_error_messages()))
        self.assertGreater(refused, len(tried))

    def test_a_blank_field_is_flagged_or_harmless(self):
        apart = {"cldsp_kernel": {"source": qa_kernel.KERNELS / "kernel1to1_sincos.cl",
                                  "function": "fn_sin_cos"},
                 "cldsp_sequence_aligner": {}, "cldsp_file_source": {"file": __file__},
                 "cldsp_recording_source": {"path": qa_files.write("blank.cu8", 8)},
                 "cldsp_visibility_sink": {"file_base": companion.FOLDER / "blank"}}
        usual = {key: cases.values(case) for key, case in support.thinned(CASES.items(), 5)}
        for block_id, given in {**usual, **apart}.items():
            for key, make in companion.unflagged_blanks(block_id, given):
                with self.subTest(block_id, key=key):
                    self.assertEqual(make().subject.last_error(), "")

    def test_bad_values_show_in_the_editor(self):
        for block_id, key, value in (
                ("cldsp_fir_filter", "taps", []), ("cldsp_fft", "window", [1, 2]),
                ("cldsp_low_pass_filter", "cutoff_freq", 600), ("cldsp_xcorrelate", "max_lag", 96),
                ("cldsp_pfb_channelizer", "ch_map", [4])):
            with self.subTest(block_id):
                values = {**cases.values(CASES[block_id]), key: value}
                view = companion.view(block("a", block_id, **values))
                self.assertRegex(" ".join(view.get_error_messages()), f"Assertion.*{key}.*failed")


class qa_kernel(support.TestCase):
    KERNELS = companion.ROOT / "examples" / "kernels"

    def test_source_with_an_argument(self):
        settings = {"source": self.KERNELS / "chirp.cl", "function": "chirp", "num_inputs": 0}
        made = wrap("cldsp_kernel", settings, {"args": [7]})[0]()
        made.set_my_args([100])
        n = np.arange(100)
        self.assert_close(support.take(made, 100), np.exp(1j * np.pi * n * (n - 100) / 100))

    def test_every_choice(self):
        source = companion.FOLDER / "ones.cl"
        trials = choices("cldsp_kernel")
        source.write_text("".join(
            "kernel void f%d(global const %s* in, global %s* out) { out[get_global_id(0)] = 1; }\n"
            % (index, *(KERNEL_TYPES[each[key]] for key in ("in_type", "out_type")))
            for index, each in enumerate(trials)))
        wrapped = companion.wrap_by_grcc(
            ("cldsp_kernel", {**each, "source": source, "function": f"f{index}"}, {})
            for index, each in enumerate(trials))
        for settings, (hier, view) in zip(trials, wrapped):
            with self.subTest(**settings):
                one = 1 + 1j if settings["out_type"] == "complex" else 1
                self.assert_close(outputs(hier(), view)[0][0], [one] * ITEMS, 0)

    def test_types_and_history(self):
        settings = {"source": self.KERNELS / "median3.cl", "function": "median3",
                    "in_type": "float", "out_type": "float", "history": 2}
        made = wrap("cldsp_kernel", settings, {})[0]()
        self.assert_close(support.run(made, np.float32([1, 9, 2, 3])), [0, 1, 2, 3])

    def test_rates_and_state(self):
        source = companion.FOLDER / "count.cl"
        source.write_text("kernel void f(global const float* in, global float* out, global const "
                          "float* last, global float* next) { size_t i = get_global_id(0); "
                          "out[i] = last[0] + in[i / 3 * 2]; }")
        settings = {"source": source, "function": "f", "in_type": "float", "out_type": "float",
                    "decim": 2, "interp": 3, "first_state": [10]}
        made = wrap("cldsp_kernel", settings, {})[0]()
        self.assert_close(support.run(made, np.float32([1, 2, 3, 4])), [11] * 3 + [13] * 3)


class qa_recording(support.TestCase):
    def test_aligner(self):
        for hier, view in companion.wrap_by_grcc(
                ("cldsp_sequence_aligner", {**settings, "key": "mark"},
                 {"num_ports": 1, "vlen": 2, "max_drop": 100})
                for settings in choices("cldsp_sequence_aligner")):
            values, _ = outputs(hier(), view)[0]
            self.assert_close(values, stimulus(view.active_sinks[0], ITEMS, 0)[200:])
            impatient = hier(my_max_drop=99)
            self.assertEqual(len(outputs(impatient, view)[0][0]), 0)
            self.assertIn("dropped 100 items", impatient.subject.last_error())

    def test_sink(self):
        labels = {"object_name": 'Bob\'s "star"', "antenna_names": ["a", "b", "c"],
                  "first_channel": 7, "first_channel_center_freq": 1e9, "channel_width": 2e3,
                  "sync_timestamp": 99}
        for index, settings in enumerate(support.sample(choices("cldsp_visibility_sink"))):
            base = companion.FOLDER / f"run {index}"
            [(hier, view)] = companion.wrap_by_grcc([(
                "cldsp_visibility_sink", {**settings, "file_base": base},
                {"num_antennas": 3, "num_channels": 5, "integration": 8, "rollover_size_mb": 0.02,
                 **labels})])
            outputs(hier(), view)
            found = cldsp.read_visibilities(base)
            self.assert_close(np.ravel(found), stimulus(view.active_sinks[0], ITEMS, 0))
            self.assertLessEqual({**labels, "ntime": 8}.items(), found.metadata.items())
            self.assertTrue(base.with_name(f"{base.name}_002").exists())
            if settings["overwrite"] == "False":
                self.assertRaisesRegex(RuntimeError, "exists already", hier)
            else:
                hier()  # It is replaced only by a run.
                self.assertEqual(len(cldsp.read_visibilities(base)), len(found))


class qa_files(support.TestCase):
    @staticmethod
    def write(name, count):
        support.noise(count, np.uint8).tofile(companion.FOLDER / name)
        return companion.FOLDER / name

    def test_file_source_as_stock(self):
        path = self.write("Bob's bytes", 4000)
        for settings in choices("cldsp_file_source"):
            settings = {**settings, "file": path, "begin_tag": "pmt.intern('go')"}
            found = []
            for block_id in "cldsp_file_source", "blocks_file_source":
                hier, view = wrap(block_id, settings, {"vlen": 2, "offset": 3, "length": 99})
                [(values, tags)] = outputs(hier(), view)
                found.append((values.tobytes(), tags))
            self.assertEqual(*found)

    def test_recording_source(self):
        path = self.write("bytes.bin", 400)
        x = ((np.fromfile(path, np.uint8) - 127.5) / 127.5).view(complex)
        for settings in support.sample(choices("cldsp_recording_source")):
            [(hier, view)] = companion.wrap_by_grcc([(
                "cldsp_recording_source", {**settings, "path": path, "format": "cu8"},
                {"start": 3, "count": 99})])
            self.assert_close(outputs(hier(), view)[0][0],
                              np.resize(x[3:102], ITEMS if settings["repeat"] == "True" else 99))


class qa_shared_context(support.TestCase):
    CHAIN = [block("pad_in", "pad_source"), block("m1", "cldsp_conjugate_cc"),
             block("m2", "cldsp_conjugate_cc"), block("pad_out", "pad_sink")]
    WIRES = [[a["name"], "0", b["name"], "0"] for a, b in zip(CHAIN, CHAIN[1:])]

    def make(self, *extra):
        return companion.compile_hier([*self.CHAIN, *extra], self.WIRES)()

    def is_linked(self, made):
        self.assert_close(support.run(made, support.noise(37)), support.noise(37))
        return made.m2.stats()["linked_inputs"] == [True]

    def test_it_comes_first_whatever_its_name(self):
        for name in ("aaa", "zzz"):
            self.assertTrue(self.is_linked(self.make(block(name, "cldsp_shared_context"))))

    def test_it_does_not_reach_later_flowgraphs(self):
        sharing = self.make(block("context", "cldsp_shared_context"))
        self.assertFalse(self.is_linked(self.make()))
        self.assertTrue(self.is_linked(sharing))

    @mock.patch.dict(os.environ, CLDSP_PLACE="all")
    def test_accelerate_reaches_its_own_flowgraph_only(self):
        chain = [self.CHAIN[0], *(block(name, "fir_filter_xxx", type="ccf", taps=[1])
                                  for name in ("m1", "m2")), self.CHAIN[-1]]
        for extra, linked in (([block("zzz", "cldsp_accelerate")], [True]), ([], None),
                              ([block("aaa", "cldsp_accelerate", keep="m1, m9")], [False])):
            made = companion.compile_hier([*chain, *extra], self.WIRES)()
            self.assert_close(support.run(made, support.noise(37)), support.noise(37))
            self.assertEqual(made.m2.stats()["linked_inputs"] if hasattr(made.m2, "stats")
                             else None,
                             linked)

    def test_its_device_is_used(self):
        with self.assertRaisesRegex((ValueError, RuntimeError), "Bob's abacus"):
            self.make(block("context", "cldsp_shared_context", device="Bob's abacus"))


if __name__ == "__main__":
    support.main()
