// SPDX-License-Identifier: GPL-3.0-or-later
// Makes up to four copies in one launch. A copy is its two buffers and four numbers: where it starts
// in each, and its length, all in words; and the bytes in a word, which are 16, 8, 4 or 1.
// No copy may write what another reads or writes.

#define COPY(n) global const uint4 *from##n, global uint4 *to##n, uint4 copy##n

#define COPY_AS(word) ((global word*)to)[copy.y + i] = ((global const word*)from)[copy.x + i]

INLINE void copy_word(global const uint4* from, global uint4* to, uint4 copy, uint i)
{
    if (copy.w == 16) {
        COPY_AS(uint4);
    } else if (copy.w == 8) {
        COPY_AS(uint2);
    } else if (copy.w == 4) {
        COPY_AS(uint);
    } else {
        COPY_AS(uchar);
    }
}

kernel void copy_words(COPY(0), COPY(1), COPY(2), COPY(3))
{
    const uint i0 = get_global_id(0);
    const uint i1 = i0 - copy0.z;
    const uint i2 = i1 - copy1.z;
    const uint i3 = i2 - copy2.z;
    if (i0 < copy0.z) {
        copy_word(from0, to0, copy0, i0);
    } else if (i1 < copy1.z) {
        copy_word(from1, to1, copy1, i1);
    } else if (i2 < copy2.z) {
        copy_word(from2, to2, copy2, i2);
    } else if (i3 < copy3.z) {
        copy_word(from3, to3, copy3, i3);
    }
}
