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
    CPPUNIT_TEST(makes_many_copies_at_once);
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
                        copier.run({ { &memory, from, &memory, to, bytes } });
                        memory.load(actual.data(), size);
                        CPPUNIT_ASSERT(actual == expected);
                    }
                }
            }
        }
    }

    void makes_many_copies_at_once()
    {
        std::vector<uint8_t> start(size);
        std::generate(start.begin(), start.end(), [n = 0]() mutable { return n++ % 251; });
        const opencl::queue queue = test_queue(opencl::kernel_style::gpu);
        const opencl::buffer from(queue, start);
        ops::copier copier(queue);
        for (size_t count = 0; count <= 9; ++count) {
            const opencl::buffer to(queue, size);
            std::vector<uint8_t> expected(size);
            std::vector<ops::device_copy> copies;
            for (size_t i = 0; i < count; ++i) {
                copies.push_back({ &from, 4 * i, &to, 144 * i, 16 * i + (i == 2 ? 1 : 0) });
                std::copy_n(&start[4 * i], copies.back().bytes, &expected[144 * i]);
            }
            copier.run(copies);
            std::vector<uint8_t> actual(size);
            to.load(actual.data(), size);
            CPPUNIT_ASSERT(actual == expected);
        }
    }

    void refuses_to_pass_the_end()
    {
        const opencl::queue queue = test_queue(opencl::kernel_style::gpu);
        const opencl::buffer from(queue, size);
        const opencl::buffer to(queue, size);
        ops::copier copier(queue);
        CPPUNIT_ASSERT_THROW(copier.run({ { &from, size - 15, &to, 0, 16 } }), device_error);
        CPPUNIT_ASSERT_THROW(copier.run({ { &from, 0, &to, size - 15, 16 } }), device_error);
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_copier);

} // namespace gr::cldsp::tests
