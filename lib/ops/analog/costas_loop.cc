// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/analog/costas_loop.h"

#include "ops/kernel_source.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

opencl::defines defines_for(unsigned order, bool soft)
{
    if (order != 2 && order != 4 && order != 8) {
        throw std::invalid_argument("order is " + std::to_string(order) +
                                    ", but must be 2, 4 or 8");
    }
    return opencl::defines().set("ORDER", order).set("SOFT", soft);
}

} // namespace

void costas_loop::tuning::derive_gains()
{
    const double w = between("the loop bandwidth", bandwidth, 0, std::numeric_limits<float>::max());
    const double zeta = positive("the damping factor", damping);
    const double divisor = 1 + 2 * zeta * w + w * w;
    alpha = float(4 * zeta * w / divisor);
    beta = float(4 * w * w / divisor);
}

costas_loop::costas_loop(const opencl::queue& owner, float bandwidth, unsigned order, bool soft)
    : d_kernel(owner, kernel_source({ "costas" }), defines_for(order, soft), "costas"),
      d_state(owner, variables * sizeof(float))
{
    d_shape.inputs = { { sizeof(complex) } };
    d_shape.outputs = { { sizeof(complex) }, { sizeof(float), variables } };
    d_shape.optional_outputs = variables;
    d_shape.input_limit = longest_launch;
    d_tuning.bandwidth = bandwidth;
    d_tuning.derive_gains();
}

void costas_loop::retune(const tuning& next)
{
    finite("the least frequency", next.min_frequency);
    finite("the greatest frequency", next.max_frequency);
    positive("the noise power", next.noise_power);
    d_tuning = next;
}

float costas_loop::read(variable which) const
{
    float value = d_given.at(which);
    if (std::isnan(value)) {
        d_state.load(&value, sizeof(value), which * sizeof(value));
    }
    return value;
}

void costas_loop::set_frequency(float radians_per_item)
{
    finite("the frequency", radians_per_item);
    d_given[frequency] =
        std::min(std::max(radians_per_item, d_tuning.min_frequency), d_tuning.max_frequency);
}

void costas_loop::set_phase(double radians)
{
    d_given[phase] = float(std::fmod(finite("the phase", radians), 2 * M_PI));
}

void costas_loop::run(const job& work)
{
    // The trial launch is of zeros, which leave a loop at rest as it is.
    const size_t count = work.size.outputs;
    const strided_view& traces = work.outputs.back();
    d_kernel.launch_groups(
        1, 1, 1,
        { work.inputs.front().reach(count), work.outputs.front().reach(count), traces.reach(count),
          to_uint(traces.pitch), to_uint(count), opencl::reach<float>(d_state, variables),
          d_tuning.alpha, d_tuning.beta, d_tuning.min_frequency, d_tuning.max_frequency,
          d_tuning.noise_power, cl_float2{ { d_given[frequency], d_given[phase] } } });
}

} // namespace gr::cldsp::ops
