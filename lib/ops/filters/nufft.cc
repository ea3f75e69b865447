// SPDX-License-Identifier: GPL-3.0-or-later
// A bank of tuners whose cost hardly grows with their number.
//
// One output of all channels is the Fourier transform of one stretch of input times the taps, at
// the channels' frequencies. An FFT a quarter longer than the taps gives it on a grid, and a
// Kaiser-Bessel kernel interpolates between the bins. The taps are divided beforehand by that
// kernel's own transform. The error is about 1e-6 of the sum of |h||x|. Each transform sees only
// its output's own samples, so a burst or a NaN spoils no other output.
#include "ops/filters/convolver.h"
#include "ops/kernel_source.h"
#include "ops/spectra/fft_pass.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

constexpr size_t spread = 10;
constexpr double least_oversampling = 1.25;

//! As in kernels/filters/fir_nufft.cl.
struct channel_bins {
    std::array<float, spread> weights;
    complex turn;
    cl_uint first_bin;
    std::array<cl_uint, 13 - spread> unused;
};

//! The interpolating kernel, with the shape that Beatty, Nishimura and Pauly (2005) found best.
class kaiser_bessel
{
public:
    explicit kaiser_bessel(double oversampling)
        : d_beta(M_PI * std::sqrt(std::pow(spread * (1 - 0.5 / oversampling), 2) - 0.8)),
          d_peak(std::cyl_bessel_i(0, d_beta))
    {
    }

    double weight(double bins) const
    {
        const double inside = std::max(1 - std::pow(2 * bins / spread, 2), 0.0);
        return std::cyl_bessel_i(0, d_beta * std::sqrt(inside)) / d_peak;
    }

    //! Its transform, at a share of the FFT's length from the middle.
    double gain(double place) const
    {
        const double root = std::sqrt(d_beta * d_beta - std::pow(M_PI * spread * place, 2));
        return spread * std::sinh(root) / root / d_peak;
    }

private:
    double d_beta;
    double d_peak;
};

class nufft : public convolver
{
public:
    nufft(const opencl::queue& owner, const filter_bank& bank)
        : d_decimation(bank.decimation),
          d_length(bank.length),
          d_middle((bank.length + 8) / 16 * 8),
          d_plan(owner, nufft_points(bank.length)),
          d_kernel(double(d_plan.size()) / double(bank.length + 8)),
          d_bins(owner, bank.channels * sizeof(channel_bins)),
          d_transform(d_plan, fft_pass::forward, { "fir_common", "fir_nufft" }, defines(bank))
    {
        std::vector<complex> window(d_length);
        for (size_t k = 0; k < d_length; ++k) {
            const double place = (double(k) - double(d_middle)) / double(d_plan.size());
            window[k] = bank.taps[d_length - 1 - k] / float(d_kernel.gain(place));
        }
        d_window = opencl::buffer(owner, window);
        if (!d_transform.has_rows()) {
            d_gather.emplace(owner, kernel_source({ "fir_common", "fir_nufft" }),
                             defines(bank).set("SIZE", d_plan.size()).set("GATHERING", 1),
                             "fir_gather");
        }
    }

    void reserve(amount capacity) override
    {
        // A large GPU needs many transforms at once, and still has a cache for this much.
        const size_t bytes = d_plan.queue().device().discrete() ? 32 << 20 : 8 << 20;
        const size_t fitting = std::max<size_t>(bytes / sizeof(complex) / d_plan.size(), 1);
        d_batch =
            std::max<size_t>(d_gather ? std::min(fitting, capacity.outputs) : capacity.outputs, 1);
        d_plan.reserve(d_batch);
        d_spectra = opencl::buffer(d_plan.queue(),
                                   (d_gather ? d_batch * d_plan.size() : 1) * sizeof(complex));
    }

    void tune(size_t channel, tap_shifter& /*taps*/, cl_ulong step) override
    {
        const double place = std::ldexp(double(step), -64) * double(d_plan.size());
        const double first = std::floor(place) + 1 - spread / 2.0;
        channel_bins bins{};
        for (size_t i = 0; i < spread; ++i) {
            bins.weights[i] = float(d_kernel.weight(place - first - double(i)));
        }
        const cl_ulong delay = step * (d_length - 1 - d_middle);
        bins.turn = complex(std::polar(1.0, 2 * M_PI * std::ldexp(double(delay), -64)));
        bins.first_bin = cl_uint(size_t(first + double(d_plan.size())) % d_plan.size());
        d_plan.queue().fill(d_bins, channel * sizeof(bins), sizeof(bins), &bins, sizeof(bins));
    }

    void run(const job& work, const filter_position& at) override
    {
        for (size_t first = 0; first < work.size.outputs; first += d_batch) {
            const size_t count = std::min(d_batch, work.size.outputs - first);
            const std::vector<opencl::argument> arguments = at.after({
                work.inputs.front().reach(d_length - 1 + work.size.inputs),
                opencl::reach<complex>(d_window, d_length),
                to_uint(d_length),
                to_uint(d_middle),
                to_uint(d_decimation),
                to_uint(first),
                to_uint(count),
                opencl::reach<complex>(d_spectra, d_gather ? count * d_plan.size() : 0),
                opencl::reach<channel_bins>(d_bins, at.channels),
                to_uint(at.channels),
                work.outputs.front().reach(work.size.outputs),
                to_uint(at.out_pitch),
            });
            d_transform.run(count, arguments);
            if (d_gather) {
                const size_t group = std::min<size_t>(d_gather->max_group(), 64);
                d_gather->launch_groups(divide_up(count, group), group, at.channels, arguments);
            }
        }
    }

private:
    static opencl::defines defines(const filter_bank& bank)
    {
        return bank.defines().set("SPREAD", spread);
    }

    size_t d_decimation;
    size_t d_length;
    size_t d_middle;
    fft_plan d_plan;
    kaiser_bessel d_kernel;
    opencl::buffer d_bins;
    fft_pass d_transform;
    std::optional<opencl::kernel> d_gather; //!< Unless the transform does that too
    opencl::buffer d_window;
    opencl::buffer d_spectra;
    size_t d_batch = 1; //!< Outputs
};

} // namespace

size_t nufft_points(size_t taps)
{
    const auto least = std::max<size_t>(size_t(least_oversampling * double(taps + 8)), 32);
    size_t best = SIZE_MAX;
    for (const size_t odd : { 1, 3, 5, 9, 15, 25 }) {
        best =
            std::min(best, odd * std::max<size_t>(power_of_two_above(divide_up(least, odd)), 16));
    }
    return best;
}

std::unique_ptr<convolver> make_nufft(const opencl::queue& owner, const filter_bank& bank)
{
    return std::make_unique<nufft>(owner, bank);
}

} // namespace gr::cldsp::ops
