// SPDX-License-Identifier: GPL-3.0-or-later
#include "driver/pacing.h"

#include <cppunit/extensions/HelperMacros.h>

namespace gr::cldsp::tests {

using namespace std::chrono_literals;

//! These run on a made-up clock.
class qa_pacing : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_pacing);
    CPPUNIT_TEST(allowance_follows_the_rate);
    CPPUNIT_TEST(only_a_starved_fork_widens_a_full_edge);
    CPPUNIT_TEST(steady_trickle_is_gathered);
    CPPUNIT_TEST(closed_loop_is_hardly_delayed);
    CPPUNIT_TEST_SUITE_END();

    const pacing_clock::time_point d_start = pacing_clock::time_point() + 1h;

    void allowance_follows_the_rate()
    {
        backlog_limit limit(d_start);
        auto now = d_start;
        uint64_t total = 0;
        for (const uint64_t per_millisecond : { 48, 2'000'000, 48 }) {
            size_t allowance = 0;
            for (int i = 0; i < 600; ++i) {
                total += per_millisecond;
                allowance = limit.update(now += 1ms, { total, total, false }, 1);
            }
            CPPUNIT_ASSERT_EQUAL(size_t(50 * per_millisecond), allowance);
        }
    }

    void only_a_starved_fork_widens_a_full_edge()
    {
        for (const bool starved : { false, true }) {
            backlog_limit limit(d_start);
            size_t allowed = 1000;
            for (auto now = d_start; now < d_start + 700ms; now += 1ms) {
                allowed = limit.update(now, { allowed, 0, starved }, 1000);
            }
            CPPUNIT_ASSERT_EQUAL(size_t(starved ? 8000 : 1000), allowed);
        }
    }

    //! Launches in a second, looking every 0.1 ms. `arrivals` says whether items came meanwhile.
    template <class Arrivals>
    int launches(const Arrivals& arrivals) const
    {
        gatherer pace;
        size_t queued = 0;
        int count = 0;
        for (auto now = d_start; now < d_start + 1s; now += 100us) {
            queued += arrivals(queued);
            if (pace.patience(now, queued).count() == 0) {
                pace.launched(now);
                queued = 0;
                ++count;
            }
        }
        return count;
    }

    void steady_trickle_is_gathered()
    {
        CPPUNIT_ASSERT_EQUAL(250, launches([](size_t) { return 2000; }));
    }

    void closed_loop_is_hardly_delayed()
    {
        // Nothing more comes until the block has moved, so every wait is wasted.
        CPPUNIT_ASSERT(launches([](size_t queued) { return queued == 0 ? 8191 : 0; }) > 9600);
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_pacing);

} // namespace gr::cldsp::tests
