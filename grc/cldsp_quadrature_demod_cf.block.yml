# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_quadrature_demod_cf
label: OpenCL Quadrature Demod
category: '[OpenCL DSP]/Analog'
flags: [python]

parameters:
-   id: gain
    label: Gain
    dtype: real
    default: '1.0'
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
    dtype: float

asserts:
- ${ max_batch >= 0 }

templates:
    imports: |-
        from gnuradio import cldsp
        import math
    make: |-
        cldsp.quadrature_demod_cf(${gain}, device=${device}, max_batch=${max_batch})
    callbacks:
    - set_gain(${gain})

documentation: |-
    Gain times the angle, in radians, from each sample to the next. For FM, a Gain of samp_rate / (2
    * math.pi * deviation) gives 1 at the full deviation.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
