# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_rational_resampler
label: OpenCL Rational Resampler
category: '[OpenCL DSP]/Filters'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [ccf, fff]
    option_labels: [Complex->Complex (Real Taps), Float->Float (Real Taps)]
    option_attributes:
        io: [complex, float]
    hide: part
-   id: interp
    label: Interpolation
    dtype: int
    default: '1'
-   id: decim
    label: Decimation
    dtype: int
    default: '1'
-   id: taps
    label: Taps
    dtype: real_vector
    default: '[]'
-   id: fbw
    label: Fractional BW
    dtype: real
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
    dtype: ${ type.io }

outputs:
-   domain: stream
    dtype: ${ type.io }

asserts:
- ${ interp > 0 }
- ${ decim > 0 }
- ${ 0 <= fbw < 0.5 }
- ${ max_batch >= 0 }

templates:
    imports: |-
        from gnuradio import cldsp
        from gnuradio.filter import firdes
    make: |-
        cldsp.rational_resampler_${type}(${interp}, ${decim}, ${taps or []}, ${fbw},
            device=${device}, max_batch=${max_batch})
    callbacks:
    - set_taps(${taps})

documentation: |-
    Changes the rate by Interpolation / Decimation. The taps are at the interpolated rate. Without
    any, it designs a low-pass that passes Fractional BW (0 means 0.4) of the lower rate.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
