# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_magphase_to_complex
label: OpenCL Mag Phase to Complex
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
-   label: mag
    domain: stream
    dtype: float
    vlen: ${ vlen }
-   label: phase
    domain: stream
    dtype: float
    vlen: ${ vlen }

outputs:
-   domain: stream
    dtype: complex
    vlen: ${ vlen }

asserts:
- ${ vlen > 0 }
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.magphase_to_complex(${vlen}, device=${device}, max_batch=${max_batch})

documentation: |-
    Samples from their magnitudes, and angles in radians.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
