# SPDX-License-Identifier: GPL-3.0-or-later
"""What each twin and its stock block cost, for the placing pass. lib/graph/costs.h has the model.

The figures are for a row's first class, on one machine with PoCL 3.1 and GNU Radio 3.10.5. Stock's
are its time in work(), from GNU Radio's performance counters. A twin's are the processor time of a
flowgraph around it, less that of the transfers, in units of the machine's measured costs. Placing
scales both to each machine, and an error of a third seldom changes a decision.
"""

from dataclasses import dataclass, replace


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
    part: str = "plain"


def stateless(stock_byte: float, byte_products: float) -> Cost:
    return Cost(stock_byte=stock_byte, byte_products=byte_products, keeps_state=False)


def step(stock_byte: float, byte_products: float) -> Cost:
    """It can be fused with its neighbours."""
    return replace(stateless(stock_byte, byte_products), part="step")


def counting(stock_byte: float, byte_products: float) -> Cost:
    """Its state is little more than its place in the stream."""
    return Cost(stock_byte=stock_byte, byte_products=byte_products, launches=2)


def scan(stock_byte: float, byte_products: float, launches: float = 5) -> Cost:
    return Cost(stock_byte=stock_byte, passes=2, byte_products=byte_products, launches=launches,
                part="scan")


def plumbing(stock_byte: float, keeps_state: bool = False) -> Cost:
    """It needs no launch."""
    return Cost(stock_byte=stock_byte, passes=0, byte_products=0, launches=0,
                keeps_state=keeps_state)


def loop(stock_byte: float, byte_steps: float, stock_product: float = 0,
         tap_steps: float = 0) -> Cost:
    """The steps are from one loop's rate on an NVIDIA card, beside a Costas loop's."""
    return Cost("serial", stock_byte, stock_product, byte_products=byte_steps,
                tap_products=tap_steps, launches=2)


def fir(stock_byte: float, stock_product: float = 0, stock_stage: float = 0) -> Cost:
    return Cost("filter", stock_byte, stock_product, stock_stage, passes=2, byte_products=3,
                launches=5)


def tuner(stock_byte: float, stock_product: float = 0, stock_stage: float = 0) -> Cost:
    """It can be one of a bank, if its outputs are complex."""
    return replace(fir(stock_byte, stock_product, stock_stage), part="tuner")


def direct(stock_byte: float, stock_product: float, tap_products: float) -> Cost:
    return Cost("sums", stock_byte, stock_product, passes=2, byte_products=3,
                tap_products=tap_products, launches=2)


# Keys are names of rows, with spaces between them.
_SHARED = {
    "multiply add sub divide multiply_const add_const multiply_conjugate_cc conjugate_cc abs_ff "
    "complex_to_real complex_to_imag float_to_complex char_to_float short_to_float int_to_float "
    "swap_iq": step(0.025, 1),
    "complex_to_float": stateless(0.025, 1),
    "multiply_const_v add_const_v": step(0.035, 3),
    "binary_slicer_fb complex_to_mag_squared uchar_to_float interleaved_short_to_complex "
    "interleaved_char_to_complex": step(0.035, 2),
    "complex_to_mag": step(0.03, 2),
    "multiply_matrix": stateless(0.035, 8),
    "float_to_char float_to_short": step(0.03, 9),
    "complex_to_interleaved_char complex_to_interleaved_short": step(0.025, 30),
    "float_to_int float_to_uchar": step(0.25, 6),
    "chunks_to_symbols": stateless(0.08, 6),
    "complex_to_arg": step(0.3, 3),
    "complex_to_magphase": stateless(0.3, 3),
    "magphase_to_complex": step(0.25, 38),
    "nlog10_ff": step(0.05, 60),
    "max_ff argmax_fs": stateless(0.2, 1500),
    "rail_ff": step(0.1, 2),
    "stream_to_vector vector_to_stream copy selector mute": plumbing(0.02),
    "head": plumbing(0.02, keeps_state=True),
    "null_sink": plumbing(0),
    "probe_signal probe_signal_v": replace(plumbing(0), launches=2),
    "streams_to_vector streams_to_stream vector_to_streams stream_to_streams":
        stateless(0.15, 8),

    "interleave keep_m_in_n": counting(0.12, 9),
    "deinterleave": Cost(stock_byte=0.02, stock_group=25, byte_products=8, launches=2),
    "delay skiphead": counting(0.02, 8),
    "keep_one_in_n": counting(0.14, 2.5),
    "repeat": counting(0.27, 11),
    "integrate": counting(0.41, 3.2),
    "rotator_cc": Cost(stock_byte=0.055, byte_products=2, part="rotator"),
    "quadrature_demod_cf": counting(0.35, 3.5),
    "sig_source": counting(0.22, 12),
    "noise_source": counting(4.2, 160),
    "fastnoise_source": counting(0.16, 180),
    "channel_model": scan(2.5, 112),

    "threshold_ff": scan(0.15, 8),
    "vco_c": scan(0.55, 28),
    "frequency_modulator_fc": scan(0.8, 40),
    "agc": scan(0.85, 42),
    "simple_squelch_cc": scan(0.11, 35),
    "rms": scan(0.21, 48),
    "pwr_squelch": scan(0.31, 48, launches=10),
    "single_pole_iir_filter": scan(0.11, 68),
    "iir_filter": scan(0.64, 155),
    "probe_avg_mag_sqrd": scan(0.3, 48),
    "agc2": Cost(stock_byte=1.0, passes=2, byte_products=80, launches=8),
    "feedforward_agc_cc": Cost("filter", 0.3, 0.55, passes=3, byte_products=18, tap_products=0,
                               launches=3),

    "costas_loop_cc": loop(2.2, 8),
    "pll_refout_cc pll_carriertracking_cc": loop(1.6, 9),
    "pll_freqdet_cf": loop(1.4, 15),
    "fll_band_edge_cc": loop(3.2, 12, 0.1, 0.35),
    "clock_recovery_mm": loop(1.3, 30),
    "pfb_clock_sync": loop(1.3, 20, 0.2, 7),
    "symbol_sync": loop(1.8, 60),

    "fir_filter": tuner(1.0, 0.04),
    "freq_xlating_fir_filter": tuner(0.5, 0.085),
    "hilbert_fc filter_delay_fc": fir(0.9, 0.04),
    "corr_est_cc": replace(fir(0.4, stock_stage=0.18), passes=4, launches=7),
    "pfb_decimator_ccf": replace(fir(1.0, stock_stage=0.2), passes=4, byte_products=14,
                                 launches=6),
    "fft_filter": tuner(0.05, stock_stage=0.18),
    "moving_average": fir(0.35),
    "dc_blocker": fir(10.5),
    "interp_fir_filter rational_resampler pfb_interpolator_ccf": direct(1.0, 0.045, 1.8),
    "pfb_arb_resampler": direct(4.5, 0.06, 5),
    "mmse_resampler": direct(2.3, 0, 14),
    "pfb_channelizer": direct(2.0, 0.045, 2),
    "pfb_channelizer_ccf": replace(direct(2.0, 0.045, 2), passes=3, byte_products=14, launches=4),
    "pfb_synthesizer_ccf": replace(direct(5.0, 0.045, 2), byte_products=4, launches=3),
    "ofdm_cyclic_prefixer": counting(0.03, 10),
    "fft": Cost("transform", 0.04, 0, 0.08, byte_products=1, keeps_state=False),
    "file_source": Cost("reader", 0.12),
}

COSTS = {name: cost for names, cost in _SHARED.items() for name in names.split()}
