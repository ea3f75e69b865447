// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/transfer_strategies.h"

#include <gnuradio/cldsp/error.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

// No specification promises any of this. NVIDIA's driver was measured to page-lock the memory of a
// mapped CL_MEM_USE_HOST_PTR buffer, to leave its contents alone, and then to copy by DMA from any
// pointer into it.

namespace gr::cldsp::opencl {

namespace {

//! Rings of odd item sizes can be vast and are mostly untouched; locking would make them real.
constexpr size_t most_locked_bytes = size_t{ 2 } << 30;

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
          d_mapping(d_queue, buffer::over(d_queue, ring.base, ring.bytes),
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

    strategy kind() const override { return strategy::direct; }

    void attach(const std::vector<host_range>& rings) override
    {
        const std::lock_guard lock(locking_mutex());
        d_locked.clear();
        for (const host_range& ring : rings) {
            if (ring.bytes > most_locked_bytes) {
                throw device_error("a ring of " + std::to_string(ring.bytes) +
                                   " bytes is too large to page-lock");
            }
            d_locked.push_back(lock_ring(d_queue, ring));
            prove_round_trip(d_probe, ring);
        }
    }

    void upload(const std::vector<piece>& pieces) override
    {
        for (const piece& each : pieces) {
            d_queue.write(*each.memory, each.offset, each.host, each.bytes);
        }
    }

    void download(const std::vector<piece>& pieces) override
    {
        if (pieces.empty()) {
            d_queue.finish();
            return;
        }
        cl::Event last;
        for (const piece& each : pieces) {
            d_queue.read(*each.memory, each.offset, each.host, each.bytes,
                         &each == &pieces.back() ? &last : nullptr);
        }
        d_queue.wait(last);
    }

private:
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
