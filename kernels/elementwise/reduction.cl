// SPDX-License-Identifier: GPL-3.0-or-later
// Sums and peaks of segments, in passes.
//
// A pass leaves `parts` results for each segment, of which part p covers terms p, p + parts and so
// on, so that neighbouring work-items read neighbouring terms. The last pass has one part.

// Terms are vectors of `width` floats. The first segment began `filled` terms before this launch,
// with the sum in `carried` if `carries`. A segment past the `finished` ones goes to `to_carry`.
kernel void sum_pass(CHAIN_PARAMETERS global const float* restrict in, global float* restrict out,
                     uint count, uint length, uint parts, uint terms, uint width, uint filled,
                     uint carries, uint finished, global const float* restrict carried,
                     global float* restrict to_carry)
{
    const uint i = get_global_id(0);
    if (i >= count) {
        return;
    }
    const uint element = i % width;
    const uint segment = i / width / parts;
    const uint begin = max(segment * length, filled) - filled;
    const uint end = min((ulong)(segment + 1) * length - filled, (ulong)terms);
    float sum = 0;
    for (uint term = begin + i / width % parts; term < end; term += parts) {
        sum += chain_load(in, term * width + element);
    }
    if (parts == 1 && segment == 0 && carries) {
        sum += carried[element];
    }
    if (parts == 1 && segment >= finished) {
        to_carry[element] = sum;
    } else {
        out[i] = sum;
    }
}

// A value and its key: its element times the number of ports, plus its port.
typedef struct {
    float value;
    uint key;
} candidate;

// The first of the greatest wins.
INLINE candidate greater(candidate a, candidate b)
{
    return b.value > a.value || (b.value == a.value && b.key < a.key) ? b : a;
}

// A segment is one vector of every port. The `first` pass reads those, and later ones `earlier`.
// The last writes the peak, or with PLACES its element to one port and its port to the next.
kernel void peak_pass(global const float* restrict in, global const candidate* restrict earlier,
                      global candidate* restrict later, uint count, uint length, uint parts,
                      uint first, uint vlen, uint ports, uint in_pitch, global RESULT* restrict out,
                      uint out_pitch)
{
    const uint i = get_global_id(0);
    if (i >= count) {
        return;
    }
    const uint segment = i / parts;
    candidate best = { -INFINITY, UINT_MAX };
    for (uint term = i % parts; term < length; term += parts) {
        if (!first) {
            best = greater(best, earlier[segment * length + term]);
            continue;
        }
        for (uint port = 0; port < ports; ++port) {
            candidate next = { in[port * in_pitch + segment * vlen + term], term * ports + port };
            if (is_nan(next.value)) { // Nothing is greater than it, and it than nothing.
                next.value = next.key == 0 ? INFINITY : -INFINITY;
            }
            best = greater(best, next);
        }
    }
    if (parts > 1) {
        later[i] = best;
        return;
    }
#if PLACES
    out[i] = best.key / ports;
    out[out_pitch + i] = best.key % ports;
#else
    out[i] = in[best.key % ports * in_pitch + segment * vlen + best.key / ports];
#endif
}
