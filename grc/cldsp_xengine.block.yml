# SPDX-License-Identifier: GPL-3.0-or-later
id: cldsp_xengine
label: OpenCL X-Engine
category: '[OpenCL DSP]/Correlators'
flags: [python]

parameters:
-   id: sample_format
    label: Sample Format
    dtype: enum
    options: [cf32, ci8, ci4]
    option_labels: [Complex float, Complex 8-bit, Complex 4-bit]
    option_attributes:
        io: [complex, byte, byte]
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
    dtype: ${ sample_format.io }
    vlen: ${ num_channels * (int(num_polarizations) if sample_format == 'ci4'
        else 2 if sample_format == 'ci8' else 1) }
    multiplicity: ${ num_antennas * (1 if sample_format == 'ci4' else int(num_polarizations)) }

outputs:
-   domain: stream
    dtype: complex
    vlen: ${ (num_antennas ** 2 if full_matrix == 'True' else num_antennas * (num_antennas + 1) // 2)
        * int(num_polarizations) ** 2 }

asserts:
- ${ 1 <= num_antennas <= 512 }
- ${ num_channels > 0 }
- ${ integration > 0 }
- ${ max_batch >= 0 }

templates:
    imports: from gnuradio import cldsp
    make: |-
        cldsp.xengine(${num_antennas}, ${num_polarizations}, ${num_channels}, ${integration},
            '${sample_format}', ${full_matrix}, device=${device}, max_batch=${max_batch})

documentation: |-
    Correlates every pair of antennas in every channel. An input item is one spectrum. The ports are
    X of every antenna, then Y of every antenna; with 4-bit samples an antenna has one port, with a
    byte for X and one for Y in each channel.

    Each Integration spectra give one vector for each channel: the sums of x[a] conj(x[b]) for the
    baselines (0,0), (1,0), (1,1), (2,0) ..., each with XX, XY, YX and YY if there are two
    polarizations.

    Device: empty for the default, or gpu, cpu, P:D or part of a name.
    Max Batch: the most input items in a launch; 0 chooses.

file_format: 1
