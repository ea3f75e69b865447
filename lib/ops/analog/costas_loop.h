// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"

#include <array>
#include <cmath>

namespace gr::cldsp::ops {

//! GNU Radio's Costas loop. The outputs are the samples and, optionally, a trace of each
//! `variable`.
class costas_loop : public op
{
public:
    //! The loop's state, which stays on the device. Angles are in radians.
    enum variable { frequency, phase, error, variables };

    //! One work-item does all of a launch, and a display's watchdog ends kernels that run long.
    static constexpr size_t longest_launch = 1 << 16;

    struct tuning {
        float bandwidth = 0;
        float damping = 0.70710678F;
        float alpha = 0;
        float beta = 0;
        float min_frequency = -1;
        float max_frequency = 1;
        float noise_power = 1;

        //! Works out alpha and beta from the bandwidth and the damping.
        void derive_gains();
    };

    costas_loop(const opencl::queue& owner, float bandwidth, unsigned order, bool soft);

    const tuning& current_tuning() const { return d_tuning; }
    void retune(const tuning& next);

    float read(variable which) const;
    void set_frequency(float radians_per_item);
    void set_phase(double radians);

    void run(const job& work) override;
    void advance(amount /*done*/) override { d_given.fill(NAN); }

private:
    //! What the next launch starts from, where it is not NaN. So a setter needs no device, and
    //! cannot fail halfway.
    std::array<float, variables> d_given{ NAN, NAN, NAN };
    tuning d_tuning;
    opencl::kernel d_kernel;
    opencl::buffer d_state;
};

} // namespace gr::cldsp::ops
