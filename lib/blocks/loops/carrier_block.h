// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/loops/loop_block.h"

namespace gr::cldsp {

//! What kernels/loops/carrier.cl needs, and two more numbers for a loop's own file.
struct carrier_rule : loop_gains {
    enum variable { frequency, phase, error, own };

    float min_frequency = -1;
    float max_frequency = 1;
    std::array<float, 2> more{};

    std::array<float, 8> rule() const
    {
        return { alpha,
                 beta,
                 float(ops::finite("the least frequency", min_frequency)),
                 float(ops::finite("the greatest frequency", max_frequency)),
                 more[0],
                 more[1] };
    }
};

//! The methods of control_loop. `Design` derives from carrier_rule.
template <class Interface, class Design>
class carrier_block : public loop_block<Interface, Design>
{
public:
    carrier_block(const std::string& name, const std::string& device, int max_batch,
                  float bandwidth, Design first)
        : loop_block<Interface, Design>(name, device, max_batch, runner::naming_errors(name, [&] {
                                            first.bandwidth = bandwidth;
                                            first.derive_gains();
                                            return first;
                                        }))
    {
    }

    float get_frequency() const override { return this->state(Design::frequency); }
    float get_phase() const override { return this->state(Design::phase); }
    float get_loop_bandwidth() const override { return this->read(&Design::bandwidth); }
    float get_damping_factor() const override { return this->read(&Design::damping); }
    float get_alpha() const override { return this->read(&Design::alpha); }
    float get_beta() const override { return this->read(&Design::beta); }
    float get_max_freq() const override { return this->read(&Design::max_frequency); }
    float get_min_freq() const override { return this->read(&Design::min_frequency); }

    void set_loop_bandwidth(float bw) override
    {
        this->retune([&](Design& next) {
            next.bandwidth = bw;
            next.derive_gains();
        });
    }
    void set_damping_factor(float df) override
    {
        this->retune([&](Design& next) {
            next.damping = df;
            next.derive_gains();
        });
    }
    void set_alpha(float alpha) override
    {
        this->retune([&](Design& next) { next.alpha = float(ops::between("alpha", alpha, 0, 1)); });
    }
    void set_beta(float beta) override
    {
        this->retune([&](Design& next) { next.beta = float(ops::between("beta", beta, 0, 1)); });
    }
    void set_max_freq(float freq) override
    {
        this->retune([&](Design& next) { next.max_frequency = freq; });
    }
    void set_min_freq(float freq) override
    {
        this->retune([&](Design& next) { next.min_frequency = freq; });
    }
    void set_frequency(float freq) override
    {
        runner::naming_errors(this->name(), [&] { ops::finite("the frequency", freq); });
        this->set_state(Design::frequency,
                        std::min(std::max(freq, get_min_freq()), get_max_freq()));
    }
    void set_phase(float phase) override
    {
        this->set_state(Design::phase,
                        runner::naming_errors(this->name(), [&] { return within_a_turn(phase); }));
    }

protected:
    static float within_a_turn(double phase)
    {
        return float(std::fmod(ops::finite("the phase", phase), 2 * M_PI));
    }
};

} // namespace gr::cldsp
