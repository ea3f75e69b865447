// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "pipeline/launch.h"
#include "pipeline/node.h"

#include <chrono>
#include <deque>
#include <optional>

namespace gr::cldsp {

/*!
 * A graph of nodes in one context, which one thread runs in rounds. It knows nothing of GNU Radio:
 * items enter and leave through the caller's memory.
 *
 * Take a multiply that feeds a filter of 9 taps and decimation 4, with 1001 items on offer and room
 * for 300 results. plan() finds that the filter can use 1000 and give 250, and so asks no more of
 * the multiply. submit() uploads 1000 items, launches the multiply, puts the filter's 8 items of
 * history in front of the products, launches the filter, and starts the download. collect() waits
 * for that, and gives the new counts: 1000, 1000 and 250 on the three edges.
 *
 * Kernels run on one in-order queue. In a shared context each round in flight has another queue for
 * its transfers, so that these overlap the kernels and each other.
 */
class device_pipeline
{
public:
    struct endpoint {
        size_t member;
        size_t port;
    };

    struct member {
        node* ops;
        launch_hooks* hooks;
        ops::amount capacity; //!< Of a launch
        bool resume = false;  //!< Whether it goes on with the stream of its last pipeline
    };

    struct edge {
        std::optional<endpoint> writer; //!< Without one, the items come from the host.
        std::vector<endpoint> readers;
        bool to_host = false;

        //! What may wait for a linked reader that is held up, as stock's ring would hold.
        size_t slack = 0;

        //! The most items that the host can ever take at once.
        size_t most_room = SIZE_MAX;
    };

    //! What the host has for an edge at present.
    struct offer {
        void* memory = nullptr; //!< Where the edge's next item is, or is to go
        size_t items = 0;       //!< Those that are there, or that there is room for
        bool closed = false;    //!< Whether the host's end has finished
        size_t high_water = 0;  //!< How far one linked reader may fall behind another
        size_t lag = 0;         //!< What is added to the edge's slack at present
        size_t withheld = 0;    //!< Further items that wait on the host, and are not on offer
    };

    //! What plan() has found.
    struct outlook {
        bool moves = false;        //!< Whether submit() would do anything
        bool full = false;         //!< Whether waiting could not make the round much larger
        std::vector<size_t> ended; //!< The members that have now made their last launch
    };

    //! A round that is over. The counts run from the start of the stream.
    struct result {
        std::vector<uint64_t> counts;                  //!< For each edge
        std::vector<std::vector<uint64_t>> taken;      //!< For each member's inputs
        std::vector<uint64_t> used;                    //!< The inputs of each member's launches
        std::vector<std::pair<size_t, item_tag>> tags; //!< Those on edges to the host
        size_t launches = 0;
        double seconds = 0; //!< From submit() until now
    };

    static size_t rounds_in_flight(const opencl::context& where);

    //! Each member must come after those that feed it. `rings` is the memory that offers lie in.
    device_pipeline(std::vector<member> members, std::vector<edge> edges,
                    const std::vector<opencl::host_range>& rings = {});
    device_pipeline(const device_pipeline&) = delete;
    device_pipeline& operator=(const device_pipeline&) = delete;
    ~device_pipeline();

    //! Why the transfers are `staged` and not `direct`, or "" if they are as was asked.
    const std::string& fallback_reason() const { return d_fallback_reason; }

    //! Hold this from plan() until submit() has returned, if other threads call setters.
    launch_lock& lock() const { return *d_lock; }

    //! Whether another round may start.
    bool ready() const;

    //! Works out the next round, given an offer for each edge.
    outlook plan(const std::vector<offer>& offers);

    //! The items that have been submitted on an edge, and those that the planned round adds.
    uint64_t count(size_t index) const { return d_edges[index].count; }
    size_t planned(size_t index) const { return d_edges[index].planned; }

    //! For an input that comes from the host. It must be added before its item is submitted.
    void add_tag(endpoint input, item_tag tag);

    //! Enqueues the planned round. The offers' memory must stay until it has been collected.
    void submit(const std::vector<offer>& offers);

    size_t in_flight() const { return d_rounds.size(); }

    //! The counts that the oldest round in flight will give.
    const result& oldest() const { return d_rounds.front().outcome; }

    //! Waits for the oldest round in flight.
    result collect();

private:
    friend class node;
    using clock = std::chrono::steady_clock;
    static constexpr size_t none = SIZE_MAX;

    struct edge_state : edge {
        uint64_t count = 0;
        size_t capacity = 0;  //!< The most in one round, if it comes from the host
        size_t buffer = none; //!< For an upload that several inputs read

        size_t possible = 0; //!< In this round, if the readers could take all
        size_t planned = 0;
        size_t fresh = 0; //!< What has been enqueued
        ops::strided_view place{};
    };

    struct member_state : member {
        std::vector<size_t> input_edges;
        std::vector<size_t> output_edges; //!< `none` where a port is not connected
        std::vector<launch::port> ports;
        std::vector<uint64_t> taken;
        std::vector<size_t> input_buffers; //!< For each group of ports
        std::vector<size_t> output_buffers;
        size_t output_items = 0; //!< What those have room for, on each port
        uint64_t used = 0;
        uint64_t made = 0;
        bool ended = false;
        double kernel_seconds = 0; //!< In the timed rounds

        ops::amount size;     //!< Of this round's launch
        size_t available = 0; //!< On every input, with the history
        size_t wanted = 0;    //!< Likewise
        bool held_up = false; //!< By the host or by another input, here or further on
    };

    //! Memory that members use in turn. If it crosses the bus, each round in flight has a copy.
    struct shared_buffer {
        size_t owner; //!< The member whose stats() count it
        bool crosses;
        size_t bytes = 0;
        std::vector<std::shared_ptr<const opencl::buffer>> copies;
    };

    //! What a round in flight has to itself.
    struct slot {
        std::unique_ptr<opencl::queue> queue;
        std::unique_ptr<opencl::transfer> transfer;
    };

    struct round {
        size_t slot;
        bool timed;
        clock::time_point began;
        result outcome;
        cl::Event computed;
        std::vector<std::shared_ptr<const opencl::buffer>> retired; //!< Replaced by a setter
    };

    // memory.cc
    void assign_memory();
    void allocate(shared_buffer& memory, size_t bytes);
    void open_slots(opencl::strategy kind, const std::vector<opencl::host_range>& rings);
    size_t index_of(const node& ops) const;
    size_t most_outputs(const node& ops) const;
    void make_room_for(const node& ops, const ops::stream_shape& shape, ops::amount capacity);
    std::vector<ops::strided_view> views_in(const std::vector<size_t>& buffers,
                                            const std::vector<ops::port_group>& groups,
                                            size_t items) const;
    std::vector<ops::strided_view> input_views(const member_state& each) const;
    const opencl::buffer& buffer_of(size_t index) const;

    // schedule.cc
    struct demand {
        size_t wanted = 0;
        size_t limit = SIZE_MAX;
        bool held_up = false;
    };
    bool size_launches(const std::vector<offer>& offers, bool run_ahead, outlook& found);
    bool find_supply(member_state& each, const std::vector<offer>& offers);
    demand demand_on(size_t index, const offer& host) const;
    void fit_to_demand(member_state& each, const std::vector<offer>& offers);
    bool is_abandoned(const member_state& each, const std::vector<offer>& offers) const;
    bool is_exhausted(const member_state& each, const std::vector<offer>& offers) const;

    // launch.cc
    void run_member(member_state& each, const std::vector<offer>& offers, result& outcome);
    std::vector<ops::strided_view> gather_inputs(member_state& each, ops::amount size);
    void move_tags(member_state& each, launch& last, const ops::tag_map& places, result& outcome);

    // pipeline.cc
    void close() noexcept;
    void upload(const std::vector<offer>& offers);
    void start_download(const std::vector<offer>& offers, const cl::Event* after);
    void account_for(const round& done);
    bool overlaps() const { return d_slots.size() > 1; }
    const slot& current_slot() const { return d_slots[d_submitted % d_slots.size()]; }

    const std::shared_ptr<launch_lock> d_lock = std::make_shared<launch_lock>();
    const opencl::queue d_kernels;
    std::vector<member_state> d_members;
    std::vector<edge_state> d_edges;
    std::vector<shared_buffer> d_buffers;
    std::vector<slot> d_slots;
    std::deque<round> d_rounds; //!< In flight, oldest first
    uint64_t d_submitted = 0;
    std::string d_fallback_reason;

    clock::time_point d_last_collected;
    double d_busy_seconds = 0;
    double d_timed_seconds = 0;
};

} // namespace gr::cldsp
