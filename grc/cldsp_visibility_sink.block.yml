# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_visibility_sink
label: Visibility Sink
category: '[OpenCL DSP]/Correlators'
flags: [python]

parameters:
-   id: file_base
    label: File
    dtype: file_save
-   id: num_antennas
    label: Antennas
    dtype: int
    default: '2'
-   id: num_polarizations
    label: Polarizations
    dtype: enum
    options: ['1', '2']
-   id: num_channels
    label: Channels
    dtype: int
    default: '256'
-   id: integration
    label: Integration
    dtype: int
    default: '1024'
-   id: full_matrix
    label: Baselines
    dtype: enum
    options: ['False', 'True']
    option_labels: [Triangle, Full matrix]
-   id: rollover_size_mb
    label: Roll Over at (MB)
    dtype: real
    default: '0'
    hide: part
-   id: overwrite
    label: Overwrite
    dtype: enum
    default: 'False'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    hide: part
-   id: object_name
    label: Object Name
    category: Labels
    dtype: string
    default: ''
    hide: part
-   id: antenna_names
    label: Antenna Names
    category: Labels
    dtype: raw
    default: '[]'
    hide: part
-   id: first_channel
    label: First Channel
    category: Labels
    dtype: int
    default: '0'
    hide: part
-   id: first_channel_center_freq
    label: First Channel Frequency
    category: Labels
    dtype: real
    default: '0'
    hide: part
-   id: channel_width
    label: Channel Width
    category: Labels
    dtype: real
    default: '0'
    hide: part
-   id: sync_timestamp
    label: Sync Timestamp
    category: Labels
    dtype: int
    default: '0'
    hide: part

inputs:
-   domain: stream
    dtype: complex
    vlen: ${ (num_antennas ** 2 if full_matrix == 'True' else num_antennas * (num_antennas + 1) // 2)
        * int(num_polarizations) ** 2 }

asserts:
- ${ 1 <= num_antennas <= 512 }
- ${ num_channels > 0 }
- ${ integration > 0 }
- ${ len(file_base) > 0 }
- ${ len(antenna_names) in (0, num_antennas) }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.visibility_sink(${file_base}, ${num_antennas}, ${num_polarizations}, ${num_channels},
            ${integration}, full_matrix=${full_matrix}, rollover_size_mb=${rollover_size_mb},
            overwrite=${overwrite}, object_name=${object_name}, antenna_names=${antenna_names},
            first_channel=${first_channel}, first_channel_center_freq=${first_channel_center_freq},
            channel_width=${channel_width}, sync_timestamp=${sync_timestamp})

documentation: |-
    Records the output of an OpenCL X-Engine of the same shape, with a JSON side file that holds the
    shape and the labels. Read it with cldsp.read_visibilities().

    With Roll Over above 0, the files are File_001, File_002 and so on. An earlier recording of the
    same name is an error, unless Overwrite is set.

file_format: 1
