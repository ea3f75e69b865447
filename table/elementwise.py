# SPDX-License-Identifier: GPL-3.0-or-later
"""Arithmetic on one item of each input, and sums and peaks of several."""

from dataclasses import replace

from .fields import (C, CHANNELS, F, NUM_INPUTS, VLEN, Entry, Field, count, item_types, menu,
                     message, port, vectors)
from .model import (DECIMATOR, INTERPOLATOR, MANY_CHANNELS, Block, Method, Stock, Workload, getter,
                    setter)

TYPE = item_types("IO Type", "complex", "float", "int", fcn=["cc", "ff", "ii"],
                  const_type=["complex", "real", "int"]).lacking("short", "byte")
FLOATING = item_types("IO Type", "complex", "float", fcn=["cc", "ff"]).lacking("int", "short")
ONLY_FLOAT = item_types("IO Type", "float").lacking("int", "short")
K = [getter("k", "The constant."), setter("set_k(k)", "Changes the constant.", -2, field="const")]
SAMPLE_K = "gr_complex(0.6F, -0.8F)"

C_VECTORS, F_VECTORS = [vectors("complex")], [vectors("float")]
TYPED_VECTORS = [vectors("${ type }")]
FLOAT_INPUTS = [vectors("float", multiplicity="${ num_inputs }")]
POLICIES = {"gr.TPP_ALL_TO_ALL": "All to All", "gr.TPP_ONE_TO_ONE": "One to One",
            "gr.TPP_DONT": "None", "gr.TPP_CUSTOM": "Matrix-Defined"}


def constant(default: str) -> Field:
    """With vectors it may be one number, or a list as in stock's entry."""
    return Field("const", "Constant", "${ type.const_type if vlen == 1 else 'raw' }", default, 3,
                 "vlen == 1 or not hasattr(const, '__len__') or len(const) == vlen", "k")


def by_constant(name: str, listed: str, k: str, rest: str = "") -> Entry:
    """The editor's code, which takes the class for vector constants if `listed` holds."""
    return {"make": f"cldsp.{name}_${{'v' if {listed} else ''}}${{type.fcn}}(k={k}{rest}, "
                    "device=${device}, max_batch=${max_batch})", "callbacks": [f"set_k({k})"]}


IS_LIST = "hasattr(const(), '__len__')"


def vector_constant(name: str, label: str, verb: str) -> Block:
    ports = [port("${ type }", vlen="${ max(1, len(const)) }")]
    return Block(
        f"{name}_const_v", f"{label} Vector Const", "Math", "k",
        f"Each element of a vector {verb} its own constant.", ports, ports,
        [item_types("IO Type", "complex", "float", "int", fcn=["cc", "ff", "ii"],
                    const_type=["complex_vector", "real_vector", "int_vector"]),
         Field("const", "Constants", "${ type.const_type }", "[1, 1]", [3, -1, 2], "len(const) > 0",
               "k")],
        [getter("k", "The constants."),
         setter("set_k(k)", "Changes the constants, but not their number.", [1, 5, -2],
                field="const")],
        Stock("blocks", ""), Workload(f"{label}, a vector of constants",
                                      "distinct_values(64)"), joint="")


def over_inputs(name: str, label: str, doc: str, stock_header: str = "") -> Block:
    return Block(name, label, "Math", "vlen=1", doc,
                 [vectors("${ type }", multiplicity="${ num_inputs }")], [vectors("${ type }")],
                 [TYPE, NUM_INPUTS, VLEN], stock=Stock("blocks", f"blocks_{name}_xx"),
                 workload=Workload(f"{label}, two inputs", "1", stock_header),
                 ports="Any number in, 1 out")


BLOCKS = [
    over_inputs("multiply", "Multiply", "The product of all inputs."),
    over_inputs("add", "Add", "The sum of all inputs.", "add_blk"),
    over_inputs("sub", "Subtract", "Input 0 less all the other inputs."),
    replace(over_inputs("divide", "Divide", "Input 0 divided by all the other inputs."),
            fields=[FLOATING, replace(NUM_INPUTS, rule="num_inputs > 1"), VLEN],
            ports="2 or more in, 1 out"),
    Block("multiply_const", "Multiply Const", "Math", "k, vlen=1",
          "The input times a constant. All elements of a vector take the same one.",
          TYPED_VECTORS, TYPED_VECTORS,
          # With vectors, stock's entry in the editor wants a vector of constants.
          [TYPE, constant("1"), replace(VLEN, trial=1)], K,
          Stock("blocks", "blocks_multiply_const_vxx"),
          Workload("Multiply by a constant", f"{SAMPLE_K}, 1"),
          editor_doc="The input times a constant. With vectors, that is one number or a list.",
          templates=by_constant("multiply_const", IS_LIST, "${const}",
                                f"${{'' if {IS_LIST} else ', vlen=%s' % vlen}}")),
    Block("add_const", "Add Const", "Math", "k", "The input plus a constant.", TYPED_VECTORS,
          TYPED_VECTORS, [TYPE, constant("0"), replace(VLEN, trial=1)], K,
          Stock("blocks", "blocks_add_const_vxx"),
          Workload("Add a constant", SAMPLE_K, "add_const_cc"),
          editor_doc="The input plus a constant. With vectors, that is one number or a list.",
          templates=by_constant(
              "add_const", "vlen() > 1",
              f"${{const if vlen() == 1 or {IS_LIST} else '[%s] * (%s)' % (const, vlen)}}")),
    vector_constant("multiply", "Multiply", "times"),
    vector_constant("add", "Add", "plus"),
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

    Block("abs_ff", "Abs", "Math", "vlen=1", "The absolute value.", F_VECTORS, F_VECTORS,
          [ONLY_FLOAT, VLEN], stock=Stock("blocks", "blocks_abs_xx"),
          workload=Workload("Absolute value", "1", "abs_blk")),
    Block("multiply_matrix", "Multiply by Matrix", "Math", "A, tag_propagation_policy=1",
          "Output i is the sum over j of A[i][j] times input j. With gr.TPP_CUSTOM, tags go only "
          "where A is not zero. The message port takes a new A.",
          [port("${ type }", multiplicity="${ len(A[0]) }"), message("set_A")],
          [port("${ type }", multiplicity="${ len(A) }")],
          [item_types("IO Type", "float", "complex", fcn=["ff", "cc"]),
           Field("A", "Matrix A", "raw", "((1, 0), (0, 1))", [[2, 0], [-1, 0.5]],
                 "len(A) > 0 and {len(row) for row in A} == {len(A[0])} != {0}"),
           menu("tag_propagation_policy", "Tag Propagation Policy", POLICIES)],
          [getter("get_A", "The matrix."),
           setter("set_A(new_A)", "Changes the matrix. Returns False, and keeps the old one, if "
                  "the shape is another.", [[0, 1], [3, 1]], field="A")],
          Stock("blocks", "blocks_multiply_matrix_xx"),
          Workload("Matrix, 2 by 2", "std::vector{ std::vector{ 0.5F, -2.0F }, "
                   "std::vector{ 1.5F, 0.25F } }, gr::block::TPP_ALL_TO_ALL"),
          ports="One in for each column, one out for each row; messages in on `set_A`"),
    Block("max_ff", "Max", "Math", "vlen, vlen_out=1",
          "The greatest element of all inputs. If the output's length is the input's, each element "
          "is compared only with the same of the other inputs.", FLOAT_INPUTS,
          [port("float", vlen="${ vlen_out }")],
          [ONLY_FLOAT, replace(NUM_INPUTS, default="1"), replace(VLEN, trial=40),
           Field("vlen_out", "Output Vector Length", "int", "1", 1, "vlen_out in (1, vlen)")],
          stock=Stock("blocks", "blocks_max_xx", 0),
          workload=Workload("Max of 1024, two inputs", "1024, 1", "max_blk"),
          ports="Any number in, 1 out", other_paths=[{"vlen_out": 40}]),
    Block("argmax_fs", "Argmax", "Math", "vlen",
          "Where the first greatest element is: its index on output 0, and its input on output 1.",
          FLOAT_INPUTS, [port("short", label="max_vec"), port("short", label="max_inp")],
          [ONLY_FLOAT, NUM_INPUTS, replace(VLEN, trial=40)],
          stock=Stock("blocks", "blocks_argmax_xx", 0),
          workload=Workload("Argmax of 1024, two inputs", "1024", "argmax"),
          ports="Any number in; 2 shorts out"),
    Block("integrate", "Integrate", "Math", "decim, vlen=1", "The sum of every so many items.",
          TYPED_VECTORS, TYPED_VECTORS, [FLOATING, count("decim", "Decimation", "1", 37), VLEN],
          [DECIMATOR[0], Method("set_decimation(decimation)", "Changes the items in a sum.", (5,),
                                stock_shifts=True, argument="decim")],
          Stock("blocks", "blocks_integrate_xx"), Workload("Integrate 100", "100, 1")),
    Block("binary_slicer_fb", "Binary Slicer", "Symbols", "",
          "1 for zero and above, and otherwise 0.", F, [port("byte")],
          stock=Stock("digital", "digital_binary_slicer_fb", 0),
          workload=Workload("Binary slicer"), ports="Float in, bytes out"),
    Block("chunks_to_symbols", "Chunks to Symbols", "Symbols", "symbol_table, D=1",
          "Byte v becomes the D entries of the table from v * D on, or zeros past its end. A "
          "message, or a tag with the port's name, replaces the table.",
          [port("byte", multiplicity="${ num_ports }"), message("set_symbol_table")],
          [port("${ out_type }", multiplicity="${ num_ports }")],
          [replace(item_types("Input Type", "byte"), key="in_type").lacking("int", "short"),
           replace(item_types("Output Type", "complex", "float", fcn=["bc", "bf"],
                              table=["complex_vector", "real_vector"]), key="out_type"),
           Field("symbol_table", "Symbol Table", "${ out_type.table }", None,
                 [n * n % 23 - 9 for n in range(512)]),
           count("dimension", "Dimension", "2", 2, "D"),
           count("num_ports", "Num Ports", "1", 2).but(hide="part")],
          [getter("D", "The entries for each byte."), getter("symbol_table", "The table."),
           setter("set_symbol_table(symbol_table)", "Changes the table.", list(range(512)),
                  field="symbol_table"), *INTERPOLATOR],
          Stock("digital", "digital_chunks_to_symbols_xx", 0),
          Workload("Chunks to symbols, two ports", "distinct_values(256), 1", sample_bytes=1),
          ports="Any number in, as many out; messages in on `set_symbol_table`"),
    Block("quadrature_demod_cf", "Quadrature Demod", "Analog", "gain",
          "The gain times the angle, in radians, from each sample to the next. For FM, a gain of "
          "samp_rate / (2 * math.pi * deviation) gives 1 at the full deviation.",
          [port("complex", vlen="${ channels }")], [port("float", vlen="${ channels }")],
          [Field("gain", "Gain", "real", "1.0", 2), CHANNELS],
          [getter("gain", "The output for a step of one radian."),
           setter("set_gain(gain)", "Changes the gain.", 3, field="gain")],
          Stock("analog", "analog_quadrature_demod_cf"),
          Workload("Quadrature demodulator", "1"), imports=["import math"], later=MANY_CHANNELS),
]
