// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scheduler/ports.h"

#include <gnuradio/flowgraph.h>

#include <mutex>

namespace gr::cldsp {

//! The key of the tag on a region's first output after stock blocks have taken over.
constexpr const char* takeover_tag = "cldsp_takeover";

/*!
 * The sources and sinks of a takeover's flowgraph. They copy items and tags from and to a region's
 * rings, and keep each item's number. The rings wake only the region's leader, which wakes these.
 */
class bridge_set : public std::enable_shared_from_this<bridge_set>
{
public:
    explicit bridge_set(gr::block& leader) : d_leader(leader) {}

    //! A source that takes the place of some `readers` of the ring. `twin` is one of them.
    gr::block_sptr inlet(const scheduler::stream& ring, std::vector<size_t> readers,
                         gr::block& twin);

    //! A sink that goes on where the `twin` that wrote the ring stopped, unless that has `ended`.
    gr::block_sptr outlet(const scheduler::stream& ring, gr::block& twin, bool ended,
                          const std::string& reason);

    //! The stream from that port is to begin at item `count`.
    void start_counts_at(const gr::endpoint& writer, uint64_t count);

    //! Returns false once all bridges have ended.
    bool wake();

    //! The flowgraph is stopping, which is not the end of the streams.
    void interrupt() { d_interrupted = true; }

private:
    class bridge;
    class inlet_block;
    class outlet_block;

    gr::block& d_leader;
    std::vector<std::pair<gr::endpoint, uint64_t>> d_counts;
    std::once_flag d_counts_set;
    std::atomic<bool> d_interrupted{ false };
    std::atomic<size_t> d_running{ 0 };

    gr::thread::mutex d_mutex; //!< Guards the count
    gr::thread::condition_variable d_woken;
    uint64_t d_wakings = 0;
};

//! A block that gives each item the number that it came with. If its two counts start apart, it
//! first drops items or makes zeros.
gr::block_sptr make_count_matcher(size_t item_size);

} // namespace gr::cldsp
