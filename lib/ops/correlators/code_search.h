// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"
#include "ops/spectra/fft_pass.h"

namespace gr::cldsp::ops {

//! Correlates frames with codes at many Doppler shifts. A result has a row for each pair of those.
class code_search : public op
{
public:
    struct row {
        float peak;
        float lag;
        float sum;
        float unused;
    };

    code_search(const opencl::queue& owner, const std::vector<std::vector<complex>>& codes,
                double sample_rate, const std::vector<double>& dopplers, int noncoherent,
                int decimation);

    amount fit(amount limit) const override;
    void run(const job& work) override;
    void advance(amount done) override;
    void restart() override { d_frame = 0; }

private:
    size_t period() const { return d_shape.decimation / d_shape.frame; }

    const size_t d_codes;
    const size_t d_shifts;
    const size_t d_noncoherent;
    fft_plan d_plan;
    size_t d_group;
    opencl::buffer d_code_spectra;
    opencl::buffer d_steps;
    opencl::buffer d_spectra;
    opencl::buffer d_surface;
    std::optional<fft_pass> d_forward;
    std::optional<fft_pass> d_inverse;
    std::optional<opencl::kernel> d_peaks;
    size_t d_frame = 0; //!< Of the period
};

} // namespace gr::cldsp::ops
