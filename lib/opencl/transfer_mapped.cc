// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/transfer_strategies.h"

#include <algorithm>
#include <cstring>

namespace gr::cldsp::opencl {

namespace {

class mapped_transfer : public transfer
{
public:
    explicit mapped_transfer(const queue& owner) : d_queue(owner) {}

    strategy kind() const override { return strategy::mapped; }
    placement buffer_placement() const override { return placement::host; }

    void upload(const std::vector<piece>& pieces) override { exchange(pieces, CL_MAP_WRITE); }

    void download(const std::vector<piece>& pieces) override
    {
        exchange(pieces, CL_MAP_READ);
        d_queue.finish();
    }

private:
    //! Every map is a round trip, so the pieces of one buffer, which come in order, share one.
    void exchange(const std::vector<piece>& pieces, cl_map_flags access)
    {
        for (auto next = pieces.begin(); next != pieces.end();) {
            const buffer& memory = *next->memory;
            const auto end = std::find_if(
                next, pieces.end(), [&](const piece& each) { return each.memory != &memory; });
            const size_t first = next->offset;
            const size_t bytes = (end - 1)->offset + (end - 1)->bytes - first;
            auto* const window = static_cast<char*>(d_queue.map(memory, access, first, bytes));
            for (; next != end; ++next) {
                char* const place = window + (next->offset - first);
                if (access == CL_MAP_WRITE) {
                    std::memcpy(place, next->host, next->bytes);
                } else {
                    std::memcpy(next->host, place, next->bytes);
                }
            }
            d_queue.unmap(memory, window);
        }
    }

    const queue& d_queue;
};

} // namespace

std::unique_ptr<transfer> make_mapped_transfer(const queue& owner)
{
    return std::make_unique<mapped_transfer>(owner);
}

} // namespace gr::cldsp::opencl
