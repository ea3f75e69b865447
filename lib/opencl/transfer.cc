// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/transfer.h"

#include "opencl/text.h"
#include "opencl/transfer_strategies.h"

#include <gnuradio/cldsp/error.h>

#include <stdexcept>

namespace gr::cldsp::opencl {

namespace {

strategy parse(const std::string& name)
{
    for (const strategy kind :
         { strategy::staged, strategy::mapped, strategy::direct, strategy::in_place }) {
        if (normalised(name) == to_string(kind)) {
            return kind;
        }
    }
    throw std::invalid_argument("the transfer strategy \"" + name +
                                "\" (CLDSP_TRANSFER, or transfer in the [cldsp] preferences) is "
                                "unknown. Use staged, mapped, direct or in_place.");
}

//! OpenCL lets a driver work on a copy of the memory that a buffer lies over. PoCL makes none.
void prove_in_place(const queue& owner)
{
    alignas(16) std::array<cl_uint, 3> words{ 0, 1, 0 };
    const buffer from = buffer::over(owner, &words[1], sizeof(cl_uint));
    const buffer to = buffer::over(owner, &words[2], sizeof(cl_uint));
    words[1] = 2;
    owner.copy(from, 0, to, 0, sizeof(cl_uint));
    owner.finish();
    if (words[2] != 2) {
        throw device_error("the driver works on a copy of the host's memory");
    }
}

//! Of the fastest of a few trips to the device, through a buffer there, and back.
std::chrono::duration<double> time_of_trip(const queue& owner, strategy kind)
{
    std::vector<char> host(size_t{ 2 } << 20);
    const std::unique_ptr<transfer> mover = make_transfer(owner, kind);
    mover->reserve(host.size(), host.size());
    const buffer in(owner, host.size(), mover->buffer_placement());
    const buffer between(owner, host.size());
    const buffer out(owner, host.size(), mover->buffer_placement());
    auto fastest = std::chrono::steady_clock::duration::max();
    for (int trip = 0; trip < 4; ++trip) {
        const auto began = std::chrono::steady_clock::now();
        mover->upload({ { host.data(), &in, 0, host.size() } }, nullptr);
        owner.copy(in, 0, between, 0, host.size());
        owner.copy(between, 0, out, 0, host.size());
        mover->start_download({ { host.data(), &out, 0, host.size() } }, nullptr);
        mover->finish_download();
        fastest = std::min(fastest, std::chrono::steady_clock::now() - began);
    }
    return fastest;
}

} // namespace

strategy faster_strategy(context& where)
{
    static auto& known = *new std::map<cl_device_id, strategy>;
    static auto& measuring = *new std::mutex;
    const std::lock_guard lock(measuring);
    const device& target = where.device();
    if (known.count(target.id) == 0) {
        // The usual one stays unless the other is clearly faster, so that noise decides nothing.
        const queue own(where.shared_from_this());
        const strategy usual = choose_strategy(target);
        const strategy other = usual == strategy::staged ? strategy::mapped : strategy::staged;
        const bool gains = 1.3 * time_of_trip(own, other) < time_of_trip(own, usual);
        known[target.id] = gains ? other : usual;
    }
    return known[target.id];
}

std::string to_string(strategy kind)
{
    constexpr std::array names{ "staged", "mapped", "direct", "in_place" };
    return names.at(size_t(kind));
}

strategy choose_strategy(const device& target, const std::string& forced, bool allows_in_place)
{
    const strategy private_memory = target.discrete() ? strategy::staged : strategy::mapped;
    const strategy nearest =
        allows_in_place && target.pocl_driver() && target.type == device_type::cpu
            ? strategy::in_place
            : private_memory;
    if (normalised(forced).empty()) {
        return target.discrete() && target.nvidia_driver() ? strategy::direct : nearest;
    }
    const strategy wanted = parse(forced);
    if (wanted == strategy::in_place) {
        return nearest;
    }
    // Intel's driver crashes when two blocks show it the same ring.
    return wanted == strategy::direct && target.intel_driver() ? private_memory : wanted;
}

std::unique_ptr<transfer> make_transfer(const queue& owner, strategy kind)
{
    if (kind == strategy::in_place) { // Whatever is copied all the same is mapped.
        prove_in_place(owner);
    }
    return kind == strategy::staged   ? make_staged_transfer(owner)
           : kind == strategy::direct ? make_direct_transfer(owner)
                                      : make_mapped_transfer(owner);
}

} // namespace gr::cldsp::opencl
