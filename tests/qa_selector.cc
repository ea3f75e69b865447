// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/selector.h"
#include "opencl/transfer.h"
#include "support.h"

#include <gnuradio/cldsp/error.h>

#include <algorithm>

namespace gr::cldsp::tests {

using opencl::device_type;
using opencl::strategy;

class qa_selector : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_selector);
    CPPUNIT_TEST(best_device_wins_in_any_order);
    CPPUNIT_TEST(a_gpu_that_cannot_run_our_kernels_does_not_win);
    CPPUNIT_TEST(selectors);
    CPPUNIT_TEST(no_match_lists_the_devices);
    CPPUNIT_TEST(strategies);
    CPPUNIT_TEST_SUITE_END();

    static opencl::platform platform_with(const std::string& name, const std::string& device_name,
                                          device_type type, bool unified, cl_uint units)
    {
        opencl::device only;
        only.name = device_name;
        only.platform_name = name;
        only.type = type;
        only.unified_memory = unified;
        only.compute_units = units;
        return { nullptr, name, { only }, "" };
    }

    static std::vector<opencl::platform> machine()
    {
        std::vector<opencl::platform> all{
            { nullptr, "Clover", {}, "" },
            platform_with("rusticl", "llvmpipe", device_type::cpu, true, 256),
            platform_with("Portable Computing Language", "pthread-Intel Xeon", device_type::cpu,
                          true, 128),
            platform_with("Intel(R) OpenCL Graphics", "UHD 630", device_type::gpu, true, 24),
            platform_with("NVIDIA CUDA", "GeForce GT 1030", device_type::gpu, false, 3),
        };
        for (size_t i = 1; i < all.size(); ++i) {
            all[i].devices[0].platform_index = i;
        }
        return all;
    }

    void best_device_wins_in_any_order()
    {
        std::vector<opencl::platform> all = machine();
        const auto by_name = [](const auto& a, const auto& b) { return a.name < b.name; };
        std::sort(all.begin(), all.end(), by_name);
        do {
            CPPUNIT_ASSERT_EQUAL(std::string("4:0"), select_device("", all).selector());
            CPPUNIT_ASSERT_EQUAL(std::string("2:0"), select_device("cpu", all).selector());
        } while (std::next_permutation(all.begin(), all.end(), by_name));
    }

    void a_gpu_that_cannot_run_our_kernels_does_not_win()
    {
        std::vector<opencl::platform> all{
            platform_with("Clover", "Radeon", device_type::gpu, false, 36),
            platform_with("Portable Computing Language", "Ryzen", device_type::cpu, true, 4),
        };
        all[0].devices[0].opencl_version = "OpenCL 1.1 Mesa 22.3.6";
        CPPUNIT_ASSERT_EQUAL(std::string("Ryzen"), select_device("", all).name);
        all[0].devices[0].opencl_version = "OpenCL 1.2 ";
        CPPUNIT_ASSERT_EQUAL(std::string("Radeon"), select_device("", all).name);
    }

    void selectors()
    {
        const std::vector<opencl::platform> all = machine();
        for (const auto& [selector, expected] : { std::pair{ "GPU", "4:0" },
                                                  { " 3:0\r\n", "3:0" },
                                                  { "uhd", "3:0" },
                                                  { "INTEL", "3:0" },
                                                  { "Rusticl", "1:0" },
                                                  { "1030", "4:0" } }) {
            CPPUNIT_ASSERT_EQUAL(std::string(expected), select_device(selector, all).selector());
        }
    }

    void no_match_lists_the_devices()
    {
        for (const char* selector : { "accelerator", "0:0", "4:1", "radeon" }) {
            const auto message =
                message_of<device_error>([&] { select_device(selector, machine()); });
            assert_contains(message, selector);
            assert_contains(message, "3:0  UHD 630");
            assert_contains(message, "Clover has no device");
        }
    }

    void strategies()
    {
        const std::vector<opencl::platform> all = machine();
        const opencl::device& pocl = all[2].devices[0];
        const opencl::device& intel = all[3].devices[0];
        const opencl::device& nvidia = all[4].devices[0];
        const auto radeon =
            platform_with("AMD APP", "gfx1030", device_type::gpu, false, 40).devices[0];
        CPPUNIT_ASSERT(choose_strategy(pocl) == strategy::mapped);
        CPPUNIT_ASSERT(choose_strategy(intel) == strategy::mapped);
        CPPUNIT_ASSERT(choose_strategy(radeon) == strategy::staged);
        CPPUNIT_ASSERT(choose_strategy(nvidia) == strategy::direct);
        CPPUNIT_ASSERT(choose_strategy(nvidia, "Staged") == strategy::staged);
        CPPUNIT_ASSERT(choose_strategy(pocl, "direct") == strategy::direct);
        CPPUNIT_ASSERT(choose_strategy(intel, "direct") == strategy::mapped);
        CPPUNIT_ASSERT_THROW(choose_strategy(pocl, "fast"), std::invalid_argument);
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_selector);

} // namespace gr::cldsp::tests
