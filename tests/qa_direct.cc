// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/transfer.h"
#include "support.h"

namespace gr::cldsp::tests {

//! A registry of its own, since these break the rules that the other suites are checked against.
class qa_direct : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_direct);
    CPPUNIT_TEST(ring_stays_locked_in_every_context_until_its_last_user_ends);
    CPPUNIT_TEST_SUITE_END();

    void ring_stays_locked_in_every_context_until_its_last_user_ends()
    {
        std::vector<char> ring(2 * 4096, 7);
        const opencl::queue reader_queue = test_queue();
        const auto reader = make_transfer(reader_queue, opencl::strategy::direct);
        reader->attach({ { ring.data(), ring.size() / 2 } });

        std::weak_ptr<opencl::context> writer_context; // Only its lock can keep this alive.
        {
            const opencl::queue writer_queue = test_queue();
            writer_context = writer_queue.context().weak_from_this();
            make_transfer(writer_queue, opencl::strategy::direct)
                ->attach({ { ring.data(), ring.size() / 2 } });
        }
        CPPUNIT_ASSERT(!writer_context.expired());
        reader->attach({});
        CPPUNIT_ASSERT(writer_context.expired());
        CPPUNIT_ASSERT(ring == std::vector<char>(2 * 4096, 7));
    }
};

CPPUNIT_TEST_SUITE_NAMED_REGISTRATION(qa_direct, "direct");

} // namespace gr::cldsp::tests
