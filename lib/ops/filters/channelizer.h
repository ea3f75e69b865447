// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"
#include "ops/spectra/fft_pass.h"

#include <vector>

namespace gr::cldsp::ops {

constexpr int max_channels = 65536;
constexpr size_t max_channelizer_taps = size_t{ 1 } << 26;

/*!
 * Output m of channel c is the sum over k of
 *
 *     taps[k] x[n - k] exp(-2 pi j c (n - k + mixer_lead) / channels),  with n = m hop +
 * first_sample.
 */
struct channelizer_design {
    size_t channels;
    size_t hop;
    std::vector<float> taps;
    std::vector<int>
        map; //!< The channel of each output, repeats allowed. Empty means all in order.
    bool vector_output = false;
    size_t first_sample = 0; //!< Below `hop`
    size_t mixer_lead = 0;

    //! Whether the flowgraph may connect only the first few outputs. Then the map may have more.
    bool optional_outputs = false;
};

//! A polyphase filter bank: branch filters, then one inverse transform a step.
class channelizer : public op
{
public:
    channelizer(const opencl::queue& owner, const channelizer_design& design);

    //! Takes a map with as many outputs as there are.
    void set_map(const std::vector<int>& map);

    void connect(size_t inputs, size_t outputs) override;
    void reserve(amount capacity) override;
    void run(const job& work) override;
    void advance(amount done) override { d_time = (d_time + done.inputs) % d_plan.size(); }
    void restart() override { d_time = 0; }
    void inherit_state(const op& previous) override;

private:
    fft_plan d_plan;
    size_t d_hop;
    size_t d_branch_length;
    size_t d_outputs;
    bool d_vector_output;
    size_t d_first_sample;
    size_t d_mixer_lead;
    size_t d_tile;
    size_t d_lanes;
    std::vector<int> d_map;
    opencl::buffer d_routes;
    opencl::buffer d_taps;
    opencl::kernel d_branches;
    fft_pass d_pass;
    opencl::buffer d_sums;
    size_t d_time = 0; //!< Inputs so far, modulo the number of channels
};

} // namespace gr::cldsp::ops
