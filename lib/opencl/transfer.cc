// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/transfer.h"

#include "opencl/text.h"
#include "opencl/transfer_strategies.h"

#include <stdexcept>

namespace gr::cldsp::opencl {

namespace {

strategy parse(const std::string& name)
{
    for (const strategy kind : { strategy::staged, strategy::mapped, strategy::direct }) {
        if (normalised(name) == to_string(kind)) {
            return kind;
        }
    }
    throw std::invalid_argument("the transfer strategy \"" + name +
                                "\" (CLDSP_TRANSFER, or transfer in the [cldsp] preferences) is "
                                "unknown. Use staged, mapped or direct.");
}

} // namespace

std::string to_string(strategy kind)
{
    if (kind == strategy::staged) {
        return "staged";
    }
    return kind == strategy::mapped ? "mapped" : "direct";
}

strategy choose_strategy(const device& target, const std::string& forced)
{
    const strategy private_memory = target.discrete() ? strategy::staged : strategy::mapped;
    if (normalised(forced).empty()) {
        return target.discrete() && target.nvidia_driver() ? strategy::direct : private_memory;
    }
    const strategy wanted = parse(forced);
    // Intel's driver crashes when two blocks show it the same ring.
    return wanted == strategy::direct && target.intel_driver() ? private_memory : wanted;
}

std::unique_ptr<transfer> make_transfer(const queue& owner, strategy kind)
{
    if (kind == strategy::staged) {
        return make_staged_transfer(owner);
    }
    return kind == strategy::mapped ? make_mapped_transfer(owner) : make_direct_transfer(owner);
}

} // namespace gr::cldsp::opencl
