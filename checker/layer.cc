// SPDX-License-Identifier: GPL-3.0-or-later
#include "checker.h"
#include "hooks.h"

#include <CL/cl_layer.h>

#include <algorithm>
#include <cstring>

// The entry points by which the OpenCL loader takes up a layer.

namespace gr::cldsp::checker {

cl_icd_dispatch driver;

cl_int enter(const char* call, bool is_query)
{
    const locked_state now;
    now->calls++;
    const bool fails = now->faults.strikes(fault::error, call) ||
                       (!is_query && now->faults.strikes(fault::lost, call));
    return fails ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

bool suffers(fault kind, const char* call) { return locked_state()->faults.strikes(kind, call); }

} // namespace gr::cldsp::checker

using namespace gr::cldsp::checker;

CLDSP_CHECKER_API cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name,
                                                    size_t param_value_size, void* param_value,
                                                    size_t* param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION) {
        return CL_INVALID_VALUE;
    }
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return answer(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
}

CLDSP_CHECKER_API cl_int CL_API_CALL clInitLayer(cl_uint num_entries,
                                                 const cl_icd_dispatch* target_dispatch,
                                                 cl_uint* num_entries_ret,
                                                 const cl_icd_dispatch** layer_dispatch_ret)
{
    // Listed twice in OPENCL_LAYERS, we would become our own driver.
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret || driver.clFinish) {
        return CL_INVALID_VALUE;
    }

    const size_t entries = std::min<size_t>(num_entries, sizeof driver / sizeof(void*));
    std::memcpy(&driver, target_dispatch, entries * sizeof(void*));
    static cl_icd_dispatch table = driver;
    hook_queries(table);
    hook_objects(table);
    hook_commands(table);

    *num_entries_ret = static_cast<cl_uint>(entries);
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
