// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/samples.h"
#include "ops/spectra/fft_pass.h"

#include <optional>

namespace gr::cldsp::ops {

constexpr int max_correlator_inputs = 256;

//! Where the frames of a launch lie in each input, counted in samples.
struct frame_layout {
    size_t pitch; //!< From one input to the next
    size_t start;
    size_t stride;
    size_t length;
    size_t count;
};

/*!
 * The transforms that a frame takes. With one segment the correlation is circular over `size`
 * points. With more it is not, and each segment covers `size` less the span of the lags.
 */
struct frame_cut {
    size_t size;
    size_t segments = 1;
};

//! Correlates each input with input 0 through transforms of one size:
//! kernels/correlators/correlate.cl.
class correlator
{
public:
    struct options {
        samples kind = samples::complex;
        bool from_spectra = false;
        bool whiten = false;
        bool magnitudes = false; //!< Of complex samples, in their place
    };

    correlator(const opencl::queue& owner, const frame_cut& cut, size_t inputs, const options& how);

    void reserve(size_t frames);

    //! Enqueues `lags` values for each frame and other input, with zero lag at index `centre`.
    void run(const opencl::argument& in, const frame_layout& frames, const opencl::argument& out,
             size_t out_pitch, size_t lags, size_t centre);

private:
    size_t spectra_points(size_t frames) const;

    size_t d_inputs;
    size_t d_segments;
    fft_plan d_plan;
    opencl::buffer d_spectra;
    std::optional<fft_pass> d_forward;
    fft_pass d_inverse;
};

//! The circular correlation of vectors: r[lag] = sum of x_i[n + lag] conj(x_0[n]), zero lag
//! central.
class circular_correlation : public op
{
public:
    circular_correlation(const opencl::queue& owner, int size, int inputs, bool from_spectra);

    void reserve(amount capacity) override { d_correlator.reserve(capacity.inputs); }
    void run(const job& work) override;

private:
    size_t d_size;
    correlator d_correlator;
};

} // namespace gr::cldsp::ops
