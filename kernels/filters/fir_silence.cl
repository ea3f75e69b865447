// SPDX-License-Identifier: GPL-3.0-or-later
// Makes the outputs of overlap-save exactly zero where their whole window is, as the direct form's
// are. Rounding from a burst nearby would be noise there, and a demodulator makes that loud.
//
// Each window holds exactly one of the points that lie `length` apart. So TEAM work-items look at
// each point, and only if it is zero do they find how far the zeros reach.

INLINE bool silent(INPUT x)
{
#if REAL || REAL_INPUT
    return x == 0;
#else
    return x.x == 0 && x.y == 0;
#endif
}

kernel void fir_silence(global const INPUT* restrict in, uint available, uint offset, uint length,
                        uint decimation, global SAMPLE* restrict out, uint out_pitch, uint channels,
                        uint count, BANK_PARAMETERS)
{
#if TEAM
    const uint lane = get_local_id(0);
    const uint lanes = get_local_size(0);
    const uint team = get_group_id(0);
#else
    const uint lane = 0;
    const uint lanes = 1;
    const uint team = get_global_id(0);
#endif
    in += team % VLEN;
    out += team % VLEN;
    const uint point = (team / VLEN + 1) * length - 1;
    if (team / VLEN >= available / length || !silent(in[point * VLEN])) {
        return;
    }

    uint behind = lane + 1; // Each comes to the nearest sample that is not zero, or to the limit.
    while (behind < length && silent(in[(point - behind) * VLEN])) {
        behind += lanes;
    }
    const uint most_ahead = min(length, available - point);
    uint ahead = lane + 1;
    while (ahead < most_ahead && silent(in[(point + ahead) * VLEN])) {
        ahead += lanes;
    }
#if TEAM
    local uint nearest[2];
    if (lane == 0) {
        nearest[0] = nearest[1] = UINT_MAX;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_min(&nearest[0], behind);
    atomic_min(&nearest[1], ahead);
    barrier(CLK_LOCAL_MEM_FENCE);
    behind = nearest[0];
    ahead = nearest[1];
#endif

    const uint begin = max(point + 1 - min(behind, length), offset) - offset;
    const uint end = point + min(ahead, most_ahead);
    for (uint output = (begin + decimation - 1) / decimation + lane;
         output < count && offset + output * decimation + length <= end; output += lanes) {
        for (uint channel = 0; channel < channels; ++channel) {
            out[channel * out_pitch + output * OUT_STEP] = 0;
        }
    }
}
