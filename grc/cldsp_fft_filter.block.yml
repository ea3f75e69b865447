# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_fft_filter
label: OpenCL FFT Filter
category: '[OpenCL DSP]/Filters'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [ccc, ccf, fff]
    option_labels: [Complex->Complex (Complex Taps), Complex->Complex (Real Taps),
        Float->Float (Real Taps)]
    option_attributes:
        io: [complex, complex, float]
        taps: [complex_vector, real_vector, real_vector]
    hide: part
-   id: decim
    label: Decimation
    dtype: int
    default: '1'
-   id: taps
    label: Taps
    dtype: ${ type.taps }
-   id: samp_delay
    label: Sample Delay
    dtype: int
    default: '0'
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
    dtype: ${ type.io }

outputs:
-   domain: stream
    dtype: ${ type.io }

asserts:
- ${ decim > 0 }
- ${ len(taps) > 0 }
- ${ samp_delay >= 0 }
- ${ max_batch >= 0 }

templates:
    imports: |-
        from gnuradio import cldsp
        from gnuradio.filter import firdes
    make: |-
        cldsp.fft_filter_${type}(${decim}, ${taps}, device=${device}, max_batch=${max_batch})
        self.${id}.declare_sample_delay(${samp_delay})
    callbacks:
    - set_taps(${taps})

documentation: |-
    The same filter as OpenCL Decimating FIR Filter, which also chooses the FFT where that is
    faster. Sample Delay moves tags, not samples.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
