// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/api.h>
#include <gnuradio/top_block.h>

#include <string>
#include <vector>

// These are in a library of their own, which must come before GNU Radio's when a program is linked.
// The CMake target gnuradio::gnuradio-cldsp-accelerate sees to that.

namespace gr::cldsp {

//! \brief The options of accelerate().
struct CLDSP_API acceleration {
    //! As a block's `device` argument.
    std::string device;

    //! Blocks to leave stock: by their class, with or without its types' letters, or by the name of
    //! a hierarchical block around them.
    std::vector<std::string> keep;

    //! Whether standard error gets an account of each flowgraph when the program ends.
    bool report = false;

    //! Whether a missing or failed device is an error. Otherwise stock blocks do the work.
    bool require_device = false;

    //! As JSON, where each block of a flowgraph runs and why, or before its start where it would.
    static std::string report_of(gr::top_block& graph);
};

/*!
 * \brief Stock blocks that are made from now on run as their twins, wherever a flowgraph gains.
 *
 * The program's blocks stay stock's own objects. No driver is loaded until a flowgraph starts.
 */
CLDSP_API void accelerate(const acceleration& options = {});

} // namespace gr::cldsp
