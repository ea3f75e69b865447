# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_root_raised_cosine_filter
label: OpenCL Root Raised Cosine Filter
category: '[OpenCL DSP]/Filters'
flags: [python]

parameters:
-   id: type
    label: FIR Type
    dtype: enum
    options: [fir_filter_ccf, interp_fir_filter_ccf, fir_filter_fff, interp_fir_filter_fff]
    option_labels: [Complex->Complex (Decimating), Complex->Complex (Interpolating),
        Float->Float (Decimating), Float->Float (Interpolating)]
    option_attributes:
        io: [complex, complex, float, float]
    hide: part
-   id: decim
    label: Decimation
    dtype: int
    default: '1'
    hide: ${ 'all' if str(type).startswith('interp') else 'none' }
-   id: interp
    label: Interpolation
    dtype: int
    default: '1'
    hide: ${ 'none' if str(type).startswith('interp') else 'all' }
-   id: gain
    label: Gain
    dtype: real
    default: '1'
-   id: samp_rate
    label: Sample Rate
    dtype: real
    default: samp_rate
-   id: sym_rate
    label: Symbol Rate
    dtype: real
    default: '1.0'
-   id: alpha
    label: Alpha
    dtype: real
    default: '0.35'
-   id: ntaps
    label: Num Taps
    dtype: int
    default: '45'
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
- ${ decim > 0 }
- ${ interp > 0 }
- ${ sym_rate > 0 }
- ${ 0 < alpha <= 1 }
- ${ ntaps > 0 }
- ${ max_batch >= 0 }

templates:
    imports: |-
        from gnuradio import cldsp
        from gnuradio.filter import firdes
    make: |-
        cldsp.${type}(${ interp if str(type).startswith('interp') else decim },
            firdes.root_raised_cosine(${gain}, ${samp_rate}, ${sym_rate}, ${alpha}, ${ntaps}),
            device=${device}, max_batch=${max_batch})
    callbacks:
    - set_taps(firdes.root_raised_cosine(${gain}, ${samp_rate}, ${sym_rate}, ${alpha}, ${ntaps}))

documentation: |-
    A pulse-shaping or matched filter. Alpha is the excess bandwidth. The taps come from firdes, and
    follow variables while running. Sample Rate is that of the input when decimating, and of the
    output when interpolating.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
