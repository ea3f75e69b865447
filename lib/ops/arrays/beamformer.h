// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/arrays/array_ports.h"

#include <array>
#include <optional>

namespace gr::cldsp::ops {

struct beams_design {
    int64_t antennas;
    int64_t polarizations;
    int64_t channels;
    int64_t beams;
    int64_t integration; //!< 0 for voltages
    sample_format format;
};

//! Weighted sums over the antennas in every channel, and perhaps the sums of their powers.
class beamformer : public op
{
public:
    beamformer(const opencl::queue& owner, const beams_design& design);

    //! By beam, antenna, polarisation and channel.
    std::vector<size_t> weights_shape() const;
    void set_weights(const std::vector<complex>& weights);

    amount fit(amount limit) const override;
    void reserve(amount capacity) override;
    void run(const job& work) override;
    void advance(amount done) override;
    void restart() override { d_carried = 0; }

private:
    size_t columns() const { return d_polarizations * d_channels; }

    const opencl::queue& d_queue;
    const size_t d_antennas;
    const size_t d_polarizations;
    const size_t d_channels;
    const size_t d_beams;
    const size_t d_integration;

    // BEAMS, STEPS and LANES of kernels/arrays/beamformer.cl
    size_t d_tile_beams;
    size_t d_lanes;

    std::optional<opencl::kernel> d_form;
    std::optional<opencl::kernel> d_sum;
    opencl::buffer d_weights;
    opencl::buffer d_voltages;
    std::array<opencl::buffer, 2> d_carry; //!< Before and after the next launch
    size_t d_carried = 0;
};

} // namespace gr::cldsp::ops
