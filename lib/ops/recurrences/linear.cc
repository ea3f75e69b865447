// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/recurrences/linear.h"

#include <cmath>

namespace gr::cldsp::ops {

namespace {

recurrence linear_recurrence(linear::use_type use, samples kind, const lattice& form)
{
    const bool pairs = use != linear::filter && kind == samples::complex;
    const element_type in = pairs ? type_of<complex> : type_of<float>;
    const size_t bytes = form.order * sizeof(cl_float2);
    return {
        "linear",
        in,
        use == linear::flag   ? type_of<uint8_t>
        : use == linear::gate ? in
                              : type_of<float>,
        bytes,
        bytes,
        false,
        form.lookback,
        std::max<size_t>(power_of_two_above(16 * form.order), 32),
        opencl::defines().set("USE", use).set("ORDER", form.order).set("POLES", form.has_poles)
    };
}

//! The parts of a complex sample are filtered as two channels.
size_t scanned_channels(linear::use_type use, samples kind, const lattice& form, size_t channels)
{
    count_in_range("the number of channels", channels, 1, max_vlen);
    count_in_range("the number of taps times the number of channels",
                   channels * (form.order + form.lookback), 1, 4 * max_vlen);
    return use == linear::filter && kind == samples::complex ? 2 * channels : channels;
}

} // namespace

linear::linear(const opencl::queue& owner, use_type use, samples kind, const iir_design& design,
               size_t channels, double threshold_db)
    : linear(owner, use, kind, lattice(design), channels)
{
    set_threshold_db(threshold_db);
}

linear::linear(const opencl::queue& owner, use_type use, samples kind, const lattice& form,
               size_t channels)
    : scanned(owner, linear_recurrence(use, kind, form),
              scanned_channels(use, kind, form, channels), {}),
      d_queue(owner),
      d_table(owner, form.table)
{
}

void linear::set_alpha(double alpha, bool from_rest)
{
    opencl::buffer table(d_queue, lattice(iir_design::one_pole(alpha)).table);
    if (from_rest) {
        states().set_states(std::vector(states().channels(), fine_of(0)));
    }
    d_table = std::move(table);
    set_threshold_db(d_threshold_db); // The rule names the table.
}

void linear::set_threshold_db(double level)
{
    d_threshold_db = std::isinf(level) ? level : finite("the threshold", level);
    // However low it is, silence is below it.
    const long double power = std::max<long double>(
        std::pow(10.0L, level / 10), std::isinf(level) ? 0 : std::numeric_limits<float>::min());
    set_rule({ { d_table, d_table.size() }, fine_of(power) });
}

bool linear::above_threshold()
{
    const auto power = states().state<cl_float2>();
    return double(power.s[0]) + power.s[1] >= std::pow(10.0, d_threshold_db / 10);
}

power_meter::power_meter(const opencl::queue& owner, samples kind, double alpha,
                         double threshold_db, bool has_output)
    : linear(owner, power, kind, iir_design::one_pole(alpha), 1, threshold_db)
{
    d_shape.outputs.resize(has_output ? 1 : 0, d_shape.outputs.front());
}

amount power_meter::fit(amount limit) const
{
    return d_shape.outputs.empty() ? amount{ limit.inputs, 0 } : op::fit(limit);
}

void power_meter::reserve(amount capacity)
{
    linear::reserve(capacity);
    if (d_shape.outputs.empty()) {
        d_unread = opencl::buffer(d_queue, capacity.inputs * sizeof(float));
    }
}

void power_meter::run(const job& work)
{
    const size_t items = work.size.inputs;
    linear::run(
        d_shape.outputs.empty()
            ? job{ work.inputs, { { &d_unread, sizeof(float), 1, items } }, { items, items } }
            : work);
}

} // namespace gr::cldsp::ops
