// SPDX-License-Identifier: GPL-3.0-or-later
// A sweep across the whole band every `period` samples. Shows a source, and `first_item`.
//
//     cldsp.kernel("chirp.cl", "chirp", [], ["complex"], [1000])

kernel void chirp(global float2* out, ulong first_item, uint period)
{
    const size_t i = get_global_id(0);
    const ulong n = (first_item + i) % period;
    // The phase is pi * n * (n - period) / period. Whole turns go while it is still an integer.
    const float half_turns = (float)(n * (period - n) % (2UL * period)) / period;
    out[i] = (float2)(cospi(half_turns), -sinpi(half_turns));
}
