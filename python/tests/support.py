# SPDX-License-Identifier: GPL-3.0-or-later
"""What the flowgraph tests share: signals, a way to run a block, and comparisons."""

import contextlib
import os
import tempfile
import unittest
from pathlib import Path

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr, gr_unittest

# Slow drivers run less: "small" is for a simulator, "medium" for rusticl on a CPU. "quick" has the
# shapes of the first, since each shape is a kernel to compile, and the lengths of the second.
SIZE = os.environ.get("CLDSP_TEST_SIZE", "full")
SMALL = SIZE == "small"
QUICK = SIZE == "quick"
FULL = SIZE == "full"
# The endurance and fault tests have a form that takes many minutes.
LONG = os.environ.get("CLDSP_TEST_LONG") == "1"

# At full size, more floats than a CPU device takes in one launch.
LARGE_PRIME = {"small": 211, "quick": 20011, "medium": 20011, "full": 1100009}[SIZE]
LENGTHS = (0, 1, 37, LARGE_PRIME)

TOLERANCE = 2e-5  # Of full scale

only_full = unittest.skipUnless(FULL, "too slow on this driver")
not_small = unittest.skipIf(SMALL, "too slow on a simulator")
not_quick = unittest.skipIf(QUICK, "left to ./bootstrap test --all")
only_pocl = unittest.skipUnless(os.environ.get("CLDSP_DEVICE") == "portable computing",
                                "it is about PoCL")

# By GRC's names
DTYPES = {"complex": np.complex64, "float": np.float32, "int": np.int32, "short": np.int16,
          "byte": np.uint8}

# Longer streams go through files, as Python's lists would take longer than the blocks do.
LONGEST_LIST = 100_000

_LETTERS = {"complex64": "c", "float32": "f", "int32": "i", "int16": "s", "int8": "b", "uint8": "b"}


def driver_file(name):
    """For OCL_ICD_VENDORS. conda's loader would look for a bare name in its own folder."""
    path = f"/etc/OpenCL/vendors/{name}.icd"
    if not os.path.exists(path):
        raise unittest.SkipTest(f"the system has no {name}")
    return path


@contextlib.contextmanager
def pci_bus(*cards):
    """A folder for CLDSP_SYSFS, with a device for each class and vendor."""
    with tempfile.TemporaryDirectory() as root:
        for slot, (kind, vendor) in enumerate(cards):
            folder = Path(root, f"bus/pci/devices/0000:0{slot}:00.0")
            folder.mkdir(parents=True)
            (folder / "class").write_text(f"{kind:#08x}\n")
            (folder / "vendor").write_text(f"{vendor:#06x}\n")
        yield root


def by_size(small, medium=(), full=()):
    """The cases for this driver: each size adds to those before it."""
    return [*small, *([] if SMALL or QUICK else medium), *(full if FULL else [])]


def sample(cases):
    """All the cases, or in the quick form the first."""
    return cases[:1] if QUICK else cases


def thinned(cases, stride):
    """All the cases, or in the quick form one in so many."""
    return list(cases)[::stride if QUICK else 1]


def noise(count, dtype=np.complex64, seed=1):
    """Uniform noise: within 1 for floating types, over the whole range for integers."""
    random = np.random.default_rng([seed, count])
    if np.issubdtype(dtype, np.integer):
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype, True)
    values = random.uniform(-1, 1, count)
    if dtype == np.complex64:
        values = values + 1j * random.uniform(-1, 1, count)
    return values.astype(dtype)


def stimulus(kind, count, seed):
    """Noise that any block can take, of a type by GRC's name."""
    values = noise(count, DTYPES[kind], seed)
    if kind == "int":
        return values // 10 ** 7
    return np.abs(values) if kind == "float" else values


def tone(count, cycles_per_sample):
    return np.exp(2j * np.pi * cycles_per_sample * np.arange(count)).astype(np.complex64)


def wide(values):
    """The values in double precision."""
    values = np.asarray(values)
    return values.astype(np.complex128 if np.iscomplexobj(values) else np.float64)


def convolve(x, taps):
    """The first len(x) outputs of a filter that starts from rest, in double precision."""
    if len(x) == 0:
        return wide(x)
    size = 1 << (len(x) + len(taps)).bit_length()
    y = np.fft.ifft(np.fft.fft(wide(x), size) * np.fft.fft(wide(taps), size))[:len(x)]
    return y if np.iscomplexobj(x) or np.iscomplexobj(taps) else y.real


def tag(offset, key="mark", value=None):
    made = gr.tag_t()
    made.offset = offset
    made.key = pmt.intern(key)
    made.value = pmt.from_long(offset) if value is None else value
    return made


def tags_of(vector_sink):
    """A sink's tags as sorted (offset, key, value) tuples."""
    return sorted((t.offset, str(t.key), str(t.value)) for t in vector_sink.tags())


def source(data, vlen=1, tags=(), repeat=False):
    data, tags = np.asarray(data), list(tags)
    if data.size > LONGEST_LIST and not tags:
        with tempfile.NamedTemporaryFile() as file:
            data.tofile(file)
            file.flush()
            return blocks.file_source(data.itemsize * vlen, file.name, repeat)
    make = getattr(blocks, "vector_source_" + _LETTERS[data.dtype.name])
    values = data.view(np.uint8) if data.dtype == np.int8 else data
    return make(values.ravel().tolist(), repeat, vlen, tags)


def sink(dtype, vlen=1):
    return getattr(blocks, "vector_sink_" + _LETTERS[np.dtype(dtype).name])(vlen)


class long_sink(blocks.file_sink):
    """As sink(), for a long stream, and without tags."""

    def __init__(self, dtype, vlen=1):
        self.file, self.dtype = tempfile.NamedTemporaryFile(), np.dtype(dtype)
        super().__init__(self.dtype.itemsize * vlen, self.file.name)
        self.set_unbuffered(True)

    def data(self):
        with self.file:
            return np.fromfile(self.file.name, self.dtype)


def feed(graph, block, inputs, tags=()):
    """Connects a source to each input of `block`. The tags go on input 0."""
    for port, data in enumerate(inputs):
        vlen = block.input_signature().sizeof_stream_item(port) // data.dtype.itemsize
        graph.connect(source(data, vlen, tags if port == 0 else ()), (block, port))


def run_to_sinks(block, *inputs, out=None, outputs=None, cut=None, tags=(), sink=sink):
    """Runs `block` over the inputs and returns a sink for each output.

    `out` is the outputs' type, by default the inputs'. `cut` caps the items in a call.
    """
    graph = gr.top_block()
    feed(graph, block, inputs, tags)
    dtype = np.dtype(out or inputs[0].dtype)
    signature = block.output_signature()
    sinks = [sink(dtype, signature.sizeof_stream_item(port) // dtype.itemsize)
             for port in range(signature.min_streams() if outputs is None else outputs)]
    for port, each in enumerate(sinks):
        graph.connect((block, port), each)
    if cut:
        block.set_max_noutput_items(cut)
    graph.run()
    graph.disconnect_all()
    if cut:
        block.unset_max_noutput_items()
    error = block.last_error() if hasattr(block, "last_error") else ""
    assert error == "", error
    return sinks


def run(block, *inputs, **options):
    """As run_to_sinks(), but returns the data: an array, or a list of them for several outputs."""
    dtype = options.get("out") or inputs[0].dtype
    if any(each.size > LONGEST_LIST for each in inputs):
        options["sink"] = long_sink
    results = [np.array(each.data(), dtype) for each in run_to_sinks(block, *inputs, **options)]
    return results[0] if len(results) == 1 else results


@contextlib.contextmanager
def running(graph):
    graph.start()
    try:
        yield
    finally:
        graph.stop()
        graph.wait()


def take(block, count, dtype=np.complex64, skip=0):
    """`count` items from a source, after the first `skip`. It makes more than that."""
    graph, result = gr.top_block(), sink(dtype)
    size = np.dtype(dtype).itemsize
    graph.connect(block, blocks.head(size, skip + count), blocks.skiphead(size, skip), result)
    graph.run()
    graph.disconnect_all()
    return np.array(result.data(), dtype)


def recording(name):
    """The path of a real recording; skips the test if CLDSP_RECORDINGS does not have it."""
    path = Path(os.environ.get("CLDSP_RECORDINGS", "/nonexistent"), name)
    if not path.is_file():
        raise unittest.SkipTest(f"CLDSP_RECORDINGS does not name a folder that holds {name}")
    return path


def share_context(test_class):
    """For tests that run one block at a time: its kernels are then built once, not for each."""
    test_class.addClassCleanup(cldsp.shared_context().open().close)


class TestCase(gr_unittest.TestCase):
    def assert_close(self, actual, expected, tolerance=TOLERANCE, full_scale=None):
        """Same shape, and every value within `tolerance` of the largest expected one."""
        actual, expected = np.asarray(actual), np.asarray(expected)
        self.assertEqual(actual.shape, expected.shape)
        if expected.size:
            scale = np.max(np.abs(wide(expected))) if full_scale is None else full_scale
            errors = np.abs(wide(actual) - wide(expected))
            self.assertLessEqual(np.max(errors), tolerance * scale,
                                 f"worst at {np.argmax(errors)} of {errors.size}")

    def assert_same_tags(self, actual, expected, stock):
        """Of a twin, whose row in the table has `stock`."""
        self.assertEqual([each for each in actual if each in expected or not stock.loses_tags],
                         expected)

    def assert_refused(self, pattern, function, *arguments, **keywords):
        with self.assertRaisesRegex(ValueError, pattern):
            function(*arguments, **keywords)


def main():
    unittest.main()
