# SPDX-License-Identifier: GPL-3.0-or-later
"""A transport stream, and the DVB-T and ATSC signals that GNU Radio's coders make of it.

Each signal is a whole number of frames, so that a receiver keeps its lock when the file repeats.
"""

import tempfile
from typing import Any

import numpy as np
from gnuradio import blocks, digital, dtv, gr

from .signals import Array, with_noise

DVBT_RATE = 64e6 / 7
ATSC_SYMBOL_RATE = 4.5e6 * 684 / 286
ATSC_CAPTURE_RATE = 6.25e6
_FIELD = 313 * 832  # Symbols


def transport_stream(count: int = 8064) -> Array:
    """Rows of 188 bytes, with random payloads. A shorter stream is the start of a longer one."""
    packets = np.random.default_rng(1).integers(0, 256, (count, 188)).astype(np.uint8)
    packets[:, :3] = 0x47, 0x01, 0x00
    packets[:, 3] = 0x10 + np.arange(count) % 16
    return packets


def _transmit(packets: Array, *chain: Any) -> Array:
    gr.logging().set_default_level(gr.log_levels.err)  # It warns of each odd item size.
    with tempfile.NamedTemporaryFile() as given, tempfile.NamedTemporaryFile() as made:
        packets.tofile(given.name)
        graph, sink = gr.top_block(), blocks.file_sink(gr.sizeof_gr_complex, made.name)
        sink.set_unbuffered(True)
        graph.connect(blocks.file_source(1, given.name), *chain, sink)
        graph.run()
        return np.fromfile(made.name, np.complex64)


def dvbt() -> Array:
    """Three superframes in 8k mode, with 16-QAM, code rate 2/3 and a guard interval of 1/32."""
    cells, mode = 6048, (dtv.MOD_16QAM, dtv.NH)
    signal = _transmit(
        transport_stream(3 * 2688 + 256), dtv.dvbt_energy_dispersal(1),
        dtv.dvbt_reed_solomon_enc(2, 8, 0x11D, 255, 239, 8, 51, 8),
        dtv.dvbt_convolutional_interleaver(136, 12, 17),
        dtv.dvbt_inner_coder(1, cells, *mode, dtv.C2_3),
        dtv.dvbt_bit_inner_interleaver(cells, *mode, dtv.T8k),
        dtv.dvbt_symbol_inner_interleaver(cells, dtv.T8k, 1),
        dtv.dvbt_map(cells, *mode, dtv.T8k, 1),
        dtv.dvbt_reference_signals(gr.sizeof_gr_complex, cells, 8192, *mode, dtv.C2_3, dtv.C2_3,
                                   dtv.GI_1_32, dtv.T8k, 1, 0),
        digital.ofdm_cyclic_prefixer(8192, 8192 + 256))[:3 * 272 * (8192 + 256)]
    return with_noise(signal, 0.01 * float(signal.std()))


def atsc() -> Array:
    """Fourteen fields of 8-VSB at ATSC_CAPTURE_RATE, as pairs of 16-bit integers."""
    symbols = _transmit(
        transport_stream(18 * 312), dtv.atsc_pad(), dtv.atsc_randomizer(), dtv.atsc_rs_encoder(),
        dtv.atsc_interleaver(), dtv.atsc_trellis_encoder(), dtv.atsc_field_sync_mux(),
        blocks.vector_to_stream(1, 1024), blocks.keep_m_in_n(1, 832, 1024, 4),
        dtv.dvbs2_modulator_bc(dtv.FECFRAME_NORMAL, dtv.C1_4, dtv.MOD_8VSB, dtv.INTERPOLATION_OFF))
    # The sideband is cut out of the spectrum, with root-raised-cosine edges, and centred.
    spectrum = np.fft.fft(symbols[2 * _FIELD:16 * _FIELD])  # The interleaver is full by then.
    count = round(len(spectrum) * ATSC_CAPTURE_RATE / ATSC_SYMBOL_RATE)
    bins, half_width = np.fft.fftfreq(count, 1 / count).round().astype(int), len(spectrum) // 4
    edge = np.clip((np.abs(bins) / half_width - 1) / 0.1152, -1, 1)
    signal = np.fft.ifft(spectrum[bins + half_width] * np.cos(np.pi / 4 * (edge + 1)))
    return (2000 * with_noise(signal / signal.std()).view(np.float32)).astype(np.int16)
