# SPDX-License-Identifier: GPL-3.0-or-later
"""Feedback loops for carriers and clocks.

The trials are narrow loops: a wide one is chaotic on noise, and rounding would part any two.
"""

from dataclasses import replace

from .fields import C, F, TYPED, Entry, Field, count, menu, message, port, switch, types
from .model import ROUGH, Block, Method, Stock, getter, setter
from .recurrences import TYPE

SERIAL = ("\n\nThe loop is serial in time, so one alone is no faster than stock's. Many side by "
          "side in a shared context run as one launch.")
DIGITAL = ["from gnuradio import digital"]


def traces(*labels: str) -> list[Entry]:
    return [port("float", label=label, optional=True) for label in labels]


def bandwidth(key: str, default: str, trial: float, argument: str) -> Field:
    return Field(key, "Loop Bandwidth", "real", default, trial, f"{key} >= 0", argument)


def control_loop(limits: bool = False) -> list[Method]:
    """With `limits`, those are fields."""
    return [getter("get_loop_bandwidth", "The bandwidth, in radians a sample."),
            getter("get_damping_factor", "The damping factor."),
            getter("get_alpha", "The gain of the phase."),
            getter("get_beta", "The gain of the frequency."),
            getter("get_frequency", "The frequency estimate, in radians a sample."),
            getter("get_phase", "The phase estimate, in radians."),
            getter("get_max_freq", "The frequency's upper limit."),
            getter("get_min_freq", "The frequency's lower limit."),
            setter("set_loop_bandwidth(bw)", "Changes the bandwidth, and with it alpha and beta.",
                   0.001, field="w"),
            setter("set_damping_factor(df)",
                   "Changes the damping factor, and with it alpha and beta.", 0.5),
            setter("set_alpha(alpha)", "Sets the gain of the phase, from 0 to 1.", 0.004),
            setter("set_beta(beta)", "Sets the gain of the frequency, from 0 to 1.", 1e-5),
            setter("set_frequency(freq)", "Sets the frequency estimate, within its limits.", 0.001),
            setter("set_phase(phase)", "Sets the phase estimate.", 0.5),
            setter("set_max_freq(freq)", "Sets the frequency's upper limit.", 2e-5,
                   field="max_freq" * limits),
            setter("set_min_freq(freq)", "Sets the frequency's lower limit.", -2e-5,
                   field="min_freq" * limits)]


def pll(name: str, label: str, doc: str, outputs: list[Entry], *own: Method) -> Block:
    return Block(name, label, "Synchronizers", "loop_bw, max_freq, min_freq",
                 f"A phase-locked loop that {doc}. Frequencies are in radians a sample." + SERIAL,
                 C, outputs,
                 [bandwidth("w", "0.0628", 0.002, "loop_bw"),
                  Field("min_freq", "Min Phase/sample", "real", "-1", -0.5),
                  Field("max_freq", "Max Phase/sample", "real", "1", 0.25)],
                 [*control_loop(limits=True), *own],
                 Stock("analog", f"analog_{name}", ROUGH, crashes_on_nan=True))


CARRIER_TRACES = [*C, *traces("frequency", "phase", "error")]
GAINS = [getter("loop_bandwidth", "The loop's bandwidth."),
         getter("damping_factor", "The damping factor."),
         getter("alpha", "The gain of the phase."), getter("beta", "The gain of the rate."),
         setter("set_alpha(alpha)", "Sets the gain of the phase.", 0.02),
         setter("set_beta(beta)", "Sets the gain of the rate.", 1e-4)]
OSPS = count("osps", "Output Samples/Symbol", "1", 2)
PULSE = [1 - abs(n - 17.5) / 18 for n in range(36)]
DETECTORS = {
    "MUELLER_AND_MULLER": "Mueller and Muller", "MOD_MUELLER_AND_MULLER": "Modified Mueller and "
    "Muller", "ZERO_CROSSING": "Zero Crossing", "GARDNER": "Gardner", "EARLY_LATE": "Early-Late",
    "DANDREA_AND_MENGALI_GEN_MSK": "D'Andrea and Mengali MSK",
    "MENGALI_AND_DANDREA_GMSK": "Mengali and D'Andrea GMSK",
    "SIGNAL_TIMES_SLOPE_ML": "Signal Times Slope", "SIGNUM_TIMES_SLOPE_ML": "Sign Times Slope"}
INTERPOLATORS = {"MMSE_8TAP": "MMSE, 8 Taps", "PFB_NO_MF": "Polyphase, MMSE",
                 "PFB_MF": "Polyphase, Matched Filter"}


def clock(grc_id: str, tail: int) -> Stock:
    return Stock("digital", grc_id, tail=tail, own_tags=True, crashes_on_nan=True)


BLOCKS = [
    Block("costas_loop_cc", "Costas Loop", "Synchronizers", "loop_bw, order, use_snr=False",
          "Carrier recovery for BPSK, QPSK or 8PSK: order 2, 4 or 8, with optional outputs for "
          "frequency, phase and error. With the SNR in use, decisions are soft, against a noise "
          "floor in dB from the noise port." + SERIAL, [*C, message("noise")], CARRIER_TRACES,
          [bandwidth("w", "0.0628", 0.002, "loop_bw"),
           Field("order", "Order", "int", "2", 4, "order in (2, 4, 8)"),
           switch("use_snr", "Use SNR").but(hide="part")],
          [getter("error", "The last sample's phase error."), *control_loop()],
          Stock("digital", "digital_costas_loop_cc"),
          ports="1 in, 1 out; optional frequency, phase and error out; messages in on `noise`"),
    pll("pll_refout_cc", "PLL Carrier Regeneration", "gives its own carrier", C),
    replace(pll("pll_freqdet_cf", "PLL Frequency Detector", "gives its frequency", F),
            ports="Complex in, float out"),
    pll("pll_carriertracking_cc", "PLL Carrier Tracking", "mixes its input down by its carrier", C,
        getter("lock_detector", "Whether the part of the input that is in phase passes the "
               "threshold."),
        Method("squelch_enable(enable)", "Says whether to give zeros while it is not locked."),
        Method("set_lock_threshold(threshold)", "Changes that threshold.", (-1,))),
    Block("fll_band_edge_cc", "FLL Band-Edge", "Synchronizers",
          "samps_per_sym, rolloff, filter_size, bandwidth",
          "A frequency-locked loop that balances the power at the two edges of a pulse-shaped "
          "signal, with optional outputs for frequency, phase and error." + SERIAL,
          C, CARRIER_TRACES,
          [types("Type", {"cc": "Complex->Complex"}),
           Field("samps_per_sym", "Samples Per Symbol", "real", "4", 4, "samps_per_sym > 0"),
           Field("rolloff", "Filter Rolloff Factor", "real", "0.35", 0.35, "0 <= rolloff <= 1"),
           Field("filter_size", "Prototype Filter Size", "int", "44", 11,
                 "0 < filter_size <= 1024"),
           bandwidth("w", "0.0628", 0.002, "bandwidth")],
          [*control_loop(), getter("samples_per_symbol", "The samples in a symbol."),
           getter("rolloff", "The pulses' excess bandwidth."),
           getter("filter_size", "The taps of each edge's filter."),
           Method("print_taps()", "Logs the filters' taps."),
           setter("set_samples_per_symbol(sps)", "Changes the filters and the limits.", 3),
           setter("set_rolloff(rolloff)", "Changes the filters.", 0.5),
           setter("set_filter_size(filter_size)", "Changes the filters' length.", 5,
                  stock_shifts=True)],
          Stock("digital", "digital_fll_band_edge_cc"),
          ports="1 in, 1 out; optional frequency, phase and error out"),
    Block("clock_recovery_mm", "Clock Recovery MM", "Synchronizers",
          "omega, gain_omega, mu, gain_mu, omega_relative_limit",
          "Mueller and Muller's clock recovery, with one output for each symbol. Omega is the "
          "samples in a symbol, and mu the place between two inputs." + SERIAL, TYPED,
          [*TYPED, port("float", label="error", optional=True, hide="${ True }")],
          [TYPE, Field("omega", "Omega", "real", "samp_per_sym*(1+0.0)", 3.3, "omega >= 0.5"),
           Field("gain_omega", "Gain Omega", "real", "0.25*0.175*0.175", 1e-4, "gain_omega >= 0"),
           Field("mu", "Mu", "real", "0.5", 0.25, "0 <= mu <= 1"),
           Field("gain_mu", "Gain Mu", "real", "0.175", 0.02, "gain_mu >= 0"),
           Field("omega_relative_limit", "Omega Relative Limit", "real", "0.005", 0.01,
                 "omega_relative_limit >= 0")],
          [getter("mu", "The place between two inputs."), getter("omega", "The present period."),
           getter("gain_mu", "The gain of the place."),
           getter("gain_omega", "The gain of the period."),
           setter("set_mu(mu)", "Sets the place.", 0.75, field="mu"),
           setter("set_omega(omega)", "Changes the period and its limits.", 4.1, field="omega"),
           setter("set_gain_mu(gain_mu)", "Changes the gain of the place.", 0.01, field="gain_mu"),
           setter("set_gain_omega(gain_omega)", "Changes the gain of the period.", 3e-4,
                  field="gain_omega"),
           Method("set_verbose(verbose)", "Refuses any value but False.")],
          clock("digital_clock_recovery_mm_xx", 8),
          ports="1 in, 1 out; for `_cc`, optional error out"),
    Block("pfb_clock_sync", "Polyphase Clock Sync", "Synchronizers",
          "sps, loop_bw, taps, filter_size=32, init_phase=0, max_rate_deviation=1.5, osps=1",
          "Clock recovery with a bank of matched filters, whose prototype is the taps, with "
          "optional outputs for error, rate and phase." + SERIAL, [port("${ type.io }")],
          [port("${ type.io }"), *traces("error", "rate", "phase")],
          [types("Type", {"ccf": "Complex->Complex (Real Taps)", "fff": "Float->Float (Real Taps)"},
                 fcn=["ccf", "fff"], io=["complex", "float"]),
           Field("sps", "Samples/Symbol", "real", "4", 3.25, "sps >= 1"),
           bandwidth("loop_bw", "0.0628", 0.001, "loop_bw"),
           Field("taps", "Taps", "real_vector", None, PULSE, "len(taps) > 2"),
           count("filter_size", "Filter Size", "32", 6),
           Field("init_phase", "Initial Phase", "real", "16", 8.5),
           Field("max_dev", "Maximum Rate Deviation", "real", "1.5", 0.75, "max_dev >= 0",
                 "max_rate_deviation"), replace(OSPS, trial=1)],
          [*GAINS, getter("clock_rate", "The rate's deviation, in filters."),
           getter("rate", "The same."), getter("error", "The last symbol's error."),
           getter("phase", "The phase, in filters."), getter("taps", "The filters."),
           getter("diff_taps", "The filters for the slope."),
           Method("channel_taps(channel)", "One of the filters."),
           Method("diff_channel_taps(channel)", "One of the filters for the slope."),
           Method("taps_as_string()", "The filters, as text."),
           Method("diff_taps_as_string()", "The filters for the slope, as text."),
           setter("set_loop_bandwidth(bw)", "Changes the bandwidth, and with it alpha and beta.",
                  0.002, field="loop_bw"),
           setter("set_damping_factor(df)",
                  "Changes the damping factor, and with it alpha and beta.", 0.5),
           setter("set_max_rate_deviation(m)", "Changes the rate's limit.", 0.25),
           setter("update_taps(taps)", "Changes the prototype.", [x * x for x in PULSE],
                  field="taps", stock_shifts=True)],
          clock("digital_pfb_clock_sync_xxx", 16),
          ports="1 in, 1 out; optional error, rate and phase out",
          renamed={"pfb_clock_sync_fff": {"loop_bw": "gain"}}),
    Block("symbol_sync", "Symbol Sync", "Synchronizers",
          "detector_type, sps, loop_bw, damping_factor=1, ted_gain=1, max_deviation=1.5, osps=1, "
          "slicer=None, interp_type=0, n_filters=128, taps=[]",
          "A symbol synchroniser with any of GNU Radio's timing error detectors and interpolators, "
          "and optional outputs for the error, and the instant and the average period." + SERIAL,
          [port("${ type.io }")], [port("${ type.io }"), *traces("error", "T_inst", "T_avg")],
          [types("I/O Type", {"cc": "Complex", "ff": "Float"}, fcn=["cc", "ff"],
                 io=["complex", "float"]),
           menu("ted_type", "Timing Error Detector",
                {f"digital.TED_{key}": label for key, label in DETECTORS.items()},
                argument="detector_type"),
           Field("constellation", "Slicer", "raw", "digital.constellation_bpsk().base()",
                 argument="slicer", value=lambda fields: "digital.constellation_bpsk().base()"),
           Field("sps", "Samples per Symbol", "real", "sps", 4.3, "sps >= 1"),
           Field("ted_gain", "Expected Detector Gain", "real", "1.0", 2, "ted_gain > 0"),
           bandwidth("loop_bw", "0.045", 0.005, "loop_bw"),
           Field("damping", "Damping Factor", "real", "1.0", 0.75, "damping >= 0",
                 "damping_factor"),
           Field("max_dev", "Maximum Deviation", "real", "1.5", 0.002, "max_dev >= 0",
                 "max_deviation"), OSPS,
           menu("resamp_type", "Interpolator",
                {f"digital.IR_{key}": label for key, label in INTERPOLATORS.items()},
                argument="interp_type"),
           Field("nfilters", "Filterbank Arms", "int", "128", 6, "nfilters > 1", "n_filters"),
           Field("pfb_mf_taps", "Matched Filter's Taps", "real_vector", "[]", PULSE,
                 "len(pfb_mf_taps) >= nfilters or str(resamp_type) != 'digital.IR_PFB_MF'",
                 "taps")],
          [*GAINS, getter("ted_gain", "The detector's expected gain."),
           getter("sps", "The nominal samples in a symbol."),
           setter("set_loop_bandwidth(omega_n_norm)",
                  "Changes the bandwidth, and with it alpha and beta.", 0.008, field="loop_bw"),
           setter("set_damping_factor(zeta)",
                  "Changes the damping factor, and with it alpha and beta.", 1.5, field="damping"),
           setter("set_ted_gain(ted_gain)", "Changes the detector's gain, and with it alpha and "
                  "beta.", 3, field="ted_gain"),
           setter("set_sps(sps)", "Changes the nominal samples in a symbol.", 5.1, field="sps",
                  stock_shifts=True)],
          clock("digital_symbol_sync_xx", 8),
          ports="1 in, 1 out; optional error, instant period and average period out",
          imports=DIGITAL),
]
