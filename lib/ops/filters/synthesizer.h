// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"
#include "ops/spectra/fft_pass.h"

namespace gr::cldsp::ops {

struct synthesizer_design {
    size_t channels;
    std::vector<float> taps;

    //! Whether the channels are twice as many and half as far apart as their rate is.
    bool oversampled;

    //! The channel of each input. Of inputs with the same one, the last counts.
    std::vector<int> map;

    size_t bins() const { return oversampled ? 2 * channels : channels; }
};

//! A polyphase filter bank that joins channels: one inverse transform a step, then branch filters.
class synthesizer : public op
{
public:
    synthesizer(const opencl::queue& owner, const synthesizer_design& design);

    void set_map(const std::vector<int>& map);

    void connect(size_t inputs, size_t outputs) override;
    void reserve(amount capacity) override;
    void run(const job& work) override;
    void advance(amount done) override { d_half = (d_half + done.inputs) % d_halves; }
    void forget() override { d_half = d_halves - 1; }
    void inherit_state(const op& previous) override;

private:
    fft_plan d_plan;
    const size_t d_halves;
    const size_t d_width;
    std::vector<int> d_map;
    opencl::buffer d_sources;
    opencl::buffer d_taps;
    fft_pass d_pass;
    opencl::kernel d_branches;
    opencl::buffer d_points;
    size_t d_half; //!< That of the next step
};

} // namespace gr::cldsp::ops
