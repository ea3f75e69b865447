# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_rotator_cc
label: OpenCL Rotator
category: '[OpenCL DSP]/Analog'
flags: [python]

parameters:
-   id: phase_inc
    label: Phase Increment
    dtype: real
    default: '0.0'
-   id: tag_inc_update
    label: Tag Increment Updates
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
    id: cmd
    optional: true

outputs:
-   domain: stream
    dtype: complex

asserts:
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.rotator_cc(${phase_inc}, ${tag_inc_update}, device=${device}, max_batch=${max_batch})
    callbacks:
    - set_phase_inc(${phase_inc})

documentation: |-
    Turns each sample by Phase Increment radians more than the one before, with no drift. The cmd
    port takes a dict with a new increment under inc and, optionally, its first item under offset.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
