# SPDX-License-Identifier: GPL-3.0-or-later
"""What gr-clenabled's blocks compute, in NumPy, and ways to run those that have no stream out."""

import tempfile
from pathlib import Path

import numpy as np
import pmt
from gnuradio import blocks, cldsp, gr

import clenabled
import support
from support import wide

DEV = (clenabled.OCLTYPE_ANY, clenabled.OCLDEVICESELECTOR_FIRST, 0, 0)
C, F, I32 = np.complex64, np.float32, np.int32
CODES = {C: clenabled.DTYPE_COMPLEX, F: clenabled.DTYPE_FLOAT, I32: clenabled.DTYPE_INT}
COMPLEX, BYTES, PACKED = clenabled.DTYPE_COMPLEX, clenabled.DTYPE_BYTE, clenabled.DTYPE_PACKEDXY


def fir(x, taps, decimation=1):
    return support.convolve(x, taps)[::decimation][:len(x) // decimation]


def phase_steps(x):
    return np.concatenate([[0], np.angle(wide(x[1:]) * np.conj(x[:-1]))])


def wave(dtype, count, rate, waveform, frequency, amplitude):
    phasor = amplitude * np.exp(2j * np.pi * frequency * np.arange(count) / rate)
    return phasor if dtype == C else phasor.real if waveform == 1 else phasor.imag


def transform(x, size, direction, window, shift):
    rows = wide(x).reshape(-1, size)
    weights = np.array(window) if len(window) else 1
    shift = shift and np.iscomplexobj(x)
    if direction == -1:
        spectra = np.fft.fft(rows * weights)
        return (np.fft.fftshift(spectra, 1) if shift else spectra).ravel()
    return size * np.fft.ifft((np.fft.ifftshift(rows, 1) if shift else rows) * weights).ravel()


def costas(x, bandwidth, order):
    divisor = 1 + np.sqrt(2) * bandwidth + bandwidth ** 2
    alpha, beta = np.sqrt(8) * bandwidth / divisor, 4 * bandwidth ** 2 / divisor
    phase, frequency, out = 0, 0, []
    for sample in wide(x):
        y = sample * np.exp(-1j * phase)
        out.append(y)
        error = (y.real * y.imag if order == 2
                 else (1 if y.real > 0 else -1) * y.imag - (1 if y.imag > 0 else -1) * y.real)
        error = min(max(error, -1), 1)
        frequency += beta * error
        phase += frequency + alpha * error
        frequency = min(max(frequency, -1), 1)
    return np.array(out)


def symbols(count, order, radians_per_sample=0.002):
    points = support.noise(count, np.uint8) % order + (order == 4) / 2
    return np.exp(2j * np.pi * points / order
                  + 1j * (0.3 + radians_per_sample * np.arange(count))).astype(C)


def channels(x, taps, count, hop, chosen):
    mixers = np.exp(-2j * np.pi * np.outer(chosen, np.arange(len(x))) / count)
    return np.stack([fir(x * mixer, taps, hop) for mixer in mixers], 1).ravel()


def best_lag(x, y, lags):
    """The best score and its lag."""
    x, y = (np.abs(wide(each)) if np.iscomplexobj(each) else wide(each) for each in (x, y))

    def score(lag):
        a, b = (x[lag:], y[:len(y) - lag]) if lag >= 0 else (x[:lag], y[-lag:])
        full = np.linalg.norm(a) * np.linalg.norm(b)
        return a @ b / full if full else -2
    winner = max(lags, key=score)
    return score(winner), winner


def correlation_magnitude(x, y, size, input_type):
    x, y = (wide(each).reshape(-1, size) for each in (x, y))
    if input_type == 2:
        x, y = np.fft.fft(x), np.fft.fft(y)
    return np.fft.fftshift(np.abs(size * np.fft.ifft(x * np.conj(y))), 1).ravel()


def spectra(data_type, ports, steps, width):
    """Random items for each port of an X-engine with `width` channels."""
    if data_type == COMPLEX:
        return [support.noise(steps * width, C, port) for port in range(ports)]
    return [support.noise(steps * width * 2, np.int8, port) for port in range(ports)]


def visibilities(ports, data_type, antennas, width, integration, full=False):
    """A row for each integration."""
    x = np.array(ports)
    if data_type == PACKED:
        codes = np.stack([x.view(np.uint8) >> 4, x.view(np.uint8) & 15]).astype(int)
        parts = np.select([codes < 8, codes > 8], [codes, codes - 16]) / 7
        x = np.moveaxis((parts[0] + 1j * parts[1]).reshape(antennas, -1, 2), 2, 0)
    elif data_type == BYTES:
        x = (x.view(np.int8)[:, ::2] + 1j * x.view(np.int8)[:, 1::2]) / 127
    count = x.shape[-1] // width // integration
    x = wide(x[..., :count * integration * width]).reshape(-1, antennas, count, integration, width)
    matrix = np.einsum("paitf,qbitf->ifabpq", x, np.conj(x))
    a, b = np.tril_indices(antennas)
    return (matrix if full else matrix[:, :, a, b]).reshape(count, -1)


def xengine(data_type, polarizations, antennas, width, integration, output_format=1, **more):
    more = {"first_channel": 0, "antenna_list": [""], **more}
    return clenabled.clXEngine(*DEV, False, data_type, polarizations, antennas, output_format,
                               num_channels=width, integration=integration, **more)


def stored(store):
    return [store.get_message(index) for index in range(store.num_messages())]


def messages(block, inputs, *ports, tags=None):
    """Runs a sink to get the messages of each of `ports`. `tags` has a list for each input."""
    graph = gr.top_block()
    for index, data in enumerate(inputs):
        vlen = block.input_signature().sizeof_stream_item(index) // data.dtype.itemsize
        graph.connect(support.source(data, vlen, tags[index] if tags else ()), (block, index))
    stores = [blocks.message_debug() for _ in ports]
    for port, store in zip(ports, stores):
        # The hierarchical blocks of the GRC tests have pads for streams only.
        graph.msg_connect(getattr(block, "subject", block), port, store, "store")
    graph.run()
    graph.disconnect_all()
    return list(map(stored, stores))


def findings(found):
    """The scores and the lags in clXCorrelate's messages, with a row for each."""
    def column(key, elements):
        return [list(elements(pmt.dict_ref(pmt.car(each), pmt.intern(key), pmt.PMT_NIL)))
                for each in found]
    return (column("corrvect", pmt.f32vector_elements),
            column("corrective_lags", pmt.s32vector_elements))


def matrices(found):
    return np.array([pmt.c32vector_elements(pmt.cdr(each)) for each in found])


def sequence_tags(first, count):
    return [support.tag(offset, "any key", pmt.from_uint64(first + offset))
            for offset in range(0, count, 16)]


class TestCase(support.TestCase):
    """Has a folder for each test, and one context for all, since a GPU is slow to make them."""

    @classmethod
    def setUpClass(cls):
        cls.addClassCleanup(cldsp.shared_context().open().close)

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def kernel_file(self, text):
        path = self.folder / "my kernel.cl"
        path.write_text(text)
        return str(path)
