// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/port_buffers.h"

#include <numeric>
#include <stdexcept>

namespace gr::cldsp::ops {

port_layout::port_layout(const port_group& group, size_t items)
    : item_size(group.item_size), count(group.count)
{
    constexpr size_t alignment = 128;
    const size_t step = count == 1 ? 1 : alignment / std::gcd(alignment, item_size);
    pitch = divide_up(items, step) * step;
    bytes = divide_up(((count - 1) * pitch + items) * item_size, alignment) * alignment;
}

port_buffers::port_buffers(const opencl::queue& owner, const std::vector<port_group>& groups,
                           size_t items)
{
    d_buffers.reserve(groups.size()); // The views point into it.
    for (const port_group& group : groups) {
        const port_layout layout(group, items);
        d_groups.push_back(layout.in(d_buffers.emplace_back(owner, layout.bytes)));
    }
}

size_t port_count(const std::vector<port_group>& groups)
{
    size_t count = 0;
    for (const port_group& group : groups) {
        count += group.count;
    }
    return count;
}

size_t item_size_of(const std::vector<port_group>& groups, size_t port)
{
    for (const port_group& group : groups) {
        if (port < group.count) {
            return group.item_size;
        }
        port -= group.count;
    }
    throw std::logic_error("there is no such port");
}

strided_view port_of(const std::vector<strided_view>& groups, size_t port)
{
    for (const strided_view& group : groups) {
        if (port < group.count) {
            return { group.memory, group.item_size, 1, group.pitch, port * group.pitch };
        }
        port -= group.count;
    }
    throw std::logic_error("there is no such port");
}

} // namespace gr::cldsp::ops
