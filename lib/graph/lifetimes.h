// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <vector>

namespace gr::cldsp {

//! Memory that is in use from one step of a schedule to another, both included.
struct lifetime {
    size_t first;
    size_t last;
    size_t bytes;
};

/*!
 * Gives each lifetime a buffer, numbered from 0, so that none that overlap have the same. The list
 * must be in the order of `first`. A buffer needs the bytes of its largest user.
 */
std::vector<size_t> assign_buffers(const std::vector<lifetime>& uses);

} // namespace gr::cldsp
