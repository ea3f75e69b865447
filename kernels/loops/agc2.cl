// SPDX-License-Identifier: GPL-3.0-or-later
// An AGC with two rates: out = gain x, and then the gain falls by rate (|out| - reference). The rate
// is the attack's if that excess is above the gain, or with TWO_SIDED if its magnitude is.
//
// This cannot be a prefix scan, because the effect of many items on the gain has no compact form.
// But the gain soon becomes independent of its starting value. So a launch is cut into pieces, which
// run in parallel from a guessed gain. Each piece then runs again from the gain at which the one
// before it ended, until the gains agree at every boundary (a seam). A slow loop converges little
// within a piece, so each piece also records the slope of its last gain against its first.

// The choice of a rate can depend on the last bit, so the arithmetic rounds as the stock block's does.
#pragma OPENCL FP_CONTRACT OFF

#define BATCH 8
#define SEAM_TOLERANCE 1e-6f

typedef struct {
    float start;
    float end;
    float slope;
    ushort has_attacked;
    ushort is_due; // Whether the piece must run again
} piece;

#define RULE_PARAMETERS float attack, float decay, float reference, float most
#define RULE_ARGUMENTS attack, decay, reference, most

// |y| - reference, rounded once.
INLINE float excess_of(SAMPLE y, float reference)
{
#if REAL
    return fabs(y) - reference;
#else
    const float power = y.x * y.x + y.y * y.y;
    const float inverse = rsqrt(power); // native_rsqrt() is too coarse on Intel's CPU runtime.
    const bool is_usual = magnitude_bits(power) - 0x00800000U < INFINITY_BITS - 0x00800000U;
    const float root = is_usual ? power * inverse : power;
    const float rough = root - reference;
    const float lost = root > reference ? root - rough - reference : root - (rough + reference);
    return is_usual ? rough + (precise_mad(-root, root, power) * 0.5f * inverse + lost) : rough;
#endif
}

INLINE SAMPLE take_step(RULE_PARAMETERS, piece* now, SAMPLE x)
{
    const float gain = now->end;
    const SAMPLE y = x * gain;
    const float excess = excess_of(y, reference);
    const bool attacks = (TWO_SIDED ? fabs(excess) : excess) > gain;
    const float rate = attacks ? attack : decay;
    const float next = gain - excess * rate;
    const float floored = next < 0 ? 1e-4f : next;
    now->end = most > 0 && floored > most ? most : floored;
    now->slope = now->end == next ? now->slope * (1 - rate * native_sqrt(dot(x, x))) : 0;
    now->has_attacked |= attacks;
    return y;
}

INLINE piece run_piece(global const SAMPLE* NO_ALIAS in, global SAMPLE* NO_ALIAS out, uint first,
                       uint end, RULE_PARAMETERS, float start)
{
    piece now = { start, start, 1, 0, 0 };
    uint i = first;
#if ON_GPU // It loads each batch of items while it works on the one before.
    SAMPLE ahead[BATCH];
#pragma unroll
    for (int j = 0; j < BATCH; ++j) {
        ahead[j] = in[min(i + j, end - 1)];
    }
    for (; i + BATCH <= end; i += BATCH) {
#pragma unroll
        for (int j = 0; j < BATCH; ++j) {
            const SAMPLE x = ahead[j];
            ahead[j] = in[min(i + BATCH + j, end - 1)];
            out[i + j] = take_step(RULE_ARGUMENTS, &now, x);
        }
    }
#endif
    for (; i < end; ++i) {
        out[i] = take_step(RULE_ARGUMENTS, &now, in[i]);
    }
    now.slope = is_finite(now.slope) ? clamp(now.slope, -1.0f, 1.0f) : 0;
    return now;
}

// The first pass runs all pieces from the launch's first gain, and later passes rerun those that are due.
// `places` has the offsets of the gains before and after the launch.
kernel void agc2_run(global const SAMPLE* NO_ALIAS in, global SAMPLE* NO_ALIAS out, uint count,
                     uint length, global piece* pieces, global float* gains, uint2 places,
                     RULE_PARAMETERS, uint pass, float given)
{
    const uint index = get_global_id(0);
    const uint first = index * length;
    if (first >= count || (pass > 0 && !pieces[index].is_due)) {
        return;
    }
    const float start = pass > 0 ? pieces[index].start : is_nan(given) ? gains[places.x] : given;
    const piece done = run_piece(in, out, first, min(first + length, count), RULE_ARGUMENTS, start);
    pieces[index] = done;
    if (first + length >= count) {
        gains[places.y] = done.end;
    }
}

INLINE bool meets(float start, float wanted, float tolerance)
{
    return is_nan(start) || is_nan(wanted) ? is_nan(start) == is_nan(wanted)
                                           : fabs(wanted - start) <= tolerance * fabs(wanted);
}

// One work-group works out where each piece should have started. After the last pass, one work-item
// continues from the first seam where the gains differ, so the result never depends on a guess.
kernel void agc2_mend(global const SAMPLE* NO_ALIAS in, global SAMPLE* NO_ALIAS out, uint count,
                      uint length, global piece* pieces, global float* gains, uint2 places,
                      RULE_PARAMETERS, uint is_last)
{
    local float2 maps[MOST_GROUP]; // A piece's end error is x times its start error, plus y.
    local uint first_open;
    const uint lane = get_local_id(0);
    const uint seams = (count - 1) / length;
    const uint share = (seams + get_local_size(0) - 1) / get_local_size(0);
    const uint first = min(lane * share, seams);
    const uint end = min(first + share, seams);

    float2 map = (float2)(1, 0);
    for (uint i = first; i < end; ++i) {
        map = pieces[i].slope * map + (float2)(0, pieces[i].end - pieces[i + 1].start);
    }
    maps[lane] = map;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0) {
        float error = 0;
        for (uint i = 0; i < get_local_size(0); ++i) {
            const float2 next = maps[i];
            maps[i].y = error;
            error = next.x * error + next.y;
        }
        first_open = seams + 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    float error = maps[lane].y;
    for (uint i = first; i < end; ++i) {
        global piece* const next = pieces + i + 1;
        const float gain = pieces[i].end + pieces[i].slope * error;
        const float wanted = gain < 0 ? pieces[i].end : most > 0 && gain > most ? most : gain;
        error = gain - next->start;
        if (!meets(next->start, wanted, next->has_attacked && !is_last ? 0 : SEAM_TOLERANCE)) {
            atomic_min(&first_open, i + 1);
            next->start = is_last ? next->start : wanted;
            next->is_due = 1;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    if (is_last && lane == 0 && first_open <= seams) {
        float gain = pieces[first_open - 1].end;
        for (uint i = first_open; i <= seams; ++i) {
            gain = !pieces[i].is_due && meets(pieces[i].start, gain, SEAM_TOLERANCE)
                       ? pieces[i].end
                       : run_piece(in, out, i * length, min((i + 1) * length, count),
                                   RULE_ARGUMENTS, gain)
                             .end;
        }
        gains[places.y] = gain;
    }
}
