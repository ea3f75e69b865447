// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/convolver.h"
#include "ops/kernel_source.h"
#include "ops/numbers.h"

#include <algorithm>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

//! How kernels/filters/fir_direct.cl spreads its work.
struct layout {
    //! A shorter period would leave most of each cache line that a load touches unused.
    static constexpr size_t least_period = 8;

    bool wide;
    size_t group;
    size_t share;
    size_t lanes = 1;
    size_t apart;  //!< Outputs from one of a work-item's to its next
    size_t period; //!< The same in inputs

    layout(const opencl::context& where, const filter_bank& bank, size_t most_group)
        : wide(where.style() == opencl::kernel_style::cpu && bank.vlen == 1),
          group(power_of_two_below(std::min<size_t>(most_group, wide ? 64 : 128))),
          share(wide ? 1 : 8),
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

    size_t groups(size_t outputs, size_t vlen) const
    {
        const size_t stretch = share * apart;
        const size_t teams = outputs / stretch * apart + std::min(outputs % stretch, apart);
        return divide_up(teams * vlen * lanes, group);
    }
};

//! For each channel and phase, the taps in the order of the samples that they meet.
opencl::buffer upload_taps(const opencl::queue& owner, const filter_bank& bank)
{
    const size_t length = bank.history() + 1;
    std::vector<float> values;
    for (size_t channel = 0; channel < bank.channels(); ++channel) {
        for (size_t phase = 0; phase < bank.interpolation; ++phase) {
            for (size_t k = length; k-- > 0;) {
                const complex tap =
                    bank.taps[channel * bank.length + k * bank.interpolation + phase];
                values.push_back(tap.real());
                if (bank.complex_taps) {
                    values.push_back(tap.imag());
                }
            }
        }
    }
    return { owner, values };
}

class direct_form : public convolver
{
public:
    direct_form(const opencl::queue& owner, const filter_bank& bank)
        : d_queue(owner),
          d_decimation(bank.decimation),
          d_interpolation(bank.interpolation),
          d_history(bank.history()),
          d_vlen(bank.vlen),
          d_taps(upload_taps(owner, bank)),
          d_layout(owner.context(), bank, owner.device().max_group),
          d_kernel(build(owner, bank))
    {
        while (d_kernel.max_group() < d_layout.group) {
            d_layout = layout(owner.context(), bank, d_kernel.max_group());
            d_kernel = build(owner, bank);
        }
    }

    void set_channel(size_t channel, const filter_bank& one) override
    {
        d_taps = with_piece(d_queue, d_taps, channel, upload_taps(d_queue, one));
    }

    void run(const job& work, const filter_position& at) override
    {
        const lanes& out = work.outputs.front();
        d_kernel.launch_groups(d_layout.groups(work.size.outputs, d_vlen), d_layout.group,
                               at.channels,
                               at.after({ work.inputs.front().reach(d_history + work.size.inputs),
                                          to_uint(d_history + work.size.inputs),
                                          { d_taps, d_taps.size() },
                                          to_uint(d_history + 1),
                                          to_uint(d_decimation),
                                          to_uint(d_interpolation),
                                          to_uint(d_layout.apart),
                                          to_uint(d_layout.period),
                                          to_uint(at.offset),
                                          out.reach(work.size.outputs),
                                          to_uint(at.out_pitch),
                                          to_uint(work.size.outputs) }));
    }

private:
    opencl::kernel build(const opencl::queue& owner, const filter_bank& bank) const
    {
        return { owner, kernel_source({ "fir_common", "fir_direct" }),
                 bank.defines()
                     .set("COMPLEX_TAPS", bank.complex_taps)
                     .set("INTERPOLATING", bank.interpolation > 1)
                     .set("MANY_STREAMS", bank.vlen > 1)
                     .set("WIDE", d_layout.wide)
                     .set("GROUP", d_layout.group)
                     .set("LANES", d_layout.lanes)
                     .set("SHARE", d_layout.share),
                 "fir_direct" };
    }

    const opencl::queue& d_queue;
    size_t d_decimation;
    size_t d_interpolation;
    size_t d_history;
    size_t d_vlen;
    opencl::buffer d_taps;
    layout d_layout;
    opencl::kernel d_kernel;
};

} // namespace

std::unique_ptr<convolver> make_direct_form(const opencl::queue& owner, const filter_bank& bank)
{
    return std::make_unique<direct_form>(owner, bank);
}

} // namespace gr::cldsp::ops
