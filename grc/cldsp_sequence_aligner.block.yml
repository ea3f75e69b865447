# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_sequence_aligner
label: Sequence Aligner
category: '[OpenCL DSP]/Correlators'
flags: [python]

parameters:
-   id: type
    label: IO Type
    dtype: enum
    options: [complex, float, int, short, byte]
    option_attributes:
        size: [gr.sizeof_gr_complex, gr.sizeof_float, gr.sizeof_int, gr.sizeof_short,
            gr.sizeof_char]
    hide: part
-   id: num_ports
    label: Num Ports
    dtype: int
    default: '2'
    hide: part
-   id: vlen
    label: Vector Length
    dtype: int
    default: '1'
    hide: ${ 'part' if vlen == 1 else 'none' }
-   id: key
    label: Tag Key
    dtype: string
    default: ''
-   id: max_drop
    label: Max Drop
    dtype: int
    default: '0'
    hide: part

inputs:
-   domain: stream
    dtype: ${ type }
    vlen: ${ vlen }
    multiplicity: ${ num_ports }

outputs:
-   domain: stream
    dtype: ${ type }
    vlen: ${ vlen }
    multiplicity: ${ num_ports }
-   domain: message
    id: sync
    optional: true

asserts:
- ${ num_ports > 0 }
- ${ vlen > 0 }
- ${ max_drop >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.sequence_aligner(${type.size} * ${vlen}, ${num_ports}, ${key}, ${max_drop})

documentation: |-
    Drops items until all ports are at the same sequence number, at the start and after each gap.
    Sequence numbers grow by one an item, and come in tags with Tag Key; if that is empty, in any
    tag whose value is a uint64.

    Each alignment sends its number on the port sync. If one port drops more than Max Drop items in
    a row, the stream ends with an error; 0 waits for ever.

file_format: 1
