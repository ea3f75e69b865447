// SPDX-License-Identifier: GPL-3.0-or-later
// The peak, its place and the sum of each row of `surface`. A group has a row.

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
code_peaks(global const float* restrict surface, uint size, global float4* restrict out, uint first)
{
    local float4 found[GROUP];
    const uint lane = get_local_id(0);
    surface += get_group_id(0) * size;

    float4 own = (float4)(-1, 0, 0, 0);
    for (uint lag = lane; lag < size; lag += GROUP) {
        const float power = surface[lag];
        own = (float4)(power > own.x ? (float2)(power, lag) : own.xy, kahan_add(own.zw, power));
    }
    for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
        found[lane] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        const float4 other = found[lane ^ reach];
        barrier(CLK_LOCAL_MEM_FENCE);
        const bool better = other.x > own.x || (other.x == own.x && other.y < own.y);
        own = (float4)(better ? other.xy : own.xy, own.z + other.z, 0);
    }
    if (lane == 0) {
        out[first + get_group_id(0)] = own;
    }
}
