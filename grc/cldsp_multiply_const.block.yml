# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_multiply_const
label: OpenCL Multiply Const
category: '[OpenCL DSP]/Math'
flags: [python]

parameters:
-   id: type
    label: IO Type
    dtype: enum
    options: [complex, float, int]
    option_attributes:
        fcn: [cc, ff, ii]
        const_type: [complex, real, int]
    hide: part
-   id: const
    label: Constant
    dtype: ${ type.const_type }
    default: '1'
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

outputs:
-   domain: stream
    dtype: ${ type }
    vlen: ${ vlen }

asserts:
- ${ vlen > 0 }
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.multiply_const_${type.fcn}(${const}, ${vlen}, device=${device},
            max_batch=${max_batch})
    callbacks:
    - set_k(${const})

documentation: |-
    The input times a constant. All elements of a vector take the same one.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
