# SPDX-License-Identifier: GPL-3.0-or-later
"""A row for each GRC block: what to set, what to change while it lives, and what it must equal."""

from dataclasses import dataclass, field
from typing import Callable, Union

from gnuradio import cldsp


@dataclass
class Case:
    # A stock block's id, which gets the very same parameters, or a function from their values to
    # the block that the YAML should have made.
    reference: Union[str, Callable]
    values: dict = field(default_factory=dict)
    changes: dict = field(default_factory=dict)
    retunes: bool = False  # Retuning keeps the old phase, which a new block does not have.


TAPS = {"taps": [0.5, -1, 0.25, 2, 1, -0.75]}
NEW_TAPS = {"taps": [1, 2, -3, 0.5, 0.25, 1, -1, 4]}
WINDOW = [0.1 * n for n in range(1, 17)]
PORTS = {"num_inputs": 3, "vlen": 2}
VLEN = {"vlen": 2}

RATES = {"decim": 2, "interp": 3, "gain": 2, "samp_rate": 1000}
NEW_RATES = {"gain": 3, "samp_rate": 1100}
SKIRT, NEW_SKIRT = {**RATES, "width": 90, "beta": 5}, {**NEW_RATES, "width": 70, "beta": 4}
EDGE = {**SKIRT, "cutoff_freq": 100}, {**NEW_SKIRT, "cutoff_freq": 200}
BAND = ({**SKIRT, "low_cutoff_freq": 100, "high_cutoff_freq": 300},
        {**NEW_SKIRT, "low_cutoff_freq": 150, "high_cutoff_freq": 400})

CASES = {
    "cldsp_multiply": Case("blocks_multiply_xx", PORTS),
    "cldsp_add": Case("blocks_add_xx", PORTS),
    "cldsp_sub": Case("blocks_sub_xx", PORTS),
    "cldsp_multiply_const": Case("blocks_multiply_const_vxx", {"const": 3}, {"const": -2}),
    "cldsp_add_const": Case("blocks_add_const_vxx", {"const": 3}, {"const": -2}),
    "cldsp_multiply_conjugate_cc": Case("blocks_multiply_conjugate_cc", VLEN),
    "cldsp_conjugate_cc": Case("blocks_conjugate_cc"),
    "cldsp_nlog10_ff": Case("blocks_nlog10_ff", {"n": 10, "k": 3, **VLEN}),
    "cldsp_complex_to_mag": Case("blocks_complex_to_mag", VLEN),
    "cldsp_complex_to_mag_squared": Case("blocks_complex_to_mag_squared", VLEN),
    "cldsp_complex_to_arg": Case("blocks_complex_to_arg", VLEN),
    "cldsp_complex_to_magphase": Case("blocks_complex_to_magphase", VLEN),
    "cldsp_magphase_to_complex": Case("blocks_magphase_to_complex", VLEN),
    "cldsp_interleaved_short_to_complex": Case(
        "blocks_interleaved_short_to_complex", {"scale_factor": 4}, {"scale_factor": 8}),
    "cldsp_interleaved_char_to_complex": Case(
        "blocks_interleaved_char_to_complex", {"scale_factor": 4}, {"scale_factor": 8}),
    "cldsp_interleaved_uchar_to_complex": Case(lambda p: cldsp.interleaved_uchar_to_complex()),
    "cldsp_quadrature_demod_cf": Case("analog_quadrature_demod_cf", {"gain": 2}, {"gain": 3}),
    "cldsp_sig_source": Case(
        "analog_sig_source_x", {"samp_rate": 1024, "freq": 1, "amp": 2.5, "offset": 3, "phase": 1},
        {"samp_rate": 2048, "freq": -1, "amp": 1.5, "offset": -2, "phase": 0.25}),
    "cldsp_rotator_cc": Case("blocks_rotator_cc", {"phase_inc": 0.01}, {"phase_inc": -0.02}),
    "cldsp_costas_loop_cc": Case(
        lambda p: cldsp.costas_loop_cc(p.w, 4, p.use_snr), {"w": 0.05, "order": 4}, {"w": 0.01}),

    "cldsp_fir_filter": Case("fir_filter_xxx", {"decim": 2, "samp_delay": 4, **TAPS}, NEW_TAPS),
    "cldsp_fft_filter": Case("fft_filter_xxx", {"decim": 2, "samp_delay": 4, **TAPS}, NEW_TAPS),
    "cldsp_interp_fir_filter": Case(
        "interp_fir_filter_xxx", {"interp": 3, "samp_delay": 4, **TAPS}, NEW_TAPS),
    "cldsp_freq_xlating_fir_filter": Case(
        "freq_xlating_fir_filter_xxx", {"decim": 2, "center_freq": 125, "samp_rate": 1000, **TAPS},
        {"center_freq": -250, **NEW_TAPS}, retunes=True),
    "cldsp_rational_resampler": Case(
        "rational_resampler_xxx", {"interp": 3, "decim": 2, "fbw": 0.3, "taps": []}, NEW_TAPS),
    "cldsp_low_pass_filter": Case("low_pass_filter", *EDGE),
    "cldsp_high_pass_filter": Case("high_pass_filter", *EDGE),
    "cldsp_band_pass_filter": Case("band_pass_filter", *BAND),
    "cldsp_band_reject_filter": Case("band_reject_filter", *BAND),
    "cldsp_root_raised_cosine_filter": Case(
        "root_raised_cosine_filter", {**RATES, "sym_rate": 250, "alpha": 0.35, "ntaps": 21},
        {**NEW_RATES, "sym_rate": 200, "alpha": 0.5, "ntaps": 31}),

    "cldsp_fft": Case("fft_vxx", {"fft_size": 16, "window": WINDOW}, {"window": WINDOW[::-1]}),
    "cldsp_power_spectrum_cf": Case(
        lambda p: cldsp.power_spectrum_cf(16, WINDOW, 4, 3, db=p.db, peak_hold=p.peak_hold),
        {"fft_size": 16, "window": WINDOW, "overlap": 4, "average": 3}),
    "cldsp_xcorrelate": Case(
        lambda p: (cldsp.xcorrelate_c if p.type == "complex" else cldsp.xcorrelate_f)(
            3, 96, 12, 2, p.weighting),
        {"num_inputs": 3, "frame_length": 96, "max_lag": 12, "decim": 2}),
    "cldsp_xcorrelate_vcc": Case(
        lambda p: cldsp.xcorrelate_vcc(16, 3, p.spectra), {"fft_size": 16, "num_inputs": 3}),
    "cldsp_ddc_bank_ccf": Case(
        lambda p: cldsp.ddc_bank_ccf(2, p.taps, p.center_freqs, 1000),
        {"decim": 2, "center_freqs": [125, 0, -50], "samp_rate": 1000, **TAPS},
        {"center_freqs": [10, 20, 30], **NEW_TAPS}, retunes=True),
    "cldsp_pfb_channelizer": Case(
        lambda p: cldsp.pfb_channelizer(4, p.taps, 2, p.ch_map, p.vector_output),
        {"nchans": 4, "osr": 2, "ch_map": [3, 1], **TAPS}, {"ch_map": [0, 2], **NEW_TAPS}),
    "cldsp_xengine": Case(
        lambda p: cldsp.xengine(3, p.num_polarizations, 5, 8, p.sample_format, p.full_matrix),
        {"num_antennas": 3, "num_channels": 5, "integration": 8}),
}
