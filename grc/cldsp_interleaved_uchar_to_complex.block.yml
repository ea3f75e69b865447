# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_interleaved_uchar_to_complex
label: OpenCL IUChar to Complex
category: '[OpenCL DSP]/Type Converters'
flags: [python]

parameters:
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
    dtype: byte

outputs:
-   domain: stream
    dtype: complex

asserts:
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.interleaved_uchar_to_complex(device=${device}, max_batch=${max_batch})

documentation: |-
    Pairs of an RTL-SDR's unsigned bytes to complex samples: (v - 127.5) / 127.5. They cross the bus
    packed.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
