// SPDX-License-Identifier: GPL-3.0-or-later
#include "graph/minimum_cut.h"
#include "support.h"

#include <bitset>
#include <cmath>
#include <random>

namespace gr::cldsp::tests {

class qa_minimum_cut : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_minimum_cut);
    CPPUNIT_TEST(no_split_of_a_random_graph_is_cheaper);
    CPPUNIT_TEST_SUITE_END();

    static constexpr size_t vertices = 8;
    using split = std::bitset<vertices>;

    void no_split_of_a_random_graph_is_cheaper()
    {
        std::mt19937 random(1);
        const auto any_price = [&] { return double(random() % 10); };
        for (int trial = 0; trial < 200; ++trial) {
            minimum_cut network(vertices);
            std::vector<std::function<double(split)>> terms;
            for (size_t vertex = 0; vertex < vertices; ++vertex) {
                const double in = random() % 8 == 0 ? INFINITY : any_price();
                const double out = std::isfinite(in) && random() % 8 == 0 ? INFINITY : any_price();
                network.price_vertex(vertex, in, out);
                terms.emplace_back([=](split inside) { return inside[vertex] ? in : out; });

                const std::vector<size_t> to{ random() % vertices, random() % vertices };
                const double outwards = any_price();
                const double inwards = any_price();
                network.price_crossing(vertex, to, outwards, inwards);
                terms.emplace_back([=](split inside) {
                    const bool crosses =
                        inside[to[0]] != inside[vertex] || inside[to[1]] != inside[vertex];
                    return !crosses ? 0 : inside[vertex] ? outwards : inwards;
                });
            }
            const auto price_of = [&](split inside) {
                double sum = 0;
                for (const auto& term : terms) {
                    sum += term(inside);
                }
                return sum;
            };
            double least = INFINITY;
            for (unsigned bits = 0; bits < 1U << vertices; ++bits) {
                least = std::min(least, price_of(bits));
            }
            split found;
            for (size_t vertex = 0; vertex < vertices; ++vertex) {
                found[vertex] = network.inside()[vertex];
            }
            CPPUNIT_ASSERT_EQUAL(least, price_of(found));
        }
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_minimum_cut);

} // namespace gr::cldsp::tests
