# SPDX-License-Identifier: GPL-3.0-or-later
"""Filters that change the rate by a ratio."""

from .fields import CHANNELS, DECIMATION, FIRDES, TYPED, Field, count, item_types, message
from .filters import (ATTENUATION, DECLARE_DELAY, DELAY, DELAY_NOTE, IN, INTERPOLATION, MANY_IN,
                      MANY_OUT, OUT, PFB, RAISES_RATE, filter_types)
from .model import MANY_CHANNELS, Block, Method, Stock, Workload, getter, setter

SMOOTH_TAPS = [n * (43 - n) * (n + 9) / 1e4 for n in range(1, 43)]

BLOCKS = [
    Block("rational_resampler", "Rational Resampler", "Filters",
          "interpolation, decimation, taps=[], fractional_bw=0",
          "Changes the rate by interpolation / decimation. The taps are at the interpolated rate. "
          "Without any, it designs a low-pass that passes the fractional bandwidth (0 means 0.4) "
          "of the lower rate.", MANY_IN, MANY_OUT,
          [filter_types("ccf", "fff", "ccc", "fcc"), INTERPOLATION, DECIMATION,
           Field("taps", "Taps", "${ type.taps }", "[]", []),
           Field("fbw", "Fractional BW", "real", "0", 0.3, "fbw < 0.5", "fractional_bw"), CHANNELS],
          RAISES_RATE, Stock("filter", "rational_resampler_xxx", tail=3), imports=[FIRDES],
          later=MANY_CHANNELS),
    Block("pfb_arb_resampler", "Polyphase Arbitrary Resampler", "Filters",
          "rate, taps, filter_size=32",
          "Multiplies the rate by any number. The taps are at filter_size times the input rate.",
          IN, OUT,
          [filter_types("ccf", "fff", "ccc"),
           Field("rrate", "Resampling Rate", "real", "1.0", 0.73, "rrate > 0", "rate"),
           Field("taps", "Taps", "${ type.taps }", "[]", SMOOTH_TAPS,
                 when_empty="pfb.arb_resampler_${type}.create_taps(${rrate}, ${nfilts}, ${atten})"),
           count("nfilts", "Number of Filters", "32", 8, "filter_size"), ATTENUATION, DELAY],
          [getter("taps", "The taps of each phase."),
           Method("print_taps()", "Prints them."),
           getter("taps_per_filter", "The taps in a phase."),
           getter("interpolation_rate", "The number of phases."),
           getter("decimation_rate", "The whole phases from one output to the next."),
           getter("fractional_rate", "The rest of that step."),
           Method("group_delay()", "The filter's delay, in outputs."),
           getter("phase", "The next output's phase, with 2 pi for a whole input."),
           Method("phase_offset(freq, fs)", "The radians by which a tone is turned."),
           setter("set_taps(taps)", "Changes the taps.", SMOOTH_TAPS[::-1], field="taps"),
           setter("set_rate(rate)", "Changes the rate.", 1.6, field="rrate"),
           setter("set_phase(ph)", "Sets the phase, from 0 to 2 pi.", 1)],
          Stock("filter", "pfb_arb_resampler_xxx", tail=9),
          Workload("Arbitrary resampler, 147 / 160", "0.91875F, low_pass_taps(704, 35), 32",
                   "pfb_arb_resampler_ccf"),
          editor_doc="Multiplies the rate by any number. The taps are at Number of Filters times "
          "the input rate. Without any, they are designed for the attenuation, in dB." + DELAY_NOTE,
          imports=[FIRDES, PFB], after_make=DECLARE_DELAY),
    Block("mmse_resampler", "Fractional Resampler", "Filters", "phase_shift, resamp_ratio",
          "Divides the rate by any ratio, with an interpolator of 8 taps. A dict with the keys "
          "resamp_ratio or mu on the message port changes those.", [*TYPED, message("msg_in")],
          TYPED,
          [item_types("Type", "complex", "float", fcn=["cc", "ff"]),
           Field("phase_shift", "Phase Shift", "real", "0", 0.3, "0 <= phase_shift <= 1"),
           Field("resamp_ratio", "Resampling Ratio", "real", "1", 1.37, "resamp_ratio > 0")],
          [getter("mu", "How far the next output lies past an input."),
           getter("resamp_ratio", "The inputs for each output."),
           setter("set_mu(mu)", "Sets that place, from 0 to 1.", 0.75),
           setter("set_resamp_ratio(resamp_ratio)", "Changes the ratio.", 0.8,
                  field="resamp_ratio", stock_shifts=True)],
          Stock("filter", "mmse_resampler_xx", tail=3),
          Workload("Fractional resampler", "0, 1.0625F", "mmse_resampler_cc"),
          ports="1 in, 1 out; messages in on `msg_in`"),
]
