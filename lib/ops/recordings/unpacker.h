// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"
#include "ops/recordings/packing.h"

namespace gr::cldsp::ops {

//! For kernels/recordings/packed_samples.cl.
opencl::defines unpacking_defines(const packing& format, size_t channels);

//! Takes frames of `channels` samples, and has an output of complex floats for each of `wanted`.
class unpacker : public op
{
public:
    unpacker(const opencl::queue& owner, const packing& format, size_t channels,
             const std::vector<cl_uint>& wanted);

    void run(const job& work) override;

private:
    packing d_format;
    opencl::buffer d_wanted;
    opencl::kernel d_kernel;
};

} // namespace gr::cldsp::ops
