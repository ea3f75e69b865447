// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

namespace gr::cldsp {

//! Which of the passes of pipeline/stages.h are on.
struct merging {
    //! A batch has at least so many units, and none has a port with more than this share of what a
    //! launch may have. A wide launch fills the device by itself.
    static constexpr size_t least_batch = 4;
    static constexpr double widest_in_batch = 0.25;

    bool fuse = true;
    bool batch = true;
    bool share = true;
};

} // namespace gr::cldsp
