// SPDX-License-Identifier: GPL-3.0-or-later
// Turns sample i by phase + i * step, where 2^64 is one turn.

kernel void rotator(global const float2* restrict in, global float2* restrict out, uint count,
                    ulong phase, ulong step)
{
    const uint i = get_global_id(0);
    if (i < count) {
        out[i] = complex_multiply(in[i], phasor_of_turns(phase + i * step));
    }
}
