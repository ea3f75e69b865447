# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_complex_to_arg
label: OpenCL Complex to Arg
category: '[OpenCL DSP]/Type Converters'
flags: [python]

parameters:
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
    dtype: complex
    vlen: ${ vlen }

outputs:
-   domain: stream
    dtype: float
    vlen: ${ vlen }

asserts:
- ${ vlen > 0 }
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.complex_to_arg(${vlen}, device=${device}, max_batch=${max_batch})

documentation: |-
    The angle of each sample, in radians.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
