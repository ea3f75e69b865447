// SPDX-License-Identifier: GPL-3.0-or-later
// The filter of linear.cl for any order, with one work-item that steps through each channel. It
// serves until the scan for a new order has been compiled, and keeps its state in the scan's form.

kernel void linear_general(global const float* in, global float* out, uint items, uint channels,
                           global const fine* table, uint lookback, uint order, uint poles,
                           global fine* states, global const float* before, global float* next_before)
{
    const uint channel = get_global_id(0);
    if (channel >= channels) {
        return;
    }
    global fine* const stage = states + channel * order;
    for (uint item = 0; item < items; ++item) {
        fine sum = 0;
        for (uint back = 0; back <= lookback; ++back) {
            const float x = item >= back ? in[(item - back) * channels + channel]
                                         : before[(back - item - 1) * channels + channel];
            sum = fine_add(sum, fine_times(table[back], fine_of(x)));
        }
        for (uint i = poles * order; i-- > 0;) {
            const fine reflection = table[lookback + 1 + i];
            sum = fine_add(sum, fine_times(-reflection, stage[i]));
            if (i + 1 < order) {
                stage[i + 1] = fine_add(stage[i], fine_times(reflection, sum));
            }
        }
        stage[0] = sum;
        out[item * channels + channel] = sum.x;
    }
    for (uint back = 1; back <= lookback; ++back) {
        next_before[(back - 1) * channels + channel] =
            items >= back ? in[(items - back) * channels + channel]
                          : before[(back - items - 1) * channels + channel];
    }
}
