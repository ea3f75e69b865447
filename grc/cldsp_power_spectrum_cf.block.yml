# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_power_spectrum_cf
label: OpenCL Power Spectrum
category: '[OpenCL DSP]/Spectra'
flags: [python]

parameters:
-   id: fft_size
    label: FFT Size
    dtype: int
    default: '1024'
-   id: window
    label: Window
    dtype: real_vector
    default: window.blackmanharris(1024)
-   id: overlap
    label: Overlap
    dtype: int
    default: '0'
-   id: average
    label: Average
    dtype: int
    default: '1'
-   id: peak_hold
    label: Detector
    dtype: enum
    options: ['False', 'True']
    option_labels: [Mean, Peak]
-   id: db
    label: Scale
    dtype: enum
    options: ['True', 'False']
    option_labels: [dB, Linear]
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
    vlen: ${ fft_size }

asserts:
- ${ fft_size > 0 }
- ${ len(window) in (0, fft_size) }
- ${ 0 <= overlap < fft_size }
- ${ average > 0 }
- ${ max_batch >= 0 }

templates:
    imports: |-
        from gnuradio import cldsp
        from gnuradio.fft import window
    make: |-
        cldsp.power_spectrum_cf(${fft_size}, ${window or []}, ${overlap}, ${average}, ${db},
            ${peak_hold}, device=${device}, max_batch=${max_batch})

documentation: |-
    Samples in, power spectra out, with zero frequency in the middle. A full-scale tone on a bin
    reads 0 dB. Frames share Overlap samples, and each Average frames give one spectrum.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
