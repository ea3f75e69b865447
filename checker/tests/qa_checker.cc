// SPDX-License-Identifier: GPL-3.0-or-later
#include "../checker.h"

#include <CL/opencl.hpp>
#include <cppunit/extensions/HelperMacros.h>
#include <cppunit/ui/text/TestRunner.h>
#include <dlfcn.h>
#include <sys/mman.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <set>
#include <sstream>
#include <thread>

// Breaks each rule on a real driver under the layer, beside the nearest use that keeps it.

namespace {

template <typename Function>
Function* control(const char* name)
{
    const char* path = std::getenv("OPENCL_LAYERS");
    void* function = path ? dlsym(dlopen(path, RTLD_NOW), name) : nullptr;
    CPPUNIT_ASSERT_MESSAGE("OPENCL_LAYERS must name the checking layer", function);
    return reinterpret_cast<Function*>(function);
}
#define CONTROL(name) control<decltype(name)>(#name)

int set(const char* name, const char* value) { return CONTROL(cldsp_checker_set)(name, value); }
long long count(const char* name) { return CONTROL(cldsp_checker_count)(name); }

/// The rules broken since the last call, sorted.
std::string broken_rules()
{
    std::set<std::string> rules;
    std::istringstream lines(CONTROL(cldsp_checker_take_findings)());
    for (std::string line; std::getline(lines, line);) {
        rules.insert(line.substr(0, line.find(':')));
    }
    std::string result;
    for (const std::string& rule : rules) {
        result += (result.empty() ? "" : " ") + rule;
    }
    return result;
}
#define ASSERT_BROKEN(rules) CPPUNIT_ASSERT_EQUAL(std::string(rules), broken_rules())

constexpr size_t page = 4096;
constexpr size_t size = 8 * page;
alignas(page) std::array<char, size> heap;

cl::Device first_device()
{
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    for (const cl::Platform& platform : platforms) {
        std::vector<cl::Device> devices;
        if (platform.getDevices(CL_DEVICE_TYPE_ALL, &devices) == CL_SUCCESS && !devices.empty()) {
            return devices.front();
        }
    }
    CPPUNIT_FAIL("no OpenCL device");
    return {};
}

/// What a block owns.
struct owner {
    cl::Context context;
    cl::CommandQueue queue{ context };
    cl::Buffer buffer{ context, CL_MEM_READ_WRITE, size };
    cl::Buffer staging{ context, CL_MEM_ALLOC_HOST_PTR, size };

    owner() : owner(cl::Context(first_device())) {}
    explicit owner(cl::Context shared) : context(std::move(shared)) {}
    owner(const owner&) = delete;
    owner& operator=(const owner&) = delete;
    ~owner() { queue.finish(); }

    cl_int write(const void* from, size_t bytes, cl::Event* done = nullptr) const
    {
        return queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, bytes, from, nullptr, done);
    }
    char* map(size_t bytes = size, cl_map_flags flags = CL_MAP_WRITE) const
    {
        return static_cast<char*>(queue.enqueueMapBuffer(staging, CL_TRUE, flags, 0, bytes));
    }
    void unmap(void* pointer) const { queue.enqueueUnmapMemObject(staging, pointer); }
    cl::Kernel kernel() const
    {
        const cl::Program program(context, "kernel void k(global int* a) { a[0] = 1; }");
        CPPUNIT_ASSERT_EQUAL(CL_SUCCESS, program.build());
        return { program, "k" };
    }
    cl_int launch(const cl::Kernel& kernel) const
    {
        return queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1));
    }
};

} // namespace

class qa_checker : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_checker);
    CPPUNIT_TEST(two_queues_on_one_area);
    CPPUNIT_TEST(waiting_ends_a_wrapper);
    CPPUNIT_TEST(foreign_pointers);
    CPPUNIT_TEST(use_host_ptr_and_ignore);
    CPPUNIT_TEST(two_contexts_lock_one_area);
    CPPUNIT_TEST(map_table_race);
    CPPUNIT_TEST(mapped_buffers);
    CPPUNIT_TEST(out_of_bounds);
    CPPUNIT_TEST(in_flight_at_release);
    CPPUNIT_TEST(one_buffer_on_two_queues);
    CPPUNIT_TEST(live_objects);
    CPPUNIT_TEST(poses);
    CPPUNIT_TEST(error_and_lost_device);
    CPPUNIT_TEST(null_and_late_allocation);
    CPPUNIT_TEST(corrupt_read_back);
    CPPUNIT_TEST(bad_settings);
    CPPUNIT_TEST_SUITE_END();

public:
    void tearDown() override
    {
        for (const char* name : { "fault", "pose", "ignore" }) {
            set(name, "");
        }
        ASSERT_BROKEN("");
    }

private:
    void two_queues_on_one_area()
    {
        struct row {
            size_t first, first_size, second, second_size;
            const char* rules;
        };
        const owner a;
        const owner b;
        for (const row& r : std::initializer_list<row>{
                 { 0, 4 * page, 0, 4 * page, "wrapper-reuse" },
                 { 8, 4 * page, 8, 16, "wrapper-reuse" },
                 { 0, 4 * page, 0, 5 * page, "fragment-overlap" },
                 { 0, 4 * page, 2 * page, 4 * page, "fragment-overlap" },
                 { 2 * page, page, 0, 4 * page, "fragment-overlap" },
                 { 0, page + 8, page, 2 * page, "fragment-overlap" }, // Over a partial last page
                 { 0, 4 * page, page, 2 * page, "" },                 // Inside
                 { 0, 4 * page, 4 * page, 4 * page, "" },             // Side by side
                 { 0, page + 8, page + 8, 3 * page, "" },             // Share a partial page
             }) {
            a.write(&heap.at(r.first), r.first_size);
            b.write(&heap.at(r.second), r.second_size);
            a.queue.finish();
            b.queue.finish();
            ASSERT_BROKEN(r.rules);
        }
    }

    void waiting_ends_a_wrapper()
    {
        const owner a;
        const owner b;
        cl::Event later;
        a.write(heap.data(), page);
        a.write(heap.data(), 2 * page); // One thread and one queue
        a.queue.enqueueMarkerWithWaitList(nullptr, &later);
        a.write(&heap.at(4 * page), page);
        later.wait();
        b.write(heap.data(), page);
        ASSERT_BROKEN("");
        b.write(&heap.at(4 * page), page);
        ASSERT_BROKEN("wrapper-reuse");
    }

    void foreign_pointers()
    {
        const owner a;
        const owner b;
        char* staging = a.map();
        a.write(staging + 8, page);
        a.queue.finish();
        ASSERT_BROKEN("");
        b.write(staging, page);
        ASSERT_BROKEN("foreign-pointer");
        a.unmap(staging);
        ASSERT_BROKEN("in-flight");

        void* ring = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        a.queue.enqueueReadBuffer(a.buffer, CL_TRUE, 0, size, ring);
        munmap(ring, size);
        ASSERT_BROKEN("foreign-pointer");
    }

    void use_host_ptr_and_ignore()
    {
        const owner a;
        const auto wrap = [&] { return cl::Buffer(a.context, CL_MEM_USE_HOST_PTR, size, &heap); };
        wrap();
        ASSERT_BROKEN("use-host-ptr");
        set("ignore", "neo");
        wrap();
        a.write(heap.data(), size + 1);
        ASSERT_BROKEN("out-of-bounds");
    }

    void two_contexts_lock_one_area()
    {
        set("ignore", "neo");
        std::array<owner, 2> both;
        for (owner& each : both) {
            each.staging = cl::Buffer(each.context, CL_MEM_USE_HOST_PTR, size, heap.data());
            each.map();
        }
        both[1].write(heap.data(), size);
        both[0].unmap(heap.data());
        both[1].unmap(heap.data());
        ASSERT_BROKEN("");
    }

    void map_table_race()
    {
        const owner a;
        owner neighbour(a.context);
        const owner stranger;
        const owner warmed_up(a.context);
        warmed_up.unmap(warmed_up.map());
        warmed_up.queue.finish();

        // The reader cannot leave its call until the gate opens.
        cl::UserEvent gate(a.context);
        std::thread reader([&] {
            const std::vector<cl::Event> gates = { gate };
            a.queue.enqueueReadBuffer(a.buffer, CL_TRUE, 0, size, heap.data(), &gates);
        });
        while (count("commands") == 0) {
            std::this_thread::yield();
        }

        stranger.unmap(stranger.map());
        warmed_up.unmap(warmed_up.map());
        const std::string harmless = broken_rules();
        neighbour.unmap(neighbour.map());
        const std::string first_map = broken_rules();
        neighbour.buffer = cl::Buffer();
        const std::string release = broken_rules();
        gate.setStatus(CL_COMPLETE);
        reader.join();

        CPPUNIT_ASSERT_EQUAL(std::string(), harmless);
        CPPUNIT_ASSERT_EQUAL(std::string("map-table-race"), first_map);
        CPPUNIT_ASSERT_EQUAL(std::string("map-table-race"), release);
    }

    void mapped_buffers()
    {
        owner a;
        cl::Kernel kernel = a.kernel();
        kernel.setArg(0, a.staging);
        char* pointer = a.map(page, CL_MAP_READ);
        a.queue.enqueueCopyBuffer(a.staging, a.buffer, 0, 0, size);
        a.queue.enqueueFillBuffer(a.staging, 0, page, page);
        ASSERT_BROKEN("");
        a.queue.enqueueFillBuffer(a.staging, 0, 0, page);
        ASSERT_BROKEN("mapped-buffer");
        a.launch(kernel);
        ASSERT_BROKEN("mapped-buffer");
        a.unmap(pointer);
        a.launch(kernel);
        ASSERT_BROKEN("");
        a.map();
        a.staging = cl::Buffer();
        ASSERT_BROKEN("mapped-buffer");
    }

    void out_of_bounds()
    {
        owner a;
        const auto refused = [](cl_int error) {
            CPPUNIT_ASSERT(error != CL_SUCCESS);
            ASSERT_BROKEN("out-of-bounds");
        };
        const auto copy_rows = [&](size_t rows) {
            return a.queue.enqueueCopyBufferRect(a.buffer, a.staging, { 0, 0, 0 }, { 0, 0, 0 },
                                                 { 16, rows, 1 }, page, 0, 16, 0);
        };
        CPPUNIT_ASSERT_EQUAL(CL_SUCCESS, copy_rows(8));
        refused(copy_rows(9));
        refused(a.queue.enqueueReadBuffer(a.buffer, CL_TRUE, 1, size, heap.data()));
        refused(a.queue.enqueueCopyBuffer(a.buffer, a.staging, 0, 8, SIZE_MAX));
        char* pointer = a.map(page);
        refused(a.write(pointer + 8, page));
        a.unmap(pointer);

        cl::Kernel kernel = a.kernel();
        kernel.setArg(0, a.buffer);
        a.buffer = cl::Buffer();
        refused(a.launch(kernel));
    }

    void in_flight_at_release()
    {
        const owner a;
        cl::Event done;
        cl::CommandQueue(a.context).enqueueReadBuffer(a.buffer, CL_TRUE, 0, size, heap.data());
        ASSERT_BROKEN("");
        cl::CommandQueue(a.context).enqueueFillBuffer(a.buffer, 0, 0, size, nullptr, &done);
        done.wait();
        ASSERT_BROKEN("in-flight");
    }

    void one_buffer_on_two_queues()
    {
        const owner a;
        const owner b(a.context);
        cl::Kernel kernel = a.kernel();
        kernel.setArg(0, a.buffer);
        a.launch(kernel);
        b.queue.enqueueFillBuffer(b.buffer, 0, 0, size);
        a.queue.finish();
        b.launch(kernel);
        ASSERT_BROKEN("");

        std::vector<cl::Event> reached(1);
        b.queue.enqueueMarkerWithWaitList(nullptr, reached.data());
        b.queue.flush();
        a.queue.enqueueBarrierWithWaitList(&reached);
        a.launch(kernel);
        ASSERT_BROKEN("");
        b.queue.enqueueCopyBuffer(a.buffer, b.buffer, 0, 0, size);
        ASSERT_BROKEN("two-queues");
    }

    void live_objects()
    {
        const auto census = [] {
            std::string counts;
            for (const char* name :
                 { "contexts", "queues", "buffers", "programs", "kernels", "events", "commands" }) {
                counts += std::to_string(count(name));
            }
            return counts;
        };
        {
            const owner a;
            const cl::Kernel kernel = a.kernel();
            const std::vector<cl::Kernel> retained = { kernel, kernel };
            cl::Event done;
            a.write(heap.data(), size, &done);
            CPPUNIT_ASSERT_EQUAL(std::string("1120111"), census());
        }
        CPPUNIT_ASSERT_EQUAL(std::string("0000000"), census());
    }

    void poses()
    {
        const cl::Device device = first_device();
        const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
        set("pose", "intel");
        CPPUNIT_ASSERT_EQUAL(0x8086U, device.getInfo<CL_DEVICE_VENDOR_ID>());
        CPPUNIT_ASSERT(device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_GPU);
        CPPUNIT_ASSERT_EQUAL(size_t{ 0 }, platform.getInfo<CL_PLATFORM_NAME>().find("Intel"));
        cl_uint gpus = 0;
        clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 0, nullptr, &gpus);
        CPPUNIT_ASSERT(gpus > 0);
        CPPUNIT_ASSERT_EQUAL(CL_DEVICE_NOT_FOUND,
                             clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 0, nullptr, &gpus));
        set("pose", "nvidia");
        cl_bool unified = CL_TRUE;
        device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
        CPPUNIT_ASSERT(!unified);
    }

    void error_and_lost_device()
    {
        const owner a;
        const auto three_calls = [&] {
            const std::array errors = { a.write(heap.data(), 8), a.queue.flush(),
                                        a.queue.finish() };
            std::string outcome;
            for (const cl_int error : errors) {
                outcome += error == CL_SUCCESS ? '.' : 'x';
            }
            return outcome + CONTROL(cldsp_checker_struck)();
        };
        for (const auto& [fault, outcome] : { std::pair{ "error:2", ".x.clFlush" },
                                              { "error:1:clFinish", "..xclFinish" },
                                              { "error:4", "..." },
                                              { "lost:2", ".xxclFlush" },
                                              { "", "..." } }) {
            set("fault", fault);
            CPPUNIT_ASSERT_EQUAL(std::string(outcome), three_calls());
        }
    }

    void null_and_late_allocation()
    {
        owner a;
        cl_int error = CL_INVALID_VALUE;
        set("fault", "null:1");
        CPPUNIT_ASSERT(!cl::Buffer(a.context, CL_MEM_READ_WRITE, size, nullptr, &error)());
        CPPUNIT_ASSERT_EQUAL(CL_SUCCESS, error);

        cl::Event done;
        set("fault", "null:1");
        CPPUNIT_ASSERT_EQUAL(CL_SUCCESS, a.write(heap.data(), size, &done));
        CPPUNIT_ASSERT(!done());

        set("fault", "alloc:1");
        a.buffer = cl::Buffer(a.context, CL_MEM_READ_WRITE, size);
        CPPUNIT_ASSERT(a.buffer());
        CPPUNIT_ASSERT_EQUAL(CL_MEM_OBJECT_ALLOCATION_FAILURE, a.write(heap.data(), size));
    }

    void corrupt_read_back()
    {
        const owner a;
        const std::string sent = "sixteen letters.";
        const auto read_back = [&] {
            std::string received(sent.size(), ' ');
            a.queue.enqueueReadBuffer(a.staging, CL_FALSE, 0, sent.size(), received.data());
            a.queue.finish();
            return received;
        };
        a.queue.enqueueWriteBuffer(a.staging, CL_TRUE, 0, sent.size(), sent.data());
        set("fault", "corrupt:2");
        CPPUNIT_ASSERT(read_back() == sent);
        CPPUNIT_ASSERT(read_back() != sent);
        CPPUNIT_ASSERT(read_back() == sent);

        set("fault", "corrupt:1");
        char* pointer = a.map(sent.size(), CL_MAP_READ);
        CPPUNIT_ASSERT(std::string(pointer, sent.size()) != sent);
        a.unmap(pointer);
    }

    void bad_settings()
    {
        for (const char* fault : { "error", "error:0", "error:-1", "error:1x", "oops:1" }) {
            CPPUNIT_ASSERT_EQUAL(-1, set("fault", fault));
        }
        for (const char* name : { "pose", "ignore", "on_finding", "oops" }) {
            CPPUNIT_ASSERT_EQUAL(-1, set(name, "oops"));
        }
        CPPUNIT_ASSERT_EQUAL(-1LL, count("oops"));
    }
};

int main(int argc, char** argv)
{
    // Leaks are found at exit, so another process has to judge them.
    if (argc > 1 && std::strcmp(argv[1], "--leak-an-event") == 0) {
        const owner a;
        clCreateUserEvent(a.context(), nullptr);
        return 0;
    }
    CppUnit::TextUi::TestRunner runner;
    runner.addTest(qa_checker::suite());
    return runner.run() ? 0 : 1;
}
