// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/fir.h"

#include "ops/filters/direct_form.h"
#include "ops/numbers.h"
#include "ops/spectra/fft_pass.h"

#include <algorithm>
#include <cmath>

namespace gr::cldsp::ops {

namespace {

//! This keeps the launches of the general kernel short, so that the fitted one can take over soon.
constexpr double general_slowness = 64;

constexpr size_t max_bank_taps = size_t{ 1 } << 24;

//! The phase that moving symmetric taps up by `centre` adds. The mixer takes it out, as stock's
//! does.
uint64_t delay_phase(long double centre, size_t history)
{
    return phase_of_turns(centre * static_cast<long double>(history) / 2);
}

filter_bank bank_for(const fir_design& design)
{
    filter_bank bank{};
    bank.kind = design.kind;
    bank.tuned = !design.centres.empty();
    bank.decimation = in_range("decimation", design.decimation, 1, max_rate_change);
    bank.interpolation = in_range("interpolation", design.interpolation, 1, max_taps);
    bank.real_input = design.real_input;
    bank.vlen = in_range("the number of channels", design.vlen, 1, max_vlen);
    bank.vector_output = design.vector_output;
    count_in_range("the number of taps", design.taps.size(), design.needs_taps ? 1 : 0,
                   std::min(max_taps * bank.interpolation, max_polyphase_taps));
    const size_t length = divide_up(std::max<size_t>(design.taps.size(), 1), bank.interpolation);
    count_in_range("the number of taps times the number of channels",
                   length * std::max(design.centres.size(), bank.vlen), 1, max_bank_taps);
    bank.length = length * bank.interpolation;
    for (size_t channel = 1; channel <= std::max<size_t>(design.centres.size(), 1); ++channel) {
        bank.taps.insert(bank.taps.end(), design.taps.begin(), design.taps.end());
        bank.taps.resize(channel * bank.length);
    }
    // A tuner always counts as complex, so that tuning away from zero compiles nothing.
    bank.complex_taps = bank.tuned || bank.real_input ||
                        std::any_of(bank.taps.begin(), bank.taps.end(),
                                    [](complex tap) { return tap.imag() != 0; });
    return bank;
}

} // namespace

fir::fir(const opencl::queue& owner, const fir_design& design)
    : d_queue(owner), d_centres(design.centres), d_vlen(design.vlen)
{
    const filter_bank bank = bank_for(design);
    const bool general = owner.building() == opencl::build_mode::general &&
                         general_form::can_apply(bank, owner.device());
    const auto method = general ? fir_design::direct_form
                        : design.method == fir_design::cheapest
                            ? cheaper_method(bank, owner.context().style())
                            : design.method;
    general_form::prepare(owner);
    if (general) {
        d_convolver = std::make_unique<general_form>(owner, bank);
    } else if (method == fir_design::direct_form) {
        d_convolver = std::make_unique<direct_form>(owner, bank);
    } else {
        d_convolver = make_overlap_save(owner, bank);
    }

    // The taps are moved up to each centre frequency, so that the mixer can run at the output rate.
    if (bank.tuned) {
        d_shifter.emplace(
            owner, std::vector(bank.taps.begin(), bank.taps.begin() + ptrdiff_t(bank.length)));
        d_stale.assign(d_centres.size(), true);
    }
    d_oscillators.resize(bank.channels());
    for (size_t channel = 0; channel < d_centres.size(); ++channel) {
        d_oscillators[channel] = { -delay_phase(d_centres[channel], bank.history()),
                                   -phase_of_turns(d_centres[channel]) * bank.decimation };
    }
    d_device_oscillators = opencl::buffer(owner, d_oscillators);

    const size_t elements = bank.vector_output ? bank.channels() : 1;
    d_shape.inputs = { { (bank.real_input ? sizeof(float) : size_of(bank.kind)) * d_vlen } };
    d_shape.outputs = { { size_of(bank.kind) * d_vlen * elements, bank.channels() / elements } };
    d_shape.decimation = bank.decimation;
    d_shape.interpolation = bank.interpolation;
    d_shape.frame = design.resampler ? 1 : bank.decimation;
    // A resampler's output also waits for half its period, since tags from there round down to it.
    const bool early = design.resampler && bank.decimation > 1;
    d_shape.history =
        std::max(bank.history(), early ? divide_up(bank.decimation, 2 * bank.interpolation) : 0);
    d_shape.history_may_grow = true;
    d_shape.keeps_history = design.keeps_history;
    d_shape.primed = design.resampler ? d_shape.history : 0;
    d_shape.efficient_inputs = method == fir_design::overlap_save ? bank.length : 1;
    d_shape.work = method == fir_design::overlap_save
                       ? 4 * (double(bank.channels()) + transform_work(4 * bank.length))
                       : double(bank.taps.size()) / double(bank.decimation);
    d_shape.work *= double(d_vlen) * (general ? general_slowness : 1);
}

fir_design::method_type fir::cheaper_method(const filter_bank& bank, opencl::kernel_style style)
{
    if (bank.interpolation > 1) {
        return fir_design::direct_form;
    }
    // Costs are for one input sample, in the time of one direct multiplication. On a GPU, a second
    // pass over memory costs more than its arithmetic.
    const size_t direct = bank.channels() * bank.length / bank.decimation;
    if (bank.vlen > 1) { // A transform would read one stream, and so a little of each cache line.
        return direct <= 128 ? fir_design::direct_form : fir_design::overlap_save;
    }
    const bool round_trip = bank.decimation == 1 && bank.channels() == 1;
    const size_t two_passes = (style == opencl::kernel_style::gpu ? 48 : 32) + 8 * bank.channels();
    return direct <= (round_trip ? 16 : two_passes) ? fir_design::direct_form
                                                    : fir_design::overlap_save;
}

amount fir::fit(amount limit) const
{
    const size_t up = d_shape.interpolation;
    const size_t down = d_shape.decimation;
    size_t inputs = std::min(limit.inputs, (limit.outputs * down + d_offset) / up);
    inputs -= inputs % d_shape.frame;
    return { inputs, inputs * up > d_offset ? divide_up(inputs * up - d_offset, down) : 0 };
}

void fir::update_channels()
{
    for (size_t channel = 0; channel < d_stale.size(); ++channel) {
        if (d_stale[channel]) {
            d_convolver->tune(channel, d_shifter.value(), phase_of_turns(d_centres[channel]));
            d_queue.fill(d_device_oscillators, channel * sizeof(oscillator), sizeof(oscillator),
                         &d_oscillators[channel], sizeof(oscillator));
            d_stale[channel] = false;
        }
    }
}

void fir::run(const job& work)
{
    update_channels();
    const size_t channels = d_oscillators.size();
    const strided_view& out = work.outputs.front();
    d_convolver->run(
        work, { d_offset,
                channels,
                out.count > 1 ? out.pitch : 1,
                { opencl::reach<oscillator>(d_device_oscillators, channels), d_elapsed,
                  opencl::to_uint(d_vlen), opencl::to_uint(d_vlen * channels / out.count) } });
}

void fir::advance(amount done)
{
    d_offset = d_offset + done.outputs * d_shape.decimation - done.inputs * d_shape.interpolation;
    d_elapsed += done.outputs;
}

//! A channel's mixer from here on: it keeps its phase, less the jump that moving the taps causes.
fir::oscillator fir::retuned(size_t channel, long double centre, const stream_shape& next) const
{
    const oscillator& old = d_oscillators.at(channel);
    return { old.phase + d_elapsed * old.step +
                 delay_phase(d_centres[channel] - centre, next.history),
             -phase_of_turns(centre) * next.decimation };
}

void fir::inherit_state(const op& previous)
{
    const auto& before = dynamic_cast<const fir&>(previous);
    d_offset = before.d_offset;
    for (size_t channel = 0; channel < d_centres.size(); ++channel) {
        d_oscillators[channel] = before.retuned(channel, d_centres[channel], d_shape);
    }
    d_stale.assign(d_centres.size(), true);
}

void fir::retune(const std::vector<long double>& centres)
{
    for (size_t channel = 0; channel < d_centres.size(); ++channel) {
        if (centres.at(channel) != d_centres[channel]) {
            oscillator& mixer = d_oscillators[channel] =
                retuned(channel, centres[channel], d_shape);
            mixer.phase -= d_elapsed * mixer.step; // Kernels add it again.
            d_centres[channel] = centres[channel];
            d_stale[channel] = true;
        }
    }
}

} // namespace gr::cldsp::ops
