// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/general_form.h"
#include "ops/filters/rounding_guard.h"
#include "ops/numbers.h"
#include "ops/spectra/fft.h"

#include <algorithm>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

//! How a bank is cut into blocks, and those into transforms.
struct blocking {
    bool one_filter; //!< One phase and one channel, so that no spectra are summed
    size_t points;
    size_t hop;

    blocking(const opencl::context& where, const filter_bank& bank)
        : one_filter(bank.decimation == 1 && bank.channels == 1)
    {
        // Four times the taps wastes a quarter at most, but our own kernels are worth wasting half.
        const size_t overlap = divide_up(bank.length, bank.decimation) - 1;
        const size_t fused = fft_plan::longest_fused(where);
        points = std::max<size_t>(power_of_two_above(4 * overlap), 256);
        if (points > fused && 2 * overlap <= fused) {
            points = fused;
        } else if (points > fused && one_filter && where.device().discrete() && points <= 1 << 17) {
            points *= 2; // In steps, each point costs the same three trips through memory.
        }
        hop = points - overlap;
    }
};

//! For each channel and phase, its taps padded to a transform and scaled to undo its gain.
std::vector<complex> padded_phases(const filter_bank& bank, size_t size)
{
    std::vector<complex> values(bank.channels * bank.decimation * size);
    for (size_t channel = 0; channel < bank.channels; ++channel) {
        for (size_t k = 0; k < bank.length; ++k) {
            values[(channel * bank.decimation + k % bank.decimation) * size + k / bank.decimation] =
                bank.taps[k] / static_cast<float>(size);
        }
    }
    return values;
}

class overlap_save : public convolver
{
public:
    overlap_save(const opencl::queue& owner, const filter_bank& bank)
        : d_decimation(bank.decimation),
          d_channels(bank.channels),
          d_history(bank.history()),
          d_vlen(bank.vlen),
          d_cut(owner.context(), bank),
          d_plan(owner, d_cut.points),
          d_guard(owner, bank, d_cut.points),
          d_outputs_per_block(bank.kind == samples::real ? 2 * d_cut.hop : d_cut.hop)
    {
        d_responses = fft::spectra_of(d_plan, padded_phases(bank, d_cut.points));
        if (bank.tuned) {
            d_retuning.emplace(d_plan);
        }
        if (d_channels > 1) {
            d_one_response = opencl::buffer(owner, response_points() * sizeof(complex));
        }

        const std::vector<std::string> files{ "fir_common", "fir_guard", "fir_overlap_save",
                                              "fir_inspect", "fir_runs" };
        const opencl::defines shape = rounding_guard::defines(bank);
        if (!d_cut.one_filter) {
            // The phases lie side by side, which pays while a group has room for several.
            const bool across = d_decimation > 1 && d_cut.points <= 2048;
            d_forward.emplace(d_plan, fft_pass::forward, files, shape,
                              across ? fft_pass::loads_across : fft_pass::along);
        }
        d_last.emplace(d_plan, d_forward ? fft_pass::inverse : fft_pass::round_trip, files, shape);
    }

    void reserve(amount capacity) override
    {
        d_plan.reserve(blocks(capacity) * std::max(d_decimation, d_channels));
        d_spectra = opencl::buffer(
            d_plan.queue(), std::max(spectra_points(capacity), d_retuning ? response_points() : 1) *
                                sizeof(complex));
        d_guard.reserve(capacity.outputs, blocks(capacity));
    }

    void tune(size_t channel, tap_shifter& taps, cl_ulong step) override
    {
        const size_t count = response_points();
        taps.run(step, { count, 0, int(d_decimation), d_cut.points, 1 / float(d_cut.points) },
                 d_spectra, 0);
        d_retuning.value().run(d_spectra, d_channels > 1 ? d_one_response : d_responses,
                               d_decimation);
        d_plan.queue().copy(d_one_response, 0, d_responses, channel * d_one_response.size(),
                            d_one_response.size());
        d_guard.tune(channel, taps, step);
    }

    void run(const job& work, const filter_position& at) override
    {
        const strided_view& out = work.outputs.front();
        const size_t available = d_history + work.size.inputs;
        const size_t count = blocks(work.size);
        std::vector<opencl::argument> own{
            work.inputs.front().reach(available),
            to_uint(d_history + at.offset),
            to_uint(available),
            to_uint(d_decimation),
            to_uint(d_cut.hop),
            opencl::reach<complex>(d_responses, at.channels * d_decimation * d_cut.points),
            opencl::reach<complex>(d_spectra, spectra_points(work.size)),
            out.reach(work.size.outputs),
            to_uint(at.out_pitch),
            to_uint(at.channels),
            to_uint(work.size.outputs),
        };
        const std::vector<opencl::argument> guard = d_guard.arguments(work.size.outputs, count);
        own.insert(own.end(), guard.begin(), guard.end());
        const std::vector<opencl::argument> arguments = at.after(own);
        if (d_forward) {
            d_forward->run(count * d_decimation, arguments);
        }
        d_last->run(count * at.channels, arguments);
        d_guard.repair(work, at, count);
    }

private:
    //! Of one channel.
    size_t response_points() const { return d_decimation * d_cut.points; }

    size_t blocks(amount size) const
    {
        return divide_up(size.outputs, d_outputs_per_block) * d_vlen;
    }

    size_t spectra_points(amount size) const
    {
        return d_forward ? blocks(size) * d_decimation * d_cut.points : 0;
    }

    size_t d_decimation;
    size_t d_channels;
    size_t d_history;
    size_t d_vlen;
    blocking d_cut;
    fft_plan d_plan;
    rounding_guard d_guard;
    size_t d_outputs_per_block;
    opencl::buffer d_responses;
    opencl::buffer d_one_response; //!< For a retune, if there are several channels
    opencl::buffer d_spectra;
    std::optional<plain_fft> d_retuning;
    std::optional<fft_pass> d_forward;
    std::optional<fft_pass> d_last;
};

} // namespace

std::unique_ptr<convolver> make_overlap_save(const opencl::queue& owner, const filter_bank& bank)
{
    return std::make_unique<overlap_save>(owner, bank);
}

} // namespace gr::cldsp::ops
