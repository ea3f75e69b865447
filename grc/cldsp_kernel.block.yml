# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_kernel
label: OpenCL Custom Kernel
category: '[OpenCL DSP]/Math'
flags: [python]

parameters:
-   id: source
    label: Kernel File
    dtype: file_open
-   id: function
    label: Function
    dtype: string
-   id: in_type
    label: Input Type
    dtype: enum
    options: [complex, float, int, short, byte]
-   id: num_inputs
    label: Inputs
    dtype: int
    default: '1'
-   id: out_type
    label: Output Type
    dtype: enum
    options: [complex, float, int, short, byte]
-   id: num_outputs
    label: Outputs
    dtype: int
    default: '1'
-   id: args
    label: Arguments
    dtype: raw
    default: '[]'
-   id: history
    label: History
    dtype: int
    default: '0'
    hide: ${ 'part' if history == 0 else 'none' }
-   id: device
    label: Device
    category: Advanced
    dtype: string
    default: ''
    hide: part
-   id: max_batch
    label: Max Batch
    category: Advanced
    dtype: int
    default: '0'
    hide: part

inputs:
-   domain: stream
    dtype: ${ in_type }
    multiplicity: ${ num_inputs }
    hide: ${ num_inputs == 0 }

outputs:
-   domain: stream
    dtype: ${ out_type }
    multiplicity: ${ num_outputs }

asserts:
- ${ num_inputs >= 0 }
- ${ num_outputs > 0 }
- ${ history >= 0 }
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.kernel(${source}, ${function}, ['${in_type}'] * (${num_inputs}),
            ['${out_type}'] * (${num_outputs}), ${args}, ${history},
            device=${device}, max_batch=${max_batch})
    callbacks:
    - set_args(${args})

documentation: |-
    Runs a function of your own OpenCL C, with one work-item for each item. Its parameters are a
    pointer for each input, a pointer for each output, and a scalar for each value in the list
    Arguments. It needs no bounds check. With History, the item for out[i] is in[i + History].

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
