// SPDX-License-Identifier: GPL-3.0-or-later
#include "simulation.h"
#include "support.h"

#include <random>

namespace gr::cldsp::tests {

namespace {

using role = graph::role;

//! Builds a flowgraph block by block, from a source that is as fast as its readers.
struct sketch {
    size_t add(role kind, std::vector<size_t> feeds)
    {
        model_block& made = blocks.emplace_back();
        made.kind = kind;
        made.feeds = std::move(feeds);
        made.launch_cost = launch_cost;
        made.item_cost = item_cost;
        return end = blocks.size() - 1;
    }

    //! A block behind the last.
    model_block& then(role kind) { return blocks[add(kind, { end })]; }

    //! Two branches, of which one runs `lag` items behind the other, and our block to join them.
    void fork_and_rejoin(size_t lag)
    {
        const size_t fork = end;
        then(role::stock).skips = lag;
        then(role::ours);
        add(role::ours, { end, fork });
    }

    double launch_cost = 50e-6;
    double item_cost = 1e-9;
    std::vector<model_block> blocks{ 1 };
    size_t end = 0;
};

class dice
{
public:
    explicit dice(unsigned seed) : d_random(seed) {}

    size_t below(size_t count) { return d_random() % count; }
    double one_of(const std::vector<double>& values) { return values[below(values.size())]; }

    spell some_time()
    {
        const double from = 0.5 + 0.01 * double(below(100));
        return { from, from + one_of({ 0.05, 0.3, 1.1, 2.5 }) };
    }

private:
    std::mt19937 d_random;
};

//! Adds a few blocks of any kind, and returns by how much they decimate.
double add_some_blocks(sketch& made, dice& roll, bool mixers)
{
    double decimation = 1;
    for (size_t count = 1 + roll.below(4); count > 0; --count) {
        const size_t before = made.end;
        const size_t kind = roll.below(6);
        if (kind == 0 && mixers) {
            made.add(role::ours, { before, made.add(role::stock, {}) });
        } else if (kind == 1) {
            made.then(role::stock); // A null sink beside the rest
            made.add(role::ours, { before });
        } else if (kind == 2) {
            made.fork_and_rejoin(0);
        } else if (kind == 3) {
            made.then(roll.below(2) == 0 ? role::ours : role::stock).decimation = 4;
            decimation *= 4;
        } else {
            made.then(role::ours);
        }
    }
    return decimation;
}

double rate_between(simulation& run, double from, double to)
{
    run.run_until(from);
    const double before = run.delivered();
    run.run_until(to);
    return (run.delivered() - before) / (to - from);
}

//! The rule: twice stock's delay plus 100 ms, at any time. And it keeps up.
void assert_live(const sketch& made, double rate, const std::string& name)
{
    simulation ours(made.blocks, false);
    simulation stock(made.blocks, true);
    const double reached = rate_between(ours, 5, 7);
    CPPUNIT_ASSERT_MESSAGE(name + " is slow: " + std::to_string(reached / rate),
                           reached > 0.9 * rate);
    stock.run_until(7);
    const double delay = ours.peak_backlog() / rate;
    const double stock_delay = stock.peak_backlog() / rate;
    CPPUNIT_ASSERT_MESSAGE(name + " holds " + std::to_string(delay) + " s, and stock " +
                               std::to_string(stock_delay),
                           delay <= 2 * stock_delay + 0.1);
}

} // namespace

class qa_pacer : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_pacer);
    CPPUNIT_TEST(shares_levels_and_loops);
    CPPUNIT_TEST(live_graphs_stay_prompt_through_any_disturbance);
    CPPUNIT_TEST(a_sound_card_outlasts_any_pause_that_it_would_in_stock);
    CPPUNIT_TEST(a_slow_branch_is_no_deadlock);
    CPPUNIT_TEST(a_wrong_rate_does_not_widen_a_window);
    CPPUNIT_TEST(free_graphs_reach_full_launches_whatever_those_cost);
    CPPUNIT_TEST(an_edge_between_two_of_ours_is_worth_a_launch_to_one_of_them);
    CPPUNIT_TEST(a_wide_graph_on_a_slow_device_keeps_up);
    CPPUNIT_TEST(small_launches_are_spaced_out);
    CPPUNIT_TEST(loops_move_however_far_apart_their_branches_are);
    CPPUNIT_TEST_SUITE_END();

    static unsigned seeds() { return full_size() ? 300 : 40; }

    void shares_levels_and_loops()
    {
        sketch made;
        made.then(role::stock).decimation = 5;
        made.then(role::stock);
        made.fork_and_rejoin(0);
        made.then(role::stock);
        const size_t fork = made.end;
        made.then(role::stock);
        made.add(role::stock, { made.end, fork }); // A loop of stock blocks is not ours to pace.
        made.then(role::stock);

        std::string found;
        const simulation run(made.blocks, false);
        for (const graph::edge& each : run.shape().edges) {
            found += std::to_string(each.level) + (each.on_loop ? "L" : each.paced ? "p" : "-");
            CPPUNIT_ASSERT_DOUBLES_EQUAL(each.writer == 0 ? 1 : 0.2, each.share, 1e-12);
        }
        CPPUNIT_ASSERT_EQUAL(std::string("0-1-2L3L4L5p6-7-8-"), found);
    }

    void live_graphs_stay_prompt_through_any_disturbance()
    {
        for (unsigned seed = 0; seed < seeds(); ++seed) {
            dice roll(seed);
            const double rate = roll.one_of({ 48e3, 250e3, 2e6, 10e6 });
            sketch made;
            made.launch_cost = roll.one_of({ 20e-6, 100e-6, 250e-6 });
            const size_t paced_by = roll.below(4); // The source, a throttle, a sound card, a sink
            if (paced_by == 0) {
                made.blocks[0].rate = rate;
                made.blocks[0].catches_up = roll.below(2) == 0;
            }
            if (roll.below(2) == 0) {
                made.blocks[0].stalls = roll.some_time();
            }
            made.then(role::ours);
            double decimation = add_some_blocks(made, roll, true);
            if (paced_by > 0 && roll.below(2) == 0) {
                made.then(role::stock).drops = roll.some_time();
            }
            if (paced_by == 1) {
                made.then(role::throttle).rate = rate / decimation;
                made.blocks.back().catches_up = true;
            }
            decimation *= add_some_blocks(made, roll, true);
            model_block& sink = made.then(paced_by == 2 ? role::hardware : role::stock);
            sink.rate = paced_by >= 2 ? rate / decimation : INFINITY;
            if (roll.below(2) == 0) {
                sink.stalls = roll.some_time();
            }
            if (rate / decimation >= 4000) { // Slower ones take longer than the test to fill.
                assert_live(made, rate, "seed " + std::to_string(seed));
            }
        }
    }

    //! Two rings hold 341 ms. Less delay would be less to play from while the source is away.
    void a_sound_card_outlasts_any_pause_that_it_would_in_stock()
    {
        sketch made;
        made.blocks[0].stalls = { 1, 1.33 };
        made.then(role::ours);
        made.then(role::hardware).rate = 48e3;
        simulation run(made.blocks, false);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(48e3, rate_between(run, 0.5, 1.5),
                                     2 * 48e3 * simulation::step);
    }

    void a_slow_branch_is_no_deadlock()
    {
        for (const bool throttled : { false, true }) {
            for (const size_t decimation : { 1, 10, 100 }) {
                sketch made;
                made.then(role::ours).decimation = decimation;
                model_block& slow = made.then(throttled ? role::throttle : role::stock);
                slow.rate = throttled ? 48e3 / double(decimation) : INFINITY;
                slow.stalls = { 1, 3.5 };
                made.then(role::stock).interpolation = decimation;
                made.add(role::ours, { made.end, 0 });
                made.then(role::stock).rate = 48e3;
                assert_live(made, 48e3, "decimation " + std::to_string(decimation));
            }
        }
    }

    //! A block between two of ours gives 400 items for each, and has declared one.
    void a_wrong_rate_does_not_widen_a_window()
    {
        graph shape;
        for (const role kind : { role::stock, role::ours, role::stock, role::ours, role::stock }) {
            if (const size_t node = shape.add_node(kind); node > 0) {
                shape.connect(shape.add_edge(node - 1, 8, 8191), node);
            }
        }
        shape.analyse();
        pacer subject(shape, std::vector<size_t>(4, 1 << 22));
        traffic seen{ {}, { 4, { 0, { 0 } } }, std::vector<double>(5), std::vector<bool>(5) };
        for (int millisecond = 0; millisecond < 1000; ++millisecond) {
            seen.now += std::chrono::milliseconds(1);
            for (size_t edge = 0; edge < 4; ++edge) {
                traffic::edge& counts = seen.edges[edge]; // Always full
                counts.queued[0] = subject.window(edge);
                counts.written = uint64_t(millisecond) * (edge < 2 ? 10 : 4000) + counts.queued[0];
            }
            subject.update(seen);
        }
        CPPUNIT_ASSERT_EQUAL(size_t{ 8191 }, subject.window(0));
        CPPUNIT_ASSERT(subject.window(3) > 40'000);
    }

    void free_graphs_reach_full_launches_whatever_those_cost()
    {
        for (unsigned seed = 0; seed < seeds() / 2; ++seed) {
            dice roll(seed);
            sketch made;
            made.launch_cost = roll.one_of({ 100e-6, 1e-3, 10e-3 });
            made.item_cost = roll.one_of({ 1e-9, 4e-9 });
            made.then(role::ours);
            add_some_blocks(made, roll, true);
            made.then(role::ours);
            made.then(role::stock);

            simulation run(made.blocks, false);
            double batch_time = 0;
            for (size_t node = 0; node < made.blocks.size(); ++node) {
                if (run.shape().ours(node)) {
                    batch_time += made.launch_cost +
                                  made.item_cost * simulation::batch * run.shape().share_of(node);
                }
            }
            const double share = rate_between(run, 3, 6) * batch_time / simulation::batch;
            CPPUNIT_ASSERT_MESSAGE("seed " + std::to_string(seed) + ": " + std::to_string(share),
                                   share > 0.75);
        }
    }

    void an_edge_between_two_of_ours_is_worth_a_launch_to_one_of_them()
    {
        dice roll(1);
        for (int trial = 0; trial < 10'000; ++trial) {
            const size_t window = simulation::stock_items + roll.below(1 << 22);
            const size_t capacity = 1 + roll.below(1 << 22);
            const size_t items = roll.below(window + 1);
            CPPUNIT_ASSERT(fair_share_from_ours(items, capacity, window) ||
                           fair_share(window - items, capacity, window, simulation::stock_items));
        }
    }

    //! One launch of every block takes 150 ms, which is more than the delay that the pace allows.
    void a_wide_graph_on_a_slow_device_keeps_up()
    {
        for (const role pace_setter : { role::throttle, role::stock }) {
            sketch made;
            made.launch_cost = 1.5e-3;
            made.then(pace_setter).rate = 2e6;
            made.then(role::ours).decimation = 50;
            const size_t split = made.end;
            for (int channel = 0; channel < 50; ++channel) {
                made.add(role::ours, { split });
                made.then(role::ours).decimation = 3;
                made.then(role::stock);
            }
            simulation run(made.blocks, false);
            CPPUNIT_ASSERT_DOUBLES_EQUAL(2e6, rate_between(run, 3, 8), 0.1e6);
            CPPUNIT_ASSERT(run.peak_backlog() < 2e6);
        }
    }

    void small_launches_are_spaced_out()
    {
        sketch made;
        made.blocks[0].rate = 20e6;
        made.then(role::ours);
        made.then(role::stock);
        simulation run(made.blocks, false);
        run.run_until(1);
        const uint64_t before = run.launches();
        CPPUNIT_ASSERT_DOUBLES_EQUAL(20e6, rate_between(run, 1, 2), 0.2e6);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(250, double(run.launches() - before), 20);
    }

    void loops_move_however_far_apart_their_branches_are()
    {
        for (unsigned seed = 0; seed < seeds() / 2; ++seed) {
            dice roll(seed);
            sketch made;
            add_some_blocks(made, roll, false);
            const size_t lag = 1 + roll.below(size_t(roll.one_of({ 8192, 100'000, 3'000'000 })));
            made.fork_and_rejoin(lag);
            made.then(role::stock);
            simulation run(made.blocks, false);
            CPPUNIT_ASSERT_MESSAGE("seed " + std::to_string(seed),
                                   rate_between(run, 1.5, 2) > 20e6);
        }
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_pacer);

} // namespace gr::cldsp::tests
