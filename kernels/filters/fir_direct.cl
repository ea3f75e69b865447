// SPDX-License-Identifier: GPL-3.0-or-later
// FIR filter in direct form, with decimation, interpolation and several channels.
//
// `taps` holds `length` reversed taps for each channel and phase. Output m is their product with
// the samples from (offset + m * decimation) / interpolation on. LANES neighbouring work-items
// share the taps of one output, so that their loads are contiguous, and each works on SHARE outputs
// at once, so that it loads a tap once for all of them.

#define TEAMS (GROUP / LANES)

#if COMPLEX_TAPS
#define TAP float2
#else
#define TAP float
#endif

#if COMPLEX_TAPS && !REAL_INPUT
#define product(x, tap) complex_multiply(x, tap)
#else
#define product(x, tap) ((x) * (tap))
#endif

#if WIDE
INLINE float total(float8 v)
{
    const float4 four = v.lo + v.hi;
    return (four.x + four.y) + (four.z + four.w);
}

// The sum of 8 * steps products, in a CPU's vector registers.
INLINE SAMPLE wide_sum(global const INPUT* samples, global const TAP* taps, uint steps)
{
    global const float* x = (global const float*)samples;
    global const float* t = (global const float*)taps;
#if REAL
    float8 sum = 0;
    for (uint i = 0; i < steps; ++i) {
        sum += vload8(i, x) * vload8(i, t);
    }
    return total(sum);
#elif REAL_INPUT
    float16 sum = 0;
    for (uint i = 0; i < steps; ++i) {
        sum += vload8(i, x).s0011223344556677 * vload16(i, t);
    }
    return (float2)(total(sum.even), total(sum.odd));
#elif COMPLEX_TAPS
    float16 straight = 0;
    float16 crossed = 0;
    for (uint i = 0; i < steps; ++i) {
        const float16 tap = vload16(i, t);
        straight += vload16(i, x) * tap;
        crossed += vload16(i, x) * tap.s1032547698badcfe;
    }
    return (float2)(total(straight.even - straight.odd), total(crossed.even + crossed.odd));
#else
    float16 sum = 0;
    for (uint i = 0; i < steps; ++i) {
        sum += vload16(i, x) * vload8(i, t).s0011223344556677;
    }
    return (float2)(total(sum.even), total(sum.odd));
#endif
}
#endif

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
fir_direct(global const INPUT* restrict in, global const TAP* restrict taps, uint length,
           uint decimation, uint interpolation, uint offset, global SAMPLE* restrict out,
           uint out_pitch, uint count, BANK_PARAMETERS)
{
    const uint lane = get_local_id(0) % LANES;
#if MANY_STREAMS // Then LANES is 1, and neighbouring work-items take neighbouring streams.
#define APART 1
    const uint first = get_global_id(0) / vlen * SHARE;
    in += get_global_id(0) % vlen;
    out += get_global_id(0) % vlen;
#else
#define APART TEAMS
    const uint first = get_group_id(0) * TEAMS * SHARE + get_local_id(0) / LANES;
    vlen = 1;
#endif
    const uint channel = get_group_id(1);

    uint start[SHARE];
    SAMPLE sum[SHARE];
    taps += channel * interpolation * length;
#pragma unroll
    for (int i = 0; i < SHARE; ++i) {
        const uint output = min(first + i * APART, count - 1);
#if INTERPOLATING // Then SHARE is 1, as outputs differ in their taps.
        const ulong position = offset + (ulong)output * decimation;
        start[i] = position / interpolation;
        taps += ((uint)position - start[i] * interpolation) * length;
#else
        start[i] = offset + output * decimation;
#endif
        sum[i] = 0;
    }

    uint done = 0;
#if WIDE // Then LANES and SHARE are 1.
    while (length - done >= 8) {
        const uint steps = min((length - done) / 8, (uint)SUM_BLOCK);
        sum[0] += wide_sum(in + start[0] + done, taps + done, steps);
        done += 8 * steps;
    }
#endif
    for (; done < length; done += LANES * SUM_BLOCK) {
        const uint end = min(length, done + LANES * SUM_BLOCK);
        SAMPLE part[SHARE];
#pragma unroll
        for (int i = 0; i < SHARE; ++i) {
            part[i] = 0;
        }
        for (uint k = done + lane; k < end; k += LANES) {
            const TAP tap = taps[k];
#pragma unroll
            for (int i = 0; i < SHARE; ++i) {
                part[i] += product(in[(start[i] + k) * vlen], tap);
            }
        }
#pragma unroll
        for (int i = 0; i < SHARE; ++i) {
            sum[i] += part[i];
        }
    }

    out += channel * out_pitch;
#if LANES == 1
#pragma unroll
    for (int i = 0; i < SHARE; ++i) {
        const uint output = first + i * APART;
        if (output < count) {
            out[output * OUT_STEP] = tuned(BANK_ARGUMENTS, channel, output, sum[i]);
        }
    }
#else
    // One row for each output, padded so that neighbouring rows start in different banks.
    local SAMPLE rows[TEAMS * SHARE][LANES + 1];
#pragma unroll
    for (int i = 0; i < SHARE; ++i) {
        rows[get_local_id(0) / LANES + i * TEAMS][lane] = sum[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint row = get_local_id(0); row < TEAMS * SHARE; row += GROUP) {
        const uint output = get_group_id(0) * TEAMS * SHARE + row;
        SAMPLE value = 0;
        for (int i = 0; i < LANES; ++i) {
            value += rows[row][i];
        }
        if (output < count) {
            out[output * OUT_STEP] = tuned(BANK_ARGUMENTS, channel, output, value);
        }
    }
#endif
}
