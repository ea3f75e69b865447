// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/recordings/unpacker.h"

#include "opencl/text.h"
#include "ops/kernel_source.h"

#include <cmath>
#include <regex>

namespace gr::cldsp::ops {

namespace {

opencl::defines unpacking_defines(const packing& format, size_t channels)
{
    opencl::defines all;
    all.set("CHANNELS", channels)
        .set("PARTS", format.complex ? 2 : 1)
        .set("BYTES", format.bits / 8)
        .set("BIG_END_FIRST", format.big_endian)
        .set("FLOATING", format.kind == 'f')
        .set("SIGNED", format.kind == 's');
    if (!format.big_endian && format.bits != 24 && format.bits != 64) {
        const std::string integer = format.bits == 8 ? "char" : format.bits == 16 ? "short" : "int";
        all.set("NATIVE", format.kind == 'f' ? "float" : (format.kind == 'u' ? "u" : "") + integer);
    }
    return all;
}

} // namespace

std::optional<packing> packing::named(const std::string& name)
{
    static const std::regex form("([cr])(?:f(32|64)|([siu])(8|16|24|32))(_[lb]e)?");
    const std::string text = opencl::normalised(name.substr(0, 100));
    std::smatch parts;
    if (!std::regex_match(text, parts, form)) {
        return {};
    }
    packing found{ parts[1] == "c",
                   parts[2].matched  ? 'f'
                   : parts[3] == "u" ? 'u'
                                     : 's',
                   std::stoul(parts.str(2) + parts.str(4)) };
    found.big_endian = parts[5] == "_be" && found.bits > 8;
    if (found.kind != 'f') {
        // An RTL-SDR's bytes are centred between 127 and 128.
        found.full_scale = found.kind == 'u' && found.bits == 8 ? 127.5 : std::exp2(found.bits - 1);
        found.zero = found.kind == 'u' ? found.full_scale : 0;
    }
    return found;
}

std::string packing::name() const
{
    return std::string{ complex ? 'c' : 'r', kind } + std::to_string(bits) +
           (big_endian ? "_be" : "");
}

unpacker::unpacker(const opencl::queue& owner, const packing& format, size_t channels,
                   const std::vector<cl_uint>& wanted)
    : d_format(format),
      d_wanted(owner, wanted),
      d_kernel(owner, kernel_source({ "unpack" }), unpacking_defines(format, channels), "unpack")
{
    d_shape.inputs = { { format.sample_bytes() * channels } };
    d_shape.outputs = { { sizeof(complex), wanted.size() } };
}

void unpacker::run(const job& work)
{
    const lanes& out = work.outputs.front();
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
