// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/arrays/alignment_watchdog.h"

#include <cppunit/extensions/HelperMacros.h>

namespace gr::cldsp::tests {

class qa_alignment_watchdog : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_alignment_watchdog);
    CPPUNIT_TEST(an_input_without_numbers_gets_ten_seconds);
    CPPUNIT_TEST(an_input_that_is_catching_up_is_waited_for);
    CPPUNIT_TEST(a_pause_counts_as_one_second);
    CPPUNIT_TEST_SUITE_END();

    //! When the watchdog gives up on an input that drops 1000 items at each step, or -1.
    static int seconds_until_hopeless(std::optional<uint64_t> behind, int step_seconds = 1)
    {
        alignment_watchdog watchdog;
        for (int step = 0; !behind || *behind > 0; ++step) {
            behind = behind ? std::optional(*behind - 1000) : behind;
            const std::chrono::seconds now(step * step_seconds);
            if (watchdog.is_hopeless(1000, behind, alignment_watchdog::clock::time_point(now))) {
                return step * step_seconds;
            }
        }
        return -1;
    }

    void an_input_without_numbers_gets_ten_seconds()
    {
        CPPUNIT_ASSERT_EQUAL(10, seconds_until_hopeless({}));
    }

    void an_input_that_is_catching_up_is_waited_for()
    {
        CPPUNIT_ASSERT_EQUAL(-1, seconds_until_hopeless(500'000));
        CPPUNIT_ASSERT_EQUAL(10, seconds_until_hopeless(800'000));
    }

    void a_pause_counts_as_one_second()
    {
        CPPUNIT_ASSERT_EQUAL(600, seconds_until_hopeless({}, 60));
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_alignment_watchdog);

} // namespace gr::cldsp::tests
