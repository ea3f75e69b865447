// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/edge.h"
#include "driver/engine.h"
#include "driver/pacing.h"

namespace gr::cldsp {

/*!
 * A block's end of the ring that it reads, for one run of the flowgraph.
 *
 * The ring is large, for speed, and a fast writer would fill it ahead of a slow sink. So the port
 * leaves some used items unreleased, as ballast: to the writer the ring is then only as large as
 * the stream's rate warrants, and never smaller than a stock one. GNU Radio keeps a block's history
 * in the same way, so item counts and tags are not affected.
 */
class input_port
{
public:
    input_port(const driver& owner, gr::buffer_reader_sptr reader);
    input_port(const input_port&) = delete;
    input_port& operator=(const input_port&) = delete;
    ~input_port(); // NOLINT(bugprone-exception-escape)

    const edge& source() const { return d_edge; }
    bool linked() const { return d_linked; }

    //! The items that the scheduler counts as available but that are used already.
    size_t ballast() const { return d_ballast; }

    /*!
     * Whether the ballast also holds a stock writer back for stock readers, whose ring we enlarged.
     * Nothing wakes the block when those move, so it must then look often.
     */
    bool guards_siblings() const { return d_guards_siblings; }

    //! The most items that can queue here at present.
    size_t window() const { return d_window; }

    //! New items, and whether they are the last.
    std::pair<size_t, bool> available() const;

    route next_items() const;

    //! Marks `items`, which may be none, as used, and gives the writer the room that it should
    //! have.
    void consume(size_t items, pacing_clock::time_point now, bool other_inputs_starved = false);

private:
    gr::buffer_reader_sptr d_reader;
    edge d_edge;
    bool d_linked;
    bool d_guards_siblings;
    size_t d_window;
    size_t d_ballast = 0;
    backlog_limit d_limit;
};

} // namespace gr::cldsp
