// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/delay_line.h"
#include "ops/filters/fir.h"
#include "ops/filters/fractional.h"

namespace gr::cldsp::ops {

//! A radio channel: a clock that is off, echoes, a carrier that is off, and noise, in that order.
class channel : public op
{
public:
    channel(const opencl::queue& owner, const fractional_design& clock,
            const std::vector<complex>& echoes, uint64_t seed, double voltage, double cycles);

    void set_noise(double voltage);
    void set_offset(double cycles_a_sample);

    amount fit(amount limit) const override { return d_clock.fit(limit); }
    void reserve(amount capacity) override;
    void run(const job& work) override;
    bool has_pending_output() const override { return d_clock.has_pending_output(); }
    tag_map tag_places() const override { return d_clock.tag_places(); }
    void advance(amount done) override;
    void restart() override;
    void forget() override;
    void inherit_state(const op& previous) override;

private:
    const opencl::queue& d_queue;
    fractional d_clock;
    fir d_echoes;
    copier d_copier;
    delay_line d_history;     //!< Of the echoes
    opencl::buffer d_between; //!< The clock's outputs, behind that history
    opencl::kernel d_impair;
    const cl_ulong d_key;
    float d_amplitude = 0;
    cl_ulong d_made = 0;
    cl_ulong d_phase = 0;
    cl_ulong d_step = 0;
};

} // namespace gr::cldsp::ops
