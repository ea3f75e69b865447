# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_costas_loop_cc
label: OpenCL Costas Loop
category: '[OpenCL DSP]/Analog'
flags: [python]

parameters:
-   id: w
    label: Loop Bandwidth
    dtype: real
    default: '0.0628'
-   id: order
    label: Order
    dtype: int
    default: '2'
-   id: use_snr
    label: Use SNR
    dtype: enum
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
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
    dtype: complex
-   domain: message
    id: noise
    optional: true

outputs:
-   domain: stream
    dtype: complex
-   domain: stream
    dtype: float
    label: frequency
    optional: true
-   domain: stream
    dtype: float
    label: phase
    optional: true
-   domain: stream
    dtype: float
    label: error
    optional: true

asserts:
- ${ w >= 0 }
- ${ order in (2, 4, 8) }
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.costas_loop_cc(${w}, ${order}, ${use_snr}, device=${device}, max_batch=${max_batch})
    callbacks:
    - set_loop_bandwidth(${w})

documentation: |-
    Carrier recovery for BPSK, QPSK or 8PSK: Order 2, 4 or 8. With Use SNR, decisions are soft,
    against a noise floor in dB from the noise port.

    The loop is serial, so the stock block is faster on any device.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
