// SPDX-License-Identifier: GPL-3.0-or-later
#include "graph/lifetimes.h"
#include "ops/elementwise/elementwise.h"
#include "ops/filters/fir.h"
#include "ops/reshaping/retiming.h"
#include "pipeline/pipeline.h"
#include "support.h"

#include <list>
#include <random>
#include <set>

namespace gr::cldsp::tests {

namespace {

//! A pipeline between arrays, with what each of its edges should carry, by the formula.
class array_pipeline
{
public:
    static constexpr size_t high_water = 400;

    array_pipeline(std::shared_ptr<opencl::context> context, opencl::strategy transfers,
                   unsigned seed)
        : d_context(std::move(context)), d_transfers(transfers), d_random(seed)
    {
    }

    size_t below(size_t count) { return d_random() % count; }

    size_t input(size_t length)
    {
        const std::vector<ops::complex> x = noise(length, unsigned(d_edges.size()) + 1);
        d_edges.emplace_back();
        d_streams.push_back({ { x.begin(), x.end() }, x });
        for (size_t i = 0; i < 3 && length > 0; ++i) {
            d_streams.back().tags.insert(below(length));
        }
        return d_edges.size() - 1;
    }

    size_t filter(size_t from, size_t length, size_t down)
    {
        ops::fir_design design;
        design.taps = noise(length);
        design.decimation = int64_t(down);
        design.method = ops::fir_design::direct_form;
        const stream& x = d_streams[from];
        stream y{ std::vector<wide>(x.expected.size() / down) };
        for (size_t i = 0; i < y.expected.size(); ++i) {
            for (size_t k = 0; k < length && k <= i * down; ++k) {
                y.expected[i] += wide(design.taps[k]) * x.expected[i * down - k];
            }
        }
        for (const size_t tag : x.tags) {
            y.tags.insert((tag + down / 2) / down);
        }
        return add<ops::fir>({ from }, y, design);
    }

    size_t shift(size_t from, int64_t later)
    {
        const stream& x = d_streams[from];
        stream y{ std::vector<wide>(size_t(std::max<int64_t>(later, 0))) };
        const auto skipped = std::min(std::max<int64_t>(-later, 0), int64_t(x.expected.size()));
        y.expected.insert(y.expected.end(), x.expected.begin() + skipped, x.expected.end());
        for (const size_t tag : x.tags) {
            if (int64_t(tag) + later >= 0) {
                y.tags.insert(tag + later);
            }
        }
        return add<ops::shifter>({ from }, y, sizeof(ops::complex), later, false);
    }

    size_t repeat(size_t from, size_t times)
    {
        stream y;
        for (const wide value : d_streams[from].expected) {
            y.expected.insert(y.expected.end(), times, value);
        }
        for (const size_t tag : d_streams[from].tags) {
            y.tags.insert(tag * times);
        }
        return add<ops::repeater>({ from }, y, sizeof(ops::complex), times);
    }

    //! Into vectors and back, which passes whole vectors alone.
    size_t regroup(size_t from, size_t count)
    {
        stream y{ d_streams[from].expected };
        y.expected.resize(y.expected.size() / count * count);
        for (const size_t tag : d_streams[from].tags) {
            y.tags.insert((tag + count / 2) / count * count);
        }
        const size_t vectors = add<ops::regroup>({ from }, {}, sizeof(ops::complex), count, false);
        return add<ops::regroup>({ vectors }, y, sizeof(ops::complex), count, true);
    }

    size_t sum(size_t first, size_t second)
    {
        stream y{ d_streams[first].expected, {}, d_streams[first].tags };
        y.expected.resize(std::min(y.expected.size(), d_streams[second].expected.size()));
        std::transform(y.expected.begin(), y.expected.end(), d_streams[second].expected.begin(),
                       y.expected.begin(), std::plus());
        y.tags.insert(d_streams[second].tags.begin(), d_streams[second].tags.end());
        const ops::formula what{ "add", ops::formula::fold, ops::type_of<ops::complex>,
                                 ops::type_of<ops::complex> };
        return add<ops::elementwise>({ first, second }, y, what, 1);
    }

    void watch(size_t edge) { d_edges[edge].to_host = true; }

    //! Offers input and room in random amounts until all members have ended.
    void run_and_check()
    {
        device_pipeline running(d_members, d_edges);
        std::vector<device_pipeline::offer> offers(d_edges.size());
        for (size_t edge = 0; edge < d_edges.size(); ++edge) {
            d_streams[edge].memory.resize(d_streams[edge].expected.size() + high_water);
            for (const size_t tag :
                 d_edges[edge].writer ? std::multiset<size_t>() : d_streams[edge].tags) {
                for (const device_pipeline::endpoint reader : d_edges[edge].readers) {
                    running.add_tag(reader, { tag, {} });
                }
            }
        }
        std::vector<std::multiset<size_t>> tags(d_edges.size());
        for (size_t ended = 0, idle = 0; ended < d_members.size() || running.in_flight() > 0;) {
            CPPUNIT_ASSERT_MESSAGE("the pipeline has stalled", ++idle < 1000);
            if (running.in_flight() > 0 && (!running.ready() || below(2) == 0)) {
                for (const auto& [edge, tag] : running.collect().tags) {
                    tags[edge].insert(tag.offset);
                }
                continue;
            }
            for (size_t edge = 0; edge < d_edges.size(); ++edge) {
                const size_t left = d_streams[edge].expected.size() - running.count(edge);
                const size_t items = d_edges[edge].writer ? below(150) : std::min(left, below(150));
                offers[edge] = { d_streams[edge].memory.data() + running.count(edge), items,
                                 !d_edges[edge].writer && items == left, high_water };
            }
            const device_pipeline::outlook next = running.plan(offers);
            ended += next.ended.size();
            if (next.moves) {
                running.submit(offers);
                idle = 0;
            }
        }

        for (size_t edge = 0; edge < d_edges.size(); ++edge) {
            if (stream& each = d_streams[edge]; d_edges[edge].to_host) {
                each.memory.resize(running.count(edge));
                assert_close(each.memory, each.expected);
                for (auto* found : { &tags[edge], &each.tags }) {
                    found->erase(found->lower_bound(each.expected.size()), found->end());
                }
                CPPUNIT_ASSERT(tags[edge] == each.tags);
            }
        }
    }

    size_t device_bytes()
    {
        const device_pipeline running(d_members, d_edges);
        size_t bytes = 0;
        for (const node& each : d_nodes) {
            bytes += each.stats().buffer_bytes;
        }
        return bytes;
    }

    size_t batch = 0; //!< 0 gives each member another.

private:
    struct stream {
        std::vector<wide> expected;
        std::vector<ops::complex> memory;
        std::multiset<size_t> tags;
    };

    struct plain_hooks : launch_hooks {
        explicit plain_hooks(const node& of) : ops(of) {}
        tag_rule tags() const override
        {
            return { tag_rule::all_to_all, ops.shape().variable_rate, ops.shape().interpolation,
                     ops.shape().decimation };
        }
        const node& ops;
    };

    template <class Op, class... Arguments>
    size_t add(const std::vector<size_t>& inputs, const stream& output,
               const Arguments&... arguments)
    {
        node& made = d_nodes.emplace_back(
            d_context, d_transfers,
            [&](const opencl::queue& queue) { return std::make_unique<Op>(queue, arguments...); },
            0);
        made.connect(inputs.size(), 1);
        for (size_t port = 0; port < inputs.size(); ++port) {
            d_edges[inputs[port]].readers.push_back({ d_members.size(), port });
        }
        d_edges.push_back(
            { device_pipeline::endpoint{ d_members.size(), 0 }, {}, false, high_water / 2 });
        d_members.push_back({ &made, &d_hooks.emplace_back(made),
                              made.shape().launch_of(batch > 0 ? batch : 1 + below(200)) });
        d_streams.push_back(output);
        return d_edges.size() - 1;
    }

    std::shared_ptr<opencl::context> d_context;
    opencl::strategy d_transfers;
    std::mt19937 d_random;
    std::list<node> d_nodes;
    std::list<plain_hooks> d_hooks;
    std::vector<device_pipeline::member> d_members;
    std::vector<device_pipeline::edge> d_edges;
    std::vector<stream> d_streams; //!< For each edge
};

std::shared_ptr<opencl::context> context_for_tests(std::optional<opencl::kernel_style> style,
                                                   bool shared)
{
    return std::make_shared<opencl::context>(test_queue().device(), style, shared);
}

} // namespace

class qa_pipeline : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_pipeline);
    CPPUNIT_TEST(random_graphs_give_the_formula_however_they_are_fed);
    CPPUNIT_TEST(a_long_chain_takes_the_memory_of_a_short_one);
    CPPUNIT_TEST(lifetimes_that_overlap_never_share_a_buffer);
    CPPUNIT_TEST_SUITE_END();

    //! Of the same rate as `from` in the end.
    static size_t branch(array_pipeline& made, size_t from)
    {
        switch (made.below(6)) {
        case 0:
            return made.filter(from, 1 + made.below(40), 1);
        case 1:
            return made.shift(from, int64_t(made.below(200)) - 100);
        case 2:
            return made.repeat(made.filter(from, 9, 3), 3);
        case 3:
            return made.regroup(from, 1 + made.below(70));
        case 4:
            return made.regroup(made.filter(made.repeat(from, 3), 5, 3), 8);
        default:
            return from;
        }
    }

    void random_graphs_give_the_formula_however_they_are_fed()
    {
        const auto own = context_for_tests({}, false);
        const auto shared = context_for_tests(opencl::kernel_style::gpu, true);
        for (unsigned seed = 0; seed < (full_size() ? 300 : small_size() ? 2 : 30); ++seed) {
            array_pipeline made(seed % 2 == 0 ? own : shared,
                                seed % 4 < 2 ? opencl::strategy::staged : opencl::strategy::mapped,
                                seed);
            size_t end = made.filter(made.input(seed % 7 == 6 ? made.below(3) : 700 + seed), 1, 1);
            if (seed % 3 == 0) { // A fork on the host, or a second input
                const size_t other = made.input(750);
                end = made.sum(end, seed % 2 == 0 ? other : made.sum(other, branch(made, other)));
            }
            for (size_t steps = 1 + made.below(3); steps > 0; --steps) {
                const size_t first = branch(made, end);
                end = made.below(2) == 0 ? first : made.sum(first, branch(made, end));
            }
            made.watch(end);
            made.run_and_check();
        }
    }

    void a_long_chain_takes_the_memory_of_a_short_one()
    {
        const auto bytes_of = [context = context_for_tests({}, true)](size_t length) {
            array_pipeline made(context, opencl::strategy::staged, 0);
            made.batch = 4096;
            size_t end = made.input(0);
            for (size_t i = 0; i < length; ++i) {
                end = made.shift(end, 0);
            }
            made.watch(end);
            return made.device_bytes();
        };
        CPPUNIT_ASSERT_EQUAL(bytes_of(3), bytes_of(16));
    }

    void lifetimes_that_overlap_never_share_a_buffer()
    {
        std::mt19937 random(1);
        std::vector<lifetime> uses;
        std::vector<size_t> alive(400);
        for (size_t first = 0; first < 300; first += random() % 2) {
            uses.push_back({ first, first + random() % 9, 1 + random() % 1000 });
            std::for_each(&alive[first], &alive[uses.back().last + 1],
                          [](size_t& count) { ++count; });
        }
        const std::vector<size_t> buffers = assign_buffers(uses);
        for (size_t a = 0; a < uses.size(); ++a) {
            for (size_t b = a + 1; b < uses.size(); ++b) {
                CPPUNIT_ASSERT(buffers[a] != buffers[b] || uses[a].last < uses[b].first);
            }
        }
        CPPUNIT_ASSERT_EQUAL(*std::max_element(alive.begin(), alive.end()),
                             *std::max_element(buffers.begin(), buffers.end()) + 1);
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_pipeline);

} // namespace gr::cldsp::tests
