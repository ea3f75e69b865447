// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "placing/placer.h"

#include <gnuradio/top_block.h>

#include <atomic>

namespace gr::cldsp {

/*!
 * Places a top block that a compiled program runs itself.
 *
 * GNU Radio flattens a top block at each start() and last unlock(), and runs the result. The
 * stand-ins of lib/preload call this class around those steps, and it puts the twins into that
 * result. So the program's top block keeps its stock blocks, and its locks, waits and errors are
 * GNU Radio's own.
 */
class CLDSP_API compiled_flowgraph
{
public:
    using step = std::function<void()>;

    // Each calls GNU Radio's method of that name, which is `stocks`.
    static void start(gr::top_block& graph, const step& stocks);
    static void lock(gr::top_block& graph, const step& stocks);
    static void unlock(gr::top_block& graph, const step& stocks);
    static void wait(gr::top_block& graph, const step& stocks);

    //! GNU Radio has flattened `whole`.
    static void flattened(const gr::hier_block2& whole, const gr::flat_flowgraph_sptr& flat);

    //! As JSON, where each block runs and why. Before the first start, that is what would be
    //! decided.
    static std::string report(gr::top_block& graph);

    //! From now on, a flowgraph's report outlasts it.
    static void keep_reports();

    //! Of all flowgraphs that have been started.
    static std::vector<std::string> reports();

    explicit compiled_flowgraph(gr::top_block& graph);
    compiled_flowgraph(const compiled_flowgraph&) = delete;
    compiled_flowgraph& operator=(const compiled_flowgraph&) = delete;
    ~compiled_flowgraph();

private:
    static std::shared_ptr<compiled_flowgraph> of(gr::top_block& graph, bool is_wanted);
    static void leave_devices();

    bool placing_in(const step& stocks);
    void finish_run();
    void place(gr::flowgraph& flat);
    void subscribe(const gr::msg_edge_vector_t& next);
    std::vector<block_notes> describe(const std::vector<long>& ids) const;

    const long d_id;
    const std::weak_ptr<gr::top_block> d_graph;

    std::mutex d_mutex; //!< Guards the rest. GNU Radio's mutex of the top block comes before it.
    placer d_placer;
    gr::msg_edge_vector_t d_messages; //!< Those that lead to twins
    uint64_t d_starts = 0;
    bool d_uses_device = false;
    std::atomic<bool> d_running{ false }; //!< With a plan. reports() reads it without the lock.
};

//! Writes a line to standard error, but only once, as a program may start a flowgraph very often.
CLDSP_API void say_once(const std::string& line);

} // namespace gr::cldsp
