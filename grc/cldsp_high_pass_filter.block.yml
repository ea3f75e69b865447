# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_high_pass_filter
label: OpenCL High Pass Filter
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
-   id: cutoff_freq
    label: Cutoff Freq
    dtype: real
-   id: width
    label: Transition Width
    dtype: real
-   id: win
    label: Window
    dtype: raw
    default: window.WIN_HAMMING
    options: [window.WIN_HAMMING, window.WIN_HANN, window.WIN_BLACKMAN, window.WIN_RECTANGULAR,
        window.WIN_KAISER]
    option_labels: [Hamming, Hann, Blackman, Rectangular, Kaiser]
-   id: beta
    label: Beta
    dtype: real
    default: '6.76'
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
- ${ 0 < cutoff_freq <= samp_rate / 2 }
- ${ width > 0 }
- ${ beta >= 0 }
- ${ max_batch >= 0 }

templates:
    imports: |-
        from gnuradio import cldsp
        from gnuradio.fft import window
        from gnuradio.filter import firdes
    make: |-
        cldsp.${type}(${ interp if str(type).startswith('interp') else decim },
            firdes.high_pass(${gain}, ${samp_rate}, ${cutoff_freq}, ${width}, ${win}, ${beta}),
            device=${device}, max_batch=${max_batch})
    callbacks:
    - set_taps(firdes.high_pass(${gain}, ${samp_rate}, ${cutoff_freq}, ${width}, ${win}, ${beta}))

documentation: |-
    Passes frequencies above Cutoff Freq. Beta applies only to the Kaiser window. The taps come from
    firdes, and follow variables while running. Sample Rate is that of the input when decimating,
    and of the output when interpolating.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
