# SPDX-License-Identifier: GPL-3.0-or-later
"""Fails each OpenCL call of a block's life in turn. Needs the checking layer."""

import contextlib
import faulthandler
import functools
import importlib.util
import itertools
import os
from dataclasses import dataclass, field
from types import ModuleType

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr

import cases
import layer
import support
from live import hand_fed_source, wait_until
from table import BLOCKS

STRATEGY = os.environ.get("CLDSP_TRANSFER", "mapped")
BATCH = 32
TAPS = [0.5, 0.25, -0.125, 1.0]
LONG_TAPS = support.noise(300, np.float32).tolist()  # Enough for overlap-save
WINDOW = np.hamming(16).tolist()
SCALE = """kernel void scale(global const float* in, global float* out, float gain)
           { out[get_global_id(0)] = gain * in[get_global_id(0)]; }"""


@dataclass
class Subject:
    """A block, the setters to call on it, and perhaps a linked block to follow it."""

    name: str
    arguments: tuple
    setters: tuple = ()
    follower: str = ""
    module: ModuleType = cldsp
    follower_arguments: tuple = ()
    shares_input: bool = False  # The follower's second input is the block's own.
    keywords: dict = field(default_factory=dict)


def from_table(block):
    """Each class on its usual path, and the first on each other path through the op."""
    usual = cases.constructions(block)[0]
    setters = [functools.partial(cases.call, method=method) for method in block.setters()]
    return ([Subject(name, tuple(usual.values()), setters) for name in block.classes()]
            + [Subject(next(iter(block.classes())), (), setters, keywords={**usual, **path})
               for path in block.other_paths])


def old_block(name, *arguments):
    return Subject(name, arguments, module=old)


# These take the paths through the pipeline and the transfers that the others take too.
EVERYWHERE = [
    Subject("multiply_cc", ()),
    Subject("fir_filter_ccf", (1, TAPS), [lambda block: block.set_taps(LONG_TAPS)]),
    Subject("fir_filter_ccf", (2, TAPS), follower="conjugate_cc"),  # Buffers handed over
    Subject("conjugate_cc", (), follower="quadrature_demod_cf", follower_arguments=(1,)),  # History
    Subject("conjugate_cc", (), follower="multiply_conjugate_cc", shares_input=True),  # A loop
]
EVERY_BLOCK = [
    *(subject for block in BLOCKS if block.classes() and not block.by_hand
      for subject in from_table(block)),
    Subject("kernel", (SCALE, "scale", ["float"], ["float"], [2]),
            [lambda block: block.set_args([3])]),
]

if importlib.util.find_spec("clenabled"):  # Its blocks that have an op or a work() of their own
    from clenabled import _adapters as old
    ARRAY = old.visibility_info(2, 2, 4, 8, False, "", [], 0, 0, 0, 0)
    EVERY_BLOCK += [old_block("lag_correlator", True, 2, 16, -4, 3, 1, 1.0),
                    old_block("vector_correlator", 16, 2, False),
                    old_block("fft", False, 16, True, WINDOW, True, 2),
                    old_block("channelizer", TAPS * 2, 4, 3, [1, 3]),
                    old_block("xengine", ARRAY, "ci8", False, True, None, 0)]

# Ops know nothing of transfers, so one strategy is enough for most.
OTHERS = EVERY_BLOCK if STRATEGY == "staged" or support.LONG else []
# The quick form strikes only one in so many of their calls, and other ones for each block.
STRIDE = 47 if support.QUICK else 1
OFFSETS = min(STRIDE, 23)  # Fewer than the calls of any block

# A context that has built a block's programs spares the next block these calls, and much time.
FIRST_TIME_CALLS = ("clCreateContext", "clCreateProgramWithSource", "clBuildProgram")
# Nothing can be done if these fail while memory is being given back.
CLEAN_UP_CALLS = ("clEnqueueUnmapMemObject", "clFinish")
BUILDING_CALLS = ("clCreateProgramWithSource", "clBuildProgram", "clCreateKernel",
                  "clGetKernelWorkGroupInfo")
# Without samples, every read-back is a validation, but for the zeros that a delay starts with and
# the stages that a squelch reads for each new ramp. Nothing can tell if those are corrupt.
DATA_READS = {"delay": 2, "pwr_squelch_cc": 2, "pwr_squelch_ff": 2}
PROBES = [name for name in vars(cldsp) if name.startswith("probe_signal")]
WITHOUT_KERNELS = ("stream_to_vector", "vector_to_stream", "copy", "selector", "head", "null_sink",
                   *PROBES)
# Sinks, and valves that a setter shuts
WITHOUT_OUTPUTS = ("copy", "selector", "null_sink", "probe_avg_mag_sqrd_c", "probe_avg_mag_sqrd_f",
                   *PROBES)


def results_in(message):
    facts, vector = pmt.to_python(pmt.car(message)), pmt.to_python(pmt.cdr(message))
    return (facts["corrvect"] if vector is None else vector).view(np.float32)


def stream(chain, items, shares_input=False):
    """Runs the blocks in a row. Returns each output, or the messages' vectors, as 32-bit words."""
    graph = gr.top_block(catch_exceptions=False)
    inputs, outputs = chain[0].input_signature(), chain[-1].output_signature()
    for port in range(2 if inputs.max_streams() < 0 else inputs.min_streams()):
        size = inputs.sizeof_stream_item(port)
        data = 1.5 + support.noise(items * size // 4, np.float32, port)
        source = support.source(data.view(np.uint8), size)
        graph.connect(source, (chain[0], port))
        if shares_input:
            graph.connect(source, (chain[1], 1))
    if inputs.max_streams() == 0:
        if items == 0:
            return [np.empty(0, np.uint32)]  # A source would run on ahead of a reader of nothing.
        chain = [*chain, blocks.head(outputs.sizeof_stream_item(0), items)]
    for writer, reader in zip(chain, chain[1:]):
        graph.connect(writer, reader)
    ports = 2 if outputs.max_streams() < 0 else outputs.min_streams() or outputs.max_streams()
    if inputs.min_streams() == outputs.max_streams():  # A bank's tags need all its outputs.
        ports = outputs.max_streams()
    sinks = [support.sink(np.uint8, outputs.sizeof_stream_item(port)) for port in range(ports)]
    for port, sink in enumerate(sinks):
        graph.connect((chain[-1], port), sink)
    store = blocks.message_debug()
    if not sinks:
        for port in pmt.to_python(chain[-1].message_ports_out()):
            graph.msg_connect(chain[-1], port, store, "store")
    graph.run()
    graph.disconnect_all()
    pdus = [results_in(store.get_message(i)) for i in range(store.num_messages())]
    data = [np.array(sink.data(), np.uint8) for sink in sinks]
    return ([each.astype(np.uint32) if outputs.sizeof_stream_item(port) % 4
             else each.view(np.uint32) for port, each in enumerate(data)]
            or [np.array(pdus, np.float32).ravel().view(np.uint32)])


class Life:
    """Makes a subject's blocks, calls up to `most_setters`, runs them and lets them go."""

    def __init__(self, subject, items=2 * BATCH, most_setters=None):
        self.exception = self.stream_error = ""
        self.outputs = None
        self.changed = 0
        self.fell_back = self.ran_ahead = self.unfused = False
        try:
            chain = [getattr(subject.module, subject.name)(*subject.arguments, max_batch=BATCH,
                                                           **subject.keywords)]
            if subject.follower:
                chain.append(getattr(cldsp, subject.follower)(*subject.follower_arguments,
                                                              max_batch=BATCH))
        except RuntimeError as error:
            self.exception = str(error)
            return
        try:
            for setter in subject.setters[:most_setters]:
                setter(chain[0])
                self.changed += 1
        except RuntimeError as error:
            self.exception = str(error)
        self.outputs = stream(chain, items, subject.shares_input)
        self.stream_error = "".join(block.last_error() for block in chain)
        self.fell_back = any(block.stats()["transfer"] != STRATEGY for block in chain)
        # If a fused kernel cannot be built, its parts run.
        self.unfused = len(chain) > 1 and chain[0].stats()["fused"] == 1
        # A source goes on until its ring is full, and each further launch is the same again.
        self.ran_ahead = (chain[0].input_signature().max_streams() == 0
                          and chain[0].stats()["calls"] > 2)

    def noticed(self):
        return bool(self.exception or self.stream_error or self.fell_back)


@contextlib.contextmanager
def armed(fault):
    layer.configure("fault", fault)
    faulthandler.dump_traceback_later(300, exit=True)  # A hang shows where, and ends the test.
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        layer.configure("fault", "")


class qa_faults(support.TestCase):
    faults = 0

    @classmethod
    def setUpClass(cls):
        gr.logging().set_default_level(gr.log_levels.off)

    @classmethod
    def tearDownClass(cls):
        print(f"\n{cls.faults} faults in {len(EVERYWHERE + OTHERS)} subjects under {STRATEGY}")

    def assert_prefix(self, words, expected, whole):
        """Nothing but right values has come out, and all of them if `whole`."""
        self.assertTrue(len(words) == len(expected) if whole else len(words) <= len(expected))
        if not np.array_equal(words, expected[:len(words)]):  # Rounding depends on the calls' size.
            values = expected.view(np.float32)
            self.assert_close(words.view(np.float32), values[:len(words)],
                              full_scale=np.max(np.abs(values)))

    def judge(self, life, call, reference):
        if life.exception:
            self.assertRegex(life.exception, r"^cldsp\.\w+: ")
        if not life.noticed():
            self.assertIn(call, CLEAN_UP_CALLS + BUILDING_CALLS * life.unfused,
                          "the fault went unreported")
        for words, expected in zip(life.outputs or [], reference(life.changed).outputs):
            self.assert_prefix(words, expected, whole=not life.stream_error)

    def sweep(self, subject, kind, function="", items=2 * BATCH, first=1, stride=1):
        """Strikes one call after another, until a life ends unstruck."""
        @functools.cache
        def reference(setters):
            life = Life(subject, items, setters)
            self.assertEqual((life.exception, life.stream_error), ("", ""))
            if subject.name not in WITHOUT_OUTPUTS:
                self.assertEqual(len(life.outputs[0]) > 0, items > 0 or subject.name == "delay",
                                 subject.name)
            return life

        reference(len(subject.setters))
        before = layer.alive()
        data_reads = DATA_READS.get(subject.name, 0) if kind == "corrupt" else 0
        for number in itertools.count(first, stride):
            with armed(f"{kind}:{number}:{function}"):
                life = Life(subject, items)
                call = layer.struck()
            if not call:
                break
            with self.subTest(subject.name, fault=kind, number=number, call=call):
                self.assertEqual(layer.take_findings(), "")
                self.assertEqual(layer.alive(), before)
                if data_reads and not life.noticed():
                    data_reads -= 1
                else:
                    self.judge(life, call, reference)
            type(self).faults += 1
            if life.ran_ahead and life.stream_error:
                break
        self.assertGreater(number, first, f"no {kind} fault struck {subject.name}")
        self.assertEqual(data_reads, 0, f"DATA_READS excuses too much in {subject.name}")

    def sweep_all(self, kind, stride=1, **options):
        with cldsp.shared_context():
            for subject in EVERYWHERE:
                self.sweep(subject, kind, stride=stride, **options)
            if kind == "error" or not support.QUICK:
                for index, subject in enumerate(OTHERS):
                    self.sweep(subject, kind, first=1 + index % OFFSETS, stride=STRIDE, **options)

    def test_error(self):
        self.sweep_all("error")

    def test_lost_device(self):
        self.sweep_all("lost", stride=5 if support.QUICK else 1)

    def test_null_handle(self):
        self.sweep_all("null")

    def test_late_allocation_failure(self):
        self.sweep_all("alloc")

    def test_corrupt_validation(self):
        self.sweep_all("corrupt", items=0)

    def test_context_and_programs(self):
        for subject in support.by_size(EVERYWHERE[:2], EVERYWHERE[2:] + OTHERS):
            calls = FIRST_TIME_CALLS[:1] if subject.name in WITHOUT_KERNELS else FIRST_TIME_CALLS
            for function in calls:
                self.sweep(subject, "error", function)
            for function in calls[:2]:
                self.sweep(subject, "null", function)
        self.assertEqual((layer.count("contexts"), layer.count("programs")), (0, 0))

    def test_every_block_is_a_subject(self):
        names = {name for name, value in vars(cldsp).items()
                 if isinstance(value, type) and issubclass(value, cldsp.block)} - {"block"}
        self.assertEqual(names, {each.name for each in EVERY_BLOCK if each.module is cldsp})

    def test_a_lack_of_memory_makes_launches_smaller(self):
        x, sizes = support.noise(1000), []
        for fault in ("", "alloc:1"):
            block = cldsp.fir_filter_ccf(1, TAPS)
            graph, source, sink = gr.top_block(), hand_fed_source(), support.sink(x.dtype)
            graph.connect(source, block, sink)
            with armed(fault), support.running(graph):
                source.given.put(x)
                wait_until(lambda: sink.nitems_read(0) == len(x))
                sizes.append(block.stats()["buffer_bytes"])
            self.assert_close(sink.data(), support.convolve(x, TAPS))
        self.assertAlmostEqual(sizes[1] / sizes[0], 0.5, delta=0.01)

    def change_between_halves(self, fault, make, change):
        """Returns a linked chain's output, whether the setter raised, and the struck call."""
        x = support.noise(2000)
        chain = [cldsp.conjugate_cc(max_batch=256), make(), cldsp.conjugate_cc(max_batch=256)]
        graph, source, sink = gr.top_block(), hand_fed_source(), support.sink(x.dtype)
        graph.connect(source, *chain, sink)
        raised = False
        with support.running(graph):
            source.given.put(x[:1000])
            wait_until(lambda: sink.nitems_read(0) == 1000)
            with armed(fault):
                try:
                    change(chain[1])
                except RuntimeError:
                    raised = True
                call = layer.struck()
            source.given.put(x[1000:])
            source.given.put(None)
            graph.wait()
        self.assertEqual([block.last_error() for block in chain], [""] * 3)
        return sink.data(), raised, call

    def test_a_failed_setter_leaves_the_running_stream_as_it_was(self):
        changes = {
            "set_taps": (lambda: cldsp.fir_filter_ccf(1, TAPS, max_batch=256),
                         lambda block: block.set_taps(LONG_TAPS)),
            "retune": (lambda: cldsp.freq_xlating_fir_filter_ccf(1, TAPS, 0.1, 1, max_batch=256),
                       lambda block: block.set_center_freq(0.2)),
        }
        with cldsp.shared_context():
            cldsp.fir_filter_ccf(1, LONG_TAPS, max_batch=256)  # No compiler runs beside the faults.
            for name, kind in itertools.product(changes, ("error", "null", "alloc")):
                make, change = changes[name]
                unchanged, _, _ = self.change_between_halves("", make, lambda block: None)
                changed, _, _ = self.change_between_halves("", make, change)
                refusals = 0
                for number in itertools.count(1, 3 if support.QUICK else 1):
                    fault = f"{kind}:{number}"
                    output, raised, call = self.change_between_halves(fault, make, change)
                    with self.subTest(name, fault=kind, number=number, call=call):
                        self.assert_close(output, unchanged if raised else changed)
                        self.assertEqual(layer.take_findings(), "")
                    refusals += raised
                    if not call:
                        break
                # A retune is a few numbers, and makes no OpenCL call that could fail.
                self.assertEqual(refusals > 0, name == "set_taps")

    def test_a_lack_of_memory_names_the_cure(self):
        with armed("error:1:clCreateContext"):
            self.assertRaisesRegex(RuntimeError, "shared_context.*max_batch", cldsp.conjugate_cc)

    def test_block_works_again_after_a_passing_fault(self):
        block, x = cldsp.fir_filter_ccf(1, TAPS, max_batch=BATCH), support.noise(1000)
        with armed("error:1:clEnqueueNDRangeKernel"):
            self.assertEqual(len(stream([block], 100)[0]), 0)
        self.assertRegex(block.last_error(), "clEnqueueNDRangeKernel.*CL_OUT_OF_RESOURCES")
        self.assert_close(support.run(block, x), support.convolve(x, TAPS))


if __name__ == "__main__":
    support.main()
