# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_conjugate_cc
label: OpenCL Complex Conjugate
category: '[OpenCL DSP]/Math'
flags: [python]

parameters:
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

outputs:
-   domain: stream
    dtype: complex

asserts:
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.conjugate_cc(device=${device}, max_batch=${max_batch})

documentation: |-
    The complex conjugate.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
