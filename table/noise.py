# SPDX-License-Identifier: GPL-3.0-or-later
"""Blocks that make noise. It has stock's statistics, and another sequence."""

from dataclasses import replace

from .fields import C, TYPED, Field, count, item_types, menu, switch
from .model import Block, Method, Stock, getter, setter

KINDS = {f"analog.GR_{name.upper()}": name for name in
         ("Uniform", "Gaussian", "Laplacian", "Impulse")}
REAL_ONLY = tuple(KINDS)[2:]
SEED = Field("seed", "Seed", "int", "0", 7)
OWN_SEQUENCE = " It has the statistics of GNU Radio's, but another sequence, which the seed fixes."
NOISY = "its noise has stock's statistics, but another sequence"


def source(name: str, label: str, doc: str, more: str, fields: list[Field],
           methods: list[Method]) -> Block:
    return Block(
        name, label, "Analog", f"type, ampl, seed=0{more}",
        f"{doc}{OWN_SEQUENCE} Complex noise is uniform or Gaussian.", [], TYPED,
        [item_types("Output Type", "complex", "float", fcn=["c", "f"]).lacking("int", "short"),
         menu("noise_type", "Noise Type", KINDS, "raw", default="analog.GR_GAUSSIAN",
              argument="type", untried=REAL_ONLY),
         Field("amp", "Amplitude", "real", "1", 2, argument="ampl"), SEED, *fields],
        [getter("type", "The distribution."),
         getter("amplitude", "That of each part: for complex noise, 1 / sqrt(2) of what was set."),
         setter("set_type(type)", "Changes the distribution.", "analog.GR_UNIFORM",
                field="noise_type"), *methods],
        Stock("analog", f"analog_{name}_x", random=True, remark=NOISY), ports="1 out",
        imports=["from gnuradio import analog"],
        rules=[f"str(type) == 'float' or noise_type not in ({', '.join(REAL_ONLY)})"])


SET_AMPLITUDE = setter("set_amplitude(ampl)", "Changes the amplitude.", 5, field="amp")

BLOCKS = [
    source("noise_source", "Noise Source", "Noise.", "", [], [SET_AMPLITUDE]),
    source("fastnoise_source", "Fast Noise Source", "Noise that is picked from a pool of samples.",
           ", samples=16384", [count("samples", "Variate Pool Size", "8192", 4096)],
           [replace(SET_AMPLITUDE, call="set_amplitude(amplitude)"),
            Method("samples()", "The pool."),
            Method("sample()", "One of the pool."),
            Method("sample_unbiased()", "One of the pool, with a random sign.")]),
    Block("channel_model", "Channel Model", "Analog",
          "noise_voltage=0, frequency_offset=0, epsilon=1, taps=[1], noise_seed=0, "
          "block_tags=False",
          "A clock that is off by the factor epsilon, echoes, a carrier offset in cycles a sample, "
          "and Gaussian noise." + OWN_SEQUENCE, C, C,
          [Field("noise_voltage", "Noise Voltage", "real", "0.0", 0),
           Field("freq_offset", "Frequency Offset", "real", "0.0", 1 / 64,
                 argument="frequency_offset"),
           Field("epsilon", "Epsilon", "real", "1.0", 1.125, "epsilon > 0"),
           Field("taps", "Taps", "complex_vector", "1.0 + 1.0j", [1, 0.5j, -0.25]),
           replace(SEED, argument="noise_seed"), switch("block_tags", "Block Tag Propagation")],
          [getter("noise_voltage", "That of each part: 1 / sqrt(2) of what was set."),
           getter("frequency_offset", "In cycles a sample."),
           getter("timing_offset", "The inputs for each output."), getter("taps", "The echoes."),
           setter("set_noise_voltage(noise_voltage)", "Changes the noise's RMS.", 1e-6,
                  field="noise_voltage"),
           setter("set_frequency_offset(frequency_offset)", "Changes the carrier offset.", -1 / 32,
                  field="freq_offset"),
           setter("set_timing_offset(epsilon)", "Changes the clock's factor.", 0.875,
                  field="epsilon"),
           setter("set_taps(taps)", "Changes the echoes.", [0.5, 1, 1j], field="taps")],
          Stock("channels", "channels_channel_model", tail=4, remark=NOISY)),
]
