// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/api.h>
#include <gnuradio/top_block.h>

#include <string>
#include <vector>

// These are in a library of their own, which must come before GNU Radio's when a program is linked.
// The CMake target gnuradio::gnuradio-cldsp-accelerate ensures that.

namespace gr::cldsp {

//! \brief The options of accelerate().
struct CLDSP_API acceleration {
    //! The device, in the form of a block's `device` argument.
    std::string device;

    //! Blocks that stay on the host. Each is named by its class, with or without the type suffix,
    //! or by a hierarchical block that contains it.
    std::vector<std::string> keep;

    //! Whether to print a report of each flowgraph on standard error when the program ends.
    bool report = false;

    //! Whether a missing or failed device is an error. Otherwise stock blocks do the work.
    bool require_device = false;

    //! A JSON report of where each block runs, and why. Before the flowgraph starts, it gives the
    //! plan.
    static std::string report_of(gr::top_block& graph);
};

/*!
 * \brief Stock blocks that are made from now on run as their twins, wherever that is faster.
 *
 * The program still holds the stock blocks. No driver is loaded until a flowgraph starts.
 */
CLDSP_API void accelerate(const acceleration& options = {});

} // namespace gr::cldsp
