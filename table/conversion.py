# SPDX-License-Identifier: GPL-3.0-or-later
"""Blocks that change the type of each sample."""

from dataclasses import replace

from .fields import C, F, VLEN, Field, port, switch, vectors
from .model import DECIMATOR, INTERPOLATOR, ROUGH, Block, Stock, Workload, getter, setter

C_VECTORS, F_VECTORS = [vectors("complex")], [vectors("float")]
POLAR = [vectors("float", label="mag"), vectors("float", label="phase")]
PARTS = [vectors("float", label="re"), vectors("float", label="im", optional=True)]

SCALE = Field("scale_factor", "Scale Factor", "real", "1.0", 4, "scale_factor != 0")
SET_SCALE = setter("set_scale_factor(new_value)", "Changes the number that samples are divided by.",
                   8, field="scale_factor")
PAIRS = switch("vector_input", "Vector Input").but(option_attributes={"vlen": [1, 2]})

# GRC's name of each, what the manual calls it, and its size
INTEGERS = {"char": ("byte", "signed bytes", 1), "short": ("short", "16-bit integers", 2),
            "int": ("int", "32-bit integers", 4)}
ROUNDING = "rounded to the nearest or else the even value, and clipped"


def to_real(name: str, label: str, title: str, doc: str, tolerance: float = 2e-5) -> Block:
    return Block(name, label, "Type Converters", "vlen=1", doc, C_VECTORS, F_VECTORS, [VLEN],
                 stock=Stock("blocks", f"blocks_{name}", tolerance), workload=Workload(title, "1"),
                 ports="Complex in, float out")


def scaled(name: str, doc: str, given: str, made: str, sample_bytes: int) -> Block:
    label = name.replace("_", " ").title()
    return Block(name, label, "Type Converters", "vlen=1, scale=1", doc, [vectors(given)],
                 [vectors(made)], [VLEN, Field("scale", "Scale", "real", "1", 150)],
                 [getter("scale", "The scale."),
                  setter("set_scale(scale)", "Changes the scale.", -4e4, field="scale")],
                 Stock("blocks", f"blocks_{name}", 2e-7 if made == "float" else 0),
                 Workload(label.capitalize(), "1, 128", sample_bytes=sample_bytes))


def from_integer(kind: str) -> Block:
    dtype, words, size = INTEGERS[kind]
    return scaled(f"{kind}_to_float", f"Floats of {words}, divided by the scale.", dtype, "float",
                  size)


def to_integer(kind: str) -> Block:
    dtype, words, _ = INTEGERS[kind]
    return scaled(f"float_to_{kind}", f"Floats times the scale to {words}, {ROUNDING}.", "float",
                  dtype, 4)


def to_pairs(kind: str) -> Block:
    dtype, words, _ = INTEGERS[kind]
    name = f"complex_to_interleaved_{kind}"
    return Block(name, f"Complex To I{kind.title()}", "Type Converters",
                 "vector=False, scale_factor=1",
                 f"Samples times the scale factor to pairs of {words}, {ROUNDING}.", C,
                 [port(dtype, vlen="${ vector_output.vlen }")],
                 [Field("scale_factor", "Scale Factor", "real", "1.0", 150),
                  replace(PAIRS, key="vector_output", label="Vector Output", argument="vector")],
                 [*INTERPOLATOR,
                  setter("set_scale_factor(new_value)", "Changes the scale factor.", 4e4,
                         field="scale_factor", stock_shifts=kind == "char")],
                 Stock("blocks", f"blocks_{name}", 0),
                 Workload(f"Complex to pairs of {words}", "false, 100"),
                 ports="Complex in; integers, or pairs of them, out")


BLOCKS = [
    to_real("complex_to_real", "Complex to Real", "Real part", "The real part."),
    to_real("complex_to_imag", "Complex to Imag", "Imaginary part", "The imaginary part."),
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
          [setter("set_swap(swap)", "Says whether Q comes before I.", False, field="swap"),
           SET_SCALE, *DECIMATOR],
          Stock("blocks", "blocks_interleaved_short_to_complex"),
          Workload("16-bit pairs to complex", "false, false, 32768"),
          ports="Shorts, or pairs of them, in; complex out"),
    Block("interleaved_char_to_complex", "IChar to Complex", "Type Converters",
          "vector_input=False, scale_factor=1",
          "Pairs of signed bytes to complex samples, divided by the scale factor. They cross the "
          "bus packed.",
          [port("byte", vlen="${ vector_input.vlen }")], C, [SCALE, PAIRS],
          [SET_SCALE, *DECIMATOR],
          Stock("blocks", "blocks_interleaved_char_to_complex"),
          Workload("Signed bytes to complex", "false, 128"),
          ports="Signed bytes, or pairs of them, in; complex out"),
    Block("interleaved_uchar_to_complex", "IUChar to Complex", "Type Converters", "",
          "Pairs of an RTL-SDR's unsigned bytes to complex samples: (v - 127.5) / 127.5. They "
          "cross the bus packed.", [port("byte")], C,
          ports="RTL-SDR bytes in; complex out, (v - 127.5) / 127.5"),
    Block("complex_to_float", "Complex to Float", "Type Converters", "vlen=1",
          "The real part on output 0, and the imaginary part on output 1.", C_VECTORS, PARTS,
          [VLEN], stock=Stock("blocks", "blocks_complex_to_float"),
          workload=Workload("Complex to float", "1"), ports="Complex in; 1 or 2 out"),
    Block("float_to_complex", "Float to Complex", "Type Converters", "vlen=1",
          "Samples from real parts on input 0 and imaginary parts, if any, on input 1.", PARTS,
          C_VECTORS, [VLEN], stock=Stock("blocks", "blocks_float_to_complex"),
          workload=Workload("Float to complex", "1"), ports="1 or 2 in; complex out"),
    *map(to_pairs, ("char", "short")),
    *map(from_integer, INTEGERS),
    *map(to_integer, INTEGERS),
    Block("uchar_to_float", "UChar To Float", "Type Converters", "", "Unsigned bytes to floats.",
          [port("byte")], F, stock=Stock("blocks", "blocks_uchar_to_float", 0),
          workload=Workload("Unsigned bytes to float", sample_bytes=1)),
    Block("float_to_uchar", "Float To UChar", "Type Converters", "vlen=1, scale=1, bias=0",
          f"Floats times the scale, plus the bias, to unsigned bytes, {ROUNDING}.", F_VECTORS,
          [vectors("byte")],
          [VLEN, Field("scale", "Scale", "real", "1", 128), Field("bias", "Bias", "real", "0", 20)],
          [getter("scale", "The scale."), getter("bias", "The bias."),
           setter("set_scale(scale)", "Changes the scale.", 256, field="scale"),
           setter("set_bias(bias)", "Changes the bias.", -30, field="bias")],
          Stock("blocks", "blocks_float_to_uchar", 0),
          Workload("Float to unsigned bytes", newer_arguments="1, 1, 0")),
]
