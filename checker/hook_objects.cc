// SPDX-License-Identifier: GPL-3.0-or-later
#include "hooks.h"

#include <cstring>

// Calls that make, change, retain and release objects.

namespace gr::cldsp::checker {

namespace {

constexpr kind kind_of(cl_context /*handle*/) { return kind::context; }
constexpr kind kind_of(cl_command_queue /*handle*/) { return kind::queue; }
constexpr kind kind_of(cl_mem /*handle*/) { return kind::buffer; }
constexpr kind kind_of(cl_program /*handle*/) { return kind::program; }
constexpr kind kind_of(cl_kernel /*handle*/) { return kind::kernel; }
constexpr kind kind_of(cl_event /*handle*/) { return kind::event; }

template <typename T, typename Query, typename Handle>
T ask(Query query, Handle handle, cl_uint name)
{
    T value{};
    query(handle, name, sizeof(T), &value, nullptr); // NOLINT(bugprone-sizeof-expression)
    return value;
}

template <typename Handle>
void record(Handle handle, const char* call)
{
    locked_state()->model.live().add(handle, kind_of(handle), call);
}

void record(cl_command_queue handle, const char* call)
{
    const auto query = driver.clGetCommandQueueInfo;
    auto* const context = ask<cl_context>(query, handle, CL_QUEUE_CONTEXT);
    const auto properties = ask<cl_command_queue_properties>(query, handle, CL_QUEUE_PROPERTIES);

    const locked_state now;
    object& queue = now->model.live().add(handle, kind::queue, call);
    queue.context = context;
    queue.in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

void record(cl_mem handle, const char* call)
{
    const auto query = driver.clGetMemObjectInfo;
    auto* const context = ask<cl_context>(query, handle, CL_MEM_CONTEXT);
    auto* const parent = ask<cl_mem>(query, handle, CL_MEM_ASSOCIATED_MEMOBJECT);
    const auto flags = ask<cl_mem_flags>(query, handle, CL_MEM_FLAGS);
    const range extent = range::at(ask<size_t>(query, handle, CL_MEM_OFFSET),
                                   ask<size_t>(query, handle, CL_MEM_SIZE));

    const locked_state now;
    object& buffer = now->model.live().add(handle, kind::buffer, call);
    buffer.context = context;
    buffer.storage = parent ? parent : handle;
    buffer.extent = extent;
    buffer.kernels_write = (flags & CL_MEM_READ_ONLY) == 0;
    buffer.unbacked = now->faults.strikes(fault::alloc, call) ||
                      now->faults.exhausts(now->model.live().buffer_bytes(), call);
    if ((flags & CL_MEM_USE_HOST_PTR) != 0 && !parent) {
        now->findings.report(rule::use_host_ptr,
                             std::string(call) + " wraps " + std::to_string(extent.size()) +
                                 " bytes of the program's memory with CL_MEM_USE_HOST_PTR");
    }
}

template <auto Slot, typename... Args>
auto CL_API_CALL create(Args... args) -> decltype((driver.*Slot)(args...))
{
    const cl_int error = enter(name_of<Slot>);
    if (error || suffers(fault::null, name_of<Slot>)) {
        return no_result(error, from_end<1>(args...));
    }
    const auto handle = (driver.*Slot)(args...);
    if (handle) {
        record(handle, name_of<Slot>);
    }
    return handle;
}

// Retains and releases are never failed: a program could do nothing about it.
template <auto Slot, typename Handle>
cl_int CL_API_CALL retain(Handle handle)
{
    {
        const locked_state now;
        if (const auto known = now->model.live().find(handle, kind_of(handle))) {
            known->references++;
        }
    }
    return (driver.*Slot)(handle);
}

template <auto Slot, typename Handle>
cl_int CL_API_CALL release(Handle handle)
{
    // Forget the object first: once the driver has it back, another thread may get its address.
    {
        const locked_state now;
        const auto known = now->model.live().find(handle, kind_of(handle));
        if (known && --known->references == 0) {
            if constexpr (std::is_same_v<Handle, cl_command_queue>) {
                now->model.releasing_queue(handle);
            }
            if constexpr (std::is_same_v<Handle, cl_mem>) {
                now->model.releasing_buffer(*known, handle);
            }
            now->model.live().remove(handle);
        }
    }
    const cl_int error = (driver.*Slot)(handle);
    locked_state()->model.end_table_change();
    return error;
}

template <auto Slot, typename... Args>
cl_int CL_API_CALL change(Args... args)
{
    const cl_int error = enter(name_of<Slot>);
    return error ? error : (driver.*Slot)(args...);
}

cl_int CL_API_CALL set_kernel_arg(cl_kernel handle, cl_uint index, size_t size, const void* value)
{
    cl_int error = enter("clSetKernelArg");
    if (!error) {
        error = driver.clSetKernelArg(handle, index, size, value);
    }
    if (error) {
        return error;
    }

    const void* argument = nullptr;
    if (value && size == sizeof argument) {
        std::memcpy(&argument, value, size);
    }
    const locked_state now;
    if (const auto kernel = now->model.live().find(handle, kind::kernel)) {
        if (const auto buffer = now->model.live().find(argument, kind::buffer)) {
            kernel->buffer_arguments[index] = buffer;
        } else {
            kernel->buffer_arguments.erase(index);
        }
    }
    return CL_SUCCESS;
}

} // namespace

void hook_objects(cl_icd_dispatch& table)
{
    CLDSP_HOOK(create, clCreateContext);
    CLDSP_HOOK(create, clCreateContextFromType);
    CLDSP_HOOK(create, clCreateCommandQueue);
    CLDSP_HOOK(create, clCreateCommandQueueWithProperties);
    CLDSP_HOOK(create, clCreateBuffer);
    CLDSP_HOOK(create, clCreateBufferWithProperties);
    CLDSP_HOOK(create, clCreateSubBuffer);
    CLDSP_HOOK(create, clCreateProgramWithSource);
    CLDSP_HOOK(create, clCreateProgramWithBinary);
    CLDSP_HOOK(create, clCreateKernel);
    CLDSP_HOOK(create, clCreateUserEvent);

    CLDSP_HOOK(retain, clRetainContext);
    CLDSP_HOOK(retain, clRetainCommandQueue);
    CLDSP_HOOK(retain, clRetainMemObject);
    CLDSP_HOOK(retain, clRetainProgram);
    CLDSP_HOOK(retain, clRetainKernel);
    CLDSP_HOOK(retain, clRetainEvent);

    CLDSP_HOOK(release, clReleaseContext);
    CLDSP_HOOK(release, clReleaseCommandQueue);
    CLDSP_HOOK(release, clReleaseMemObject);
    CLDSP_HOOK(release, clReleaseProgram);
    CLDSP_HOOK(release, clReleaseKernel);
    CLDSP_HOOK(release, clReleaseEvent);

    CLDSP_HOOK(change, clBuildProgram);
    CLDSP_HOOK(change, clFlush);
    table.clSetKernelArg = set_kernel_arg;
}

} // namespace gr::cldsp::checker
