// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/lifetimes.h"
#include "opencl/batcher.h"
#include "ops/fused_chain.h"
#include "pipeline/launch.h"
#include "pipeline/stages.h"
#include "pipeline/tuner_bank.h"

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
 * Members run in stages (stages.h), which may merge their work. With a hundred such chains, one
 * stage has all the multiplies and the next all the filters, and each takes the launches of one.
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

        std::optional<opencl::host_range> ring; //!< The memory that its offers lie in
        bool pageable = false; //!< Whether they lie in memory that cannot be page-locked
    };

    //! What the host has for an edge at present.
    struct offer {
        void* memory = nullptr; //!< Where the edge's next item is, or is to go
        size_t items = 0;       //!< Those that are there, or that there is room for
        bool closed = false;    //!< Whether the host's end has finished
        size_t high_water = 0;  //!< How far one linked reader may fall behind another
        size_t lag = 0;         //!< What is added to the edge's slack at present
        size_t withheld = 0;    //!< Further items that wait on the host, and are not on offer
        size_t behind = 0;      //!< Earlier items that stay just before `memory` during the round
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

    //! Each member must come after those that feed it.
    device_pipeline(std::vector<member> members, std::vector<edge> edges,
                    const merging& passes = {});
    device_pipeline(const device_pipeline&) = delete;
    device_pipeline& operator=(const device_pipeline&) = delete;
    ~device_pipeline();

    //! What the transfers are instead of what was asked, and why, or else "".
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
    friend class launch;
    friend class node;
    using clock = std::chrono::steady_clock;
    static constexpr size_t none = SIZE_MAX;

    //! Where a group of ports lies: in a slice or a buffer of its own, or else in a shared buffer.
    struct place {
        size_t buffer = none;
        opencl::buffer own;
    };

    struct edge_state : edge {
        endpoint end() const { return writer ? *writer : readers.front(); }

        size_t item_size = 0;
        size_t capacity = 0; //!< The most in one round
        size_t pack = none;
        bool inner = false; //!< Whether it lies within a unit
        uint64_t count = 0;

        size_t possible = 0; //!< In this round, if the readers could take all
        size_t planned = 0;
        size_t fresh = 0; //!< What has been enqueued
        ops::strided_view place{};
        std::optional<ops::strided_view> with_history; //!< In the host's ring
        bool written_in_place = false;
    };

    struct member_state : member {
        std::vector<size_t> input_edges;
        std::vector<size_t> output_edges; //!< `none` where a port is not connected
        std::vector<launch::port> ports;
        std::vector<uint64_t> taken;
        size_t stage = 0;
        size_t unit = 0;
        std::vector<place> input_buffers; //!< For each group of ports
        std::vector<place> output_buffers;
        size_t output_items = 0; //!< What those have room for, on each port
        uint64_t made = 0;
        bool ended = false;
        double kernel_seconds = 0; //!< In the timed rounds

        ops::amount size;     //!< Of this round's launch
        size_t available = 0; //!< On every input, with the history
        size_t wanted = 0;    //!< Likewise
        bool held_up = false; //!< By the host or by another input, here or further on

        std::optional<launch> current; //!< While its stage runs, if it has anything to do
        ops::tag_map places;
        std::optional<ops::summary> summary;
        const char* summary_bytes = nullptr;
        cl::Event summary_arrival;
    };

    struct unit {
        std::vector<size_t> members;
        std::unique_ptr<ops::fused_chain> chain;
        clock::time_point last_launch = clock::now();

        // How that was merged
        unsigned fused = 1;
        unsigned batched = 1;
        unsigned shared = 1;
    };

    struct stage {
        stage_plan::kind_type kind;
        std::vector<unit> units;
        std::vector<size_t> members; //!< Of all those
        std::unique_ptr<tuner_bank> bank;
        place bank_input;
        opencl::buffer bank_outputs; //!< The slices of all its filters
    };

    //! A buffer through which edges cross the bus, one behind the other.
    struct pack {
        size_t owner; //!< The member whose stats() count it
        bool up;
        bool thin; //!< Whether it has many edges, and not one
        size_t bytes = 0;
        place memory;
        std::vector<opencl::piece> pieces; //!< Of this round
    };

    //! A launch whose tags are still to be moved.
    struct tag_move {
        member_state* member;
        launch last;
        ops::tag_map places;
        int64_t first; //!< The launch's first item on input 0
        std::vector<int64_t> further_firsts;
        ops::routing route;
        uint64_t first_output = 0;
        result* outcome = nullptr;
        std::function<size_t(const char*)> read; //!< If it has a summary
        const char* summary_bytes = nullptr;
        cl::Event summary_arrival;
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
        std::unique_ptr<opencl::scratch> scratch;
        std::vector<std::unique_ptr<opencl::transfer>> transfers; //!< Thin packs take the last.
    };

    struct round {
        size_t slot;
        bool timed;
        clock::time_point began;
        result outcome;
        cl::Event computed;
        std::vector<std::shared_ptr<const opencl::buffer>> retired; //!< Replaced by a setter
        std::deque<opencl::buffer> over_host;
    };

    //! Calls `action` with each edge that the member's launches write to at present.
    template <class Action>
    static void for_outputs_in_use(const member_state& each, const Action& action)
    {
        const ops::routing& route = each.ops->shape().route;
        for (size_t port = 0; port < each.output_edges.size(); ++port) {
            if (each.output_edges[port] != none && route.gives(port)) {
                action(each.output_edges[port]);
            }
        }
    }

    // memory.cc
    std::vector<std::array<lifetime, 2>> find_lifetimes() const;
    void assign_memory();
    void allocate(shared_buffer& memory, size_t bytes);
    size_t most_outputs(const node& ops) const;
    void make_room_for(const node& ops, const ops::stream_shape& shape, ops::amount capacity);
    std::vector<ops::strided_view> views_in(const std::vector<place>& buffers,
                                            const std::vector<ops::port_group>& groups,
                                            size_t items) const;
    std::vector<ops::strided_view> input_views(const member_state& each) const;
    const opencl::buffer& buffer_of(const place& memory) const;

    // crossing.cc
    void open_crossings(bool packing);
    void choose_packs(bool packing);
    void open_slots();
    bool in_place() const { return d_strategy == opencl::strategy::in_place; }
    bool is_thin(const edge_state& each) const
    {
        return each.pack != none && d_packs[each.pack].thin;
    }
    bool is_uploaded(size_t index) const; //!< Into its member's own buffer
    bool is_downloaded(size_t index) const;
    ops::strided_view view_over(void* memory, size_t items, size_t item_size);
    ops::strided_view add_to_pack(const edge_state& edge, void* host);
    std::array<std::vector<opencl::piece>, 2> with_packs(std::vector<opencl::piece> others,
                                                         bool up);
    void upload(const std::vector<offer>& offers);
    bool find_in_ring(size_t index, size_t held, const std::vector<offer>& offers,
                      ops::strided_view& view);
    std::vector<ops::strided_view> output_views(const member_state& each,
                                                const std::vector<offer>& offers);
    void send_outputs(member_state& each, const std::vector<offer>& offers);
    void copy_in_own_lane();
    void start_download(const cl::Event* after);

    // schedule.cc
    struct demand {
        size_t wanted = 0;
        size_t limit = SIZE_MAX;
        bool held_up = false;

        void add(const demand& other)
        {
            *this = { std::max(wanted, other.wanted), std::min(limit, other.limit),
                      held_up || other.held_up };
        }
    };
    bool size_launches(const std::vector<offer>& offers, bool run_ahead, outlook& found);
    bool find_supply(member_state& each, const std::vector<offer>& offers);
    demand demand_on(size_t index, const offer& host) const;
    demand demand_of_readers(const member_state& each, const std::vector<offer>& offers) const;
    std::optional<demand> demand_on_bank(const stage& work, const std::vector<offer>& offers) const;
    bool is_served(const member_state& each) const;
    void fit_to_demand(member_state& each, demand asked);
    bool is_abandoned(const member_state& each, const std::vector<offer>& offers) const;
    bool is_exhausted(const member_state& each, const std::vector<offer>& offers) const;

    // launch.cc
    void run_stage(stage& work, const std::vector<offer>& offers);
    void next_step(size_t lanes = 1);
    void prepare(member_state& each, const std::vector<offer>& offers);
    void count_outputs(const member_state& each);
    void place_outputs(const member_state& each, const std::vector<ops::strided_view>& made);
    void enqueue(member_state& each, const std::vector<offer>& offers);
    void pass_through(member_state& each, const std::vector<offer>& offers);
    std::vector<ops::strided_view> gather_inputs(member_state& each,
                                                 const std::vector<offer>& offers);
    void step_line(member_state& each, size_t port, const ops::strided_view& input, size_t needed);
    bool enqueue_fused(unit& work, const std::vector<offer>& offers);
    void gather_leaves(member_state& each, const std::vector<offer>& offers,
                       std::vector<ops::strided_view>& leaves);
    void enqueue_bank(stage& work, const std::vector<offer>& offers);
    void conclude(member_state& each);

    // tags.cc
    void read_summaries(const stage& work);
    void wait_for_summary(const cl::Event& arrival);
    void pass_on_tags(member_state& each);
    void catch_up(const result* only = nullptr);
    void move_tags(const tag_move& move);

    // pipeline.cc
    void wire(std::vector<edge> edges);
    void form_stages(const merging& passes);
    void order_merged_kernels();
    void order_chain(unit& work);
    void before_replacing(const node& ops);
    void after_replacing(const node& ops);
    void close() noexcept;
    void note_merging(member_state& each);
    void account_for(const round& done);
    bool overlaps() const { return d_slots.size() > 1; }
    const slot& current_slot() const { return d_slots[d_submitted % d_slots.size()]; }

    const std::shared_ptr<launch_lock> d_lock = std::make_shared<launch_lock>();
    const opencl::queue d_kernels;
    opencl::merged_kernels d_merged{ d_kernels };
    opencl::batcher d_batcher{ d_kernels, d_merged, merging::least_batch };
    bool d_batches = false; //!< Whether that records the rounds
    std::optional<ops::copier> d_copier;
    opencl::strategy d_strategy = opencl::strategy::staged;

    std::vector<member_state> d_members;
    std::vector<edge_state> d_edges;
    std::vector<stage> d_stages;
    std::vector<size_t> d_order; //!< The members, stage by stage
    std::vector<pack> d_packs;
    std::vector<shared_buffer> d_buffers;
    std::vector<slot> d_slots;
    std::deque<round> d_rounds; //!< In flight, oldest first
    uint64_t d_submitted = 0;
    std::string d_fallback_reason;

    std::deque<tag_move> d_postponed;
    opencl::buffer d_summaries;
    cl::Event d_last_arrival;
    std::vector<ops::device_copy> d_copies; //!< Of one member
    std::vector<opencl::piece> d_downloads; //!< Of this round, from members' own buffers

    clock::time_point d_planned;
    bool d_runs_ahead = false; //!< In this plan
    clock::time_point d_last_collected;
    double d_busy_seconds = 0;
    double d_timed_seconds = 0;
};

} // namespace gr::cldsp
