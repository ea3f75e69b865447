// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace gr::cldsp::checker {

/// Bytes [begin, end) of host memory or of a buffer.
struct range {
    uintptr_t begin = 0;
    uintptr_t end = 0;

    /// Saturates, so that a huge size cannot wrap round into bounds.
    static range at(uintptr_t offset, size_t size)
    {
        constexpr auto most = std::numeric_limits<uintptr_t>::max();
        return { offset, size > most - offset ? most : offset + size };
    }
    static range of(const void* pointer, size_t size)
    {
        return at(reinterpret_cast<uintptr_t>(pointer), size);
    }

    bool empty() const { return begin >= end; }
    size_t size() const { return end - begin; }
    bool contains(range other) const { return begin <= other.begin && other.end <= end; }
    bool overlaps(range other) const
    {
        return !empty() && !other.empty() && begin < other.end && other.begin < end;
    }
};

} // namespace gr::cldsp::checker
