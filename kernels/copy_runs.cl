// SPDX-License-Identifier: GPL-3.0-or-later
// What copy.cl does, for CPUs. Its words are bytes, and a work-item moves RUN_BYTES of each copy.

#define COPY(n) global const uchar *from##n, global uchar *to##n, uint4 copy##n

INLINE void copy_run(global const uchar* from, global uchar* to, uint4 copy)
{
    from += copy.x;
    to += copy.y;
    uint done = min((uint)get_group_id(0) * RUN_BYTES, copy.z);
    const uint end = done + min(copy.z - done, (uint)RUN_BYTES);
    if ((((size_t)from | (size_t)to) & 3) == 0) {
        for (; end - done >= 64; done += 64) {
            vstore16(vload16(0, (global const uint*)(from + done)), 0, (global uint*)(to + done));
        }
    }
    for (; done < end; ++done) {
        to[done] = from[done];
    }
}

kernel void copy_runs(COPY(0), COPY(1), COPY(2), COPY(3))
{
    copy_run(from0, to0, copy0);
    copy_run(from1, to1, copy1);
    copy_run(from2, to2, copy2);
    copy_run(from3, to3, copy3);
}
