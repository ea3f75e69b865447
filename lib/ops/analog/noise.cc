// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/analog/noise.h"

#include "ops/kernel_source.h"

#include <cmath>
#include <random>
#include <stdexcept>

namespace gr::cldsp::ops {

cl_ulong key_of_seed(uint64_t seed) { return std::mt19937_64(seed)(); }

noise::noise(const opencl::queue& owner, samples kind, distribution type, float amplitude,
             uint64_t seed, size_t pool)
    : d_queue(owner),
      d_kind(kind),
      d_key(key_of_seed(seed)),
      d_pool(pool),
      d_kernel(owner, kernel_source({ "noise" }), defines_for(kind), "noise")
{
    set_type(type);
    set_amplitude(amplitude);
    d_shape.outputs = { { size_of(kind) } };
    d_shape.work = 32;
}

void noise::set_type(distribution type)
{
    if (d_kind == samples::complex && type > distribution::gaussian) {
        throw std::invalid_argument("the type of complex noise must be GR_UNIFORM or GR_GAUSSIAN");
    }
    d_type = type;
}

void noise::set_amplitude(float amplitude)
{
    finite("the amplitude", amplitude);
    d_amplitude = d_kind == samples::complex ? amplitude / std::sqrt(2.0F) : amplitude;
}

void noise::launch(const opencl::argument& out, size_t count, cl_ulong first, size_t pool)
{
    d_kernel.launch(count, { out, opencl::to_uint(count), d_key, first, opencl::to_uint(pool),
                             d_type, d_amplitude });
}

void noise::load_pool(void* to, size_t first, size_t count)
{
    const opencl::buffer memory(d_queue, count * size_of(d_kind));
    launch({ memory, memory.size() }, count, first, 0);
    memory.load(to, memory.size());
}

void noise::run(const job& work)
{
    launch(work.outputs.front().reach(work.size.outputs), work.size.outputs, d_made, d_pool);
}

} // namespace gr::cldsp::ops
