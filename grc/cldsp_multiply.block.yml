# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_multiply
label: OpenCL Multiply
category: '[OpenCL DSP]/Math'
flags: [python]

parameters:
-   id: type
    label: IO Type
    dtype: enum
    options: [complex, float, int]
    option_attributes:
        fcn: [cc, ff, ii]
    hide: part
-   id: num_inputs
    label: Num Inputs
    dtype: int
    default: '2'
    hide: part
-   id: vlen
    label: Vector Length
    dtype: int
    default: '1'
    hide: ${ 'part' if vlen == 1 else 'none' }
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
    dtype: ${ type }
    vlen: ${ vlen }
    multiplicity: ${ num_inputs }

outputs:
-   domain: stream
    dtype: ${ type }
    vlen: ${ vlen }

asserts:
- ${ num_inputs > 0 }
- ${ vlen > 0 }
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.multiply_${type.fcn}(${vlen}, device=${device}, max_batch=${max_batch})

documentation: |-
    The product of all inputs.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
