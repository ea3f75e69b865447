// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"
#include "ops/spectra/fft_pass.h"

#include <map>

namespace gr::cldsp::ops {

struct f_engine_design {
    int64_t channels;
    std::vector<float> taps;
    double sample_rate;
    double sky_freq;
    double max_delay = 0;
    std::string input_format = "cf32";
    std::string output_format = "cf32";
};

/*!
 * A channelizer whose window follows a delay, and whose channels are turned by the rest of it.
 *
 * It holds back `max_delay` of input, so that it can look as far ahead as behind. A launch has one
 * model and one whole number of samples.
 */
class f_engine : public op
{
public:
    f_engine(const opencl::queue& owner, const f_engine_design& design);

    void set_delay(double delay, double rate, int64_t at_sample);
    void set_gains(std::vector<complex> gains);
    std::vector<double> channel_offsets() const;

    amount fit(amount limit) const override;
    double sky_freq() const { return d_sky_freq; }

    void reserve(amount capacity) override { d_plan.reserve(capacity.outputs); }
    void run(const job& work) override;
    void advance(amount done) override;
    void restart() override { d_made = 0; }

private:
    struct model {
        double delay = 0;
        double rate = 0;
        int64_t at_sample = 0;
    };

    //! The input sample at the middle of a spectrum's window.
    long double centre_of(uint64_t spectrum) const;

    size_t channels_below_zero() const { return d_real ? 0 : d_channels / 2; }
    long double delay_at(const model& which, uint64_t spectrum) const;
    int64_t shift_at(uint64_t spectrum) const;
    bool is_due(int64_t at_sample, uint64_t spectrum) const;

    const size_t d_channels;
    const bool d_real;
    fft_plan d_plan;
    const size_t d_length; //!< The taps, as given
    const size_t d_branch_length;
    const double d_sample_rate;
    const double d_sky_freq;
    const double d_max_delay;
    const int64_t d_reach; //!< That in samples
    opencl::buffer d_taps;
    opencl::buffer d_gains;
    std::optional<fft_pass> d_pass;

    uint64_t d_made = 0;
    model d_model;
    std::map<int64_t, model> d_queued;
};

} // namespace gr::cldsp::ops
