# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_xcorrelate
label: OpenCL Cross-Correlate
category: '[OpenCL DSP]/Correlators'
flags: [python]

parameters:
-   id: type
    label: Input Type
    dtype: enum
    options: [complex, float]
    option_attributes:
        fcn: [c, f]
    hide: part
-   id: num_inputs
    label: Num Inputs
    dtype: int
    default: '2'
    hide: part
-   id: frame_length
    label: Frame Length
    dtype: int
    default: '8192'
-   id: max_lag
    label: Max Lag
    dtype: int
    default: '512'
-   id: decim
    label: Keep 1 Frame in
    dtype: int
    default: '1'
-   id: weighting
    label: Weighting
    dtype: enum
    options: [none, phat]
    option_labels: ['None', PHAT]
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
    multiplicity: ${ num_inputs }

outputs:
-   domain: message
    id: corr
    optional: true

asserts:
- ${ num_inputs > 1 }
- ${ 0 <= max_lag < frame_length }
- ${ decim > 0 }
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.xcorrelate_${type.fcn}(${num_inputs}, ${frame_length}, ${max_lag}, ${decim},
            '${weighting}', device=${device}, max_batch=${max_batch})

documentation: |-
    Compares each input with input 0. Each analysed frame gives a PDU whose dict has offset (the
    frame's first sample) and, for each other input, delay (samples by which it is later), score (0
    to 1) and phase (radians). The PDU's vector is delay. PHAT whitens the spectrum, which sharpens
    the peak of a coloured signal.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
