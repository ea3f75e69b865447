# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_interp_fir_filter
label: OpenCL Interpolating FIR Filter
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
-   id: interp
    label: Interpolation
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
- ${ interp > 0 }
- ${ len(taps) > 0 }
- ${ samp_delay >= 0 }
- ${ max_batch >= 0 }

templates:
    imports: |-
        from gnuradio import cldsp
        from gnuradio.filter import firdes
    make: |-
        cldsp.interp_fir_filter_${type}(${interp}, ${taps}, device=${device},
            max_batch=${max_batch})
        self.${id}.declare_sample_delay(${samp_delay})
    callbacks:
    - set_taps(${taps})

documentation: |-
    A polyphase interpolator. The taps are at the output rate. Sample Delay moves tags, not samples.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
