// SPDX-License-Identifier: GPL-3.0-or-later
#include "graph/lifetimes.h"

#include <algorithm>
#include <map>

namespace gr::cldsp {

std::vector<size_t> assign_buffers(const std::vector<lifetime>& uses)
{
    std::vector<size_t> assigned;
    std::vector<size_t> sizes;
    std::multimap<size_t, size_t> busy_until;
    std::multimap<size_t, size_t> free_by_size;
    for (const lifetime& use : uses) {
        while (!busy_until.empty() && busy_until.begin()->first < use.first) {
            const size_t buffer = busy_until.begin()->second;
            free_by_size.emplace(sizes[buffer], buffer);
            busy_until.erase(busy_until.begin());
        }
        // The smallest free buffer that is large enough, or else the one that must grow least.
        size_t buffer = sizes.size();
        if (free_by_size.empty()) {
            sizes.push_back(0);
        } else {
            auto best = free_by_size.lower_bound(use.bytes);
            best = best != free_by_size.end() ? best : std::prev(best);
            buffer = best->second;
            free_by_size.erase(best);
        }
        sizes[buffer] = std::max(sizes[buffer], use.bytes);
        busy_until.emplace(use.last, buffer);
        assigned.push_back(buffer);
    }
    return assigned;
}

} // namespace gr::cldsp
