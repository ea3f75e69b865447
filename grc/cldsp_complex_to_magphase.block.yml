# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_complex_to_magphase
label: OpenCL Complex to Mag Phase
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
-   label: mag
    domain: stream
    dtype: float
    vlen: ${ vlen }
-   label: phase
    domain: stream
    dtype: float
    vlen: ${ vlen }

asserts:
- ${ vlen > 0 }
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.complex_to_magphase(${vlen}, device=${device}, max_batch=${max_batch})

documentation: |-
    The magnitude of each sample, and its angle in radians.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
