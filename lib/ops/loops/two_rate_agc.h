// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/loops/carried_state.h"
#include "ops/samples.h"

namespace gr::cldsp::ops {

//! An AGC with rates of attack and of decay, which runs in pieces (kernels/loops/agc2.cl).
class two_rate_agc : public op
{
public:
    struct rule {
        float attack;
        float decay;
        float reference;
        float most_gain; //!< Or 0 for no limit
    };

    //! With `two_sided`, it also attacks an output that is too weak.
    two_rate_agc(const opencl::queue& owner, samples kind, bool two_sided, rule first, float gain);

    rule& settings() { return d_rule; }
    float gain() const { return d_state.read(0); }
    void set_gain(float gain) { d_state.set(0, float(finite("the gain", gain))); }

    void reserve(amount capacity) override;
    void run(const job& work) override;
    void advance(amount /*done*/) override { d_state.advance(); }
    void forget() override { d_state.forget(); }

private:
    size_t piece_length(size_t items) const;

    const opencl::queue& d_queue;
    const bool d_on_cpu;
    rule d_rule;
    const std::string d_source;
    const opencl::defines d_defines;
    opencl::kernel d_run;
    opencl::kernel d_mend;
    carried_state d_state;
    opencl::buffer d_pieces;
    bool d_has_announced = false; //!< Its second kernel, to a batcher
};

} // namespace gr::cldsp::ops
