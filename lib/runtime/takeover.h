// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "runtime/bridges.h"
#include "runtime/connection.h"

#include <gnuradio/top_block.h>

namespace gr::cldsp {

class execution;
class runner;
class substitution;

/*!
 * Runs the stock blocks of a region of twins in its place, when its device has failed or a twin has
 * given way. The flowgraph itself does not pause, since that would drop what waits in every ring.
 * The stock blocks run in a second flowgraph, whose sources and sinks are the region's own rings.
 *
 * Say that a tuner of decimation 10 has taken 50,000 items, and that the filter behind it has
 * delivered the results of 4200 of those 5000 outputs. The other 800 were on the device. So stock's
 * tuner begins at input 42,000, which the ring has kept, and both go on counting from there.
 */
class takeover
{
public:
    //! `members` are the region's nodes, and `delivered` is its last round that was collected.
    takeover(const execution& owner, const std::vector<size_t>& members,
             const std::vector<connection>& connections, const device_pipeline::result& delivered,
             const std::string& reason);
    takeover(const takeover&) = delete;
    takeover& operator=(const takeover&) = delete;
    ~takeover();

    //! Inputs whose results had not been delivered, and which no ring had any longer.
    uint64_t lost_items() const { return d_lost_items; }

    //! Has the bridges look at their rings. Returns false once they and all sinks have ended.
    bool wake_bridges() const;

private:
    //! Where a member's stock block begins.
    struct restart {
        uint64_t input = 0;  //!< The count of its inputs
        uint64_t needed = 0; //!< Its first input that matters
        uint64_t output = 0;
        std::vector<uint64_t> behind; //!< How far each port's count is below that of the inputs
    };

    static restart restart_of(const ops::stream_shape& shape, uint64_t used, uint64_t made,
                              uint64_t wanted);
    uint64_t first_wanted(const execution& owner, const connection& each) const;
    void wire(const execution& owner, const std::vector<runner*>& twins, const connection& each,
              uint64_t first, const std::string& reason);
    void wire_inside(const substitution& stock, uint64_t inputs);

    const gr::top_block_sptr d_graph;
    const std::shared_ptr<bridge_set> d_bridges;
    std::vector<restart> d_restarts;
    std::vector<uint64_t> d_firsts; //!< For each connection, where its writer begins
    std::vector<gr::block_sptr> d_sinks;
    uint64_t d_lost_items = 0;
};

} // namespace gr::cldsp
