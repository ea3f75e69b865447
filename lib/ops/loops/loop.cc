// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/loops/loop.h"

#include "ops/kernel_source.h"

#include <numeric>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

// In floats, as `carried` of loop.cl has them
constexpr size_t own_state_start = 4;
constexpr size_t loop_memory_start = 48;

constexpr size_t most_staged_history = 256;
constexpr size_t loop_lanes = 32;
constexpr loop::cue no_more_cues{ std::numeric_limits<cl_int>::max() };

//! How far a clock loop may fall behind its slowest pace, in inputs.
double most_lead(const loop_design::clock_facts& clock) { return 4 * clock.symbol + 8; }

size_t history_of(const loop_design& design)
{
    return design.clock ? std::max(design.clock->reach, design.clock->lead) +
                              size_t(most_lead(*design.clock)) + 2
                        : design.delay;
}

} // namespace

loop::loop(const opencl::queue& owner, const loop_design& design)
    : d_queue(owner),
      d_clock(design.clock),
      d_traces(design.traces),
      d_rule(design.rule),
      d_staged(owner.context().style() == opencl::kernel_style::gpu &&
               (!d_clock || history_of(design) <= most_staged_history)),
      d_kernel(owner,
               kernel_source({ "loop_steps", d_clock ? "clock" : "carrier", design.file, "loop" }),
               opencl::defines(design.defines)
                   .set("IN", element_of(design.in).name)
                   .set("OUT", element_of(design.out).name)
                   .set("REAL", design.in == samples::real)
                   .set("CLOCKED", d_clock.has_value())
                   .set("STAGED", d_staged)
                   .set("MOST_STAGED_HISTORY", most_staged_history)
                   .set("MEMORY_START", loop_memory_start)
                   .flush_to_zero(),
               "run_loop"),
      d_state(owner, loop_memory_start + 2 * design.memory, own_state_start, design.first_state),
      d_table(owner, design.table.empty() ? std::vector{ 0.0F } : design.table),
      d_device_cues(owner, std::vector{ no_more_cues })
{
    d_shape.inputs = { { size_of(design.in) } };
    d_shape.outputs = { { size_of(design.out) } };
    d_shape.optional_outputs = d_traces;
    loop::connect(1, 1 + d_traces);
    d_shape.history = history_of(design);
    d_shape.history_may_grow = d_shape.history > 0;
    if (d_clock) {
        set_rates();
    }

    // A step keeps a whole sub-group busy. Launches must end before a display's watchdog ends them,
    // and llvmpipe abandons a work-item after 65,535 rounds of its loops.
    const double steps = double(design.steps + 2) / (d_clock ? d_pace.s[0] : 1) + 1;
    d_shape.work = double(d_staged ? loop_lanes : 4) * (30 + 2 * steps);
    const double budget = owner.device().emulated_gpu() ? 4e4 : 4e6;
    d_shape.input_limit = size_t(std::clamp(budget / steps, 1.0, double(1 << 18)));
}

void loop::set_rates()
{
    const loop_design::clock_facts& clock = d_clock.value();
    const double least = std::clamp(0.8 * clock.least_period, clock.period / 8, 0.8 * clock.period);
    d_pace = { { float(least), float(most_lead(clock)) } };

    constexpr size_t fineness = 1 << 12;
    const auto inputs = size_t(std::max<int64_t>(std::llround(clock.period * fineness), 1));
    d_shape.decimation = inputs / std::gcd(inputs, fineness);
    d_shape.interpolation = fineness / std::gcd(inputs, fineness);
    d_shape.variable_rate = true;
    d_shape.headroom = double(inputs) / fineness / least;
    d_shape.burst = size_t((most_lead(clock) + 2) / least) + 2;
}

void loop::connect(size_t /*inputs*/, size_t outputs)
{
    d_shape.outputs.resize(1);
    if (outputs > 1) {
        d_shape.outputs.push_back({ sizeof(float), d_traces });
    }
}

amount loop::fit(amount limit) const { return d_clock ? fit_with_headroom(limit) : op::fit(limit); }

void loop::reserve(amount capacity)
{
    d_marks = opencl::buffer(d_queue, (d_clock ? capacity.outputs : 1) * sizeof(cl_int));
}

void loop::set_cues(const std::vector<cue>& fresh)
{
    // An earlier call may have given some of these already.
    d_cues.erase(std::find_if(d_cues.begin(), d_cues.end(),
                              [&](const cue& each) {
                                  return each.at >= 0 || (!fresh.empty() && each.at >= fresh[0].at);
                              }),
                 d_cues.end());
    d_cues.insert(d_cues.end(), fresh.begin(), fresh.end());
    if (std::exchange(d_device_has_cues, !d_cues.empty()) || !d_cues.empty()) {
        std::vector<cue> all = d_cues;
        all.push_back(no_more_cues);
        if (all.size() * sizeof(cue) > d_device_cues.size()) {
            d_device_cues = opencl::buffer(d_queue, 4 * all.size() * sizeof(cue));
        }
        d_device_cues.store(all.data(), all.size() * sizeof(cue));
    }
}

void loop::run(const job& work)
{
    const amount size = work.size;
    const bool traced = work.outputs.size() > 1;
    const opencl::argument marks = opencl::reach<cl_int>(d_marks, d_clock ? size.outputs : 0);
    cl_float4 rule;
    cl_float4 more_rule;
    std::copy_n(d_rule.begin(), 4, rule.s);
    std::copy_n(d_rule.begin() + 4, 4, more_rule.s);
    d_kernel.launch_groups(1, d_staged ? std::min(loop_lanes, d_kernel.max_group()) : 1, 1,
                           { work.inputs.front().reach(d_shape.history + size.inputs),
                             to_uint(d_shape.history),
                             to_uint(size.inputs),
                             work.outputs.front().reach(size.outputs),
                             to_uint(size.outputs),
                             traced ? work.outputs.back().reach(size.outputs) : marks,
                             to_uint(traced ? work.outputs.back().pitch : 0),
                             marks,
                             { d_state.memory(), d_state.memory().size() },
                             d_state.places(),
                             d_state.given(),
                             rule,
                             more_rule,
                             { d_table, d_table.size() },
                             { d_device_cues, d_device_cues.size() },
                             to_uint(d_clock ? d_clock->reach : 0),
                             d_clock && d_starting ? -cl_int(d_clock->lead) : 1,
                             d_pace });
}

std::optional<summary> loop::summarise(amount /*launched*/)
{
    if (!d_clock) {
        return {};
    }
    return summary{ { { &d_state.memory(), sizeof(cl_uint) } }, true, [](const char* bytes) {
                       cl_uint made = 0;
                       std::memcpy(&made, bytes, sizeof(made));
                       return size_t{ made };
                   } };
}

void loop::advance(amount done)
{
    d_state.advance();
    d_starting = false;
    d_last = done;
    for (cue& each : d_cues) {
        each.at -= cl_int(done.inputs);
    }
    const auto passed = -cl_int(d_clock ? d_shape.history : 0);
    d_cues.erase(d_cues.begin(), std::find_if(d_cues.begin(), d_cues.end(),
                                              [&](const cue& each) { return each.at >= passed; }));
    for (auto& [input, value] : d_riders) {
        input -= int64_t(done.inputs);
    }
}

std::vector<std::pair<size_t, std::any>> loop::take_arrivals()
{
    std::vector<std::pair<size_t, std::any>> arrivals;
    std::vector<cl_int> marks(d_riders.empty() ? 0 : d_last.outputs);
    if (!marks.empty()) {
        d_marks.load(marks.data(), marks.size() * sizeof(cl_int));
    }
    for (size_t output = 0; output < marks.size(); ++output) {
        const int64_t mark = marks[output] - int64_t(d_last.inputs);
        for (; !d_riders.empty() && d_riders.front().first <= mark; d_riders.pop_front()) {
            arrivals.emplace_back(output, std::move(d_riders.front().second));
        }
    }
    return arrivals;
}

void loop::restart()
{
    d_starting = true;
    d_cues.clear();
    d_riders.clear();
}

void loop::forget()
{
    restart();
    d_state.forget();
}

void loop::inherit_state(const op& previous)
{
    const auto& before = dynamic_cast<const loop&>(previous);
    d_state.continue_from(before.d_state, loop_memory_start);
    d_starting = before.d_starting;
    d_cues = before.d_cues;
    d_riders = before.d_riders;
}

} // namespace gr::cldsp::ops
