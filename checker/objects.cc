// SPDX-License-Identifier: GPL-3.0-or-later
#include "objects.h"

#include <algorithm>

namespace gr::cldsp::checker {

object& objects::add(const void* handle, kind type, const char* made_by)
{
    object& added = *(d_live[handle] = std::make_shared<object>());
    added.type = type;
    added.made_by = made_by;
    return added;
}

std::shared_ptr<object> objects::find(const void* handle, kind type) const
{
    const auto found = d_live.find(handle);
    return found != d_live.end() && found->second->type == type ? found->second : nullptr;
}

size_t objects::count(kind type) const
{
    return std::count_if(d_live.begin(), d_live.end(),
                         [type](const auto& entry) { return entry.second->type == type; });
}

uint64_t objects::buffer_bytes() const
{
    uint64_t bytes = 0;
    for (const auto& [handle, known] : d_live) {
        bytes += known->storage == handle && !known->unbacked ? known->extent.size() : 0;
    }
    return bytes;
}

const void* objects::nth(kind type, size_t index) const
{
    for (const auto& [handle, known] : d_live) {
        if (known->type == type && index-- == 0) {
            return handle;
        }
    }
    return nullptr;
}

std::map<std::string, size_t> objects::census() const
{
    std::map<std::string, size_t> result;
    for (const auto& entry : d_live) {
        result[entry.second->made_by]++;
    }
    return result;
}

} // namespace gr::cldsp::checker
