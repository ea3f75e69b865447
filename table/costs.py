# SPDX-License-Identifier: GPL-3.0-or-later
"""What each twin and its stock block cost, for the placing pass. lib/graph/costs.h has the model.

The figures are for a row's first class, on one machine with PoCL 3.1 and GNU Radio 3.10.5. Stock's
are its time in work(), from GNU Radio's performance counters. A twin's are the processor time of a
flowgraph around it, less that of the transfers, in units of the machine's measured costs. Placing
scales both to each machine, and an error of a third seldom changes a decision.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    """The fields are those of `twin_cost`, in its order."""

    method: str = "stream"
    stock_byte: float = 0
    stock_product: float = 0
    stock_stage: float = 0
    stock_group: float = 0
    passes: float = 1
    byte_products: float = 0
    tap_products: float = 1
    launches: float = 1
    keeps_state: bool = True


def stateless(stock_byte: float, byte_products: float) -> Cost:
    return Cost(stock_byte=stock_byte, byte_products=byte_products, keeps_state=False)


def counting(stock_byte: float, byte_products: float) -> Cost:
    """Its state is little more than its place in the stream."""
    return Cost(stock_byte=stock_byte, byte_products=byte_products, launches=2)


def scan(stock_byte: float, byte_products: float, launches: float = 5) -> Cost:
    return Cost(stock_byte=stock_byte, passes=2, byte_products=byte_products, launches=launches)


def fir(stock_byte: float, stock_product: float = 0, stock_stage: float = 0) -> Cost:
    return Cost("filter", stock_byte, stock_product, stock_stage, passes=2, byte_products=1,
                launches=5)


def direct(stock_byte: float, stock_product: float, tap_products: float) -> Cost:
    return Cost("sums", stock_byte, stock_product, passes=2, byte_products=1,
                tap_products=tap_products, launches=2)


# Keys are names of rows, with spaces between them.
_SHARED = {
    "multiply add sub divide multiply_const add_const multiply_conjugate_cc conjugate_cc abs_ff "
    "complex_to_real complex_to_imag complex_to_float float_to_complex char_to_float "
    "short_to_float int_to_float swap_iq": stateless(0.025, 0.5),
    "multiply_const_v add_const_v binary_slicer_fb complex_to_mag_squared uchar_to_float "
    "interleaved_short_to_complex interleaved_char_to_complex": stateless(0.035, 1.2),
    "complex_to_mag": stateless(0.03, 2),
    "multiply_matrix": stateless(0.035, 3),
    "float_to_char float_to_short": stateless(0.03, 3.5),
    "complex_to_interleaved_char complex_to_interleaved_short": stateless(0.025, 6),
    "float_to_int float_to_uchar": stateless(0.25, 2),
    "chunks_to_symbols": stateless(0.08, 2.5),
    "complex_to_arg complex_to_magphase": stateless(0.3, 5.5),
    "magphase_to_complex": stateless(0.25, 15),
    "nlog10_ff": stateless(0.05, 24),
    "max_ff argmax_fs": stateless(0.2, 600),
    "stream_to_vector vector_to_stream": Cost(stock_byte=0.02, passes=0, launches=0,
                                              keeps_state=False),
    "streams_to_vector streams_to_stream vector_to_streams stream_to_streams":
        stateless(0.15, 3.3),

    "interleave keep_m_in_n": counting(0.12, 3.5),
    "deinterleave": Cost(stock_byte=0.02, stock_group=25, byte_products=3, launches=2),
    "delay skiphead": counting(0.02, 3),
    "keep_one_in_n": counting(0.14, 1),
    "repeat": counting(0.27, 4.5),
    "integrate": counting(0.41, 1.3),
    "rotator_cc": counting(0.055, 2.5),
    "quadrature_demod_cf": counting(0.35, 6),
    "sig_source": counting(0.22, 5),
    "noise_source": counting(4.2, 64),
    "fastnoise_source": counting(0.16, 72),
    "channel_model": scan(2.5, 45),

    "threshold_ff": scan(0.15, 3),
    "vco_c": scan(0.55, 11),
    "frequency_modulator_fc": scan(0.8, 16),
    "agc": scan(0.85, 17),
    "simple_squelch_cc": scan(0.11, 14),
    "rms": scan(0.21, 19),
    "pwr_squelch": scan(0.31, 19, launches=20),  # It also waits for its tags in each round.
    "single_pole_iir_filter": scan(0.11, 27),
    "iir_filter": scan(0.64, 62),
    "costas_loop_cc": Cost("serial", 2.2),

    "fir_filter": fir(1.0, 0.04),
    "freq_xlating_fir_filter": fir(0.5, 0.085),
    "hilbert_fc": fir(0.9, 0.04),
    "fft_filter": fir(0.05, stock_stage=0.18),
    "moving_average": fir(0.35),
    "dc_blocker": fir(10.5),
    "interp_fir_filter rational_resampler": direct(1.0, 0.045, 1.3),
    "pfb_arb_resampler": direct(4.5, 0.06, 5),
    "mmse_resampler": direct(2.3, 0, 8),
    "pfb_channelizer": direct(2.0, 0.045, 1),
    "fft": Cost("transform", 0.04, 0, 0.08, byte_products=0.8, keeps_state=False),
    "file_source": Cost("reader", 0.12),
}

COSTS = {name: cost for names, cost in _SHARED.items() for name in names.split()}
