# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_interleaved_short_to_complex
label: OpenCL IShort to Complex
category: '[OpenCL DSP]/Type Converters'
flags: [python]

parameters:
-   id: scale_factor
    label: Scale Factor
    dtype: real
    default: '1.0'
-   id: vector_input
    label: Vector Input
    dtype: enum
    default: 'False'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    option_attributes:
        vlen: [1, 2]
-   id: swap
    label: Swap
    dtype: enum
    default: 'False'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    hide: part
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
    dtype: short
    vlen: ${ vector_input.vlen }

outputs:
-   domain: stream
    dtype: complex

asserts:
- ${ scale_factor != 0 }
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.interleaved_short_to_complex(${vector_input}, ${swap}, ${scale_factor},
            device=${device}, max_batch=${max_batch})
    callbacks:
    - set_scale_factor(${scale_factor})

documentation: |-
    Pairs of 16-bit integers to complex samples, divided by Scale Factor. They cross the bus packed.
    With Swap, Q comes before I.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
