// SPDX-License-Identifier: GPL-3.0-or-later
// Applies OPERATION, a function of operations.cl. IN, OUT and CONSTANT are its types, and FORM says
// how the kernel calls it.

#define FORM_MAP 0   // out = f(in, k)
#define FORM_FOLD 1  // out = f(f(in0, in1), in2) ..., over any number of inputs
#define FORM_JOIN 2  // out = f(in0, in1), with 0 for an input that is not connected
#define FORM_SPLIT 3 // (out0, out1) = f(in)
#define FORM_PAIR 4  // out = f(in, the same element of the item before it, k)

kernel void elementwise(global const IN* restrict in, uint in_pitch, uint inputs,
                        global OUT* restrict out, uint out_pitch, uint count, uint vlen,
                        CONSTANT k)
{
#define FROM(first) load_element(IN, in + (first), i)
#if FORM == FORM_FOLD
    // The usual two inputs stay out of the inner loop, which lets CPU compilers vectorise them.
    if (inputs == 2) {
        FOR_EACH_ELEMENT(i, count) store_element(OUT, out, i, OPERATION(FROM(0), FROM(in_pitch)));
        return;
    }
#endif
    FOR_EACH_ELEMENT(i, count) {
        const IN x = FROM(0);
#if FORM == FORM_MAP
        store_element(OUT, out, i, OPERATION(x, k));
#elif FORM == FORM_FOLD
        IN value = x;
        for (uint port = 1; port < inputs; ++port) {
            value = OPERATION(value, FROM(port * in_pitch));
        }
        store_element(OUT, out, i, value);
#elif FORM == FORM_JOIN
        store_element(OUT, out, i, OPERATION(x, inputs > 1 ? FROM(in_pitch) : 0));
#elif FORM == FORM_SPLIT
        const float2 both = OPERATION(x);
        out[i] = both.x;
        (out + out_pitch)[i] = both.y;
#elif FORM == FORM_PAIR
        store_element(OUT, out, i, OPERATION(FROM(vlen), x, k));
#endif
    }
}
