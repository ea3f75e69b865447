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
    bank.channels = std::max<size_t>(design.centres.size(), 1);
    count_in_range("the number of taps times the number of channels",
                   length * std::max(bank.channels, bank.vlen), 1, max_bank_taps);
    bank.length = length * bank.interpolation;
    bank.taps = design.taps;
    bank.taps.resize(bank.length);
    // A tuner always counts as complex, so that tuning away from zero compiles nothing.
    bank.complex_taps = bank.tuned || bank.real_input ||
                        std::any_of(bank.taps.begin(), bank.taps.end(),
                                    [](complex tap) { return tap.imag() != 0; });
    return bank;
}

} // namespace

fir::fir(const opencl::queue& owner, const fir_design& design) : d_queue(owner), d_design(design)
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
    } else if (method == fir_design::nufft) {
        d_convolver = make_nufft(owner, bank);
    } else {
        d_convolver = make_overlap_save(owner, bank);
    }

    // The taps are moved up to each centre frequency, so that the mixer can run at the output rate.
    if (bank.tuned) {
        d_shifter.emplace(owner, bank.taps);
    }
    d_centres.resize(bank.channels);
    d_oscillators.resize(bank.channels);

    const size_t elements = bank.vector_output ? bank.channels : 1;
    d_shape.inputs = { { (bank.real_input ? sizeof(float) : size_of(bank.kind)) * bank.vlen } };
    d_shape.outputs = { { size_of(bank.kind) * bank.vlen * elements, bank.channels / elements } };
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
    const auto channels = double(bank.channels);
    const size_t points = nufft_points(bank.length);
    d_shape.work =
        method == fir_design::overlap_save ? 4 * (channels + transform_work(4 * bank.length))
        : method == fir_design::nufft
            ? (16 * channels + double(points) * transform_work(points)) / double(bank.decimation)
            : channels * double(bank.length) / double(bank.decimation);
    d_shape.work *= double(bank.vlen) * (general ? general_slowness : 1);
    fir::forget();
    d_device_oscillators = opencl::buffer(owner, d_oscillators);
}

void fir::forget()
{
    d_offset = d_elapsed = 0;
    for (size_t channel = 0; channel < d_design.centres.size(); ++channel) {
        d_centres[channel] = phase_of_turns(d_design.centres[channel]);
        d_oscillators[channel] = { -delay_phase(d_design.centres[channel], d_shape.history),
                                   -d_centres[channel] * d_shape.decimation };
    }
    d_stale.assign(d_shifter ? d_centres.size() : 0, true);
}

fir_design::method_type fir::cheaper_method(const filter_bank& bank, opencl::kernel_style style)
{
    if (bank.interpolation > 1) {
        return fir_design::direct_form;
    }
    // Costs are for one input sample, in the time of one direct multiplication. On a GPU, a second
    // pass over memory costs more than its arithmetic.
    const size_t direct = bank.channels * bank.length / bank.decimation;
    if (bank.vlen > 1) { // A transform would read one stream, and so a little of each cache line.
        return direct <= 128 ? fir_design::direct_form : fir_design::overlap_save;
    }
    const bool round_trip = bank.decimation == 1 && bank.channels == 1;
    const bool on_gpu = style == opencl::kernel_style::gpu;
    const size_t two_passes = (on_gpu ? 48 : bank.channels > 1 ? 8 : 32) + 8 * bank.channels;
    const size_t points = nufft_points(bank.length);
    const size_t nufft =
        (on_gpu ? 24 * points + 100 * bank.channels : 10 * points + 30 * bank.channels) /
        bank.decimation;
    if (bank.channels > 1 && nufft < std::min(direct, two_passes)) {
        return fir_design::nufft;
    }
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
            d_convolver->tune(channel, d_shifter.value(), d_centres[channel]);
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
    const auto vlen = size_t(d_design.vlen);
    const strided_view& out = work.outputs.front();
    d_convolver->run(work,
                     { d_offset,
                       channels,
                       out.count > 1 ? out.pitch : 1,
                       { opencl::reach<oscillator>(d_device_oscillators, channels), d_elapsed,
                         opencl::to_uint(vlen), opencl::to_uint(vlen * channels / out.count) } });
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
                 delay_phase(d_design.centres[channel] - centre, next.history),
             -phase_of_turns(centre) * next.decimation };
}

void fir::inherit_state(const op& previous)
{
    const auto& before = dynamic_cast<const fir&>(previous);
    d_offset = before.d_offset;
    for (size_t channel = 0; channel < d_stale.size(); ++channel) {
        d_oscillators[channel] = before.retuned(channel, d_design.centres[channel], d_shape);
        d_stale[channel] = true;
    }
}

void fir::retune(const std::vector<long double>& centres)
{
    for (size_t channel = 0; channel < d_stale.size(); ++channel) {
        if (centres.at(channel) != d_design.centres[channel]) {
            const oscillator mixer = retuned(channel, centres[channel], d_shape);
            set_tuning(channel, { phase_of_turns(centres[channel]), mixer.phase, mixer.step });
            d_design.centres[channel] = centres[channel];
        }
    }
}

fir::tuning fir::tuning_of(size_t channel) const
{
    const oscillator& mixer = d_oscillators[channel];
    return { d_centres[channel], mixer.phase + d_elapsed * mixer.step, mixer.step };
}

void fir::set_tuning(size_t channel, const tuning& next)
{
    const tuning now = tuning_of(channel);
    if (next.centre != now.centre || next.phase != now.phase || next.step != now.step) {
        d_centres[channel] = next.centre;
        d_oscillators[channel] = { next.phase - d_elapsed * next.step, next.step };
        d_stale.at(channel) = true;
    }
}

std::optional<chain_host> fir::as_chain_host()
{
    std::optional<chain_host> host = d_convolver->as_chain_host();
    if (!host || d_oscillators.size() > 1) {
        return {};
    }
    host->stores = element_of(d_design.kind); // In its loads, steps would run once for each tap.
    return host;
}

} // namespace gr::cldsp::ops
