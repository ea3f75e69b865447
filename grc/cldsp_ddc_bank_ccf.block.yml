# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_ddc_bank_ccf
label: OpenCL Tuner Bank
category: '[OpenCL DSP]/Channelizers'
flags: [python]

parameters:
-   id: decim
    label: Decimation
    dtype: int
    default: '1'
-   id: taps
    label: Taps
    dtype: real_vector
-   id: center_freqs
    label: Center Frequencies
    dtype: real_vector
    default: '[0]'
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

outputs:
-   domain: stream
    dtype: complex
    multiplicity: ${ max(1, len(center_freqs)) }

asserts:
- ${ decim > 0 }
- ${ len(taps) > 0 }
- ${ 0 < len(center_freqs) <= 256 }
- ${ samp_rate > 0 }
- ${ max_batch >= 0 }

templates:
    imports: |-
        from gnuradio import cldsp
        from gnuradio.filter import firdes
    make: |-
        cldsp.ddc_bank_ccf(${decim}, ${taps}, ${center_freqs}, ${samp_rate}, device=${device},
            max_batch=${max_batch})
    callbacks:
    - set_taps(${taps})
    - set_center_freqs(${center_freqs})

documentation: |-
    Up to 256 frequency-translating filters on one input, with an output for each frequency. The
    frequencies, but not their number, may change while running.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
