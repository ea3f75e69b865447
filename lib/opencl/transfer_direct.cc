// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/transfer_strategies.h"

#include <gnuradio/cldsp/error.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

// No specification promises any of this. NVIDIA's driver was measured to page-lock the memory of a
// mapped CL_MEM_USE_HOST_PTR buffer, to leave its contents alone, and then to copy by DMA from any
// pointer into it.

namespace gr::cldsp::opencl {

namespace {

//! Rings of odd item sizes can be vast and are mostly untouched; locking would make them real.
constexpr size_t most_locked_bytes = size_t{ 1 } << 30;

/*!
 * A lock costs as much of the card's memory as it covers. So it ends this far into a ring's second
 * mapping, and a transfer that goes further is cut in two.
 */
constexpr size_t most_locked_twice = size_t{ 4 } << 20;

size_t locked_bytes(size_t ring_bytes)
{
    return ring_bytes + std::min(ring_bytes, most_locked_twice);
}

//! Two contexts that lock or unlock one ring at the same moment both fail.
std::mutex& locking_mutex()
{
    static std::mutex mutex;
    return mutex;
}

//! A ring that is page-locked in one context. It has a queue of its own, as it may outlive a block.
class locked_ring
{
public:
    locked_ring(const queue& user, const host_range& ring)
        : d_queue(user.context().shared_from_this()),
          d_mapping(d_queue, buffer::over(d_queue, ring.base, locked_bytes(ring.bytes)),
                    CL_MAP_WRITE_INVALIDATE_REGION)
    {
        if (d_mapping.data() != ring.base) {
            throw device_error("the driver mapped a copy of the ring, not the ring");
        }
    }

private:
    queue d_queue;
    mapped_buffer d_mapping;
};

/*!
 * The locks of all contexts on one ring. They end together, with the ring's last user: unlocking it
 * in one context while another is copying from it brings down every context of the process.
 */
using ring_locks = std::map<const context*, locked_ring>;

//! Makes sure that `ring` is locked in the user's context. Hold locking_mutex().
std::shared_ptr<ring_locks> lock_ring(const queue& user, const host_range& ring)
{
    static auto* const known = new std::map<const void*, std::weak_ptr<ring_locks>>;
    for (auto each = known->begin(); each != known->end();) {
        each = each->second.expired() ? known->erase(each) : std::next(each);
    }
    std::shared_ptr<ring_locks> locks = (*known)[ring.base].lock();
    if (!locks) {
        (*known)[ring.base] = locks = std::make_shared<ring_locks>();
    }
    locks->try_emplace(&user.context(), user, ring);
    return locks;
}

//! Sends a pattern from the ring to the device and back into the ring, and restores the ring.
void prove_round_trip(const buffer& probe, const host_range& ring)
{
    std::array<uint8_t, 128> pattern{};
    const size_t half = pattern.size() / 2;
    std::iota(pattern.begin(), pattern.end(), 1);
    auto* const place = static_cast<uint8_t*>(ring.base);
    const auto exchange = [&] { std::swap_ranges(pattern.begin(), pattern.end(), place); };

    exchange();
    try {
        probe.store(place, half);
        probe.load(place + half, half);
    } catch (const device_error&) {
        exchange();
        throw;
    }
    exchange();
    if (pattern[0] != 1 || std::memcmp(pattern.data(), pattern.data() + half, half) != 0) {
        throw device_error("a pattern sent from the page-locked ring came back changed");
    }
}

class direct_transfer : public transfer
{
public:
    explicit direct_transfer(const queue& owner) : d_queue(owner), d_probe(owner, 64) {}
    direct_transfer(const direct_transfer&) = delete;
    direct_transfer& operator=(const direct_transfer&) = delete;

    ~direct_transfer() override
    {
        const std::lock_guard lock(locking_mutex());
        d_locked.clear();
    }

    void attach(const std::vector<host_range>& rings) override
    {
        const std::lock_guard lock(locking_mutex());
        d_locked.clear();
        d_rings = rings;
        for (const host_range& ring : rings) {
            if (ring.bytes > most_locked_bytes) {
                throw device_error("a ring of " + std::to_string(ring.bytes) +
                                   " bytes is too large to page-lock");
            }
            d_locked.push_back(lock_ring(d_queue, ring));
            prove_round_trip(d_probe, ring);
        }
    }

    void upload(const std::vector<piece>& pieces, cl::Event* done) override
    {
        const std::vector<piece> parts = within_locks(pieces);
        for (const piece& each : parts) {
            d_queue.write(*each.memory, each.offset, each.host, each.bytes,
                          &each == &parts.back() ? done : nullptr);
        }
    }

    void start_download(const std::vector<piece>& pieces, const cl::Event* after) override
    {
        for (const piece& each : within_locks(pieces)) {
            d_queue.read(*each.memory, each.offset, each.host, each.bytes, nullptr,
                         std::exchange(after, nullptr));
        }
    }

    void finish_download() override { d_queue.finish(); }

private:
    std::vector<piece> within_locks(const std::vector<piece>& pieces) const
    {
        std::vector<piece> parts;
        for (piece each : pieces) {
            for (const host_range& ring : d_rings) {
                const size_t start = uintptr_t(each.host) - uintptr_t(ring.base);
                if (start < 2 * ring.bytes && start + each.bytes > locked_bytes(ring.bytes)) {
                    const size_t before = ring.bytes - std::min(start, ring.bytes);
                    if (before > 0) {
                        parts.push_back({ each.host, each.memory, each.offset, before });
                    }
                    each = { static_cast<char*>(ring.base) + (start + before - ring.bytes),
                             each.memory, each.offset + before, each.bytes - before };
                }
            }
            parts.push_back(each);
        }
        return parts;
    }

    std::vector<host_range> d_rings;
    const queue& d_queue;
    buffer d_probe;
    std::vector<std::shared_ptr<ring_locks>> d_locked;
};

} // namespace

std::unique_ptr<transfer> make_direct_transfer(const queue& owner)
{
    return std::make_unique<direct_transfer>(owner);
}

} // namespace gr::cldsp::opencl
