// SPDX-License-Identifier: GPL-3.0-or-later
// Beams: in each column, which is a channel of a polarisation, the weights times the samples.
//
// A work-item makes BEAMS beams of STEPS spectra in one column. LANES neighbours have neighbouring
// columns, and the rest of a group the same ones, so that most loads are found in the cache.

kernel MANY_REGISTERS void form_beams(global const RAW* restrict in, uint in_pitch, uint antennas,
                                      uint polarizations, uint channels, uint beams, uint steps,
                                      global const float2* restrict weights,
                                      global float2* restrict out, uint out_pitch)
{
    const uint columns = polarizations * channels;
    const uint beam_tiles = (beams + BEAMS - 1) / BEAMS;
    const uint step_tiles = (steps + STEPS - 1) / STEPS;
    const uint tile = get_global_id(0) / LANES;
    const uint first_beam = tile % beam_tiles * BEAMS;
    const uint first_step = tile / beam_tiles % step_tiles * STEPS;
    const uint column = tile / beam_tiles / step_tiles * LANES + get_global_id(0) % LANES;
    if (column >= columns) {
        return;
    }

    // A tile's surplus spectra lie in the padding, and its surplus beams have weights of zero.
    const uint stride = spectrum_stride(polarizations, channels);
    const uint to_next = sample_place(in_pitch, antennas, polarizations, channels, 1, 0, 0);
    in += sample_place(in_pitch, antennas, polarizations, channels, 0, column / channels,
                       column % channels) +
          first_step * stride;
    weights +=
        (column / LANES * beam_tiles * BEAMS + first_beam) * antennas * LANES + column % LANES;

    float2 sums[BEAMS][STEPS];
#pragma unroll
    for (int i = 0; i < BEAMS * STEPS; ++i) {
        sums[i / STEPS][i % STEPS] = 0;
    }
    for (uint antenna = 0; antenna < antennas; ++antenna, in += to_next, weights += BEAMS * LANES) {
        float2 x[STEPS];
#pragma unroll
        for (int step = 0; step < STEPS; ++step) {
            x[step] = sample_value(in[step * stride]);
        }
#pragma unroll
        for (int beam = 0; beam < BEAMS; ++beam) {
            const float2 w = weights[beam * LANES];
#pragma unroll
            for (int step = 0; step < STEPS; ++step) {
                sums[beam][step] = mad(x[step], w.x, sums[beam][step]);
                sums[beam][step] = mad(x[step].yx, (float2)(-w.y, w.y), sums[beam][step]);
            }
        }
    }
#pragma unroll
    for (int i = 0; i < BEAMS * STEPS; ++i) {
        const uint beam = first_beam + i / STEPS;
        const uint step = first_step + i % STEPS;
        if (beam < beams && step < steps) {
            out[(beam * out_pitch + step) * columns + column] = sums[i / STEPS][i % STEPS];
        }
    }
}

// Sums each `length` spectra's powers. A row of work-items has a beam, and each of them one float
// of one result. `carried` spectra of the first came earlier, and an unfinished last one is carried
// on.
kernel void sum_beams(global const float2* restrict voltages, uint pitch, uint polarizations,
                      uint channels, uint steps, uint length, uint carried,
                      global const float2* restrict carry_in, global float2* restrict carry_out,
                      global float* restrict out, uint out_pitch)
{
    const uint floats = polarizations * polarizations * channels;
    const uint place = get_global_id(0) % floats;
    const uint result = get_global_id(0) / floats;
    const uint beam = get_global_id(1);
    if (result > (carried + steps - 1) / length) {
        return;
    }
    const uint product = place / channels; // XX, YY, and the parts of XY
    const uint end = (result + 1) * length - carried;
    voltages += beam * pitch * polarizations * channels + place % channels;

    float2 state = result == 0 && carried > 0 ? carry_in[beam * floats + place] : 0;
    for (uint step = result == 0 ? 0 : end - length; step < min(end, steps); ++step) {
        const float2 a = voltages[(step * polarizations + (product == 1)) * channels];
        const float2 b = voltages[(step * polarizations + (product > 0)) * channels];
        state = kahan_add(state, product == 3 ? a.y * b.x - a.x * b.y : dot(a, b));
    }
    if (end > steps) {
        carry_out[beam * floats + place] = state;
    } else {
        out[(beam * out_pitch + result) * floats + place] = state.x;
    }
}
