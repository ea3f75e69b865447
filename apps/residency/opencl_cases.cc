// SPDX-License-Identifier: GPL-3.0-or-later
//
// Two OpenCL queues that upload from one area of host memory crash Intel's NEO driver.
// This file needs only an OpenCL loader:
//
//     g++ -std=c++17 -O2 opencl_cases.cc -o opencl_cases -lOpenCL -pthread
//     MALLOC_PERTURB_=165 ./opencl_cases PATTERN[-CONTROL] [ROUNDS [PLATFORM:DEVICE [lockstep]]]
//
// Patterns. Each queue has its own context, and every write is non-blocking.
//   A   One write waits for an event while another takes an overlapping range.
//       Expected on Gen8 to Gen11: an abort in host_ptr_manager.cpp.
//   B   One write waits for an event while another takes the same range and finishes.
//       Expected before 22.20: a use after free in DrmAllocation::makeBOsResident.
//   C1  Four threads write the same two ranges in turn and read them back, ROUNDS times: B as a
//       race.
//   C2  The same with random ranges: A as a race.
//   D   In one context, a thread makes, maps and releases buffers while two write from areas of
//       their own. Expected from 21.44 to 23.21: a crash or a hang in the table of mapped buffers.
// Controls
//   shared    One context for all queues. Expected to fail all the same.
//   private   An area for each queue.
//   blocking  Blocking writes (C1 and C2 only). Expected to pass on an integrated GPU.
//   staged    memcpy to a CL_MEM_ALLOC_HOST_PTR buffer that is mapped once; write from there.
//   mapped    Map the target, memcpy, unmap.
//   locked    One mutex round writes, reads, maps and releases (D only).
// "lockstep" holds each thread between its write and its read until all have written.
//
// All three faults were seen in 20.44.18297 or 22.43.24595.41, over a stand-in for a Skylake GPU.
// Exit status: 0 passed, 1 wrong data, 2 could not run.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr size_t kib = 1024;
constexpr size_t area_bytes = 256 * kib;
constexpr size_t buffer_bytes = 128 * kib;
constexpr size_t write_bytes = 64 * kib;
constexpr unsigned racing_threads = 4;

// Other threads may be waiting for this one, so there is no unwinding.
[[noreturn]] void give_up(int status, const std::string& why)
{
    std::fprintf(stderr, "%s\n", why.c_str());
    std::_Exit(status);
}

void check(cl_int error, const char* call)
{
    if (error != CL_SUCCESS) {
        give_up(2, std::string(call) + " failed with error " + std::to_string(error));
    }
}

/// Calls an OpenCL function that returns a handle or a pointer.
template <typename Function, typename... Args>
auto obtain(const char* call, Function function, Args... args)
{
    cl_int error = CL_SUCCESS;
    const auto result = function(args..., &error);
    check(error, call);
    return result;
}
#define OBTAIN(function, ...) obtain(#function, function, __VA_ARGS__)
#define CALL(function, ...) check(function(__VA_ARGS__), #function)

cl_device_id find_device(const std::string& selector)
{
    constexpr cl_uint most = 64;
    std::array<cl_platform_id, most> platforms{};
    std::array<cl_device_id, most> devices{};
    CALL(clGetPlatformIDs, most, platforms.data(), nullptr);
    for (cl_uint p = 0; p < most && platforms.at(p) != nullptr; p++) {
        cl_uint count = 0;
        clGetDeviceIDs(platforms.at(p), CL_DEVICE_TYPE_ALL, most, devices.data(), &count);
        for (cl_uint d = 0; d < count; d++) {
            if (selector == std::to_string(p) + ":" + std::to_string(d)) {
                return devices.at(d);
            }
        }
    }
    give_up(2, "there is no device " + selector);
}

/// Stands for a GNU Radio ring. No two of its words are equal.
struct alignas(4096) area {
    std::array<uint32_t, area_bytes / sizeof(uint32_t)> words{};

    area() { std::iota(words.begin(), words.end(), 1U); }
    const char* at(size_t offset) const { return reinterpret_cast<const char*>(&words) + offset; }
};

/// Stands for a block: a queue and a buffer, and one way of filling the buffer from an area.
class uploader
{
public:
    uploader(cl_device_id device, std::string control, const uploader* first, bool own_area)
        : d_control(std::move(control)),
          d_area(first != nullptr && !own_area ? first->d_area : std::make_shared<area>())
    {
        if (first != nullptr && d_control == "shared") {
            d_context = first->d_context;
            CALL(clRetainContext, d_context);
        } else {
            d_context = OBTAIN(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
        }
        d_queue = OBTAIN(clCreateCommandQueue, d_context, device, 0);
        d_buffer = make_buffer(d_control == "mapped" ? CL_MEM_ALLOC_HOST_PTR : 0);
        if (d_control == "staged") {
            d_staging = make_buffer(CL_MEM_ALLOC_HOST_PTR);
            d_staged = map(d_staging, buffer_bytes);
        }
    }
    uploader(const uploader&) = delete;
    uploader& operator=(const uploader&) = delete;

    ~uploader()
    {
        if (d_staging != nullptr) {
            CALL(clEnqueueUnmapMemObject, d_queue, d_staging, d_staged, 0, nullptr, nullptr);
            finish();
            clReleaseMemObject(d_staging);
        }
        clReleaseMemObject(d_buffer);
        clReleaseCommandQueue(d_queue);
        clReleaseContext(d_context);
    }

    cl_event make_gate() const { return OBTAIN(clCreateUserEvent, d_context); }
    void finish() const { CALL(clFinish, d_queue); }

    /// Starts an upload, which waits for `gate` if there is one.
    void upload(size_t offset, size_t bytes, const cl_event* gate = nullptr)
    {
        d_source = d_area->at(offset);
        d_bytes = bytes;
        const cl_uint gates = gate != nullptr ? 1 : 0;
        if (d_control == "mapped") {
            void* window = std::memcpy(map(d_buffer, bytes), d_source, bytes);
            CALL(clEnqueueUnmapMemObject, d_queue, d_buffer, window, gates, gate, nullptr);
            return;
        }
        const void* from = d_staged != nullptr ? std::memcpy(d_staged, d_source, bytes) : d_source;
        const cl_bool blocking = d_control == "blocking" ? CL_TRUE : CL_FALSE;
        CALL(clEnqueueWriteBuffer, d_queue, d_buffer, blocking, 0, bytes, from, gates, gate,
             nullptr);
    }

    /// Changes the context's table of mapped buffers twice, each time within `guarded`.
    template <typename Guard>
    void map_and_release(const Guard& guarded) const
    {
        cl_mem buffer = OBTAIN(clCreateBuffer, d_context, CL_MEM_ALLOC_HOST_PTR, kib, nullptr);
        void* window = nullptr;
        guarded([&] { window = map(buffer, kib); });
        CALL(clEnqueueUnmapMemObject, d_queue, buffer, window, 0, nullptr, nullptr);
        finish();
        guarded([&] { clReleaseMemObject(buffer); });
    }

    /// Reads the last upload back into private memory and compares it.
    void verify()
    {
        std::memset(d_echo.data(), 0, d_bytes);
        CALL(clEnqueueReadBuffer, d_queue, d_buffer, CL_TRUE, 0, d_bytes, d_echo.data(), 0, nullptr,
             nullptr);
        if (std::memcmp(d_echo.data(), d_source, d_bytes) != 0) {
            give_up(1, "what was read back is not what was written");
        }
    }

private:
    cl_mem make_buffer(cl_mem_flags flags) const
    {
        return OBTAIN(clCreateBuffer, d_context, CL_MEM_READ_WRITE | flags, buffer_bytes, nullptr);
    }

    void* map(cl_mem buffer, size_t bytes) const
    {
        return OBTAIN(clEnqueueMapBuffer, d_queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                      bytes, 0, nullptr, nullptr);
    }

    std::string d_control;
    std::shared_ptr<const area> d_area;
    cl_context d_context = nullptr;
    cl_command_queue d_queue = nullptr;
    cl_mem d_buffer = nullptr;
    cl_mem d_staging = nullptr;
    void* d_staged = nullptr;
    const char* d_source = nullptr;
    size_t d_bytes = 0;
    std::vector<char> d_echo = std::vector<char>(buffer_bytes);
};

/// Patterns A and B.
void run_gated(cl_device_id device, const std::string& control, size_t second_offset)
{
    uploader first(device, control, nullptr, true);
    uploader second(device, control, &first, control == "private");
    cl_event gate = first.make_gate();

    first.upload(0, write_bytes, &gate);
    second.upload(second_offset, write_bytes); // A aborts here
    second.finish();                           // B frees the first write's wrapper here
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    first.finish();

    first.verify();
    second.verify();
    clReleaseEvent(gate);
}

class barrier
{
public:
    void arrive_and_wait()
    {
        std::unique_lock lock(d_mutex);
        const size_t full = (d_arrivals++ / racing_threads + 1) * racing_threads;
        d_changed.notify_all();
        d_changed.wait(lock, [&] { return d_arrivals >= full; });
    }

private:
    std::mutex d_mutex;
    std::condition_variable d_changed;
    size_t d_arrivals = 0;
};

/// Patterns C1 and C2.
void run_race(cl_device_id device, const std::string& control, bool scatter, size_t rounds,
              bool lockstep)
{
    std::array<std::unique_ptr<uploader>, racing_threads> uploaders;
    for (auto& each : uploaders) {
        each = std::make_unique<uploader>(device, control, uploaders.front().get(),
                                          control == "private");
    }

    barrier all_written;
    const auto race = [&](unsigned index) {
        std::minstd_rand random(index + 1);
        const auto between = [&](size_t least, size_t most) {
            return (least + random() % (most - least + 1)) / 8 * 8;
        };
        for (size_t round = 0; round < rounds; round++) {
            const size_t bytes = scatter ? between(16 * kib, write_bytes) : write_bytes;
            // If the bytes were those of the last round, a lost upload would pass.
            const size_t offset =
                scatter ? between(0, area_bytes - bytes) : round % 2 * buffer_bytes;
            uploaders.at(index)->upload(offset, bytes);
            if (lockstep) {
                all_written.arrive_and_wait();
            }
            uploaders.at(index)->verify();
        }
    };
    std::array<std::thread, racing_threads> threads;
    for (unsigned index = 0; index < racing_threads; index++) {
        threads.at(index) = std::thread(race, index);
    }
    for (std::thread& each : threads) {
        each.join();
    }
}

/// Pattern D.
void run_map_table_race(cl_device_id device, bool locked, size_t rounds)
{
    std::mutex table;
    const auto guarded = [&](const auto& call) {
        const auto lock = locked ? std::unique_lock(table) : std::unique_lock<std::mutex>();
        call();
    };
    const uploader mapper(device, "shared", nullptr, true);
    std::atomic<bool> mapping{ true };
    uploader first(device, "shared", &mapper, true);
    uploader second(device, "shared", &mapper, true);
    const auto write = [&](uploader& writer) {
        for (size_t round = 0; round == 0 || mapping; round++) {
            guarded([&] { writer.upload(round % 2 * buffer_bytes, kib); });
            guarded([&] { writer.verify(); });
        }
    };
    std::array writers{ std::thread(write, std::ref(first)), std::thread(write, std::ref(second)) };
    for (size_t round = 0; round < rounds; round++) {
        mapper.map_and_release(guarded);
    }
    mapping = false;
    for (std::thread& each : writers) {
        each.join();
    }
}

} // namespace

/// Returns if the case passes, and ends the process if not.
void run_opencl_case(const std::string& name, size_t rounds, const std::string& device,
                     bool lockstep)
{
    std::setvbuf(stdout, nullptr, _IONBF, 0); // Some drivers print why they abort.
    const size_t dash = name.find('-');
    const std::string pattern = name.substr(0, dash);
    const std::string control = dash == std::string::npos ? "" : name.substr(dash + 1);
    const bool known = control.empty() || control == "shared" || control == "private" ||
                       control == "staged" || control == "mapped";

    if ((pattern == "A" || pattern == "B") && known) {
        run_gated(find_device(device), control, pattern == "A" ? write_bytes / 2 : 0);
    } else if ((pattern == "C1" || pattern == "C2") && (known || control == "blocking")) {
        run_race(find_device(device), control, pattern == "C2", rounds, lockstep);
    } else if (name == "D" || name == "D-locked") {
        run_map_table_race(find_device(device), control == "locked", rounds);
    } else {
        give_up(2, "there is no case " + name);
    }
}

#ifndef OPENCL_CASES_WITHOUT_MAIN
int main(int argc, char** argv)
{
    const size_t rounds = argc > 2 ? std::strtoul(argv[2], nullptr, 10) : 100000;
    if (argc < 2 || rounds == 0) {
        give_up(
            2,
            "usage: opencl_cases A|B|C1|C2[-shared|-private|-blocking|-staged|-mapped]|D[-locked] "
            "[ROUNDS [PLATFORM:DEVICE [lockstep]]]");
    }
    run_opencl_case(argv[1], rounds, argc > 3 ? argv[3] : "0:0", argc > 4);
    std::puts("passed");
}
#endif
