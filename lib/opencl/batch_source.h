// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/kernel.h"

namespace gr::cldsp::opencl {

/*!
 * Rewrites kernel `name` of `source` so that one launch does the work of many. The third dimension
 * of the launch counts those. Each has a row in a table of 32-bit words: its number of work-groups,
 * and then its arguments, of which a buffer is its offset in a slab. So
 *
 *     kernel void scale(global float* data, float k) { ... }
 *
 * becomes, in effect,
 *
 *     kernel void scale(global const uint* table, uint first, global uchar* slab0) {
 *         global const uint* row = table + first + get_group_id(2) * 3;
 *         if (get_group_id(0) >= row[0]) return;
 *         global float* data = (global void*)(slab0 + row[1]);
 *         float k = as_float(row[2]);
 *         ... }
 *
 * The `arguments` of any launch give the types. A kernel that asks for the size of its launch does
 * not compile in this form.
 */
std::string batch_source(const std::string& source, const std::string& name,
                         const std::vector<argument>& arguments);

//! The words of a row that an argument takes.
inline size_t words_of(const argument& each)
{
    return each.is_buffer() ? 1 : (each.size() + 3) / 4;
}

} // namespace gr::cldsp::opencl
