// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"

#include <optional>

namespace gr::cldsp::ops {

//! How a file holds one sample.
struct packing {
    //! From our name or SigMF's, in any letter case.
    static std::optional<packing> named(const std::string& name);

    std::string name() const;
    size_t sample_bytes() const { return bits / 8 * (complex ? 2 : 1); }

    bool complex = true;
    char kind = 'f'; //!< Floating, signed or unsigned
    size_t bits = 32;
    bool big_endian = false;

    // A number stands for (number - zero) / full_scale.
    double zero = 0;
    double full_scale = 1;
};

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
