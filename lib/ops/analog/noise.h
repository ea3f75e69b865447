// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/samples.h"

namespace gr::cldsp::ops {

//! In the order of gr::analog::noise_type_t.
enum class distribution : cl_uint { uniform, gaussian, laplacian, impulse };

//! The key of kernels/analog/noise.cl. Neighbouring seeds give unrelated noise.
cl_ulong key_of_seed(uint64_t seed);

//! A source of noise. The same seed gives the same samples, however they are cut into launches.
class noise : public op
{
public:
    //! With a `pool`, it picks among so many samples.
    noise(const opencl::queue& owner, samples kind, distribution type, float amplitude,
          uint64_t seed, size_t pool);

    distribution type() const { return d_type; }
    void set_type(distribution type);

    //! Of each part of a sample. A complex one's parts have 1 / sqrt(2) of what was given.
    float amplitude() const { return d_amplitude; }
    void set_amplitude(float amplitude);

    //! Some of the samples that it picks from. It waits.
    void load_pool(void* to, size_t first, size_t count);

    void run(const job& work) override;
    void advance(amount done) override { d_made += done.outputs; }
    void forget() override { d_made = 0; }

private:
    void launch(const opencl::argument& out, size_t count, cl_ulong first, size_t pool);

    const opencl::queue& d_queue;
    const samples d_kind;
    const cl_ulong d_key;
    const size_t d_pool;
    distribution d_type = distribution::uniform;
    float d_amplitude = 0;
    cl_ulong d_made = 0;
    opencl::kernel d_kernel;
};

} // namespace gr::cldsp::ops
