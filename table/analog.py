# SPDX-License-Identifier: GPL-3.0-or-later
"""Oscillators."""

from .fields import C, TYPED, Field, item_types, menu, message, switch
from .model import Block, Stock, getter, setter

WAVES = {f"analog.GR_{name}_WAVE": label for name, label in (
    ("CONST", "Constant"), ("SIN", "Sine"), ("COS", "Cosine"), ("SQR", "Square"),
    ("TRI", "Triangle"), ("SAW", "Saw Tooth"))}

SOURCE_TYPE = item_types("Output Type", "complex", "float", "int", fcn=["c", "f", "i"],
                         offset_type=["complex", "real", "int"]).lacking("short", "byte")

BLOCKS = [
    Block("const_source", "Constant Source", "Analog", None, "The same value for ever.", [], TYPED,
          [SOURCE_TYPE, Field("const", "Constant", "${ type.offset_type }", "0", 3)],
          stock=Stock("", "analog_const_source_x"), imports=["from gnuradio import analog"],
          templates={"make": "cldsp.sig_source_${type.fcn}(0, analog.GR_CONST_WAVE, 0, 0, ${const}"
                             ", device=${device}, max_batch=${max_batch})",
                     "callbacks": ["set_offset(${const})"]}, changes={"const": -2}),

    Block("sig_source", "Signal Source", "Analog",
          "sampling_freq, waveform, wave_freq, ampl, offset=0, phase=0",
          "A signal generator whose phase never drifts. The waveforms are analog.GR_COS_WAVE and "
          "its like. The cmd port takes a dict or a pair with the keys freq, ampl, offset and "
          "phase.", [message("cmd")], TYPED,
          [SOURCE_TYPE,
           Field("samp_rate", "Sample Rate", "real", "samp_rate", 1024,
                 "samp_rate != 0 or waveform == analog.GR_CONST_WAVE", "sampling_freq"),
           menu("waveform", "Waveform", WAVES, "raw", default="analog.GR_COS_WAVE"),
           Field("freq", "Frequency", "real", "1000", 1, argument="wave_freq"),
           Field("amp", "Amplitude", "real", "1", 2.5, argument="ampl"),
           Field("offset", "Offset", "${ type.offset_type }", "0", 3),
           Field("phase", "Initial Phase (Radians)", "real", "0", 1)],
          [getter("sampling_freq", "The sample rate, in Hz."),
           getter("waveform", "The shape of the wave."),
           getter("frequency", "The frequency, in Hz."),
           getter("amplitude", "The amplitude."),
           getter("offset", "The constant added to the wave."),
           getter("phase", "The next sample's phase, in radians."),
           setter("set_sampling_freq(sampling_freq)", "Changes the sample rate, in Hz.", 2048,
                  field="samp_rate"),
           setter("set_waveform(waveform)", "Changes the shape of the wave.", "analog.GR_TRI_WAVE",
                  field="waveform"),
           setter("set_frequency(frequency)",
                  "Changes the frequency, in Hz, with continuous phase.", -1, field="freq"),
           setter("set_amplitude(amplitude)", "Changes the amplitude.", 1.5, field="amp"),
           setter("set_offset(offset)", "Changes the constant added to the wave.", -2,
                  field="offset"),
           setter("set_phase(phase)", "Sets the next sample's phase, in radians.", 0.25,
                  field="phase")],
          Stock("analog", "analog_sig_source_x"), ports="1 out; messages in on `cmd`",
          imports=["from gnuradio import analog"]),

    Block("rotator_cc", "Rotator", "Analog", "phase_inc=0, tag_inc_updates=False",
          "Turns each sample by the phase increment, in radians, more than the one before, with no "
          "drift. The cmd port takes a dict with a new increment under inc and, optionally, its "
          "first item under offset.", [*C, message("cmd")], C,
          [Field("phase_inc", "Phase Increment", "real", "0.0", 0.01),
           switch("tag_inc_update", "Tag Increment Updates", argument="tag_inc_updates")
           .but(hide="part")],
          [setter("set_phase_inc(phase_inc)",
                  "Changes the radians a sample, with continuous phase.", -0.02,
                  field="phase_inc")],
          Stock("blocks", "blocks_rotator_cc"), ports="1 in, 1 out; messages in on `cmd`"),
]
