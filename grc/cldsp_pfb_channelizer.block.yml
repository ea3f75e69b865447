# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_pfb_channelizer
label: OpenCL Polyphase Channelizer
category: '[OpenCL DSP]/Channelizers'
flags: [python]

parameters:
-   id: nchans
    label: Channels
    dtype: int
    default: '4'
-   id: taps
    label: Taps
    dtype: real_vector
-   id: osr
    label: Oversampling Ratio
    dtype: real
    default: '1.0'
-   id: ch_map
    label: Channel Map
    dtype: int_vector
    default: '[]'
-   id: vector_output
    label: Output
    dtype: enum
    options: ['False', 'True']
    option_labels: [A port for each channel, One vector]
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

outputs:
-   domain: stream
    dtype: complex
    vlen: ${ (len(ch_map) or nchans) if vector_output == 'True' else 1 }
    multiplicity: ${ 1 if vector_output == 'True' else len(ch_map) or nchans }

asserts:
- ${ 2 <= nchans <= 65536 }
- ${ len(taps) > 0 }
- ${ 1 <= osr <= nchans }
- ${ 0 <= min(ch_map, default=0) <= max(ch_map, default=0) < nchans }
- ${ max_batch >= 0 }

templates:
    imports: |-
        from gnuradio import cldsp
        from gnuradio.filter import firdes
    make: |-
        cldsp.pfb_channelizer(${nchans}, ${taps}, ${osr}, ${ch_map or []}, ${vector_output},
            device=${device}, max_batch=${max_batch})
    callbacks:
    - set_taps(${taps})
    - set_channel_map(${ch_map or []})

documentation: |-
    Splits a stream into equally spaced channels. Channel c is centred on c / Channels of the input
    rate. Oversampling Ratio is Channels / i for a whole i.

    Channel Map lists the channel of each output; empty means all. Channels that it leaves out do
    not cross the bus. Its entries, but not their number, may change while running.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
