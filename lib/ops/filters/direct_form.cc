// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/direct_form.h"

#include "ops/filters/general_form.h"
#include "ops/kernel_source.h"
#include "ops/numbers.h"

#include <algorithm>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

//! For each channel and phase, the taps in the order of the samples that they meet.
opencl::buffer upload_taps(const opencl::queue& owner, const filter_bank& bank)
{
    const size_t length = bank.history() + 1;
    std::vector<float> values;
    for (size_t channel = 0; channel < bank.channels; ++channel) {
        for (size_t phase = 0; phase < bank.interpolation; ++phase) {
            for (size_t k = length; k-- > 0;) {
                const complex tap = bank.taps[k * bank.interpolation + phase];
                values.push_back(tap.real());
                if (bank.complex_taps) {
                    values.push_back(tap.imag());
                }
            }
        }
    }
    return { owner, values };
}

} // namespace

direct_layout::direct_layout(const opencl::context& where, const filter_bank& bank,
                             size_t most_group)
    : wide(where.style() == opencl::kernel_style::cpu && bank.vlen == 1),
      group(power_of_two_below(std::min<size_t>(most_group, wide ? 16 : 128))),
      share(wide ? 4 : 8),
      apart(bank.interpolation),
      period(bank.decimation)
{
    if (wide) {
        return;
    }
    // Neighbouring outputs of a decimator start far apart, so neighbouring work-items take
    // neighbouring taps instead, unless they can take neighbouring streams. Very long filters
    // need lanes in any case: they have few outputs, and llvmpipe cuts long loops short. Each
    // number of lanes is a program to compile, so new taps must seldom change it.
    const bool alone = bank.vlen == 1;
    const size_t for_stride = alone ? std::min<size_t>(period / apart, 32) : 1;
    const size_t for_length = power_of_two_below(
        std::clamp<size_t>((bank.history() + 1) / (alone ? 128 : 2048), 1, group));
    const size_t times = divide_up(std::max(alone ? least_period : 1, for_length), period);
    apart *= times;
    period *= times;

    // Fewer will do, if they get through the period in as many steps.
    const size_t most_lanes = std::min(std::max(for_stride, for_length), group);
    lanes = divide_up(period, divide_up(period, most_lanes));
    group -= group % lanes;
}

size_t direct_layout::tiles(size_t outputs, size_t vlen) const
{
    const size_t needed = outputs / stretch() * apart + std::min(outputs % stretch(), apart);
    return divide_up(needed * vlen, sub_groups());
}

direct_form::direct_form(const opencl::queue& owner, const filter_bank& bank, bool listed)
    : d_queue(owner),
      d_decimation(bank.decimation),
      d_interpolation(bank.interpolation),
      d_history(bank.history()),
      d_vlen(bank.vlen),
      d_taps(upload_taps(owner, bank)),
      d_layout(owner.context(), bank, owner.device().max_group),
      d_kernel(build(bank, listed))
{
    while (d_kernel.max_group() < d_layout.group) {
        d_layout = direct_layout(owner.context(), bank, d_kernel.max_group());
        d_kernel = build(bank, listed);
    }
}

opencl::kernel direct_form::build(const filter_bank& bank, bool listed) const
{
    return { d_queue, kernel_source({ "chain_points", "fir_common", "wide_sums", "fir_direct" }),
             bank.defines()
                 .set("COMPLEX_TAPS", bank.complex_taps)
                 .set("INTERPOLATING", bank.interpolation > 1)
                 .set("MANY_STREAMS", bank.vlen > 1)
                 .set("LISTED", listed)
                 .set("WIDE", d_layout.wide)
                 .set("GROUP", d_layout.group)
                 .set("LANES", d_layout.lanes)
                 .set("SHARE", d_layout.share),
             "fir_direct" };
}

void direct_form::tune(size_t channel, tap_shifter& taps, cl_ulong step)
{
    const size_t length = d_history + 1;
    taps.run(step, { length, int(d_history), -1, length }, d_taps, channel * length);
}

//! The kernel's DIRECT_PARAMETERS.
std::vector<opencl::argument> direct_form::arguments(const job& work,
                                                     const filter_position& at) const
{
    return at.after({ work.inputs.front().reach(d_history + work.size.inputs),
                      to_uint(d_history + work.size.inputs),
                      { d_taps, d_taps.size() },
                      to_uint(d_history + 1),
                      to_uint(d_decimation),
                      to_uint(d_interpolation),
                      to_uint(d_layout.apart),
                      to_uint(d_layout.period),
                      to_uint(at.offset),
                      work.outputs.front().reach(work.size.outputs),
                      to_uint(at.out_pitch),
                      to_uint(work.size.outputs) });
}

void direct_form::run(const job& work, const filter_position& at)
{
    d_kernel.launch_groups(d_layout.tiles(work.size.outputs, d_vlen), d_layout.group, at.channels,
                           arguments(work, at));
}

void direct_form::run_listed(const job& work, const filter_position& at, const tile_list& list)
{
    // Every tile may be listed, so each kernel takes only as many entries as a watchdog allows.
    const opencl::device& target = d_queue.device();
    stream_shape one_tile;
    one_tile.work = double(d_layout.sub_groups() * d_layout.share * (d_history + 1) * at.channels);
    const size_t slice = one_tile.watchdog_limit(target);
    const size_t tiles = d_layout.tiles(work.size.outputs, d_vlen);

    // The list is usually empty, so only as many groups start as fill the device, and each loops.
    // llvmpipe would cut such a loop short.
    const size_t groups =
        target.emulated_gpu()
            ? tiles
            : divide_up(16 * std::max<size_t>(target.compute_units, 1), at.channels);
    const std::vector<opencl::argument> common = arguments(work, at);
    for (size_t begin = 0; begin < tiles; begin += slice) {
        const size_t end = std::min(begin + slice, tiles);
        const size_t launched = std::min(groups, end - begin);
        std::vector<opencl::argument> all{ list.entries,   list.lengths, list.which_length,
                                           to_uint(begin), to_uint(end), to_uint(launched) };
        all.insert(all.end(), common.begin(), common.end());
        d_kernel.launch_groups(launched, d_layout.group, at.channels, all);
    }
}

} // namespace gr::cldsp::ops
