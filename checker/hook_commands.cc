// SPDX-License-Identifier: GPL-3.0-or-later
#include "hooks.h"

#include <utility>

// Calls that enqueue commands or wait for them.
//
// A wait or an unmap that is made to fail still reaches the driver. On a real failed device
// the commands end, so here too they must end before the program frees their memory.

namespace gr::cldsp::checker {

namespace {

/// Checks a command, and follows it through `forward`, which calls the driver.
template <typename Forward>
cl_int submit(const request& command, cl_event* event, Forward forward)
{
    uint64_t ticket = 0;
    {
        const locked_state now;
        if (const cl_int error = now->model.check(command)) {
            return error;
        }
        ticket = now->model.begin(command);
    }
    const cl_int error = forward();
    if (!error && event && suffers(fault::null, command.call)) {
        driver.clReleaseEvent(std::exchange(*event, nullptr));
        event = nullptr;
    }
    locked_state()->model.end(command, ticket, error == CL_SUCCESS, event);
    return error;
}

/// Every enqueue call starts with the queue, and most end with a wait list and an event.
template <auto Slot, typename... Args>
request request_for(cl_command_queue queue, Args... args)
{
    return { name_of<Slot>, queue, from_end<3>(args...), from_end<2>(args...) };
}

template <auto Slot, typename... Args>
cl_int pass_on(const request& command, Args... args)
{
    if (const cl_int error = enter(command.call)) {
        return error;
    }
    return submit(command, from_end<1>(args...),
                  [&] { return (driver.*Slot)(command.queue, args...); });
}

void corrupt(void* data, size_t size) { static_cast<unsigned char*>(data)[size - 1] ^= 0x40U; }

/// The bytes from the first to the last that a rectangular copy touches.
range span(const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch)
{
    if (!origin || !region || region[0] == 0 || region[1] == 0 || region[2] == 0) {
        return {};
    }
    const size_t row = row_pitch ? row_pitch : region[0];
    const size_t slice = slice_pitch ? slice_pitch : region[1] * row;
    return range::at(origin[2] * slice + origin[1] * row + origin[0],
                     (region[2] - 1) * slice + (region[1] - 1) * row + region[0]);
}

template <auto Slot, typename Pointer, typename... Rest>
cl_int CL_API_CALL transfer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, Pointer host, Rest... rest)
{
    constexpr bool is_write = std::is_same_v<Pointer, const void*>;
    request command = request_for<Slot>(queue, rest...);
    command.accesses = { { buffer, range::at(offset, size), is_write } };
    command.host = range::of(host, size);
    command.blocking = blocking != CL_FALSE;
    if constexpr (is_write) {
        locked_state()->echo.note_write(buffer, offset, host, size);
    } else {
        const std::string written = locked_state()->echo.written_at(buffer, offset, size);
        const bool corrupted = size > 0 && suffers(fault::corrupt, command.call);
        if (corrupted || !written.empty()) {
            const cl_int error =
                pass_on<Slot>(command, buffer, CL_TRUE, offset, size, host, rest...);
            if (!error) {
                written.copy(static_cast<char*>(host), size);
                if (corrupted) {
                    corrupt(host, size);
                }
            }
            return error;
        }
    }
    return pass_on<Slot>(command, buffer, blocking, offset, size, host, rest...);
}

template <auto Slot, typename Pointer, typename... Rest>
cl_int CL_API_CALL transfer_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                 const size_t* origin, const size_t* host_origin,
                                 const size_t* region, size_t row, size_t slice, size_t host_row,
                                 size_t host_slice, Pointer host, Rest... rest)
{
    request command = request_for<Slot>(queue, rest...);
    command.accesses = { { buffer, span(origin, region, row, slice),
                           std::is_same_v<Pointer, const void*> } };
    const range part = span(host_origin, region, host_row, host_slice);
    command.host = range::at(range::of(host, 0).begin + part.begin, part.size());
    command.blocking = blocking != CL_FALSE;
    return pass_on<Slot>(command, buffer, blocking, origin, host_origin, region, row, slice,
                         host_row, host_slice, host, rest...);
}

template <auto Slot, typename... Rest>
cl_int CL_API_CALL copy(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                        size_t to_offset, size_t size, Rest... rest)
{
    request command = request_for<Slot>(queue, rest...);
    command.accesses = { { from, range::at(from_offset, size), false },
                         { to, range::at(to_offset, size), true } };
    return pass_on<Slot>(command, from, to, from_offset, to_offset, size, rest...);
}

template <auto Slot, typename... Rest>
cl_int CL_API_CALL copy_rect(cl_command_queue queue, cl_mem from, cl_mem to,
                             const size_t* from_origin, const size_t* to_origin,
                             const size_t* region, size_t from_row, size_t from_slice,
                             size_t to_row, size_t to_slice, Rest... rest)
{
    request command = request_for<Slot>(queue, rest...);
    command.accesses = { { from, span(from_origin, region, from_row, from_slice), false },
                         { to, span(to_origin, region, to_row, to_slice), true } };
    return pass_on<Slot>(command, from, to, from_origin, to_origin, region, from_row, from_slice,
                         to_row, to_slice, rest...);
}

template <auto Slot, typename... Rest>
cl_int CL_API_CALL fill(cl_command_queue queue, cl_mem buffer, const void* pattern,
                        size_t pattern_size, size_t offset, size_t size, Rest... rest)
{
    request command = request_for<Slot>(queue, rest...);
    command.accesses = { { buffer, range::at(offset, size), true } };
    return pass_on<Slot>(command, buffer, pattern, pattern_size, offset, size, rest...);
}

template <auto Slot, typename... Rest>
cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, Rest... rest)
{
    request command = request_for<Slot>(queue, rest...);
    command.kernel = kernel;
    locked_state()->launches++;
    return pass_on<Slot>(command, kernel, rest...);
}

template <auto Slot, typename... Rest>
cl_int CL_API_CALL other_command(cl_command_queue queue, Rest... rest)
{
    return pass_on<Slot>(request_for<Slot>(queue, rest...), rest...);
}

/// Overwrites an invalidated region. A CPU driver keeps its contents, and so hides their misuse.
void spoil(cl_command_queue queue, cl_mem buffer, size_t offset, size_t size)
{
    cl_mem_flags made_with = 0;
    driver.clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof(made_with), &made_with, nullptr);
    const cl_uchar ones = 0xff;
    if ((made_with & CL_MEM_USE_HOST_PTR) == 0) {
        driver.clEnqueueFillBuffer(queue, buffer, &ones, 1, offset, size, 0, nullptr, nullptr);
    }
}

void* CL_API_CALL map(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                      size_t offset, size_t size, cl_uint wait_count, const cl_event* wait_list,
                      cl_event* event, cl_int* error_out)
{
    request command{ "clEnqueueMapBuffer", queue, wait_count, wait_list };
    command.accesses = { { buffer, range::at(offset, size), flags != CL_MAP_READ } };
    command.blocking = blocking != CL_FALSE;
    command.maps = true;

    cl_int error = enter(command.call);
    if (error || suffers(fault::null, command.call)) {
        if (event) {
            *event = nullptr;
        }
        return no_result(error, error_out);
    }
    const bool corrupted = flags == CL_MAP_READ && suffers(fault::corrupt, command.call);
    void* pointer = nullptr;
    error = submit(command, event, [&] {
        if (flags == CL_MAP_WRITE_INVALIDATE_REGION) {
            spoil(queue, buffer, offset, size);
        }
        cl_int result = CL_SUCCESS;
        pointer = driver.clEnqueueMapBuffer(queue, buffer, corrupted ? CL_TRUE : blocking, flags,
                                            offset, size, wait_count, wait_list, event, &result);
        return result;
    });
    if (error) {
        return no_result(error, error_out);
    }

    locked_state()->model.mapped(command, pointer);
    locked_state()->write_maps += (flags & CL_MAP_WRITE) != 0 ? 1 : 0;
    if (corrupted) {
        corrupt(pointer, size);
    }
    if (error_out) {
        *error_out = CL_SUCCESS;
    }
    return pointer;
}

cl_int CL_API_CALL unmap(cl_command_queue queue, cl_mem buffer, void* pointer, cl_uint wait_count,
                         const cl_event* wait_list, cl_event* event)
{
    const request command{ "clEnqueueUnmapMemObject", queue, wait_count, wait_list };
    const cl_int injected = enter(command.call);
    if (injected) {
        event = nullptr; // The caller of a failed call releases no event
    }
    locked_state()->model.unmapping(queue, buffer, pointer);
    const cl_int error = submit(command, event, [&] {
        return driver.clEnqueueUnmapMemObject(queue, buffer, pointer, wait_count, wait_list, event);
    });
    return injected ? injected : error;
}

cl_int CL_API_CALL finish(cl_command_queue queue)
{
    const cl_int injected = enter("clFinish");
    const uint64_t time = locked_state()->model.queued().now();
    const cl_int error = driver.clFinish(queue);
    locked_state()->model.queued().finished(queue, time);
    return injected ? injected : error;
}

cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event* events)
{
    const cl_int injected = enter("clWaitForEvents");
    const cl_int error = driver.clWaitForEvents(count, events);
    if (!error || error == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
        const locked_state now;
        for (cl_uint i = 0; i < count; i++) {
            now->model.waited_for(events[i]);
        }
    }
    return injected ? injected : error;
}

} // namespace

void hook_commands(cl_icd_dispatch& table)
{
    CLDSP_HOOK(transfer, clEnqueueReadBuffer);
    CLDSP_HOOK(transfer, clEnqueueWriteBuffer);
    CLDSP_HOOK(transfer_rect, clEnqueueReadBufferRect);
    CLDSP_HOOK(transfer_rect, clEnqueueWriteBufferRect);
    CLDSP_HOOK(copy, clEnqueueCopyBuffer);
    CLDSP_HOOK(copy_rect, clEnqueueCopyBufferRect);
    CLDSP_HOOK(fill, clEnqueueFillBuffer);
    CLDSP_HOOK(launch, clEnqueueNDRangeKernel);
    CLDSP_HOOK(launch, clEnqueueTask);
    CLDSP_HOOK(other_command, clEnqueueMarkerWithWaitList);
    CLDSP_HOOK(other_command, clEnqueueBarrierWithWaitList);
    CLDSP_HOOK(other_command, clEnqueueMigrateMemObjects);
    table.clEnqueueMapBuffer = map;
    table.clEnqueueUnmapMemObject = unmap;
    table.clFinish = finish;
    table.clWaitForEvents = wait_for_events;
}

} // namespace gr::cldsp::checker
