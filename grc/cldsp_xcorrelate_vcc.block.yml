# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_xcorrelate_vcc
label: OpenCL Cross-Correlate Vectors
category: '[OpenCL DSP]/Correlators'
flags: [python]

parameters:
-   id: fft_size
    label: FFT Size
    dtype: int
    default: '1024'
-   id: num_inputs
    label: Num Inputs
    dtype: int
    default: '2'
    hide: part
-   id: spectra
    label: Inputs Are
    dtype: enum
    options: ['False', 'True']
    option_labels: [Samples, Spectra]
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
    vlen: ${ fft_size }
    multiplicity: ${ num_inputs }

outputs:
-   domain: stream
    dtype: complex
    vlen: ${ fft_size }
    multiplicity: ${ num_inputs - 1 }

asserts:
- ${ fft_size > 0 }
- ${ num_inputs > 1 }
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.xcorrelate_vcc(${fft_size}, ${num_inputs}, ${spectra}, device=${device},
            max_batch=${max_batch})

documentation: |-
    The circular correlation of each other input with input 0. Zero lag is at FFT Size // 2, and a
    late input peaks to its right. Spectra are unshifted forward FFTs.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
