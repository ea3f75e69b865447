// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <map>
#include <string>

namespace gr::cldsp::checker {

/// Remembers the last small write to each buffer, so that the layer can answer a read of the same
/// range. Blocks then accept the buffers of a driver whose simulated GPU copies nothing.
class echo
{
public:
    bool enabled = false;

    void note_write(const void* buffer, size_t offset, const void* data, size_t size)
    {
        if (enabled && data && size <= most_bytes) {
            d_writes[buffer] = { offset, { static_cast<const char*>(data), size } };
        }
    }

    /// Empty unless the last small write to `buffer` had exactly this range.
    std::string written_at(const void* buffer, size_t offset, size_t size) const
    {
        const auto found = d_writes.find(buffer);
        const bool same = enabled && found != d_writes.end() && found->second.offset == offset &&
                          found->second.data.size() == size;
        return same ? found->second.data : "";
    }

private:
    static constexpr size_t most_bytes = 64;

    struct write {
        size_t offset;
        std::string data;
    };
    std::map<const void*, write> d_writes;
};

} // namespace gr::cldsp::checker
