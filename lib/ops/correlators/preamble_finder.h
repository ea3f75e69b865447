// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/filters/fir.h"

namespace gr::cldsp::ops {

/*!
 * Passes a stream on, late by the length of a matched filter, and finds the peaks of that filter's
 * power. A second output, if it is connected, is the filter's. To see past a peak, it holds one
 * item back.
 */
class preamble_finder : public op
{
public:
    struct peak {
        size_t output;
        float power;
        float phase;
        double centre; //!< Of the power around it, in items after it
        float largest; //!< The input's magnitude under the filter
    };

    //! After a peak, it looks again `spacing` items later.
    preamble_finder(const opencl::queue& owner, const std::vector<complex>& taps, float threshold,
                    size_t spacing);

    void set_threshold(float power) { d_threshold = power; }

    //! Those of the launch whose summary has last been read.
    std::vector<peak> take_peaks() { return std::move(d_peaks); }

    void reserve(amount capacity) override;
    void run(const job& work) override;
    std::optional<summary> summarise(amount launched) override;
    void advance(amount /*done*/) override { d_turn = (d_turn + 1) % d_found.size(); }
    void restart() override { d_resume = 0; }
    void inherit_state(const op& previous) override;

private:
    struct candidate;

    void choose_peaks(std::vector<candidate> all, size_t outputs);

    const opencl::queue& d_queue;
    const size_t d_spacing;
    float d_threshold;
    fir d_filter;
    opencl::kernel d_kernel;
    opencl::buffer d_correlation;

    //! One may still have to be read while the next launch fills another, and clears the third.
    std::array<opencl::buffer, 3> d_found;
    size_t d_turn = 0;
    size_t d_usual = 0;  //!< Candidates in a launch
    size_t d_resume = 0; //!< The first output of the next summary that may be a peak
    std::vector<peak> d_peaks;
};

} // namespace gr::cldsp::ops
