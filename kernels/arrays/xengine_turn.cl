// SPDX-License-Identifier: GPL-3.0-or-later
// The corner turn: from one spectrum after another on each port, to the cells of xengine_common.cl.
// A work-item makes one cell of RUN neighbouring channels, and four neighbours a block, so that their
// stores are contiguous. Steps past the segment's end are zero.

#if RUN == 4 // Of eight-bit samples only
#define RAW_RUN uint2
#else
#define RAW_RUN RAW
#endif

INLINE CELL cell_of(const RAW_RUN* x, const int channel)
{
#if FORMAT == FORMAT_CF32
    return (float4)(x[0].x, x[1].x, x[0].y, x[1].y);
#else
    uint2 words[2] = { (uint2)0, (uint2)0 };
#pragma unroll
    for (int i = 0; i < CELL_STEPS; ++i) {
#if RUN == 4
        const uint pair = (channel < 2 ? x[i].x : x[i].y) >> (channel % 2 * 16);
        const uint2 bytes = (uint2)(pair, pair >> 8) & 255U;
#elif FORMAT == FORMAT_CI8
        const uint2 bytes = convert_uint2(x[i]);
#else
        uint2 codes = (uint2)(x[i] >> 4, x[i] & 15);
#if BALANCED
        codes &= as_uint2(codes != 8U);
#endif
        const uint2 bytes = ((codes ^ 8U) - 8U) & 255U;
#endif
        words[i / 4] |= bytes << (uint)(i % 4 * 8);
    }
    return (uint4)(words[0].x, words[1].x, words[0].y, words[1].y);
#endif
}

kernel void xengine_turn(global const RAW* restrict in, uint in_pitch, uint antennas,
                         uint polarizations, uint channels, uint steps, uint blocks, uint segments,
                         global CELL* restrict cells)
{
    const uint rows = antennas * polarizations;
    const uint runs = channels / RUN;
    const uint cell = get_global_id(0) % 4;
    const uint run = get_global_id(0) / 4;
    const uint channel = run % runs * RUN;
    const uint row = run / runs % rows;
    const uint block = run / runs / rows % blocks;
    const uint segment = run / runs / rows / blocks;
    if (segment >= segments) {
        return;
    }

    const uint stride = spectrum_stride(polarizations, channels);
    in += sample_place(in_pitch, antennas, polarizations, channels, row / polarizations,
                       row % polarizations, channel) +
          segment * steps * stride;
    cells += (((segment * channels + channel) * blocks + block) * rows + row) * 4 + cell;

    RAW_RUN x[CELL_STEPS];
#pragma unroll
    for (int i = 0; i < CELL_STEPS; ++i) {
        const uint step = (block * 4 + cell) * CELL_STEPS + i;
        x[i] = step < steps ? *(global const RAW_RUN*)(in + step * stride) : (RAW_RUN)0;
    }
#pragma unroll
    for (int i = 0; i < RUN; ++i) {
        cells[i * blocks * rows * 4] = cell_of(x, i);
    }
}
