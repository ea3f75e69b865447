// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// The one place that includes the Khronos headers. CLDSP_OPENCL_TARGET picks the version that
// they declare; whatever it is, the module calls only the OpenCL 1.2 API.

#ifndef CLDSP_OPENCL_TARGET
#define CLDSP_OPENCL_TARGET 120
#endif

#define CL_TARGET_OPENCL_VERSION CLDSP_OPENCL_TARGET
#define CL_HPP_TARGET_OPENCL_VERSION CLDSP_OPENCL_TARGET
// Debian 12's header does not compile with a minimum of 120 under a higher target.
#if CLDSP_OPENCL_TARGET >= 200
#define CL_HPP_MINIMUM_OPENCL_VERSION 200
#else
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#if __has_include(<CL/opencl.hpp>)
#include <CL/opencl.hpp>
#else
#include <CL/cl2.hpp>
#endif
