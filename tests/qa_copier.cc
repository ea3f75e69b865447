// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/copier.h"
#include "support.h"

#include <gnuradio/cldsp/error.h>

#include <algorithm>

namespace gr::cldsp::tests {

class qa_copier : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_copier);
    CPPUNIT_TEST(copies_its_range_and_no_more_at_every_alignment);
    CPPUNIT_TEST(keeps_a_tail_while_it_appends);
    CPPUNIT_TEST(copies_every_port);
    CPPUNIT_TEST(refuses_to_pass_the_end);
    CPPUNIT_TEST_SUITE_END();

    static constexpr size_t size = 1400;

    void copies_its_range_and_no_more_at_every_alignment()
    {
        std::vector<uint8_t> start(size);
        std::generate(start.begin(), start.end(), [n = 0]() mutable { return n++ % 251; });
        for (const auto style : { opencl::kernel_style::gpu, opencl::kernel_style::cpu }) {
            const opencl::queue queue = test_queue(style);
            const opencl::buffer memory(queue, size);
            ops::copier copier(queue);
            for (const size_t from : { 0, 2, 4, 8 }) {
                for (const size_t to : { 704, 705, 708, 712 }) {
                    for (const size_t bytes : { 0, 1, 36, 40, 688 }) {
                        std::vector<uint8_t> expected = start;
                        std::copy_n(&start[from], bytes, &expected[to]);
                        std::vector<uint8_t> actual(size);
                        memory.store(start.data(), size);
                        copier.copy(memory, from, memory, to, bytes);
                        memory.load(actual.data(), size);
                        CPPUNIT_ASSERT(actual == expected);
                    }
                }
            }
        }
    }

    //! Runs `action` on a buffer of known bytes, and `model` on a copy of them.
    template <class Action, class Model>
    static void compare(const Action& action, const Model& model)
    {
        std::vector<uint8_t> start(size);
        std::generate(start.begin(), start.end(), [n = 0]() mutable { return n++ % 251; });
        std::vector<uint8_t> expected = start;
        model(start, expected);
        for (const auto style : { opencl::kernel_style::gpu, opencl::kernel_style::cpu }) {
            const opencl::queue queue = test_queue(style);
            const opencl::buffer from(queue, start);
            const opencl::buffer to(queue, start);
            ops::copier copier(queue);
            action(copier, from, to);
            std::vector<uint8_t> actual(size);
            to.load(actual.data(), size);
            CPPUNIT_ASSERT(actual == expected);
        }
    }

    void keeps_a_tail_while_it_appends()
    {
        for (const size_t kept_at : { 24, 33, 600 }) {
            for (const size_t bytes : { 8, 800 }) {
                compare([&](auto& copier, auto& from,
                            auto& to) { copier.keep_and_append(to, kept_at, 24, from, 80, bytes); },
                        [&](auto& start, auto& expected) {
                            std::copy_n(&start[kept_at], 24, &expected[0]);
                            std::copy_n(&start[80], bytes, &expected[24]);
                        });
            }
        }
    }

    void copies_every_port()
    {
        compare(
            [](auto& copier, auto& from, auto& to) {
                copier.copy({ &from, 4, 3, 100 }, 7, { &to, 4, 3, 112 }, 2, 90);
            },
            [](auto& start, auto& expected) {
                for (size_t port = 0; port < 3; ++port) {
                    std::copy_n(&start[4 * (100 * port + 7)], 360, &expected[4 * (112 * port + 2)]);
                }
            });
    }

    void refuses_to_pass_the_end()
    {
        const opencl::queue queue = test_queue(opencl::kernel_style::gpu);
        const opencl::buffer from(queue, size);
        const opencl::buffer to(queue, size);
        ops::copier copier(queue);
        CPPUNIT_ASSERT_THROW(copier.copy(from, size - 15, to, 0, 16), device_error);
        CPPUNIT_ASSERT_THROW(copier.copy(from, 0, to, size - 15, 16), device_error);
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_copier);

} // namespace gr::cldsp::tests
