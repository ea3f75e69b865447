// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace gr::cldsp::stand_in {

constexpr uint64_t address_mask = (uint64_t{ 1 } << 48) - 1;

//! Memory of the process.
struct region {
    char* host = nullptr;
    uint64_t bytes = 0;
};

//! What the GPU can reach during one batch. Elsewhere it reads zeros and its writes are lost.
class address_space
{
public:
    void clear() { d_count = 0; }

    //! False if the place is taken.
    bool pin(uint64_t address, region memory)
    {
        const auto overlaps = [&](const pinned& each) {
            return address < each.address + each.memory.bytes &&
                   each.address < address + memory.bytes;
        };
        if (d_count == d_pins.size() || std::any_of(d_pins.data(), &d_pins[d_count], overlaps)) {
            return false;
        }
        d_pins[d_count++] = { address, memory };
        return true;
    }

    //! From `address` to the end of its object. Empty if there is none.
    region at(uint64_t address) const
    {
        for (size_t i = 0; i < d_count; ++i) {
            const auto& [first, memory] = d_pins[i];
            if (const uint64_t offset = (address & address_mask) - first; offset < memory.bytes) {
                return { memory.host + offset, memory.bytes - offset };
            }
        }
        return {};
    }

    //! A little-endian number of up to 8 bytes.
    uint64_t read(uint64_t address, size_t bytes) const
    {
        uint64_t value = 0;
        if (const region from = at(address); from.bytes >= bytes && bytes > 0) {
            std::memcpy(&value, from.host, bytes);
        }
        return value;
    }

    void write(uint64_t address, uint64_t value) const
    {
        if (const region to = at(address); to.bytes >= sizeof(value)) {
            std::memcpy(to.host, &value, sizeof(value));
        }
    }

    //! Either range may span several objects.
    void copy(uint64_t from, uint64_t to, uint64_t bytes) const
    {
        for (uint64_t done = 0; done < bytes;) {
            const region source = at(from + done);
            const region target = at(to + done);
            const uint64_t part = std::min({ bytes - done, source.bytes, target.bytes });
            if (part == 0) {
                return;
            }
            std::memmove(target.host, source.host, part);
            done += part;
        }
    }

private:
    struct pinned {
        uint64_t address = 0;
        region memory;
    };

    std::array<pinned, 4096> d_pins;
    size_t d_count = 0;
};

} // namespace gr::cldsp::stand_in
