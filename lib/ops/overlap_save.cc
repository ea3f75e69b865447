// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/convolver.h"
#include "ops/fft.h"
#include "ops/numbers.h"

#include <algorithm>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

//! Four times the taps wastes a quarter at most, but a fused transform is worth wasting half.
size_t transform_size(const opencl::device& target, size_t taps_per_phase)
{
    const size_t roomy = std::max<size_t>(power_of_two_above(4 * (taps_per_phase - 1)), 256);
    const size_t fused = fft_plan::longest_fused(target);
    return roomy > fused && 2 * (taps_per_phase - 1) <= fused ? fused : roomy;
}

//! For each channel and phase, its taps padded to a transform and scaled to undo its gain.
std::vector<complex> padded_phases(const filter_bank& bank, size_t size)
{
    std::vector<complex> values(bank.channels() * bank.decimation * size);
    for (size_t channel = 0; channel < bank.channels(); ++channel) {
        for (size_t k = 0; k < bank.length; ++k) {
            values[(channel * bank.decimation + k % bank.decimation) * size + k / bank.decimation] =
                bank.taps[channel * bank.length + k] / static_cast<float>(size);
        }
    }
    return values;
}

class overlap_save : public convolver
{
public:
    overlap_save(const opencl::queue& owner, const filter_bank& bank)
        : d_decimation(bank.decimation),
          d_history(bank.history()),
          d_plan(owner, transform_size(owner.device(), divide_up(bank.length, bank.decimation))),
          d_hop(d_plan.size() + 1 - divide_up(bank.length, bank.decimation)),
          d_outputs_per_transform(bank.kind == samples::real ? 2 * d_hop : d_hop),
          d_responses(fft::spectra_of(d_plan, padded_phases(bank, d_plan.size())))
    {
        const std::vector<std::string> files{ "fir_common", "fir_overlap_save" };
        if (bank.decimation > 1 || bank.channels() > 1) {
            d_forward.emplace(d_plan, fft_pass::forward, files, bank.defines());
        }
        d_last.emplace(d_plan, d_forward ? fft_pass::inverse : fft_pass::round_trip, files,
                       bank.defines());
    }

    void reserve(amount capacity) override
    {
        d_spectra = opencl::buffer(d_plan.queue(),
                                   std::max<size_t>(spectra_points(capacity), 1) * sizeof(complex));
    }

    void run(const job& work, const filter_position& at) override
    {
        const lanes& out = work.outputs.front();
        const size_t available = d_history + work.size.inputs;
        const std::vector<opencl::argument> arguments{
            work.inputs.front().reach(available),
            to_uint(d_history + at.offset),
            to_uint(available),
            to_uint(d_decimation),
            to_uint(d_hop),
            opencl::reach<complex>(d_responses, out.count * d_decimation * d_plan.size()),
            opencl::reach<complex>(d_spectra, spectra_points(work.size)),
            out.reach(work.size.outputs),
            to_uint(out.pitch),
            to_uint(out.count),
            to_uint(work.size.outputs),
            at.oscillators,
            at.elapsed,
        };
        if (d_forward) {
            d_forward->run(blocks(work.size) * d_decimation, arguments);
        }
        d_last->run(blocks(work.size) * out.count, arguments);
    }

private:
    size_t blocks(amount size) const { return divide_up(size.outputs, d_outputs_per_transform); }

    size_t spectra_points(amount size) const
    {
        return d_forward ? blocks(size) * d_decimation * d_plan.size() : 0;
    }

    size_t d_decimation;
    size_t d_history;
    fft_plan d_plan;
    size_t d_hop;
    size_t d_outputs_per_transform;
    opencl::buffer d_responses;
    opencl::buffer d_spectra;
    std::optional<fft_pass> d_forward;
    std::optional<fft_pass> d_last;
};

} // namespace

std::unique_ptr<convolver> make_overlap_save(const opencl::queue& owner, const filter_bank& bank)
{
    return std::make_unique<overlap_save>(owner, bank);
}

} // namespace gr::cldsp::ops
