// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/recordings/unpacker.h"

#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

opencl::defines unpacking_defines(const packing& format, size_t channels)
{
    opencl::defines all;
    all.set("CHANNELS", channels)
        .set("COMPONENTS", format.complex ? 2 : 1)
        .set("BYTES", format.bits / 8)
        .set("BIG_END_FIRST", format.big_endian)
        .set("FLOATING", format.kind == 'f')
        .set("SIGNED", format.kind == 's')
        .set("CONJUGATED", format.conjugated);
    if (!format.big_endian && format.bits != 24 && format.bits != 64) {
        const std::string integer = format.bits == 8 ? "char" : format.bits == 16 ? "short" : "int";
        all.set("NATIVE", format.kind == 'f' ? "float" : (format.kind == 'u' ? "u" : "") + integer);
    }
    return all;
}

unpacker::unpacker(const opencl::queue& owner, const packing& format, size_t channels,
                   const std::vector<cl_uint>& wanted)
    : d_format(format),
      d_wanted(owner, wanted),
      d_kernel(owner, kernel_source({ "packed_samples", "unpack" }),
               unpacking_defines(format, channels), "unpack")
{
    d_shape.inputs = { { format.sample_bytes() * channels } };
    d_shape.outputs = { { sizeof(complex), wanted.size() } };
}

void unpacker::run(const job& work)
{
    const strided_view& out = work.outputs.front();
    const size_t count = work.size.outputs;
    const size_t group = d_kernel.default_group();
    d_kernel.launch_groups(divide_up(count, group), group, out.count,
                           { work.inputs.front().reach(count),
                             { d_wanted, d_wanted.size() },
                             out.reach(count),
                             opencl::to_uint(out.pitch),
                             opencl::to_uint(count),
                             float(d_format.zero),
                             float(1 / d_format.full_scale) });
}

} // namespace gr::cldsp::ops
