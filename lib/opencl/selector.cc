// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/selector.h"

#include "opencl/text.h"

#include <gnuradio/cldsp/error.h>

#include <tuple>

namespace gr::cldsp::opencl {

namespace {

constexpr const char* driver_advice =
    "Install a driver: nvidia-opencl-icd (NVIDIA), intel-opencl-icd (Intel), mesa-opencl-icd "
    "(AMD and others) or pocl-opencl-icd (any CPU). Mesa's rusticl shows no device until "
    "RUSTICL_ENABLE names one, as in RUSTICL_ENABLE=radeonsi.";

bool matches(const device& candidate, const std::string& wanted)
{
    if (wanted == "gpu" || wanted == "cpu" || wanted == "accelerator") {
        return to_string(candidate.type) == wanted;
    }
    if (wanted.find(':') != std::string::npos &&
        wanted.find_first_not_of("0123456789:") == std::string::npos) {
        return candidate.selector() == wanted;
    }
    return normalised(candidate.name).find(wanted) != std::string::npos ||
           normalised(candidate.platform_name).find(wanted) != std::string::npos;
}

auto rank(const device& candidate)
{
    return std::make_tuple(
        !candidate.too_old(), !candidate.emulated_gpu(), candidate.type == device_type::gpu,
        candidate.type == device_type::accelerator, candidate.discrete(), candidate.compute_units);
}

std::string listing(const std::vector<platform>& among)
{
    std::string text;
    for (const platform& each : among) {
        for (const device& one : each.devices) {
            text += "\n  " + one.selector() + "  " + one.name + " (" + to_string(one.type) + ", " +
                    each.name + ")";
        }
        if (!each.problem.empty()) {
            text += "\n  " + each.problem;
        } else if (each.devices.empty()) {
            text += "\n  " + each.name + " has no device";
        }
    }
    return text;
}

} // namespace

const device& select_device(const std::string& selector, const std::vector<platform>& among)
{
    if (among.empty()) {
        throw device_error(std::string("no OpenCL driver is installed. ") + driver_advice);
    }
    const std::string wanted = normalised(selector);
    const device* best = nullptr;
    for (const platform& each : among) {
        for (const device& candidate : each.devices) {
            if (matches(candidate, wanted) && (best == nullptr || rank(candidate) > rank(*best))) {
                best = &candidate;
            }
        }
    }
    if (best == nullptr) {
        const std::string cause = wanted.empty() ? "no OpenCL device was found"
                                                 : "no OpenCL device matches \"" + selector + "\"";
        throw device_error(cause + ". This machine has:" + listing(among) + "\n" + driver_advice,
                           CL_DEVICE_NOT_FOUND);
    }
    return *best;
}

} // namespace gr::cldsp::opencl
