// SPDX-License-Identifier: GPL-3.0-or-later
#include "hooks.h"

#include <cstring>

// Calls that ask about things. This is where devices pose.

namespace gr::cldsp::checker {

namespace {

template <auto Slot, typename... Args>
cl_int CL_API_CALL query(Args... args)
{
    const cl_int error = enter(name_of<Slot>, true);
    return error ? error : (driver.*Slot)(args...);
}

template <auto Slot, typename Handle>
cl_int CL_API_CALL posed_query(Handle handle, cl_uint name, size_t capacity, void* out,
                               size_t* size_out)
{
    if (const cl_int error = enter(name_of<Slot>, true)) {
        return error;
    }
    if (const pose* posed = locked_state()->pose) {
        const std::string bytes = std::is_same_v<Handle, cl_device_id> ? posed->device_info(name)
                                                                       : posed->platform_info(name);
        if (!bytes.empty()) {
            return answer(bytes.data(), bytes.size(), capacity, out, size_out);
        }
    }
    return (driver.*Slot)(handle, name, capacity, out, size_out);
}

cl_int CL_API_CALL get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                                  cl_device_id* devices, cl_uint* count)
{
    if (const cl_int error = enter("clGetDeviceIDs", true)) {
        return error;
    }
    if (locked_state()->pose) {
        if ((type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)) == 0) {
            if (count) {
                *count = 0;
            }
            return CL_DEVICE_NOT_FOUND;
        }
        type = CL_DEVICE_TYPE_ALL;
    }
    return driver.clGetDeviceIDs(platform, type, capacity, devices, count);
}

// Polling an event to its end is as good as waiting for it.
cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info name, size_t capacity, void* out,
                                  size_t* size_out)
{
    if (const cl_int error = enter("clGetEventInfo", true)) {
        return error;
    }
    const cl_int error = driver.clGetEventInfo(event, name, capacity, out, size_out);
    if (!error && out && name == CL_EVENT_COMMAND_EXECUTION_STATUS &&
        *static_cast<cl_int*>(out) <= CL_COMPLETE) {
        locked_state()->model.waited_for(event);
    }
    return error;
}

} // namespace

cl_int answer(const void* data, size_t size, size_t capacity, void* out, size_t* size_out)
{
    if (out && capacity < size) {
        return CL_INVALID_VALUE;
    }
    if (out) {
        std::memcpy(out, data, size);
    }
    if (size_out) {
        *size_out = size;
    }
    return CL_SUCCESS;
}

void hook_queries(cl_icd_dispatch& table)
{
    table.clGetDeviceIDs = get_device_ids;
    table.clGetEventInfo = get_event_info;
    CLDSP_HOOK(posed_query, clGetPlatformInfo);
    CLDSP_HOOK(posed_query, clGetDeviceInfo);
    CLDSP_HOOK(query, clGetPlatformIDs);
    CLDSP_HOOK(query, clGetContextInfo);
    CLDSP_HOOK(query, clGetCommandQueueInfo);
    CLDSP_HOOK(query, clGetMemObjectInfo);
    CLDSP_HOOK(query, clGetProgramInfo);
    CLDSP_HOOK(query, clGetProgramBuildInfo);
    CLDSP_HOOK(query, clGetKernelInfo);
    CLDSP_HOOK(query, clGetKernelArgInfo);
    CLDSP_HOOK(query, clGetKernelWorkGroupInfo);
    CLDSP_HOOK(query, clGetEventProfilingInfo);
}

} // namespace gr::cldsp::checker
