// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/edge.h"
#include "driver/engine.h"
#include "driver/pacing.h"

namespace gr::cldsp {

//! A block's end of a ring that it writes, for one run of the flowgraph.
class output_port
{
public:
    struct space {
        size_t room;   //!< Items that may be written now
        size_t window; //!< That, and those already queued
        bool done;     //!< Whether a reader has finished for good
    };

    output_port(const driver& owner, gr::buffer_sptr ring);

    const edge& target() const { return d_edge; }

    //! Whether any reader takes the items on the device, and whether any needs them on the host.
    bool linked() const { return d_linked; }
    bool on_host() const { return d_on_host; }

    //! The ring's free space, less what would only add delay ahead of a slow reader.
    space measure(pacing_clock::time_point now);

    //! The place after `skipped` items that are written but not reported.
    route next_items(size_t skipped) const;

private:
    const driver& d_owner;
    edge d_edge;
    bool d_linked = false;
    bool d_on_host = false;
    size_t d_floor;
    uint64_t d_drained = 0;
    pacing_clock::time_point d_last_drain;
    backlog_limit d_limit;
};

} // namespace gr::cldsp
