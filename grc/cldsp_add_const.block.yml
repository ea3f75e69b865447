# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_add_const
label: OpenCL Add Const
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
    default: '0'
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

outputs:
-   domain: stream
    dtype: ${ type }

asserts:
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.add_const_${type.fcn}(${const}, device=${device}, max_batch=${max_batch})
    callbacks:
    - set_k(${const})

documentation: |-
    The input plus a constant.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
