// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/status.h"

namespace gr::cldsp::opencl {

namespace {

constexpr const char* memory_advice =
    ". If memory is short, make the blocks inside cldsp.shared_context(), as each context takes "
    "much, or lower max_batch.";

const char* symbol(cl_int status)
{
#define NAMED(code)                                                                                \
    case code:                                                                                     \
        return #code
    switch (status) {
        NAMED(CL_SUCCESS);
        NAMED(CL_DEVICE_NOT_FOUND);
        NAMED(CL_DEVICE_NOT_AVAILABLE);
        NAMED(CL_COMPILER_NOT_AVAILABLE);
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAMED(CL_OUT_OF_RESOURCES);
        NAMED(CL_OUT_OF_HOST_MEMORY);
        NAMED(CL_MEM_COPY_OVERLAP);
        NAMED(CL_BUILD_PROGRAM_FAILURE);
        NAMED(CL_MAP_FAILURE);
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
        NAMED(CL_INVALID_VALUE);
        NAMED(CL_INVALID_PLATFORM);
        NAMED(CL_INVALID_DEVICE);
        NAMED(CL_INVALID_CONTEXT);
        NAMED(CL_INVALID_COMMAND_QUEUE);
        NAMED(CL_INVALID_HOST_PTR);
        NAMED(CL_INVALID_MEM_OBJECT);
        NAMED(CL_INVALID_BINARY);
        NAMED(CL_INVALID_BUILD_OPTIONS);
        NAMED(CL_INVALID_PROGRAM);
        NAMED(CL_INVALID_PROGRAM_EXECUTABLE);
        NAMED(CL_INVALID_KERNEL_NAME);
        NAMED(CL_INVALID_KERNEL);
        NAMED(CL_INVALID_ARG_INDEX);
        NAMED(CL_INVALID_ARG_VALUE);
        NAMED(CL_INVALID_ARG_SIZE);
        NAMED(CL_INVALID_KERNEL_ARGS);
        NAMED(CL_INVALID_WORK_GROUP_SIZE);
        NAMED(CL_INVALID_WORK_ITEM_SIZE);
        NAMED(CL_INVALID_EVENT);
        NAMED(CL_INVALID_OPERATION);
        NAMED(CL_INVALID_BUFFER_SIZE);
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE);
    default:
        return "OpenCL error";
    }
#undef NAMED
}

} // namespace

std::string status_name(cl_int status)
{
    return std::string(symbol(status)) + " (" + std::to_string(status) + ")";
}

void check(cl_int status, const std::string& call, const std::string& device)
{
    if (status != CL_SUCCESS) {
        const bool memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                            status == CL_OUT_OF_HOST_MEMORY || status == CL_OUT_OF_RESOURCES;
        throw device_error(call + " failed with " + status_name(status) + " on " + device +
                               (memory ? memory_advice : ""),
                           status);
    }
}

void check_handle(const void* handle, cl_int status, const std::string& call,
                  const std::string& device)
{
    check(status, call, device);
    if (handle == nullptr) {
        throw device_error(call + " returned a null handle and no error on " + device);
    }
}

} // namespace gr::cldsp::opencl
