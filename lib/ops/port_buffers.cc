// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/port_buffers.h"

#include <numeric>
#include <stdexcept>

namespace gr::cldsp::ops {

port_buffers::port_buffers(const opencl::queue& owner, const std::vector<port_group>& groups,
                           size_t items, opencl::placement where)
{
    constexpr size_t alignment = 128;
    d_buffers.reserve(groups.size()); // Lanes point into it.
    for (const port_group& group : groups) {
        const size_t count = group.count;
        const size_t step = count == 1 ? 1 : alignment / std::gcd(alignment, group.item_size);
        const size_t pitch = divide_up(items, step) * step;
        const size_t bytes = ((count - 1) * pitch + items) * group.item_size;
        d_buffers.emplace_back(owner, divide_up(bytes, alignment) * alignment, where);
        d_groups.push_back({ &d_buffers.back(), group.item_size, count, pitch });
    }
}

lanes port_of(const std::vector<lanes>& groups, size_t port)
{
    for (const lanes& group : groups) {
        if (port < group.count) {
            return { group.memory, group.item_size, 1, group.pitch, port * group.pitch };
        }
        port -= group.count;
    }
    throw std::logic_error("there is no such port");
}

} // namespace gr::cldsp::ops
