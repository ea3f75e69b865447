// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/kernel.h"
#include "opencl/thread_pool.h"
#include "opencl/transfer.h"
#include "support.h"

#include <gnuradio/cldsp/error.h>

#include <algorithm>
#include <list>
#include <numeric>

namespace gr::cldsp::tests {

class qa_opencl : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_opencl);
    CPPUNIT_TEST(new_buffers_are_zero);
    CPPUNIT_TEST(finish_waits_for_what_was_flushed);
    CPPUNIT_TEST(sizes_past_the_limits_are_refused);
    CPPUNIT_TEST(commands_past_the_end_are_refused);
    CPPUNIT_TEST(programs_are_cached_by_source_and_options);
    CPPUNIT_TEST(build_errors_hold_the_log);
    CPPUNIT_TEST(pocl_is_known_under_other_names);
    CPPUNIT_TEST(many_queues_may_launch_one_kernel_ever_wider);
    CPPUNIT_TEST(private_strategies_move_every_piece);
    CPPUNIT_TEST(threads_share_the_copies_of_many_small_pieces);
    CPPUNIT_TEST(a_thread_pool_copies_exactly);
    CPPUNIT_TEST_SUITE_END();

    static constexpr const char* counting =
        "kernel void count(global uint* out, uint n) {"
        "  if (get_global_id(0) < n) out[get_global_id(0)] = 7; }";

    void new_buffers_are_zero()
    {
        const opencl::queue queue = test_queue();
        for (const size_t size : { 1, 37, 4099 }) {
            std::vector<char> contents(size, 1);
            opencl::buffer(queue, size).load(contents.data(), size);
            CPPUNIT_ASSERT(contents == std::vector<char>(size, 0));
        }
    }

    void finish_waits_for_what_was_flushed()
    {
        const opencl::queue queue = test_queue();
        std::vector<char> contents(size_t{ 16 } << 20, 1);
        const opencl::buffer zeros(queue, contents.size());
        cl::Event done;
        queue.read(zeros, 0, contents.data(), contents.size(), &done);
        queue.flush();
        queue.finish();
        const cl_int state = done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
        queue.wait(done);
        CPPUNIT_ASSERT_EQUAL(CL_COMPLETE, state);
    }

    void sizes_past_the_limits_are_refused()
    {
        const opencl::queue queue = test_queue();
        for (const size_t size : { size_t{ 0 }, opencl::buffer::size_limit(queue.device()) + 1 }) {
            const auto message =
                message_of<device_error>([&] { return opencl::buffer(queue, size); });
            assert_contains(message, std::to_string(size) + " bytes");
            assert_contains(message, queue.device().name);
        }
    }

    void commands_past_the_end_are_refused()
    {
        const opencl::queue queue = test_queue();
        const opencl::buffer memory(queue, 16);
        std::vector<cl_uint> host(5);
        CPPUNIT_ASSERT_THROW(memory.store(host.data(), 17), device_error);
        CPPUNIT_ASSERT_THROW(memory.load(host.data(), 2, size_t(-1)), device_error);
        CPPUNIT_ASSERT_THROW(queue.copy(memory, 0, memory, 12, 8), device_error);
        CPPUNIT_ASSERT_THROW(queue.zero(memory, 16, 1), device_error);
        CPPUNIT_ASSERT_THROW(queue.map(memory, CL_MAP_READ, 8, 9), device_error);

        opencl::kernel count(queue, counting, {}, "count");
        CPPUNIT_ASSERT_THROW(count.launch(5, { opencl::reach<cl_uint>(memory, 5), 5U }),
                             device_error);
        count.launch(3, { opencl::reach<cl_uint>(memory, 3), 3U });
        memory.load(host.data(), 16);
        CPPUNIT_ASSERT((host == std::vector<cl_uint>{ 7, 7, 7, 0, 0 }));
    }

    void programs_are_cached_by_source_and_options()
    {
        const opencl::queue queue = test_queue();
        cl_program first = queue.context().program(counting, "")();
        CPPUNIT_ASSERT(queue.context().program(counting, "")() == first);
        CPPUNIT_ASSERT(queue.context().program(counting, "-DOTHER")() != first);
    }

    void build_errors_hold_the_log()
    {
        const opencl::queue queue = test_queue();
        const auto message = message_of<build_error>(
            [&] { queue.context().program("kernel void k() { no_such_name; }", ""); });
        assert_contains(message, "CL_BUILD_PROGRAM_FAILURE");
        assert_contains(message, "no_such_name");
        assert_contains(message, queue.device().name);
    }

    void pocl_is_known_under_other_names()
    {
        opencl::device posed;
        posed.platform_name = "Intel(R) OpenCL HD Graphics";
        posed.opencl_version = "OpenCL 3.0 NEO";
        CPPUNIT_ASSERT(!posed.runs_on_pocl());
        for (const char* version : { "OpenCL 3.0 PoCL HSTR: cpu", "OpenCL 1.2 pocl HSTR: cpu" }) {
            posed.opencl_version = version;
            CPPUNIT_ASSERT(posed.runs_on_pocl());
        }
    }

    //! PoCL aborts unless queue::launch() keeps them apart. It takes three or more in flight.
    void many_queues_may_launch_one_kernel_ever_wider()
    {
        const char* const source = "kernel void sum(global uint* out, uint n) {"
                                   "  volatile uint total = 0;"
                                   "  if (get_global_id(0) > 0) return;"
                                   "  for (uint i = 0; i < n; ++i) total += 3;"
                                   "  out[0] += total; }";
        const opencl::queue first = test_queue();
        const cl_uint steps = first.device().runs_on_pocl() ? 6000000 : 6; // Emulators are slow.
        const cl_uint rounds = 20;
        std::list<opencl::queue> queues;
        std::vector<opencl::buffer> totals;
        std::vector<opencl::kernel> kernels;
        while (queues.size() < 8) {
            const auto& queue = queues.emplace_back(first.context().shared_from_this());
            totals.emplace_back(queue, sizeof(cl_uint));
            kernels.emplace_back(queue, source, opencl::defines(), "sum");
        }
        size_t groups = 0;
        for (cl_uint round = 1; round <= rounds; ++round) {
            for (size_t i = 0; i < kernels.size(); ++i) {
                kernels[i].launch_groups(++groups, 1, 1,
                                         { opencl::reach<cl_uint>(totals[i], 1), steps });
            }
            for (const opencl::buffer& each : totals) {
                cl_uint total = 0;
                each.load(&total, sizeof(total));
                CPPUNIT_ASSERT_EQUAL(3 * steps * round, total);
            }
        }
    }

    void private_strategies_move_every_piece()
    {
        const opencl::queue queue = test_queue();
        const size_t size = (size_t{ 5 } << 20) + 3; // Staged transfers cut this into chunks.
        std::vector<uint8_t> sent(size);
        std::generate(sent.begin(), sent.end(), [i = 0]() mutable { return ++i % 251; });
        for (const auto kind : { opencl::strategy::staged, opencl::strategy::mapped }) {
            const auto transfer = make_transfer(queue, kind);
            transfer->reserve(size, size);
            const opencl::buffer memory(queue, size + 100, transfer->buffer_placement());
            const auto pieces = [&](std::vector<uint8_t>& host) {
                return std::vector<opencl::piece>{ { host.data(), &memory, 1, 37 },
                                                   { &host[37], &memory, 100, size - 37 } };
            };
            std::vector<uint8_t> received(size);
            transfer->upload(pieces(sent), nullptr);
            transfer->start_download(pieces(received), nullptr);
            transfer->finish_download();
            CPPUNIT_ASSERT(received == sent);

            std::vector<uint8_t> gap(62, 1);
            memory.load(gap.data(), gap.size(), 38);
            CPPUNIT_ASSERT(gap == std::vector<uint8_t>(62, 0));
        }
    }

    void threads_share_the_copies_of_many_small_pieces()
    {
        const opencl::queue queue = test_queue();
        constexpr size_t count = 150;
        constexpr size_t length = 30'011;
        std::vector<uint8_t> sent(count * length);
        std::generate(sent.begin(), sent.end(), [i = 0]() mutable { return ++i % 251; });
        const auto transfer = make_transfer(queue, opencl::strategy::staged);
        transfer->reserve(sent.size(), sent.size());
        const opencl::buffer memory(queue, sent.size());
        const auto reversed = [&](std::vector<uint8_t>& host) {
            std::vector<opencl::piece> pieces;
            for (size_t i = 0; i < count; ++i) {
                pieces.push_back({ &host[(count - 1 - i) * length], &memory, i * length, length });
            }
            return pieces;
        };
        std::vector<uint8_t> received(sent.size());
        transfer->upload(reversed(sent), nullptr);
        transfer->start_download(reversed(received), nullptr);
        transfer->finish_download();
        CPPUNIT_ASSERT(received == sent);
    }

    void a_thread_pool_copies_exactly()
    {
        opencl::thread_pool pool(3, 128 << 10);
        std::vector<char> from(5'000'000);
        std::generate(from.begin(), from.end(),
                      [n = 0]() mutable { return static_cast<char>(n++ % 127 + 1); });
        // The last size ends in a slice that is shorter than the way to the next cache line.
        for (const size_t bytes : { 0, 37, 4'000'037, 1 << 20, (1 << 20) + 1 }) {
            for (const size_t offset : { 0, 1, 16, 32, 48, 63 }) {
                std::vector<char> expected(bytes + 128);
                std::copy_n(from.data() + 3, bytes, expected.data() + offset);
                for (const auto where : { opencl::landing::cache, opencl::landing::memory }) {
                    std::vector<char> to(expected.size());
                    opencl::copy_together(pool, to.data() + offset, from.data() + 3, bytes, where);
                    CPPUNIT_ASSERT(to == expected);
                }
            }
        }
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_opencl);
CPPUNIT_TEST_SUITE_NAMED_REGISTRATION(qa_opencl, "opencl");

} // namespace gr::cldsp::tests
