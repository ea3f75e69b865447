// SPDX-License-Identifier: GPL-3.0-or-later
// Copies rows of sizes.x words of `width` bytes: 16, 8, 4 or 1. Each side has the offset of its first
// row and the distance between rows, in words. Both may be one buffer, if they do not overlap.
//
// If sizes.y is not 0, the words before the row in `to` are first filled from that far further on.
// Each is saved by the work-item that would overwrite it.

#define COPY_AS(word)                                                                              \
    if (i < sizes.y && place >= sizes.y) {                                                         \
        ((global word*)to)[place - sizes.y] = ((global word*)to)[place];                           \
    }                                                                                              \
    if (i < sizes.x) {                                                                             \
        ((global word*)to)[place] = ((global const word*)from)[source];                            \
    }

kernel void copy_words(global const uint4* from, global uint4* to, ulong2 from_rows, ulong2 to_rows,
                       ulong2 sizes, uint width)
{
    const size_t i = get_global_id(0);
    const size_t source = from_rows.x + get_global_id(1) * from_rows.y + i;
    const size_t place = to_rows.x + get_global_id(1) * to_rows.y + i;
    if (width == 16) {
        COPY_AS(uint4)
    } else if (width == 8) {
        COPY_AS(uint2)
    } else if (width == 4) {
        COPY_AS(uint)
    } else {
        COPY_AS(uchar)
    }
}
