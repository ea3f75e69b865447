// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/general_form.h"

#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

opencl::kernel general_kernel(const opencl::queue& owner, const std::string& name)
{
    return { owner, kernel_source({ "fir_general" }), opencl::defines(), name };
}

void launch_in_rows(opencl::kernel& which, size_t items,
                    const std::vector<opencl::argument>& arguments)
{
    constexpr size_t longest_row = 32768;
    const size_t group = std::min<size_t>(which.default_group(), 64);
    const size_t groups = std::min(divide_up(items, group), longest_row / group);
    which.launch_groups(groups, group, groups > 0 ? divide_up(to_uint(items), groups * group) : 0,
                        arguments);
}

} // namespace

tap_shifter::tap_shifter(const opencl::queue& owner, const std::vector<complex>& taps)
    : d_taps(owner, taps), d_kernel(general_kernel(owner, "fir_shift_taps"))
{
}

void tap_shifter::run(cl_ulong step, const layout& order, const opencl::buffer& out, size_t first)
{
    launch_in_rows(d_kernel, order.count,
                   { { d_taps, d_taps.size() },
                     to_uint(d_taps.size() / sizeof(complex)),
                     step,
                     order.scale,
                     cl_int4{ { order.first, order.stride, cl_int(order.run), 0 } },
                     opencl::reach<complex>(out, first + order.count),
                     to_uint(first),
                     to_uint(order.count) });
}

void general_form::prepare(const opencl::queue& owner)
{
    const size_t programs = owner.context().programs_built();
    general_kernel(owner, "fir_general");
    if (owner.context().programs_built() == programs) {
        return;
    }
    // Some drivers finish compiling at a kernel's first launch.
    general_form trial(owner, { samples::complex, true, false, 1, 1, 1, { 1 }, false, 1, false });
    const opencl::buffer zeros(owner, sizeof(cl_ulong2));
    const opencl::buffer result(owner, sizeof(complex));
    trial.run(
        { { { &zeros, sizeof(complex), 1, 1 } }, { { &result, sizeof(complex), 1, 1 } }, { 1, 1 } },
        { 0, 1, 1, { { zeros, zeros.size() }, cl_ulong{ 0 }, cl_uint{ 1 }, cl_uint{ 1 } } });
    owner.finish();
}

bool general_form::can_apply(const filter_bank& bank, const opencl::device& target)
{
    return !target.emulated_gpu() || bank.history() < 30'000;
}

general_form::general_form(const opencl::queue& owner, const filter_bank& bank)
    : d_bank(bank),
      d_taps(owner, bank.channels * bank.length * sizeof(complex)),
      d_kernel(general_kernel(owner, "fir_general"))
{
    if (!bank.tuned) { // Otherwise tune() writes them.
        d_taps.store(bank.taps.data(), d_taps.size());
    }
    d_bank.taps = {};
}

void general_form::tune(size_t channel, tap_shifter& taps, cl_ulong step)
{
    taps.run(step, { d_bank.length, 0, 1, d_bank.length }, d_taps, channel * d_bank.length);
}

void general_form::run(const job& work, const filter_position& at)
{
    const cl_uint out_width = d_bank.kind == samples::complex ? 2 : 1;
    launch_in_rows(d_kernel, work.size.outputs * d_bank.vlen * at.channels,
                   at.after({ work.inputs.front().reach(d_bank.history() + work.size.inputs),
                              { d_taps, d_taps.size() },
                              to_uint(d_bank.history() + 1),
                              to_uint(d_bank.decimation),
                              to_uint(d_bank.interpolation),
                              to_uint(at.offset),
                              work.outputs.front().reach(work.size.outputs),
                              to_uint(at.out_pitch),
                              to_uint(work.size.outputs),
                              to_uint(at.channels),
                              cl_uint2{ { d_bank.real_input ? 1 : out_width, out_width } },
                              cl_uint{ d_bank.tuned } }));
}

} // namespace gr::cldsp::ops
