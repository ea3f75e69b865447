// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/arrays/f_engine.h"

#include "ops/filters/channelizer.h"
#include "ops/recordings/packing.h"

#include <stdexcept>

namespace gr::cldsp::ops {

namespace {

constexpr double most_delay_samples = 1 << 26;
constexpr size_t most_queued_models = size_t{ 1 } << 20;

//! An array has dozens of these blocks, and each holds several launches' worth of memory.
constexpr size_t usual_launch_samples = size_t{ 4 } << 20;

packing input_format_of(const f_engine_design& design)
{
    return packing::one_of({ "cf32", "ci16", "ci8", "rf32", "ri8" }, "input_format",
                           design.input_format);
}

//! The OpenCL C type of a sample.
std::string kernel_type(const packing& format)
{
    const std::string part = format.kind == 'f' ? "float" : format.bits == 16 ? "short" : "char";
    return format.complex ? part + "2" : part;
}

} // namespace

f_engine::f_engine(const opencl::queue& owner, const f_engine_design& design)
    : d_channels(in_range("num_channels", design.channels, 1, max_channels)),
      d_real(!input_format_of(design).complex),
      d_plan(owner, d_real ? 2 * d_channels : d_channels),
      d_length(count_in_range("the number of taps", design.taps.size(), 1, max_channelizer_taps)),
      d_branch_length(divide_up(d_length, d_plan.size())),
      d_sample_rate(positive("samp_rate", design.sample_rate)),
      d_sky_freq(finite("sky_freq", design.sky_freq)),
      d_max_delay(between("max_delay", design.max_delay, 0, most_delay_samples / d_sample_rate)),
      d_reach(std::llround(d_max_delay * d_sample_rate + 1e-6))
{
    const packing input = input_format_of(design);
    const packing output =
        packing::one_of({ "cf32", "ci8" }, "output_format", design.output_format);
    const size_t size = d_plan.size();
    std::vector<float> taps = design.taps;
    taps.resize(d_branch_length * size);
    d_taps = opencl::buffer(owner, taps);
    set_gains({ 1 });
    d_pass.emplace(
        d_plan, fft_pass::inverse, std::vector<std::string>{ "f_engine" },
        opencl::defines()
            .set("IN", kernel_type(input))
            .set("REAL", d_real)
            .set("BRANCH_TAPS", d_branch_length <= 16 ? std::to_string(d_branch_length) : "length")
            .set("BYTES_OUT", output.bits == 8)
            .set("OUT", kernel_type(output)));

    d_shape.inputs = { { input.sample_bytes(), 1, 0, kernel_type(input) } };
    d_shape.outputs = { { d_channels * output.sample_bytes(), 1, 0, kernel_type(output) } };
    d_shape.decimation = d_shape.frame = size;
    d_shape.history = taps.size() - size + 2 * d_reach;
    d_shape.primed = d_reach;
    d_shape.work = double(d_branch_length) + transform_work(size);
    d_shape.most_inputs = std::max(usual_launch_samples, size);
}

long double f_engine::centre_of(uint64_t spectrum) const
{
    return static_cast<long double>((spectrum + 1) * d_plan.size() - 1) - (d_length - 1) / 2.0L;
}

long double f_engine::delay_at(const model& which, uint64_t spectrum) const
{
    return which.delay + which.rate * (centre_of(spectrum) - which.at_sample) / d_sample_rate;
}

int64_t f_engine::shift_at(uint64_t spectrum) const
{
    return std::llrint(std::clamp(delay_at(d_model, spectrum) * d_sample_rate, -1e18L, 1e18L));
}

//! The first windows begin before the stream does, and use the stream's first delay model.
bool f_engine::is_due(int64_t at_sample, uint64_t spectrum) const
{
    return at_sample <= std::max(centre_of(spectrum), 0.0L);
}

void f_engine::set_delay(double delay, double rate, int64_t at_sample)
{
    const model wanted{ finite("the delay", delay), between("the rate", rate, -1, 1), at_sample };
    const bool due = is_due(at_sample, d_made);
    const auto passed = std::max(centre_of(d_made), 0.0L) - at_sample;
    between(due && passed > 0 && rate != 0 ? "the delay by now, which max_delay limits,"
                                           : "the delay, which max_delay limits,",
            double(delay + (due ? rate * passed / d_sample_rate : 0)), -d_max_delay, d_max_delay);
    if (due) {
        d_model = wanted;
    } else {
        count_in_range("the number of waiting models", d_queued.size() + 1, 1, most_queued_models);
        d_queued[at_sample] = wanted;
    }
}

void f_engine::set_gains(std::vector<complex> gains)
{
    if (gains.size() == 1) {
        gains.resize(d_channels, gains.front());
    }
    count_in_range("the number of gains", gains.size(), d_channels, d_channels);
    for (const complex each : gains) {
        finite("each gain", double(each.real()) + each.imag());
    }
    d_gains = opencl::buffer(d_plan.queue(), gains);
}

std::vector<double> f_engine::channel_offsets() const
{
    std::vector<double> offsets(d_channels);
    for (size_t i = 0; i < d_channels; ++i) {
        offsets[i] = (double(i) - double(channels_below_zero())) / double(d_plan.size());
    }
    return offsets;
}

amount f_engine::fit(amount limit) const
{
    const int64_t shift = shift_at(d_made);
    size_t good = 0; // Bisection works, because the delay is monotonic.
    for (size_t bad = op::fit(limit).outputs + 1; good + 1 < bad;) {
        const size_t count = (good + bad) / 2;
        const uint64_t last = d_made + count - 1;
        const bool replaced = !d_queued.empty() && is_due(d_queued.begin()->first, last);
        (replaced || shift_at(last) != shift ? bad : good) = count;
    }
    return { good * d_plan.size(), good };
}

void f_engine::run(const job& work)
{
    const long double delay = delay_at(d_model, d_made);
    const int64_t shift = shift_at(d_made);
    if (std::abs(shift) > d_reach) {
        between("by sample " + std::to_string(d_made * d_plan.size()) +
                    " the delay, which max_delay limits,",
                double(delay), -d_max_delay, d_max_delay);
    }
    const size_t size = d_plan.size();
    const size_t lowest = channels_below_zero();
    const long double width = static_cast<long double>(d_sample_rate) / size;
    const long double step = d_model.rate / width;
    const long double slope = width * (delay - shift / static_cast<long double>(d_sample_rate));
    d_pass->run(work.size.outputs,
                { work.inputs.front().reach(d_shape.history + work.size.inputs),
                  opencl::to_uint(d_shape.history + size - 1 - d_reach +
                                  std::clamp(shift, -d_reach, d_reach)),
                  { d_taps, d_taps.size() },
                  opencl::to_uint(d_branch_length),
                  { d_gains, d_gains.size() },
                  cl_ulong{ phase_of_turns(d_sky_freq * delay) - phase_of_turns(lowest * slope) },
                  cl_ulong{ phase_of_turns((d_sky_freq - lowest * width) * step) },
                  cl_ulong{ phase_of_turns(slope) },
                  cl_ulong{ phase_of_turns(width * step) },
                  work.outputs.front().reach(work.size.outputs) });
}

void f_engine::advance(amount done)
{
    d_made += done.outputs;
    while (!d_queued.empty() && is_due(d_queued.begin()->first, d_made)) {
        d_model = d_queued.extract(d_queued.begin()).mapped();
    }
}

} // namespace gr::cldsp::ops
