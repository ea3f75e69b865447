// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/elementwise/reduction.h"

#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

opencl::argument whole(const opencl::buffer& memory) { return { memory, memory.size() }; }

} // namespace

reduction::reduction(const opencl::queue& owner, const std::string& kernel, bool places)
    : d_queue(owner),
      d_kernel(owner, kernel_source({ "chain_points", "reduction" }),
               opencl::defines().set("PLACES", places).set("RESULT", places ? "short" : "float"),
               kernel),
      d_terms_a_part(owner.context().style() == opencl::kernel_style::cpu ? 256 : 32)
{
}

void reduction::reserve_parts(size_t bytes)
{
    d_parts = { opencl::buffer(d_queue, bytes), opencl::buffer(d_queue, bytes) };
}

integrator::integrator(const opencl::queue& owner, samples kind, int64_t length, size_t vlen)
    : reduction(owner, "sum_pass", false),
      d_width(count_in_range("vlen", vlen, 1, max_vlen) * size_of(kind) / sizeof(float))
{
    d_shape.decimation = in_range("decim", length, 1, std::numeric_limits<int>::max());
    d_shape.inputs = d_shape.outputs = { { d_width * sizeof(float) } };
    for (opencl::buffer& each : d_carried) {
        each = opencl::buffer(owner, d_width * sizeof(float));
    }
}

amount integrator::fit(amount limit) const
{
    return fit_periods(limit, d_shape.decimation, d_filled);
}

void integrator::reserve(amount capacity)
{
    const size_t parts = parts_of(std::min(d_shape.decimation, capacity.inputs));
    const size_t segments = capacity.inputs / d_shape.decimation + 2;
    reserve_parts((parts > 1 ? segments * parts * d_width : 1) * sizeof(float));
}

void integrator::run(const job& work)
{
    const size_t segments = divide_up(d_filled + work.size.inputs, d_shape.decimation);
    opencl::argument from = work.inputs.front().reach(work.size.inputs);
    size_t length = d_shape.decimation;
    size_t terms = work.size.inputs;
    for (size_t pass = 0, parts = 0; parts != 1; ++pass) {
        parts = parts_of(std::min(length, terms));
        const size_t count = segments * parts * d_width;
        const opencl::argument to = parts > 1 ? opencl::reach<float>(d_parts[pass % 2], count)
                                              : work.outputs.front().reach(work.size.outputs);
        d_kernel.launch(count,
                        { from, to, to_uint(count), to_uint(length), to_uint(parts), to_uint(terms),
                          to_uint(d_width), to_uint(pass == 0 ? d_filled : 0),
                          to_uint(d_filled > 0 ? 1 : 0), to_uint(work.size.outputs),
                          whole(d_carried[0]), whole(d_carried[1]) });
        from = to;
        length = parts;
        terms = segments * parts;
    }
}

tag_map integrator::tag_places() const
{
    return { int64_t(d_filled + d_shape.decimation / 2), 1, d_shape.decimation };
}

void integrator::advance(amount done)
{
    d_filled = (d_filled + done.inputs) % d_shape.decimation;
    std::swap(d_carried[0], d_carried[1]);
}

void integrator::inherit_state(const op& previous)
{
    const auto& before = dynamic_cast<const integrator&>(previous);
    d_filled = std::min(before.d_filled, d_shape.decimation - 1);
    d_queue.copy(before.d_carried[0], 0, d_carried[0], 0, d_carried[0].size());
}

std::optional<chain_host> integrator::as_chain_host()
{
    return chain_host{ &d_kernel, d_kernel.default_group(), type_of<float>, {} };
}

peak_finder::peak_finder(const opencl::queue& owner, size_t vlen, bool places)
    : reduction(owner, "peak_pass", places), d_vlen(count_in_range("vlen", vlen, 1, max_vlen))
{
    d_shape.inputs = { { vlen * sizeof(float), 1, port_group::any } };
    d_shape.outputs = { places ? port_group{ sizeof(int16_t), 2 } : port_group{ sizeof(float) } };
}

void peak_finder::reserve(amount capacity)
{
    const size_t parts = parts_of(d_vlen);
    reserve_parts((parts > 1 ? capacity.inputs * parts : 1) * sizeof(cl_uint2));
}

void peak_finder::run(const job& work)
{
    const strided_view& in = work.inputs.front();
    const strided_view& out = work.outputs.front();
    for (size_t pass = 0, length = d_vlen; pass == 0 || length > 1; ++pass) {
        const size_t parts = parts_of(length);
        const size_t count = work.size.inputs * parts;
        d_kernel.launch(count, { in.reach(work.size.inputs), whole(d_parts[1 - pass % 2]),
                                 opencl::reach<cl_uint2>(d_parts[pass % 2], parts > 1 ? count : 0),
                                 to_uint(count), to_uint(length), to_uint(parts),
                                 to_uint(pass == 0 ? 1 : 0), to_uint(d_vlen), to_uint(in.count),
                                 to_uint(in.pitch * d_vlen), out.reach(work.size.outputs),
                                 to_uint(out.pitch) });
        length = parts;
    }
}

} // namespace gr::cldsp::ops
