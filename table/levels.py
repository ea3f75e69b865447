# SPDX-License-Identifier: GPL-3.0-or-later
"""Limiters, probes of power, and the AGCs that are no scans."""

from .fields import C, F, TYPED, Field, count, port, types
from .model import Block, Method, Stock, Workload, getter, setter
from .recurrences import SET_ALPHA, TYPE, alpha

BLOCKS = [
    Block("agc2", "AGC2", "Level Controllers",
          "attack_rate=0.1, decay_rate=0.01, reference=1, gain=1, max_gain=None",
          "The input times a gain, which falls by rate * (abs(output) - reference) for each item. "
          "The rate is the attack's while that excess is above the gain, and otherwise the "
          "decay's. The gain's limit is by default as stock's.", TYPED, TYPED,
          [TYPE, Field("attack_rate", "Attack Rate", "real", "1e-1", 0.2),
           Field("decay_rate", "Decay Rate", "real", "1e-2", 0.02),
           Field("reference", "Reference", "real", "1.0", 0.5),
           Field("gain", "Gain", "real", "1.0", 0.125),
           Field("max_gain", "Max Gain", "real", "65536", 3)],
          [getter("attack_rate", "The step of the gain in an attack, for an excess of 1."),
           getter("decay_rate", "That step at other times."),
           getter("reference", "The magnitude that it aims for."), getter("gain", "The gain."),
           getter("max_gain", "The gain's limit."),
           setter("set_attack_rate(rate)", "Changes the attack.", 0.3, field="attack_rate"),
           setter("set_decay_rate(rate)", "Changes the decay.", 0.05, field="decay_rate"),
           setter("set_reference(reference)", "Changes the aim.", 1.5, field="reference"),
           setter("set_gain(gain)", "Sets the gain.", 2, field="gain"),
           setter("set_max_gain(max_gain)", "Changes the limit; 0 means none.", 0.5,
                  field="max_gain")],
          Stock("analog", "analog_agc2_xx"),
          Workload("AGC2", "0.1F, 0.01F, 1, 1", "agc2_cc", newer_arguments="std::nullopt")),
    Block("feedforward_agc_cc", "Feed Forward AGC", "Level Controllers", "nsamples, reference",
          "Scales each sample so that the largest of so many from it on has the reference's "
          "magnitude. The output is one less than so many samples late.", C, C,
          [count("num_samples", "Num Samples", "1024", 70, "nsamples"),
           Field("reference", "Reference", "real", "1.0", 2)],
          stock=Stock("analog", "analog_feedforward_agc_cc"),
          workload=Workload("Feed-forward AGC over 64", "64, 1.0F")),
    Block("rail_ff", "Rail", "Level Controllers", "lo, hi", "Limits each item to a range.", F, F,
          [Field("lo", "Low Clipping", "real", None, 0.25),
           Field("hi", "Hi Clipping", "real", None, 0.75)],
          [getter("lo", "The lower limit."), getter("hi", "The upper limit."),
           setter("set_lo(lo)", "Changes the lower limit.", 0.875, field="lo"),
           setter("set_hi(hi)", "Changes the upper limit.", 0.5, field="hi")],
          Stock("analog", "analog_rail_ff"), Workload("Rail", "-0.5F, 0.5F")),
    Block("probe_avg_mag_sqrd", "Probe Avg Mag^2", "Level Controllers",
          "threshold_db, alpha=0.0001",
          "Keeps the input's smoothed power. The form with an output gives what that was before "
          "each item.", [port("${ type.input }")],
          [port("float", optional=True, hide="${ type != 'cf' }")],
          [types("Type", {"c": "Complex", "f": "Float", "cf": "Complex->Float"},
                 fcn=["c", "f", "cf"], input=["complex", "float", "complex"]),
           Field("threshold", "Threshold (dB)", "real", "0", -3, argument="threshold_db"),
           alpha("1")],
          [getter("level", "The smoothed power."),
           getter("unmuted", "Whether that has reached the threshold."),
           getter("threshold", "The threshold, in dB."), SET_ALPHA,
           setter("set_threshold(decibels)", "Changes the threshold.", 2, field="threshold"),
           Method("reset()", "Sets the smoothed power to zero.")],
          Stock("analog", "analog_probe_avg_mag_sqrd_x"), ports="1 in; for `_cf`, 1 out"),
]
