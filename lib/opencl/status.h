// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/api.h"

#include <gnuradio/cldsp/error.h>

#include <string>

namespace gr::cldsp::opencl {

//! The name of an OpenCL status code, such as "CL_OUT_OF_RESOURCES (-5)".
std::string status_name(cl_int status);

//! Throws a device_error naming the call, the status and the device unless the call succeeded.
void check(cl_int status, const std::string& call, const std::string& device);

//! As check(), for calls that make an object: some drivers return null and report no error.
void check_handle(const void* handle, cl_int status, const std::string& call,
                  const std::string& device);

} // namespace gr::cldsp::opencl
