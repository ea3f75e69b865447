// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/placing.h"
#include "placing/front_end.h"
#include "scheduler/flat_graph.h"

namespace gr::cldsp {

class runner;

/*!
 * Where each block of a flowgraph is to run, and why.
 *
 * It first asks which blocks can move: those with a twin on offer that has the ports in use. Then
 * the `placing` pass says which should, for each part of the flowgraph that streams join. Only
 * then are the twins made. If one refuses its settings, the others are judged again without it.
 */
class plan
{
public:
    //! A plain block, or all members of a hierarchical one that has a twin.
    struct node {
        block_notes notes;
        std::vector<gr::block_sptr> members;
        runner* by_name = nullptr; //!< If the program has made one of our blocks itself
        size_t part = 0;
        int inputs = 0; //!< Those that are connected
        int outputs = 0;

        bool moved = false;
        std::string objection; //!< Why it cannot move
        std::string reason;    //!< Why it is where it is
        std::string device;

        // For each item of the part's reference block
        std::optional<double> stock_seconds;
        std::optional<double> device_seconds;

        //! The blocks that do its work, first to last.
        std::vector<gr::block_sptr> workers() const;
        bool swapped() const { return moved && notes.offer->stock->objection().empty(); }
        bool on_device() const;
    };

    struct stream {
        size_t writer;
        int output;
        size_t reader;
        int input;
        size_t item_size;
    };

    //! Nodes that streams join. Its figures are for each item that the `reference` node makes.
    struct part {
        std::vector<size_t> nodes;
        std::vector<size_t> streams;
        size_t reference = 0;
        placing::job job;
        std::optional<placing::estimate> before;
        std::optional<placing::estimate> after;
    };

    //! Decides, and makes no twin.
    plan(scheduler::flat_graph flat, const front_end& program);

    //! Makes the twins, and tells each substitution its side.
    void carry_out();

    //! The flowgraph with the twins in it.
    scheduler::flat_graph wiring() const;

    //! Once the flowgraph runs. Twins on a device see to this themselves, before any block works.
    void show_readers_counts() const;

    //! Waits until none of its twins runs.
    void wait_for_twins() const;

    std::vector<node> nodes;
    std::vector<stream> streams;
    std::vector<part> parts;

private:
    // plan.cc
    size_t node_of(const gr::basic_block_sptr& block) const { return d_nodes.at(block.get()); }
    void find_nodes(const front_end& program);
    void find_streams();
    void find_parts();
    void mark_waiting_loops();
    bool make_twins();
    void check_twin(const node& each, const std::vector<gr::block_sptr>& chain) const;

    // decisions.cc
    static bool keeps_state(const node& each);
    void decide(part& whole);
    void decide(part& whole, twin_device& device);
    graph shape_of(const part& whole) const;
    placing::job job_of(const part& whole, const graph& shape) const;
    std::shared_ptr<opencl::context> context_to_join(const twin_device& device) const;

    scheduler::flat_graph d_flat;
    std::map<const gr::basic_block*, size_t> d_nodes;
    bool d_moves_all;
};

} // namespace gr::cldsp
