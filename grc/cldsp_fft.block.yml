# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_fft
label: OpenCL FFT
category: '[OpenCL DSP]/Spectra'
flags: [python]

parameters:
-   id: type
    label: Input Type
    dtype: enum
    options: [complex, float]
    option_attributes:
        fcn: [vcc, vfc]
    hide: part
-   id: fft_size
    label: FFT Size
    dtype: int
    default: '1024'
-   id: forward
    label: Forward/Reverse
    dtype: enum
    options: ['True', 'False']
    option_labels: [Forward, Reverse]
-   id: window
    label: Window
    dtype: real_vector
    default: window.blackmanharris(1024)
-   id: shift
    label: Shift
    dtype: enum
    default: 'True'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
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
    dtype: ${ type }
    vlen: ${ fft_size }

outputs:
-   domain: stream
    dtype: complex
    vlen: ${ fft_size }

asserts:
- ${ fft_size > 0 }
- ${ len(window) in (0, fft_size) }
- ${ max_batch >= 0 }

templates:
    imports: |-
        from gnuradio import cldsp
        from gnuradio.fft import window
    make: |-
        cldsp.fft_${type.fcn}(${fft_size}, ${forward}, ${window or []}, ${shift}, device=${device},
            max_batch=${max_batch})
    callbacks:
    - set_window(${window or []})

documentation: |-
    Unscaled transforms of any size from 1 to 2^24. Window is empty or has FFT Size values. Shift
    puts zero frequency in the middle of the spectrum.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
