# SPDX-License-Identifier: GPL-3.0-or-later
"""Blocks whose every output depends on one sample of each input."""

from dataclasses import replace

from .fields import C, F, NUM_INPUTS, TYPED, VLEN, Field, item_types, port, switch, vectors
from .model import Block, Stock, Workload, getter, setter

ROUGH = 2e-4  # Stock takes angles from a table.

TYPE = item_types("IO Type", "complex", "float", "int", fcn=["cc", "ff", "ii"],
                  const_type=["complex", "real", "int"])
K = [getter("k", "The constant."), setter("set_k(k)", "Changes the constant.", -2, field="const")]
SAMPLE_K = "gr_complex(0.6F, -0.8F)"

C_VECTORS, F_VECTORS = [vectors("complex")], [vectors("float")]
POLAR = [vectors("float", label="mag"), vectors("float", label="phase")]

SCALE = Field("scale_factor", "Scale Factor", "real", "1.0", 4, "scale_factor != 0")
SET_SCALE = setter("set_scale_factor(new_value)", "Changes the number that samples are divided by.",
                   8, field="scale_factor")
PAIRS = switch("vector_input", "Vector Input").but(option_attributes={"vlen": [1, 2]})


def constant(default: str) -> Field:
    return Field("const", "Constant", "${ type.const_type }", default, 3, argument="k")


def over_inputs(name: str, label: str, doc: str, stock_header: str = "") -> Block:
    return Block(name, label, "Math", "vlen=1", doc,
                 [vectors("${ type }", multiplicity="${ num_inputs }")], [vectors("${ type }")],
                 [TYPE, NUM_INPUTS, VLEN], stock=Stock("blocks", f"blocks_{name}_xx"),
                 workload=Workload(f"{label}, two inputs", "1", stock_header),
                 ports="Any number in, 1 out")


def to_real(name: str, label: str, title: str, doc: str, tolerance: float = 2e-5) -> Block:
    return Block(name, label, "Type Converters", "vlen=1", doc, C_VECTORS, F_VECTORS, [VLEN],
                 stock=Stock("blocks", f"blocks_{name}", tolerance), workload=Workload(title, "1"),
                 ports="Complex in, float out")


BLOCKS = [
    over_inputs("multiply", "Multiply", "The product of all inputs."),
    over_inputs("add", "Add", "The sum of all inputs.", "add_blk"),
    over_inputs("sub", "Subtract", "Input 0 less all the other inputs."),
    Block("multiply_const", "Multiply Const", "Math", "k, vlen=1",
          "The input times a constant. All elements of a vector take the same one.",
          [vectors("${ type }")], [vectors("${ type }")],
          # With vectors, stock's entry in the editor wants a vector of constants.
          [TYPE, constant("1"), replace(VLEN, trial=1)], K,
          Stock("blocks", "blocks_multiply_const_vxx"),
          Workload("Multiply by a constant", f"{SAMPLE_K}, 1")),
    Block("add_const", "Add Const", "Math", "k", "The input plus a constant.", TYPED, TYPED,
          [TYPE, constant("0")], K, Stock("blocks", "blocks_add_const_vxx"),
          Workload("Add a constant", SAMPLE_K, "add_const_cc")),
    Block("multiply_conjugate_cc", "Multiply Conjugate", "Math", "vlen=1",
          "Input 0 times the conjugate of input 1.", [vectors("complex", multiplicity="2")],
          C_VECTORS, [VLEN], stock=Stock("blocks", "blocks_multiply_conjugate_cc"),
          workload=Workload("Multiply by the conjugate", "1"),
          ports="2 in, 1 out; input 1 is conjugated"),
    Block("conjugate_cc", "Complex Conjugate", "Math", "", "The complex conjugate.", C, C,
          stock=Stock("blocks", "blocks_conjugate_cc"), workload=Workload("Conjugate")),
    Block("nlog10_ff", "Log10", "Math", "n=1, vlen=1, k=0", "n * log10(x) + k.",
          F_VECTORS, F_VECTORS,
          [Field("n", "n", "real", "1", 10), Field("k", "k", "real", "0", 3), VLEN],
          stock=Stock("blocks", "blocks_nlog10_ff"), workload=Workload("Log10", "10, 1, 3")),

    to_real("complex_to_mag", "Complex to Mag", "Magnitude", "The magnitude of each sample."),
    to_real("complex_to_mag_squared", "Complex to Mag^2", "Magnitude squared",
            "The power of each sample."),
    to_real("complex_to_arg", "Complex to Arg", "Argument",
            "The angle of each sample, in radians.", ROUGH),
    Block("complex_to_magphase", "Complex to Mag Phase", "Type Converters", "vlen=1",
          "The magnitude of each sample on output 0, and its angle in radians on output 1.",
          C_VECTORS, POLAR, [VLEN], stock=Stock("blocks", "blocks_complex_to_magphase", ROUGH),
          workload=Workload("Magnitude and phase", "1"),
          ports="Complex in; magnitude and phase out"),
    Block("magphase_to_complex", "Mag Phase to Complex", "Type Converters", "vlen=1",
          "Samples from magnitudes on input 0 and angles in radians on input 1.",
          POLAR, C_VECTORS, [VLEN], stock=Stock("blocks", "blocks_magphase_to_complex"),
          workload=Workload("Polar to complex", "1"), ports="Magnitude and phase in; complex out"),
    Block("interleaved_short_to_complex", "IShort to Complex", "Type Converters",
          "vector_input=False, swap=False, scale_factor=1",
          "Pairs of 16-bit integers to complex samples, divided by the scale factor. They cross "
          "the bus packed. With swap, Q comes before I.",
          [port("short", vlen="${ vector_input.vlen }")], C,
          [SCALE, PAIRS, switch("swap", "Swap").but(hide="part")],
          [setter("set_swap(swap)", "Says whether Q comes before I.", False), SET_SCALE],
          Stock("blocks", "blocks_interleaved_short_to_complex"),
          Workload("16-bit pairs to complex", "false, false, 32768"),
          ports="Shorts, or pairs of them, in; complex out"),
    Block("interleaved_char_to_complex", "IChar to Complex", "Type Converters",
          "vector_input=False, scale_factor=1",
          "Pairs of signed bytes to complex samples, divided by the scale factor. They cross the "
          "bus packed.",
          [port("byte", vlen="${ vector_input.vlen }")], C, [SCALE, PAIRS], [SET_SCALE],
          Stock("blocks", "blocks_interleaved_char_to_complex"),
          Workload("Signed bytes to complex", "false, 128"),
          ports="Signed bytes, or pairs of them, in; complex out"),
    Block("interleaved_uchar_to_complex", "IUChar to Complex", "Type Converters", "",
          "Pairs of an RTL-SDR's unsigned bytes to complex samples: (v - 127.5) / 127.5. They "
          "cross the bus packed.", [port("byte")], C,
          ports="RTL-SDR bytes in; complex out, (v - 127.5) / 127.5"),
    Block("quadrature_demod_cf", "Quadrature Demod", "Analog", "gain",
          "The gain times the angle, in radians, from each sample to the next. For FM, a gain of "
          "samp_rate / (2 * math.pi * deviation) gives 1 at the full deviation.", C, F,
          [Field("gain", "Gain", "real", "1.0", 2)],
          [getter("gain", "The output for a step of one radian."),
           setter("set_gain(gain)", "Changes the gain.", 3, field="gain")],
          Stock("analog", "analog_quadrature_demod_cf"),
          Workload("Quadrature demodulator", "1"), imports=["import math"]),
]
