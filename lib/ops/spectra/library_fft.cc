// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/spectra/library_fft.h"

#include "opencl/status.h"

#include <algorithm>
#include <cinttypes>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>
#include <memory.h>
#include <set>

// VkFFT is a header of C that prints its errors, leaks on its error paths and does not check
// handles. So its allocations and OpenCL calls are redirected to a `host`, which owns whatever it
// makes, gives it validated buffers and cached programs, and throws on any failure.

namespace gr::cldsp::ops {

namespace {

class host
{
public:
    explicit host(const opencl::queue& owner) : d_queue(owner) {}
    host(const host&) = delete;
    host& operator=(const host&) = delete;

    ~host()
    {
        d_queue.drain();
        std::for_each(d_memory.begin(), d_memory.end(), std::free);
    }

    //! The host of the plan that this thread is making or running.
    static thread_local host* current;

    const opencl::queue& queue() const { return d_queue; }

    void* allocate(size_t bytes)
    {
        void* const memory = std::calloc(std::max<size_t>(bytes, 1), 1);
        if (memory == nullptr) {
            throw std::bad_alloc();
        }
        d_memory.insert(memory);
        return memory;
    }

    void release(void* memory)
    {
        d_memory.erase(memory);
        std::free(memory);
    }

    cl_mem make_buffer(size_t bytes, const void* contents, cl_int* status)
    {
        const opencl::buffer& made = d_buffers.emplace_back(d_queue, bytes);
        if (contents != nullptr) {
            made.store(contents, bytes);
        }
        *status = CL_SUCCESS;
        return made.handle()();
    }

    cl_int store(cl_mem handle, const void* contents, size_t bytes, size_t offset) const
    {
        for (const opencl::buffer& each : d_buffers) {
            if (each.handle()() == handle) {
                each.store(contents, bytes, offset);
                return CL_SUCCESS;
            }
        }
        return CL_INVALID_MEM_OBJECT;
    }

    cl_int release_buffer(cl_mem handle)
    {
        d_buffers.remove_if([&](const opencl::buffer& each) { return each.handle()() == handle; });
        return CL_SUCCESS;
    }

    //! The context's cache keeps the program alive.
    cl_program make_program(const char* source, cl_int* status) const
    {
        *status = CL_SUCCESS;
        // VkFFT calls fma() only for speed, and some drivers emulate it in software.
        const std::string prefix = d_queue.device().has_fma ? "" : "#undef fma\n#define fma mad\n";
        return d_queue.program(prefix + source, "")();
    }

    cl_kernel make_kernel(cl_program program, const char* name, cl_int* status)
    {
        const cl::Kernel& made = d_kernels.emplace_back(clCreateKernel(program, name, status));
        d_queue.check_handle(made(), *status, "clCreateKernel");
        return made();
    }

    cl_int launch(cl_kernel kernel, cl_uint dimensions, const size_t* global, const size_t* local)
    {
        d_queue.launch(kernel, d_widest[kernel], dimensions, global, local);
        return CL_SUCCESS;
    }

    cl_command_queue lend_queue(cl_int* status) const
    {
        *status = CL_SUCCESS;
        return d_queue.handle()();
    }

    /*!
     * VkFFT fills whatever local memory and group size it is offered. A CPU driver offers a
     * megabyte and 4096 work-items, then keeps all their variables on one thread's stack, which
     * overflows. So a CPU shows the limits of a small GPU.
     */
    cl_int describe_device(cl_device_info what, size_t bytes, void* value) const
    {
        const opencl::device& target = d_queue.device();
        checked(clGetDeviceInfo(target.id, what, bytes, value, nullptr), "clGetDeviceInfo");
        if (target.type != opencl::device_type::cpu) {
            return CL_SUCCESS;
        }
        if (what == CL_DEVICE_LOCAL_MEM_SIZE) {
            *static_cast<cl_ulong*>(value) = std::min<cl_ulong>(target.local_memory, 32 << 10);
        } else if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE || what == CL_DEVICE_MAX_WORK_ITEM_SIZES) {
            const size_t count = what == CL_DEVICE_MAX_WORK_GROUP_SIZE ? 1 : bytes / sizeof(size_t);
            std::for_each_n(static_cast<size_t*>(value), count,
                            [](size_t& size) { size = std::min<size_t>(size, 1024); });
        }
        return CL_SUCCESS;
    }

    cl_int checked(cl_int status, const char* call) const
    {
        d_queue.check(status, call);
        return status;
    }

private:
    const opencl::queue& d_queue;
    std::set<void*> d_memory;
    std::list<opencl::buffer> d_buffers;
    std::list<cl::Kernel> d_kernels;
    std::map<cl_kernel, opencl::widest_launch> d_widest;
};

thread_local host* host::current = nullptr;

/*!
 * VkFFT prints numbers into its kernels, so it needs a decimal point. Its own remedy changes the
 * locale of the whole process and then restores it from freed memory. This changes one thread's.
 */
class c_locale_scope
{
public:
    c_locale_scope() : d_locale(newlocale(LC_ALL_MASK, "C", nullptr)), d_before(uselocale(d_locale))
    {
    }
    c_locale_scope(const c_locale_scope&) = delete;
    c_locale_scope& operator=(const c_locale_scope&) = delete;

    ~c_locale_scope()
    {
        uselocale(d_before);
        freelocale(d_locale);
    }

private:
    locale_t d_locale;
    locale_t d_before;
};

char* keep_locale()
{
    static char name[] = "C"; // NOLINT(modernize-avoid-c-arrays)
    return name;
}

} // namespace

} // namespace gr::cldsp::ops

#define HOST gr::cldsp::ops::host::current
#define CHECKED(call, ...) HOST->checked(call(__VA_ARGS__), #call)
#define setlocale(category, name) gr::cldsp::ops::keep_locale()
#define malloc(bytes) HOST->allocate(bytes)
#define calloc(count, size) HOST->allocate((count) * (size))
#define free(memory) HOST->release(memory)
#define clCreateBuffer(context, flags, bytes, contents, status)                                    \
    HOST->make_buffer(bytes, contents, status)
#define clCreateProgramWithSource(context, count, sources, lengths, status)                        \
    HOST->make_program(*(sources), status)
#define clCreateKernel(program, name, status) HOST->make_kernel(program, name, status)
#define clCreateCommandQueue(context, device, properties, status) HOST->lend_queue(status)
#define clBuildProgram(...) CL_SUCCESS
#define clReleaseMemObject(handle) HOST->release_buffer(handle)
#define clReleaseProgram(handle) CL_SUCCESS
#define clReleaseKernel(handle) CL_SUCCESS
#define clReleaseCommandQueue(handle) CL_SUCCESS
#define clGetDeviceInfo(device, what, bytes, value, size) HOST->describe_device(what, bytes, value)
#define clSetKernelArg(...) CHECKED(clSetKernelArg, __VA_ARGS__)
#define clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, ...)              \
    HOST->launch(kernel, dimensions, global, local)
#define clFinish(...) CHECKED(clFinish, __VA_ARGS__)
#define clEnqueueWriteBuffer(queue, handle, blocking, offset, bytes, contents, ...)                \
    HOST->store(handle, contents, bytes, offset)
#define VKFFT_BACKEND 3
#include <vkFFT.h>

namespace gr::cldsp::ops {

struct library_fft::plan {
    explicit plan(const opencl::queue& owner) : resources(owner) {}

    void check(VkFFTResult result, const char* call) const
    {
        if (result != VKFFT_SUCCESS) {
            throw device_error(std::string(call) + " failed with VkFFT error " +
                               std::to_string(result) + " on " + resources.queue().device().name);
        }
    }

    host resources; // Frees all that the application holds, so deleteVkFFT is never called.
    VkFFTApplication application{};

    // VkFFT keeps pointers to these.
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
    cl_mem data = nullptr;
    uint64_t bytes = 0;
};

library_fft::library_fft(const opencl::queue& owner, size_t size, size_t batch)
    : d_batch(batch),
      d_data(owner, size * batch * sizeof(cl_float2)),
      d_plan(std::make_unique<plan>(owner))
{
    d_plan->platform = opencl::platforms().at(owner.device().platform_index).id;
    d_plan->device = owner.device().id;
    d_plan->context = owner.context().handle()();
    d_plan->queue = owner.handle()();
    d_plan->data = d_data.handle()();
    d_plan->bytes = d_data.size();

    VkFFTConfiguration wanted{};
    wanted.FFTdim = 1;
    wanted.size[0] = size;
    wanted.numberBatches = batch;
    wanted.makeForwardPlanOnly = 1;
    wanted.useLUT = 1;                   // Otherwise it takes the device's fast and inexact sine.
    wanted.platform = &d_plan->platform; // VkFFT 1.2.17 makes no plan without it.
    wanted.device = &d_plan->device;
    wanted.context = &d_plan->context;
    wanted.buffer = &d_plan->data;
    wanted.bufferSize = &d_plan->bytes;

    const c_locale_scope decimal_point;
    host::current = &d_plan->resources;
    d_plan->check(initializeVkFFT(&d_plan->application, wanted), "initializeVkFFT");
}

library_fft::~library_fft() = default;

void library_fft::run()
{
    VkFFTLaunchParams launch{};
    d_plan->queue = d_plan->resources.queue().handle()(); // Linking changes the queue.
    launch.commandQueue = &d_plan->queue;
    host::current = &d_plan->resources;
    d_plan->check(VkFFTAppend(&d_plan->application, -1, &launch), "VkFFTAppend");
}

} // namespace gr::cldsp::ops
