// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/reshaping/gather.h"

#include "ops/kernel_source.h"

#include <numeric>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

const char* unit_name(size_t bytes)
{
    return bytes == 16  ? "uint4"
           : bytes == 8 ? "uint2"
           : bytes == 4 ? "uint"
           : bytes == 2 ? "ushort"
                        : "uchar";
}

} // namespace

gather::gather(const opencl::queue& owner, size_t item_size)
    : d_item_size(checked_item_size(item_size)),
      d_unit(std::gcd(item_size, 16)),
      d_run(owner.context().style() == opencl::kernel_style::cpu ? 1024 : 1),
      d_kernel(owner, kernel_source({ "gather" }),
               opencl::defines().set("UNIT", unit_name(d_unit)).set("RUN", d_run), "gather")
{
    d_shape.inputs = d_shape.outputs = { { item_size } };
}

void gather::run(const job& work)
{
    const strided_view& out = work.outputs.front();
    const pattern way = pattern_for(work);
    const size_t count = work.size.outputs * out.item_size / d_unit;
    // A step too long for 32 bits leads out of the launch, and so is never taken.
    const auto units = [&](size_t bytes) { return cl_uint(bytes / d_unit); };
    const size_t group = d_run > 1 ? 1 : d_kernel.default_group();
    d_kernel.launch_groups(divide_up(count, group * d_run), group, out.count,
                           { work.inputs.front().reach(d_shape.history + work.size.inputs),
                             out.reach(work.size.outputs), units(out.pitch * out.item_size),
                             to_uint(count), units(way.width), to_uint(way.zeros),
                             to_uint(way.phase), to_uint(way.group), units(way.first),
                             units(way.group_step), units(way.piece_step), units(way.port_step),
                             to_uint(way.gap_at), units(way.gap) });
}

regroup::regroup(const opencl::queue& /*owner*/, size_t item_size, size_t count, bool splitting)
{
    count_in_range("nitems_per_block", count, 1, max_item_bytes / checked_item_size(item_size));
    d_shape.inputs = { { splitting ? item_size * count : item_size } };
    d_shape.outputs = { { splitting ? item_size : item_size * count } };
    d_shape.frame = d_shape.decimation = splitting ? 1 : count;
    d_shape.interpolation = splitting ? count : 1;
    d_shape.passes_through = true;
}

commutator::commutator(const opencl::queue& owner, const design& wanted)
    : gather(owner, wanted.item_size), d_design(wanted)
{
    const size_t ports = wanted.ports.value_or(1);
    set_rates(ports);
    const size_t most = wanted.ports.has_value() ? 0 : port_group::any;
    const port_group many{ d_item_size, ports, most };
    const port_group one{ wanted.vectors ? d_item_size * ports : d_item_size };
    d_shape.inputs = { wanted.dealing ? one : many };
    d_shape.outputs = { wanted.dealing ? many : one };
}

void commutator::set_rates(size_t ports)
{
    count_in_range("nstreams", ports, 1, std::min(max_ports, max_item_bytes / d_item_size));
    count_in_range("blocksize", d_design.block, 1, max_item_bytes / d_item_size / ports);
    const size_t factor = d_design.vectors ? 1 : ports;
    d_shape.decimation = d_design.dealing ? factor : 1;
    d_shape.interpolation = d_design.dealing ? 1 : factor;
    d_shape.frame = d_design.block * d_shape.decimation;
}

void commutator::connect(size_t inputs, size_t outputs)
{
    if (!d_design.ports) {
        set_rates(d_design.dealing ? outputs : inputs);
        op::connect(inputs, outputs);
    }
}

gather::pattern commutator::pattern_for(const job& work) const
{
    pattern way{ d_item_size * d_design.block };
    if (d_design.dealing) {
        way.group_step = work.outputs.front().count * way.width;
        way.port_step = way.width;
    } else {
        way.group = work.inputs.front().count;
        way.group_step = way.width;
        way.piece_step = work.inputs.front().pitch * d_item_size;
    }
    return way;
}

excerpt::excerpt(const opencl::queue& owner, const design& wanted)
    : gather(owner, wanted.item_size), d_offset(wanted.offset)
{
    d_shape.frame = d_shape.decimation =
        in_range("n", wanted.period, 1, int64_t(max_item_bytes / d_item_size));
    d_shape.interpolation = in_range("m", wanted.kept, 1, wanted.period);
    in_range("offset", wanted.offset, 0, wanted.period - 1);
}

gather::pattern excerpt::pattern_for(const job& /*work*/) const
{
    pattern way{ d_item_size };
    way.group = d_shape.interpolation;
    way.group_step = d_shape.decimation * d_item_size;
    way.piece_step = d_item_size;
    way.gap_at = std::max(d_offset + way.group, d_shape.decimation) - d_shape.decimation;
    way.gap = (d_offset - way.gap_at) * d_item_size;
    return way;
}

} // namespace gr::cldsp::ops
