# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_sig_source
label: OpenCL Signal Source
category: '[OpenCL DSP]/Analog'
flags: [python]

parameters:
-   id: type
    label: Output Type
    dtype: enum
    options: [complex, float, int]
    option_attributes:
        fcn: [c, f, i]
        offset_type: [complex, real, int]
    hide: part
-   id: samp_rate
    label: Sample Rate
    dtype: real
    default: samp_rate
-   id: waveform
    label: Waveform
    dtype: raw
    default: analog.GR_COS_WAVE
    options: [analog.GR_CONST_WAVE, analog.GR_SIN_WAVE, analog.GR_COS_WAVE, analog.GR_SQR_WAVE,
        analog.GR_TRI_WAVE, analog.GR_SAW_WAVE]
    option_labels: [Constant, Sine, Cosine, Square, Triangle, Saw Tooth]
-   id: freq
    label: Frequency
    dtype: real
    default: '1000'
-   id: amp
    label: Amplitude
    dtype: real
    default: '1'
-   id: offset
    label: Offset
    dtype: ${ type.offset_type }
    default: '0'
-   id: phase
    label: Initial Phase (Radians)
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
-   domain: message
    id: cmd
    optional: true

outputs:
-   domain: stream
    dtype: ${ type }

asserts:
- ${ samp_rate > 0 }
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import analog, cldsp
    make: |-
        cldsp.sig_source_${type.fcn}(${samp_rate}, ${waveform}, ${freq}, ${amp}, ${offset},
            ${phase}, device=${device}, max_batch=${max_batch})
    callbacks:
    - set_sampling_freq(${samp_rate})
    - set_waveform(${waveform})
    - set_frequency(${freq})
    - set_amplitude(${amp})
    - set_offset(${offset})
    - set_phase(${phase})

documentation: |-
    A signal generator whose phase never drifts. The cmd port takes a dict or a pair with the keys
    freq, ampl, offset and phase.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
