# SPDX-License-Identifier: GPL-3.0-or-later
"""The block that runs a user's own kernel."""

from .fields import VLEN, Field, count, plain_menu, vectors
from .model import Block, setter

ITEMS = ("complex", "float", "int", "short", "byte")

BLOCKS = [
    Block("kernel", "Custom Kernel", "Math",
          "source, name, input_types, output_types, args=[], history=0",
          "Runs a function of your own OpenCL C, with one work-item for each output element. "
          "Its parameters are a pointer for each input, each output and each list in Tables, and a "
          "scalar for each value in the list Arguments. It needs no bounds check. With History, "
          "the element for out[i] is in[i + History * Vector Length].\n\n"
          "Decimation inputs give Interpolation outputs. With values in State, two more pointers "
          "follow the tables: the values that the last launch left, and those for the next.",
          [vectors("${ in_type }", multiplicity="${ num_inputs }", hide="${ num_inputs == 0 }")],
          [vectors("${ out_type }", multiplicity="${ num_outputs }")],
          [Field("source", "Kernel File", "file_open", rule="len(source) > 0"),
           Field("function", "Function", "string", rule="len(function) > 0", argument="name"),
           plain_menu("in_type", "Input Type", *ITEMS, argument="input_types",
                      code="['${in_type}'] * (${num_inputs})"),
           Field("num_inputs", "Inputs", "int", "1", rule="num_inputs >= 0"),
           plain_menu("out_type", "Output Type", *ITEMS, argument="output_types",
                      code="['${out_type}'] * (${num_outputs})"),
           count("num_outputs", "Outputs", "1", None), Field("args", "Arguments", "raw", "[]"),
           Field("history", "History", "int", "0", rule="history >= 0")
           .but(hide="${ 'part' if history == 0 else 'none' }"),
           VLEN, Field("tables", "Tables", "raw", "[]").but(hide="part"),
           count("decim", "Decimation", "1", None, "decimation")
           .but(hide="${ 'part' if decim == 1 else 'none' }"),
           count("interp", "Interpolation", "1", None, "interpolation")
           .but(hide="${ 'part' if interp == 1 else 'none' }"),
           Field("first_state", "State", "raw", "[]", argument="state").but(hide="part")],
          [setter("set_args(args)", "Changes all the values on the same item.", field="args"),
           setter("set_arg(index, value)", "Changes one."),
           setter("set_table(index, values)", "Changes one table."),
           setter("set_tables(tables)", "Changes them all.", field="tables")],
          later="vlen=1, tables=[], decimation=1, interpolation=1, state=[]",
          ports="As you declare: see [Custom kernels](custom-kernels.md)", by_hand=True),
]
