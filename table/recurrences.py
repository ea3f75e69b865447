# SPDX-License-Identifier: GPL-3.0-or-later
"""Blocks whose state follows from the last, which run as scans."""

from dataclasses import replace

from .fields import (C, CHANNELS, EACH_CHANNEL, F, TYPED, VLEN, Field, item_types, port, switch,
                     types, vectors)
from .model import MANY_CHANNELS, Block, Stock, Workload, getter, setter

TYPE = item_types("Type", "complex", "float", fcn=["cc", "ff"])
DRIFTING = 2e-4  # Stock's phase is a float, and its sines come from a table.


def alpha(default: str) -> Field:
    return Field("alpha", "Alpha", "real", default, 0.25, "0 <= alpha <= 1")


SET_ALPHA = setter("set_alpha(alpha)", "Changes the smoothing, from 0 to 1.", 0.5, field="alpha")
THRESHOLD = Field("threshold", "Threshold (dB)", "real", None, -4)
SQUELCH = [getter("threshold", "The threshold, in dB."),
           getter("unmuted", "Whether it is open; with many channels, the first."),
           getter("squelch_range", "The least, the most and the step for a control, in dB."),
           SET_ALPHA]
IIR_PORTS = [port("${ type.io }", vlen="${ channels }")]

BLOCKS = [
    Block("single_pole_iir_filter", "Single Pole IIR Filter", "Filters", "alpha, vlen=1",
          "y += alpha * (x - y), for each element of a vector.", [vectors("${ type }")],
          [vectors("${ type }")], [TYPE, alpha("1.0"), VLEN],
          [replace(SET_ALPHA, call="set_taps(alpha)")],
          Stock("filter", "single_pole_iir_filter_xx"),
          Workload("One-pole filter", "0.01, 1", "single_pole_iir_filter_cc")),
    Block("iir_filter", "IIR Filter", "Filters", "fftaps, fbtaps, oldstyle=True",
          "A stable IIR filter of order 64 or less. The first feedback tap is taken as 1. The "
          "others are added in the old style, and otherwise subtracted, as SciPy's are.",
          IIR_PORTS, IIR_PORTS,
          [types("Type", {"ffd": "Float->Float (Double Taps)",
                          "ccf": "Complex->Complex (Float Taps)"},
                 fcn=["ffd", "ccf"], io=["float", "complex"]).lacking("ccd", "ccc", "ccz"),
           Field("fftaps", "Feed-forward Taps", "real_vector", None, [0.5, -1, 0.25, 2]),
           Field("fbtaps", "Feedback Taps", "real_vector", None, [1, -0.5, 0.25]),
           switch("oldstyle", "Old Style of Taps", default="True"), CHANNELS],
          [setter("set_taps(fftaps, fbtaps)", "Changes the taps, and starts again from rest.",
                  [1, 0.5], [1, 0.25, 0.125, 0.25], field="fftaps fbtaps")],
          Stock("filter", "iir_filter_xxx"),
          Workload("IIR filter, order 2", "std::vector{ 0.02, 0.04, 0.02 }, "
                   "std::vector{ 1.0, -1.56, 0.64 }, false", "iir_filter_ffd"),
          later=MANY_CHANNELS, other_paths=[{"fftaps": [0.1] * 20, "channels": 3}]),
    Block("agc", "AGC", "Level Controllers", "rate=1e-4, reference=1, gain=1, max_gain=None",
          "The input times a gain, which moves by rate * (reference - abs(output)) for each item. "
          "Where rate * abs(input) passes 1, it runs serially and slowly. The gain's limit is by "
          "default as stock's.",
          EACH_CHANNEL, EACH_CHANNEL,
          [TYPE, Field("rate", "Rate", "real", "1e-4", 0.01),
           Field("reference", "Reference", "real", "1.0", 2),
           Field("gain", "Gain", "real", "1.0", 0.5),
           Field("max_gain", "Max Gain", "real", "65536", 3), CHANNELS],
          [getter("rate", "The step of the gain, for an error of 1."),
           getter("reference", "The magnitude that it aims for."),
           getter("gain", "The gain; with many channels, the first's."),
           getter("max_gain", "The gain's limit."),
           setter("set_rate(rate)", "Changes the step.", 0.1, field="rate"),
           setter("set_reference(reference)", "Changes the aim.", 1.5, field="reference"),
           setter("set_gain(gain)", "Sets the gain of every channel.", 2, field="gain"),
           setter("set_max_gain(max_gain)", "Changes the limit; 0 means none.", 2,
                  field="max_gain")],
          Stock("analog", "analog_agc_xx"),
          Workload("AGC", "0.01F, 1, 1", "agc_cc", newer_arguments="std::nullopt"),
          later=MANY_CHANNELS),
    Block("pwr_squelch", "Power Squelch", "Level Controllers",
          "db, alpha=0.0001, ramp=0, gate=False",
          "Passes the input while its smoothed power is at the threshold or above. It opens and "
          "shuts over `ramp` items. While shut it gives zeros, or with the gate nothing. With more "
          "than one channel there is no gate, and no tag marks a burst.",
          EACH_CHANNEL, EACH_CHANNEL,
          [TYPE, replace(THRESHOLD, argument="db"), alpha("1e-4"),
           Field("ramp", "Ramp", "int", "0", 3, "ramp >= 0"), switch("gate", "Gate"), CHANNELS],
          [*SQUELCH, getter("ramp", "The items in a ramp."),
           getter("gate", "Whether it drops items while shut."),
           setter("set_threshold(db)", "Changes the threshold.", -3, field="threshold"),
           setter("set_ramp(ramp)", "Changes the items in a ramp.", 0, stock_shifts=True),
           setter("set_gate(gate)", "Says whether to drop items while shut.", False)],
          Stock("analog", "analog_pwr_squelch_xx"),
          Workload("Power squelch", "-10, 0.01, 0, false", "pwr_squelch_cc"),
          rules=["channels == 1 or str(gate) == 'False'"], later=MANY_CHANNELS),
    Block("simple_squelch_cc", "Simple Squelch", "Level Controllers", "threshold_db, alpha",
          "Zeros while the input's smoothed power is below the threshold.", C, C,
          [replace(THRESHOLD, argument="threshold_db"), alpha("1")],
          [*SQUELCH,
           setter("set_threshold(decibels)", "Changes the threshold.", -3, field="threshold")],
          Stock("analog", "analog_simple_squelch_cc"), Workload("Simple squelch", "-10, 0.01")),
    Block("rms", "RMS", "Level Controllers", "alpha=0.0001",
          "The root of the input's smoothed power.", TYPED, F,
          [item_types("Input Type", "complex", "float", fcn=["cf", "ff"]), alpha("0.0001")],
          [SET_ALPHA], Stock("blocks", "blocks_rms_xx"), Workload("RMS", "0.01", "rms_cf")),
    Block("threshold_ff", "Threshold", "Level Controllers", "lo, hi, initial_state=0",
          "1 above the high level, 0 below the low one, and between them what it last gave.", F, F,
          [Field("low", "Low", "real", "-100", 0.01, argument="lo"),
           Field("high", "High", "real", "100", 0.99, argument="hi"),
           Field("init", "Initial State", "real", "0", 0.5, argument="initial_state")],
          [getter("lo", "The low level."), getter("hi", "The high level."),
           getter("last_state", "The last output."),
           setter("set_lo(lo)", "Changes the low level.", 0.2, field="low"),
           setter("set_hi(hi)", "Changes the high level.", 0.7, field="high"),
           setter("set_last_state(last_state)", "Sets what it gives between the levels.", 1)],
          Stock("blocks", "blocks_threshold_ff", 0), Workload("Threshold", "-0.9F, 0.9F, 0")),
    Block("frequency_modulator_fc", "Frequency Mod", "Analog", "sensitivity",
          "A phasor that turns by the sensitivity, in radians, times each input, with no drift.",
          F, C, [Field("sensitivity", "Sensitivity", "real", None, 0.5)],
          [getter("sensitivity", "The radians for an input of 1."),
           setter("set_sensitivity(sens)", "Changes the sensitivity.", -2, field="sensitivity")],
          Stock("analog", "analog_frequency_modulator_fc", DRIFTING),
          Workload("Frequency modulator", "0.01F"), imports=["import math"]),
    Block("vco_c", "VCO (complex)", "Analog", "sampling_rate, sensitivity, amplitude",
          "An oscillator of the sensitivity, in radians a second, times the input, with no drift.",
          F, C,
          [Field("samp_rate", "Sample Rate", "real", "samp_rate", 1000, "samp_rate != 0",
                 "sampling_rate"),
           Field("sensitivity", "Sensitivity", "real", None, 700),
           Field("amplitude", "Amplitude", "real", "1", 2)],
          stock=Stock("blocks", "blocks_vco_c", DRIFTING), workload=Workload("VCO", "1000, 10, 1"),
          imports=["import math"]),
]
