// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/correlators/code_search.h"

#include "ops/kernel_source.h"
#include "ops/spectra/fft.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

constexpr size_t most_search_points = size_t{ 1 } << 28;

} // namespace

code_search::code_search(const opencl::queue& owner, const std::vector<std::vector<complex>>& codes,
                         double sample_rate, const std::vector<double>& dopplers, int noncoherent,
                         int decimation)
    : d_codes(count_in_range("the number of codes", codes.size(), 1, 65536)),
      d_shifts(count_in_range("the number of dopplers", dopplers.size(), 1, 65536)),
      d_noncoherent(in_range("noncoherent", noncoherent, 1, 65536)),
      d_plan(owner, count_in_range("the length of a code", codes.front().size(), 1, 1 << 22)),
      d_group(owner.context().style() == opencl::kernel_style::cpu
                  ? 1
                  : power_of_two_below(std::min<size_t>(owner.device().max_group, 128)))
{
    const size_t size = d_plan.size();
    const size_t points = count_in_range("the codes times the dopplers times the length",
                                         d_codes * d_shifts * size, 1, most_search_points);
    d_shape.inputs = { { sizeof(complex) } };
    d_shape.outputs = { { d_codes * d_shifts * sizeof(row) } };
    d_shape.frame = size;
    d_shape.decimation = size * d_noncoherent * in_range("decimation", decimation, 1, 1 << 20);
    d_shape.work = double(d_codes * d_shifts) * transform_work(size);

    std::vector<cl_ulong> steps;
    steps.reserve(dopplers.size());
    positive("samp_rate", sample_rate);
    for (const long double each : dopplers) {
        steps.push_back(phase_of_turns(-finite("each doppler", double(each)) /
                                       static_cast<long double>(sample_rate)));
    }
    std::vector<complex> all;
    for (size_t i = 0; i < d_codes; ++i) {
        count_in_range("the length of code " + std::to_string(i), codes[i].size(), size, size);
        all.insert(all.end(), codes[i].begin(), codes[i].end());
    }
    for (const complex each : all) {
        finite("each sample of a code", double(each.real()) + each.imag());
    }
    d_steps = opencl::buffer(owner, steps);
    d_spectra = opencl::buffer(owner, d_shifts * size * sizeof(complex));
    d_surface = opencl::buffer(owner, points * sizeof(float));
    d_code_spectra = fft::spectra_of(d_plan, all);
    const std::vector<std::string> files{ "code_search" };
    d_forward.emplace(d_plan, fft_pass::forward, files, opencl::defines());
    d_inverse.emplace(d_plan, fft_pass::inverse, files, opencl::defines());
    d_plan.reserve(d_codes * d_shifts);
    d_peaks.emplace(owner, kernel_source({ "code_peaks" }), opencl::defines().set("GROUP", d_group),
                    "code_peaks");
}

amount code_search::fit(amount limit) const
{
    // A result comes at the end of its own frames, not after those that are skipped.
    const amount frames = fit_periods({ limit.inputs / d_shape.frame, limit.outputs }, period(),
                                      (d_frame + period() - d_noncoherent) % period());
    return { frames.inputs * d_shape.frame, frames.outputs };
}

void code_search::run(const job& work)
{
    const size_t size = d_plan.size();
    const size_t rows = d_codes * d_shifts;
    const opencl::argument spectra(d_spectra, d_spectra.size());
    const opencl::argument surface(d_surface, d_surface.size());
    for (size_t frame = 0, result = 0; frame < work.size.inputs / size; ++frame) {
        const size_t place = (d_frame + frame) % period();
        if (place < d_noncoherent) {
            d_forward->run(d_shifts, { work.inputs.front().reach(work.size.inputs),
                                       to_uint(frame * size),
                                       { d_steps, d_steps.size() },
                                       spectra });
            d_inverse->run(rows, { spectra,
                                   to_uint(d_shifts),
                                   { d_code_spectra, d_code_spectra.size() },
                                   cl_uint{ place > 0 },
                                   surface });
        }
        if (place + 1 == d_noncoherent) {
            d_peaks->launch_groups(rows, d_group, 1,
                                   { surface, to_uint(size),
                                     work.outputs.front().reach(work.size.outputs),
                                     to_uint(rows * result++) });
        }
    }
}

void code_search::advance(amount done)
{
    d_frame = (d_frame + done.inputs / d_shape.frame) % period();
}

} // namespace gr::cldsp::ops
