# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_shared_context
label: OpenCL Shared Context
category: '[OpenCL DSP]'
flags: [python, not_dsp]

parameters:
-   id: device
    label: Device
    dtype: string
    default: ''

# A value makes this a variable, and GRC sets up variables before any block. The scope is a local
# of the constructor, so it ends there and does not reach blocks of other flowgraphs.
value: ${ device }

templates:
    imports: from gnuradio import cldsp
    var_make: |-
        self.${id} = ${id} = ${device}
        _${id}_scope = cldsp.shared_context(${id}).open()

documentation: |-
    Makes all OpenCL blocks of this flowgraph share one context, so that neighbours among them keep
    their samples on the device. It needs no connections.

    Device is taken by every block whose own Device is empty: empty for the default, or gpu, cpu,
    P:D or part of a name.

file_format: 1
