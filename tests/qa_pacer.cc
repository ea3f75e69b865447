// SPDX-License-Identifier: GPL-3.0-or-later
#include "graph/pacer.h"
#include "support.h"

#include <cmath>

namespace gr::cldsp::tests {

namespace {

using role = graph::role;

constexpr size_t stock_items = 8191;
constexpr size_t largest_mark = size_t{ 1 } << 22;

//! A flowgraph in steps of a millisecond, in which each block moves all that it can.
class simulation
{
public:
    struct behaviour {
        double pace =
            INFINITY;     //!< Items a second. It catches up after a stall, as a throttle does.
        size_t skips = 0; //!< Inputs that it takes before its first output
        bool stalled = false;
        bool in_work = false;
        double allowance = 0;
    };

    size_t add(role kind, const std::vector<size_t>& feeds, size_t context = 0)
    {
        const size_t node = shape.add_node(kind, 1, context);
        for (const size_t feed : feeds) {
            if (shape.nodes[feed].outputs.empty()) {
                shape.add_edge(feed, 8, stock_items);
            }
            shape.connect(shape.nodes[feed].outputs.front(), node);
        }
        blocks.emplace_back();
        return node;
    }

    void run(double seconds)
    {
        if (!marks) {
            shape.analyse();
            seen.emplace(shape);
            marks.emplace(shape, std::vector<size_t>(shape.edges.size(), largest_mark));
        }
        for (const double end = seen->time + seconds; seen->time < end; marks->update(*seen)) {
            seen->time += 1e-3;
            for (traffic::edge& each : seen->edges) {
                each.in_use = false;
            }
            for (const size_t node : shape.order) {
                move(node);
            }
        }
    }

    //! The items between the source and the last block of a chain, beyond what stock's rings hold.
    double added_items() const
    {
        double items = 0;
        for (const traffic::edge& each : seen->edges) {
            items += double(each.queued.front()) - stock_items;
        }
        return items;
    }

    graph shape;
    std::vector<behaviour> blocks;
    std::optional<traffic> seen;
    std::optional<pacer> marks;

private:
    void move(size_t index)
    {
        const graph::node& node = shape.nodes[index];
        behaviour& block = blocks[index];
        seen->throttle_rates[index] = block.pace;
        block.allowance = std::isfinite(block.pace) ? block.allowance + block.pace * 1e-3 : 1e15;
        size_t items = block.stalled || block.in_work ? 0 : size_t(block.allowance);
        for (const auto [edge, reader] : node.inputs) {
            items = std::min(items, seen->edges[edge].queued[reader]);
            seen->edges[edge].in_use |= block.in_work;
        }
        for (const size_t edge : node.outputs) {
            const size_t high_water =
                shape.edges[edge].managed ? marks->high_water(edge) : stock_items;
            const std::vector<size_t>& queued = seen->edges[edge].queued;
            items = std::min(
                items,
                high_water - std::min(high_water, *std::max_element(queued.begin(), queued.end())));
        }
        block.allowance -= double(items);
        const size_t skipped = std::min(items, block.skips);
        block.skips -= skipped;
        for (const auto [edge, reader] : node.inputs) {
            seen->edges[edge].queued[reader] -= items;
        }
        for (const size_t edge : node.outputs) {
            seen->edges[edge].written += items - skipped;
            for (size_t& queued : seen->edges[edge].queued) {
                queued += items - skipped;
            }
        }
    }
};

//! A source, so many of our blocks in contexts of their own, and one more block. Returns that.
size_t chain(simulation& made, size_t ours, role last)
{
    size_t end = made.add(role::stock, {});
    for (size_t i = 0; i < ours; ++i) {
        end = made.add(role::ours, { end }, i);
    }
    return made.add(last, { end });
}

} // namespace

class qa_pacer : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_pacer);
    CPPUNIT_TEST(finds_regions_and_reconvergent_edges);
    CPPUNIT_TEST(a_paced_path_holds_15_ms_at_most);
    CPPUNIT_TEST(a_throttles_burst_adds_no_delay);
    CPPUNIT_TEST(items_that_only_fill_rings_open_no_mark);
    CPPUNIT_TEST(a_free_flowgraph_gets_the_largest_marks_unless_it_is_steered);
    CPPUNIT_TEST(costly_launches_get_more_time_until_a_sink_holds_back);
    CPPUNIT_TEST(branches_meet_however_far_apart_they_run);
    CPPUNIT_TEST(a_branch_at_work_is_no_deadlock);
    CPPUNIT_TEST_SUITE_END();

    void finds_regions_and_reconvergent_edges()
    {
        simulation made;
        const size_t fork = made.add(role::stock, { made.add(role::stock, {}) });
        const size_t first = made.add(role::ours, { fork }, 1);
        const size_t sibling = made.add(role::ours, { fork }, 1);
        const size_t join = made.add(role::ours, { first, made.add(role::stock, { sibling }) }, 1);
        const size_t foreign = made.add(role::ours, { join }, 2);
        const size_t stock_fork = made.add(role::stock, { foreign });
        made.add(role::stock, { stock_fork, made.add(role::stock, { stock_fork }) });
        made.shape.analyse();

        std::string found;
        for (size_t edge = 0; edge < made.shape.edges.size(); ++edge) {
            const graph::edge& each = made.shape.edges[edge];
            found += !made.shape.on_host(edge) ? 'L'
                     : each.reconvergent       ? 'R'
                     : each.managed            ? 'm'
                                               : '-';
        }
        CPPUNIT_ASSERT_EQUAL(std::string("-RRLRmm--"), found);
        CPPUNIT_ASSERT((made.shape.regions ==
                        std::vector<std::vector<size_t>>{ { first, sibling, join }, { foreign } }));
    }

    void a_paced_path_holds_15_ms_at_most()
    {
        for (const size_t ours : { 1, 4 }) {
            for (const double pace : { 48e3, 1e6, 1e8 }) {
                simulation made;
                const size_t sink = chain(made, ours, role::stock);
                made.blocks[sink].pace = pace;
                made.run(10); // It has caught up with its slow start by then.
                CPPUNIT_ASSERT_DOUBLES_EQUAL(0, made.blocks[sink].allowance, 1);
                CPPUNIT_ASSERT(made.added_items() <= 0.015 * pace);
            }
        }
    }

    void a_throttles_burst_adds_no_delay()
    {
        simulation made;
        const size_t throttle = chain(made, 2, role::throttle);
        made.blocks[throttle].pace = 1e6;
        for (const bool stalled : { false, true, false }) {
            made.blocks[throttle].stalled = stalled;
            for (int step = 0; step < 300; ++step) {
                made.run(0.01);
                CPPUNIT_ASSERT(made.added_items() <= 0.015 * 1e6);
            }
        }
    }

    void items_that_only_fill_rings_open_no_mark()
    {
        simulation made;
        const size_t sink =
            made.add(role::stock, { made.add(role::stock, { chain(made, 3, role::stock) }) });
        made.blocks[sink].stalled = true;
        made.run(1);
        CPPUNIT_ASSERT_EQUAL(0.0, made.added_items());
    }

    void a_free_flowgraph_gets_the_largest_marks_unless_it_is_steered()
    {
        simulation made;
        chain(made, 2, role::stock);
        made.run(0.15);
        CPPUNIT_ASSERT_EQUAL(largest_mark, made.marks->high_water(0));
        made.seen->steered = true;
        made.run(0.001);
        CPPUNIT_ASSERT_EQUAL(stock_items, made.marks->high_water(0));
    }

    void costly_launches_get_more_time_until_a_sink_holds_back()
    {
        simulation made;
        const size_t sink = chain(made, 1, role::stock);
        made.blocks.front().pace = 1e6;
        made.run(0.001);
        made.seen->launch_time = 0.01;
        made.run(3);
        CPPUNIT_ASSERT(made.marks->high_water(0) > stock_items + 50'000);
        CPPUNIT_ASSERT(made.added_items() < 0);

        made.blocks.front().pace = INFINITY;
        made.blocks[sink].pace = 1e6;
        made.blocks[sink].allowance = 0;
        made.run(1);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(2 * 0.01 * 1e6, made.added_items(), 2000);
    }

    //! Returns the node on the long branch.
    static size_t fork_and_join(simulation& made)
    {
        const size_t fork = made.add(role::stock, {});
        const size_t slow = made.add(role::stock, { fork });
        made.add(role::stock, { made.add(role::ours, { slow, fork }) });
        return slow;
    }

    void branches_meet_however_far_apart_they_run()
    {
        for (const size_t lag : { 9000, 1'000'000 }) {
            simulation made;
            const size_t slow = fork_and_join(made);
            made.blocks[slow].skips = lag;
            made.run(0.5);
            CPPUNIT_ASSERT(made.seen->edges.back().written > 100 * stock_items);
        }
    }

    void a_branch_at_work_is_no_deadlock()
    {
        simulation made;
        const size_t slow = fork_and_join(made);
        made.blocks[slow].in_work = true;
        made.run(1);
        CPPUNIT_ASSERT_EQUAL(stock_items, made.marks->high_water(0));
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_pacer);

} // namespace gr::cldsp::tests
