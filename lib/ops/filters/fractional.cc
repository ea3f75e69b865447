// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/fractional.h"

#include "ops/filters/fir.h"
#include "ops/kernel_source.h"

#include <cmath>
#include <utility>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

int64_t place_of(double phases) { return std::llround(std::ldexp(phases, 32)); }

size_t taps_a_phase(const fractional_design& design)
{
    const size_t taps = count_in_range("the number of taps", design.taps.size(), 1, max_taps);
    return divide_up(design.nearest ? taps - 1 : taps, design.phases);
}

//! Neighbouring work-items of a GPU take the same tap of different rows; a CPU runs along a row.
std::vector<float> fractional_table(const fractional_design& design, bool by_row)
{
    const size_t length = taps_a_phase(design);
    const size_t rows = design.phases + 1;
    const bool pairs = design.complex_taps;
    std::vector<float> table;
    for (const bool slopes : { false, true }) {
        for (size_t i = 0; i < rows * length; ++i) {
            const size_t k = by_row ? i % length : i / rows;
            const size_t at = (length - 1 - k) * design.phases + (by_row ? i / length : i % rows);
            const complex tap = at < design.taps.size() ? design.taps[at] : 0;
            const complex slope = at + 1 < design.taps.size() ? design.taps[at + 1] - tap : 0;
            table.push_back((slopes ? slope : tap).real());
            if (pairs) {
                table.push_back((slopes ? slope : tap).imag());
            }
        }
    }
    return table;
}

} // namespace

fractional::fractional(const opencl::queue& owner, const fractional_design& design)
    : d_phases(count_in_range("filter_size", design.phases, 1, max_phases)),
      d_length(taps_a_phase(design)),
      d_by_row(owner.context().style() == opencl::kernel_style::cpu),
      d_an_input(place_of(double(d_phases))),
      d_step(place_of(design.step)),
      d_filling(design.nearest ? int64_t(d_length - 1) * d_an_input : 0),
      d_first_lead(d_filling + place_of(design.start)),
      d_lead(d_first_lead),
      d_lag(size_t(std::max(design.step, design.longest_step) / double(2 * d_phases)) + 2),
      d_table(owner, fractional_table(design, d_by_row)),
      d_kernel(owner, kernel_source({ "wide_sums", "fractional" }),
               defines_for(design.kind)
                   .set("COMPLEX_TAPS", design.complex_taps)
                   .set("WIDE", d_by_row)
                   .set("NEAREST", design.nearest),
               "fractional")
{
    const double ratio = design.step / double(d_phases);
    constexpr double fineness = 1 << 14;
    d_shape.inputs = d_shape.outputs = { { size_of(design.kind) } };
    d_shape.decimation = std::llround(fineness * std::max(ratio, 1.0));
    d_shape.interpolation = std::llround(fineness / std::min(ratio, 1.0));
    d_shape.variable_rate = true;
    d_shape.history = d_length - 1 + d_lag;
    d_shape.history_may_grow = true;
    d_shape.input_limit = (size_t{ 1 } << 30) / d_phases; // So that places fit 63 bits
    d_shape.work = 2 * double(d_length) / ratio;
}

double fractional::phase() const
{
    return std::ldexp(double(((d_due + d_lead) % d_an_input + d_an_input) % d_an_input), -32);
}

void fractional::set_phase(double phases)
{
    // Tags go by d_due, which moves only to keep the lead within one input.
    d_lead += place_of(phases) - place_of(phase());
    const int64_t past = d_lead - d_filling;
    const int64_t carried = past < 0 ? -d_an_input : past > d_an_input ? d_an_input : 0;
    d_lead -= carried;
    d_due += carried;
}

//! An output waits for its inputs, and for half a step, since tags from there round down to it.
int64_t fractional::hold() const { return std::max(d_lead + 1, d_step / 2); }

size_t fractional::ready(size_t inputs) const
{
    const int64_t spare = int64_t(inputs) * d_an_input - d_due - hold();
    return spare < 0 ? 0 : size_t(spare / d_step) + 1;
}

amount fractional::fit(amount limit) const
{
    if (ready(limit.inputs) <= limit.outputs) {
        return { limit.inputs, ready(limit.inputs) };
    }
    const int64_t last = d_due + (int64_t(limit.outputs) - 1) * d_step + hold();
    return { divide_up(std::max<int64_t>(last, 0), d_an_input), limit.outputs };
}

void fractional::run(const job& work)
{
    d_kernel.launch(work.size.outputs,
                    { work.inputs.front().reach(d_shape.history + work.size.inputs),
                      { d_table, d_table.size() },
                      to_uint(d_length),
                      to_uint(d_phases),
                      to_uint(d_by_row ? 1 : d_phases + 1),
                      to_uint(d_by_row ? d_length : 1),
                      to_uint((d_phases + 1) * d_length),
                      cl_ulong(d_due + d_lead + int64_t(d_lag) * d_an_input),
                      cl_ulong(d_step),
                      work.outputs.front().reach(work.size.outputs),
                      to_uint(work.outputs.front().first),
                      to_uint(work.size.outputs) });
}

tag_map fractional::tag_places() const
{
    return { std::max<int64_t>(d_step / 2 - d_due, 0), uint64_t(d_an_input), uint64_t(d_step) };
}

void fractional::advance(amount done)
{
    d_due += int64_t(done.outputs) * d_step - int64_t(done.inputs) * d_an_input;
    d_started = true;
}

//! As GNU Radio's resamplers do, it keeps its phase and forgets its place among the inputs.
void fractional::restart()
{
    if (std::exchange(d_started, false)) {
        d_lead = d_filling + place_of(phase());
    }
    d_due = 0;
}

void fractional::forget()
{
    restart();
    d_lead = d_first_lead;
}

void fractional::inherit_state(const op& previous)
{
    const auto& before = dynamic_cast<const fractional&>(previous);
    d_due = before.d_due;
    d_lead = before.d_lead;
    d_started = before.d_started;
}

} // namespace gr::cldsp::ops
