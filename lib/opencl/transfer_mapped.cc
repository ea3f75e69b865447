// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/transfer_strategies.h"

#include "opencl/thread_pool.h"

#include <algorithm>

namespace gr::cldsp::opencl {

namespace {

class mapped_transfer : public transfer
{
public:
    explicit mapped_transfer(const queue& owner) : d_queue(owner) {}

    placement buffer_placement() const override { return placement::host; }

    //! A plain map for writing would first read the buffer back, on rusticl. What lies between
    //! the pieces must stay, so each run of them has a map of its own.
    void upload(const std::vector<piece>& pieces, cl::Event* done) override
    {
        for (const std::vector<piece>& group : by_buffer(pieces)) {
            const buffer& memory = *group.front().memory;
            std::vector<queue::part> parts;
            for (size_t i = 0; i < group.size(); ++i) {
                if (i == 0 || !group[i - 1].is_followed_by(group[i])) {
                    parts.push_back({ group[i].offset, 0 });
                }
                parts.back().bytes += group[i].bytes;
            }
            const auto places = d_queue.map(memory, CL_MAP_WRITE_INVALIDATE_REGION, parts);
            for (size_t i = 0, part = 0; i < group.size(); ++i) {
                part += i == 0 || group[i - 1].is_followed_by(group[i]) ? 0 : 1;
                copy_together(copying_pool(),
                              static_cast<char*>(places[part]) +
                                  (group[i].offset - parts[part].offset),
                              group[i].host, group[i].bytes, landing::cache);
            }
            d_queue.unmap(memory, places);
        }
        if (done != nullptr && !pieces.empty()) {
            *done = d_queue.mark();
        }
    }

    void start_download(const std::vector<piece>& pieces, const cl::Event* after) override
    {
        d_wanted = pieces;
        if (after != nullptr && !pieces.empty()) {
            d_queue.start_after(*after);
        }
    }

    void finish_download() override
    {
        for (const std::vector<piece>& group : by_buffer(d_wanted)) {
            const buffer& memory = *group.front().memory;
            const size_t first = group.front().offset;
            const size_t bytes = group.back().offset + group.back().bytes - first;
            auto* const window = static_cast<char*>(d_queue.map(memory, CL_MAP_READ, first, bytes));
            for (const piece& each : group) {
                copy_together(copying_pool(), each.host, window + (each.offset - first), each.bytes,
                              landing::cache);
            }
            d_queue.unmap(memory, { window });
        }
        d_queue.finish();
    }

private:
    //! Each wait is a round trip, so the pieces of one buffer, which come in order, share one.
    static std::vector<std::vector<piece>> by_buffer(const std::vector<piece>& pieces)
    {
        std::vector<std::vector<piece>> groups;
        for (const piece& each : pieces) {
            if (groups.empty() || groups.back().front().memory != each.memory) {
                groups.emplace_back();
            }
            groups.back().push_back(each);
        }
        return groups;
    }

    const queue& d_queue;
    std::vector<piece> d_wanted;
};

} // namespace

std::unique_ptr<transfer> make_mapped_transfer(const queue& owner)
{
    return std::make_unique<mapped_transfer>(owner);
}

} // namespace gr::cldsp::opencl
