# SPDX-License-Identifier: GPL-3.0-or-later
"""Every twin in the table of blocks against its stock block."""

import contextlib
import importlib
import re

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr

import cases
import support
from table import BLOCKS
from table.model import dtype_of

ITEMS = 106 if support.SMALL else 1010
TAGS = (0, 1, ITEMS // 2, ITEMS - 7)
SPOILED = ITEMS // 5
# Caps on a call, and on a launch
CUTS = support.by_size(small=[(7, 0), (0, 13)], medium=[(1, 0), (97, 64)])
# For each type of input, values that are not finite
SPOILERS = {"float": support.by_size([np.nan, np.inf], [-np.inf]),
            "complex": support.by_size([complex(np.nan, 0), complex(np.inf, 1)],
                                       [complex(np.nan, np.nan), complex(-np.inf, -np.inf)])}
# With other arguments a NaN crashes stock's block, which makes it an index into a table.
SAFE_FROM_NAN = {"costas_loop_cc": {"use_snr": False}}
# On a second run, stock's place tags as if it were the first, and so beside other samples.
MISPLACE_LATER_TAGS = ("skiphead", "keep_one_in_n")
# On a second run, stock's correlates with samples of the first that it has never passed on.
FORGET_MORE = ("corr_est_cc",)

# What stock has and its twin lacks, and why
NOT_TWINNED = {
    "work": "ours derive from gr.block",
    "MSG_PORT_NAME_SET_A": "stock binds it as a pointer that Python cannot read",
    **dict.fromkeys(("advance_loop", "frequency_limit", "phase_wrap", "update_gains"),
                    "they are steps of stock's loop, which ours takes on the device"),
    **dict.fromkeys(dir(gr.hier_block2_pb), "stock's channel model is hierarchical"),
}
# Stock's further inputs: one for the ratio, which would be serial, and any number that it ignores
ONE_INPUT = ("mmse_resampler", "char_to_float")


def kind_of(port, type_values):
    """Items of any size are compared as bytes."""
    kind = dtype_of(port, type_values)
    return kind if kind in support.DTYPES else "byte"


def rounded(default):
    """A number to a float's precision, or else the text."""
    with contextlib.suppress(ValueError):
        return np.complex64(complex(default))
    return default


def parameters(function):
    """The name and the default of each. pybind11 has them only in the docstring."""
    text = re.search(r"\(self: [\w.]+(.*)\) ->", function.__doc__)[1]
    return [(name, rounded(default))
            for name, default in re.findall(r", (\w+): [^=]*?(?: = (.*?))?(?=, \w+: |$)", text)]


def ports(signature):
    return range(3 if signature.max_streams() < 0 else signature.max_streams())


class Twin:
    """One class of ours, and its namesake."""

    def __init__(self, block, name, type_values):
        self.block, self.name = block, name
        self.ours = getattr(cldsp, name)
        self.stock = getattr(importlib.import_module(f"gnuradio.{block.stock.module}"), name)
        self.inputs, self.outputs = (
            [kind_of(port, type_values) for port in ports if port["domain"] == "stream"]
            for ports in (block.inputs, block.outputs))

    def pair(self, arguments, max_batch=0):
        """Both get only the arguments that this GNU Radio's block has."""
        given = list(arguments.values())
        if self.block.workload and self.block.workload.newer_arguments:
            given = given[:len(parameters(self.stock.__init__))]
        return self.ours(*given, max_batch=max_batch), self.stock(*given)

    def run(self, made, cut=0, items=ITEMS, spoiler=None):
        """Each output's values, a row for an item, and its tags.

        Inputs get the first `items` of their noise, with one sample replaced by any `spoiler`.
        """
        graph, sinks = gr.top_block(), []
        signature = made.input_signature()
        for port in ports(signature)[:1 if self.block.name in ONE_INPUT else None]:
            kind = self.inputs[min(port, len(self.inputs) - 1)]
            vlen = signature.sizeof_stream_item(port) // np.dtype(support.DTYPES[kind]).itemsize
            tags = [support.tag(offset) for offset in TAGS if port == 0]
            samples = support.stimulus(kind, ITEMS * vlen, port)[:items * vlen]
            if spoiler is not None:
                samples[(SPOILED + 7 * port) * vlen] = spoiler
            graph.connect(support.source(samples, vlen, tags), (made, port))
        for port in ports(made.output_signature()):
            kind = self.outputs[min(port, len(self.outputs) - 1)]
            size = made.output_signature().sizeof_stream_item(port)
            vlen = size // np.dtype(support.DTYPES[kind]).itemsize
            sinks.append((support.sink(support.DTYPES[kind], vlen), vlen))
            graph.connect((made, port), *([] if self.inputs else [blocks.head(size, items)]),
                          sinks[-1][0])
        if cut:
            made.set_max_noutput_items(cut)
        graph.run()
        return [(np.reshape(sink.data(), (-1, vlen)), support.tags_of(sink))
                for sink, vlen in sinks]

    def count(self, made, items):
        """Of its outputs for so many inputs."""
        return max((len(values) for values, _ in self.run(made, items=items)), default=0)

    def variants(self):
        """The first choice of arguments, and those for other kernels that stock can take too."""
        first = cases.constructions(self.block)[0]
        return [first] + [{**first, **other} for other in self.block.other_paths
                          if set(other) <= set(first)]

    def readings(self, made):
        """What our getters give, as far as `made` has them."""
        return {each.name: np.ravel(np.array(getattr(made, each.name)(), complex))
                for each in self.block.methods
                if each.reads and hasattr(made, each.name)}


TWINS = [Twin(block, name, type_values) for block in BLOCKS if block.stock and not block.by_hand
         for name, type_values in block.classes().items()]
ONE_OF_EACH = list({twin.block.name: twin for twin in reversed(TWINS)}.values())


def same(first, second):
    return all(np.array_equal(a[0], b[0]) for a, b in zip(first, second))


class qa_twins(support.TestCase):
    @classmethod
    def setUpClass(cls):
        support.share_context(cls)

    def compare(self, twin, ours, theirs, cut=0, turned=False, items=ITEMS, tagged=True):
        """Returns stock's outputs. Ours may be `turned` by a constant phase."""
        rule = twin.block.stock
        results, expected = twin.run(ours, cut, items), twin.run(theirs, items=items)
        self.assertEqual(ours.last_error(), "")
        if not expected:  # A sink has only its getters to show.
            self.assert_same_readings(twin, ours, theirs)
        elif getattr(ours, "enabled", lambda: True)():
            self.assertGreater(max(len(values) for values, _ in results), 0)
            self.assertGreater(max(len(values) for values, _ in expected), 0)
        for (values, tags), (stock_values, stock_tags) in zip(results, expected):
            self.assertAlmostEqual(len(values), len(stock_values), delta=rule.tail)
            both = min(len(values), len(stock_values))
            angle = np.angle(np.vdot(values[:both], stock_values[:both]))
            turn = np.exp(1j * angle) if turned else 1
            if rule.random:
                self.assertAlmostEqual(np.std(values) / np.std(stock_values), 1, delta=0.3)
            else:
                self.assert_close(values[:both] * turn, stock_values[:both], rule.tolerance)
            if tagged and not rule.own_tags:
                self.assert_same_tags(*([tag for tag in each if tag[0] < both]
                                        for each in (tags, stock_tags)), rule)
        return expected

    def assert_same_readings(self, twin, ours, theirs):
        found = twin.readings(ours)
        for name, value in twin.readings(theirs).items():
            self.assert_close(found[name], value)

    def test_every_argument_and_method_is_stocks(self):
        for twin in TWINS:
            with self.subTest(twin.name):
                # Stock's FFT chooses its class as it is made.
                stock = type(twin.pair(cases.constructions(twin.block)[0])[1])
                self.assertEqual(set(dir(stock)) - set(dir(twin.ours)) - set(NOT_TWINNED), set())
                for name in ["__init__", *(each.name for each in twin.block.methods)]:
                    if not hasattr(stock, name):
                        continue
                    theirs = parameters(getattr(stock, name))
                    ours = parameters(getattr(twin.ours, name))
                    self.assertGreaterEqual(len(ours), len(theirs), name)
                    if stock is not twin.stock and name == "__init__":
                        ours = [each for each in ours if each[0] != "forward"]
                    for (own, default), (stock_name, stock_default) in zip(ours, theirs):
                        self.assertIn(stock_name, (own, "arg0"), name)
                        if default == "None" and hasattr(twin.ours, own):  # It follows stock's.
                            default = rounded(getattr(twin.ours(), own)())
                        self.assertIn(str(stock_default), (str(default), ""), f"{name}: {own}")

    def test_every_port_is_stocks(self):
        def described(made, inputs):
            sides = [made.output_signature(), *([made.input_signature()] if inputs else [])]
            return ([(each.min_streams(), each.max_streams()) for each in sides],
                    set(pmt.to_python(made.message_ports_in())) - {"system"})

        for twin in TWINS:
            with self.subTest(twin.name):
                self.assertEqual(*(described(each, twin.block.name not in ONE_INPUT)
                                   for each in twin.pair(cases.constructions(twin.block)[0])))

    def test_a_rate_that_the_ports_fix_cannot_be_changed(self):
        for twin in TWINS:
            for method in (each for each in twin.block.methods if each.fixed):
                with self.subTest(twin.name):
                    ours, theirs = twin.pair(cases.constructions(twin.block)[0])
                    factor = getattr(theirs, method.arguments[0])()
                    getattr(ours, method.name)(factor)
                    self.assert_refused(f"is {factor}", getattr(ours, method.name), factor + 1)

    def test_every_choice(self):
        for twin in TWINS:
            for arguments in cases.constructions(twin.block):
                with self.subTest(twin.name, **arguments):
                    self.compare(twin, *twin.pair(arguments))

    def test_awkward_call_sizes(self):
        for index, twin in enumerate(ONE_OF_EACH if support.QUICK else TWINS):
            for cut, max_batch in [CUTS[index % len(CUTS)]] if support.QUICK else CUTS:
                with self.subTest(twin.name, cut=cut, max_batch=max_batch):
                    self.compare(twin, *twin.pair(cases.constructions(twin.block)[0], max_batch),
                                 cut)

    def test_rings_that_the_user_has_limited(self):
        for twin in ONE_OF_EACH:
            with self.subTest(twin.name):
                ours, theirs = twin.pair(cases.constructions(twin.block)[0])
                ours.set_max_output_buffer(512)
                self.compare(twin, ours, theirs)

    def test_finite_and_recovered_wherever_stock_is(self):
        for twin in (each for each in (ONE_OF_EACH if support.QUICK else TWINS)
                     if each.inputs and not each.block.stock.crashes_on_nan):
            for arguments in twin.variants():
                arguments.update(SAFE_FROM_NAN.get(twin.name, {}))
                clean = twin.run(twin.pair(arguments)[1])
                for spoiler in SPOILERS.get(twin.inputs[0], []):
                    with self.subTest(twin.name, spoiler=spoiler, **arguments):
                        results = [twin.run(each, spoiler=spoiler) for each in twin.pair(arguments)]
                        for port in zip(*results, clean):
                            self.assert_no_worse(*(values for values, _ in port), twin.block.stock)

    def assert_no_worse(self, ours, theirs, clean, rule):
        """Of outputs for a spoiled input. `clean` is stock's for the input as it was."""
        self.assertGreaterEqual(len(ours), len(theirs) - rule.tail)
        both = min(len(ours), len(theirs), len(clean))
        ours, theirs, clean = ours[:both], theirs[:both], clean[:both]
        self.assertEqual(np.flatnonzero(np.isfinite(theirs) & ~np.isfinite(ours)).tolist(), [])
        scale = np.max(np.abs(clean))
        recovered = np.abs(theirs - clean) <= 1e-6 * scale
        # Stock's integer for an infinity may match by chance.
        recovered[SPOILED:SPOILED + 1] = False
        self.assert_close(ours[recovered], theirs[recovered], rule.tolerance, scale)

    def test_a_second_run_keeps_or_forgets_what_stock_does(self):
        for twin in (each for each in TWINS if each.inputs and each.name not in FORGET_MORE):
            with self.subTest(twin.name):
                pair = self.after_equal_runs(twin, cases.constructions(twin.block)[0])
                # Stock's channel model drops what its oscillator has made ahead.
                self.compare(twin, *pair, items=ITEMS // 2, turned=twin.name == "channel_model",
                             tagged=twin.name not in MISPLACE_LATER_TAGS)

    def after_equal_runs(self, twin, arguments):
        """Ours and stock's, after first runs that stopped at the same output."""
        ours, theirs = twin.pair(arguments)
        items = ITEMS // 2 - 2  # It leaves a frame unfinished.
        wanted = twin.count(theirs, items)
        # Stock's may leave the last inputs unread, and then ours must get fewer.
        for _ in range(20):
            made = twin.count(ours, items)
            if made == wanted:
                return ours, theirs
            items += int(np.sign(wanted - made)) * max(abs(wanted - made) * items // made - 1, 1)
            ours = twin.pair(arguments)[0]
        self.fail(f"no input gives {wanted} outputs")

    def test_a_second_run_of_a_source_goes_on_as_stocks_does(self):
        for twin in (each for each in TWINS if not each.inputs):
            arguments = cases.constructions(twin.block)[0]
            for which in range(2):
                with self.subTest(twin.name, stock=bool(which)):
                    made, fresh = (twin.pair(arguments, 61)[which] for _ in range(2))
                    made.set_max_output_buffer(512)
                    twin.run(made)
                    taken = made.nitems_written(0)
                    whole = twin.run(fresh, items=taken + ITEMS)[0][0]
                    self.assert_close(twin.run(made)[0][0], whole[taken:], 1e-3)

    def test_every_setter(self):
        for twin in TWINS:
            arguments = cases.constructions(twin.block)[0]
            stock = twin.pair(arguments)[1]
            unchanged, levels = twin.run(stock), twin.readings(stock)
            for method in twin.block.setters():
                if not (method.stock_shifts or hasattr(stock, method.name)):
                    continue  # Only a newer GNU Radio has it.
                with self.subTest(twin.name, setter=method.name):
                    ours, theirs = twin.pair(arguments)
                    before = twin.readings(ours)
                    cases.call(ours, method)
                    if method.stock_shifts:
                        theirs = twin.stock(*cases.shifted(twin.block, arguments, method).values())
                        if twin.block.retunes and method.name == "set_taps":
                            cases.call(theirs, method)  # The same taps again, for the tag
                    else:
                        cases.call(theirs, method)
                    after = twin.readings(ours)
                    self.assert_same_readings(twin, ours, theirs)
                    outputs = self.compare(twin, ours, theirs,
                                           turned=method.stock_shifts and twin.block.retunes)
                    is_seen = (not same(outputs, unchanged) or str(before) != str(after)
                               or not outputs and str(twin.readings(theirs)) != str(levels))
                    self.assertTrue(is_seen, "the table's trial changes nothing")


if __name__ == "__main__":
    support.main()
