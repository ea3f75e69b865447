// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "echo.h"
#include "faults.h"
#include "model.h"
#include "pose.h"

#include <mutex>

namespace gr::cldsp::checker {

/// Everything that the layer knows.
struct state {
    checker::findings findings;
    checker::faults faults;
    checker::model model{ findings };
    const checker::pose* pose = nullptr;
    checker::echo echo;
    uint64_t calls = 0;
    uint64_t launches = 0;
    uint64_t write_maps = 0; ///< With CL_MAP_WRITE, for which some drivers read the buffer back

    /// Changes a setting; false if the name or the value is bad.
    bool set(const std::string& name, const std::string& value);
};

/// The process's one `state`, locked while this lives. Never hold it across a call to the driver:
/// that would serialise the threads whose races we look for.
class locked_state
{
public:
    locked_state();
    state* operator->() const { return d_state; }

private:
    std::unique_lock<std::mutex> d_lock;
    state* d_state;
};

} // namespace gr::cldsp::checker
