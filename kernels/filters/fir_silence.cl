// SPDX-License-Identifier: GPL-3.0-or-later
// Makes the outputs of overlap-save exactly zero where their whole window is, as the direct form's
// are. Rounding from a burst nearby would be noise there, and a demodulator makes that loud.
//
// Each window holds exactly one of the points that lie `length` apart. So a team of work-items
// looks at each point, and only if it is zero do they find how far the zeros reach. Small teams
// share a group, since starting one for each would cost more than their work.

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
                        uint count, uint team_size, BANK_PARAMETERS)
{
    const uint lanes = TEAM ? team_size : 1;
    const uint lane = get_global_id(0) % lanes;
    const uint team = get_global_id(0) / lanes;
    in += team % VLEN;
    out += team % VLEN;
    const uint point = (team / VLEN + 1) * length - 1;
    const bool quiet = team / VLEN < available / length && silent(in[point * VLEN]);

    uint behind = lane + 1; // Each comes to the nearest sample that is not zero, or to the limit.
    while (quiet && behind < length && silent(in[(point - behind) * VLEN])) {
        behind += lanes;
    }
    const uint most_ahead = min(length, available - point);
    uint ahead = lane + 1;
    while (quiet && ahead < most_ahead && silent(in[(point + ahead) * VLEN])) {
        ahead += lanes;
    }
#if TEAM
    local uint2 reached[MOST_GROUP];
    reached[get_local_id(0)] = (uint2)(behind, ahead);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    if (!quiet) {
        return;
    }
#if TEAM
    for (uint other = 0; other < lanes; ++other) {
        const uint2 theirs = reached[get_local_id(0) - lane + other];
        behind = min(behind, theirs.x);
        ahead = min(ahead, theirs.y);
    }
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
