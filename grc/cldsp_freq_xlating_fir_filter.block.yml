# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_freq_xlating_fir_filter
label: OpenCL Frequency Xlating FIR Filter
category: '[OpenCL DSP]/Filters'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [ccc, ccf]
    option_labels: [Complex->Complex (Complex Taps), Complex->Complex (Real Taps)]
    option_attributes:
        taps: [complex_vector, real_vector]
    hide: part
-   id: decim
    label: Decimation
    dtype: int
    default: '1'
-   id: taps
    label: Taps
    dtype: ${ type.taps }
-   id: center_freq
    label: Center Frequency
    dtype: real
    default: '0'
-   id: samp_rate
    label: Sample Rate
    dtype: real
    default: samp_rate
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
-   domain: message
    id: freq
    optional: true

outputs:
-   domain: stream
    dtype: complex

asserts:
- ${ decim > 0 }
- ${ len(taps) > 0 }
- ${ samp_rate > 0 }
- ${ max_batch >= 0 }

templates:
    imports: |-
        from gnuradio import cldsp
        from gnuradio.filter import firdes
    make: |-
        cldsp.freq_xlating_fir_filter_${type}(${decim}, ${taps}, ${center_freq}, ${samp_rate},
            device=${device}, max_batch=${max_batch})
    callbacks:
    - set_taps(${taps})
    - set_center_freq(${center_freq})

documentation: |-
    Moves Center Frequency to zero, filters and decimates. The phase is continuous across retuning.
    A dict or pair with the key "freq" on the message port retunes it.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
