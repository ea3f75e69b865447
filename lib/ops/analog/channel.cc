// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/analog/channel.h"

#include "ops/analog/noise.h"
#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

channel::channel(const opencl::queue& owner, const fractional_design& clock,
                 const std::vector<complex>& echoes, uint64_t seed, double voltage, double cycles)
    : d_queue(owner),
      d_clock(owner, clock),
      d_echoes(owner, { samples::complex, echoes }),
      d_copier(owner),
      d_history(owner, sizeof(complex)),
      d_impair(owner, kernel_source({ "noise" }), defines_for(samples::complex), "impair"),
      d_key(key_of_seed(seed))
{
    d_history.reserve(2 * d_echoes.shape().history);
    d_history.reset(d_echoes.shape().history);
    set_noise(voltage);
    set_offset(cycles);
    d_shape = d_clock.shape();
    d_shape.work += (d_echoes.shape().work + 32) * double(clock.phases) / clock.step;
}

void channel::set_noise(double voltage)
{
    d_amplitude = float(finite("noise_voltage", voltage) / M_SQRT2);
}

void channel::set_offset(double cycles_a_sample)
{
    d_step = phase_of_turns(finite("frequency_offset", cycles_a_sample));
}

void channel::reserve(amount capacity)
{
    d_between = opencl::buffer(
        d_queue, divide_up((d_history.size() + capacity.outputs) * sizeof(complex), 128) * 128);
    d_echoes.reserve({ capacity.outputs, capacity.outputs });
}

void channel::run(const job& work)
{
    const size_t count = work.size.outputs;
    if (count == 0) {
        return;
    }
    const size_t history = d_history.size();
    const strided_view all{ &d_between, sizeof(complex), 1, history + count };
    strided_view fresh = all;
    fresh.first = history;
    d_clock.run({ work.inputs, { fresh }, work.size });
    std::vector<device_copy> copies;
    d_history.step(fresh, count, all, history + count, count, copies);
    d_copier.run(copies);
    d_echoes.run({ { all }, work.outputs, { count, count } });
    d_impair.launch(count, { work.outputs.front().reach(count), opencl::to_uint(count), d_key,
                             d_made, d_amplitude, d_phase, d_step });
}

void channel::advance(amount done)
{
    d_clock.advance(done);
    d_made += done.outputs;
    d_phase += done.outputs * d_step;
}

void channel::restart()
{
    d_clock.restart();
    d_history.reset(d_history.size());
}

void channel::forget()
{
    restart();
    d_clock.forget();
    d_made = d_phase = 0;
}

void channel::inherit_state(const op& previous)
{
    const auto& before = dynamic_cast<const channel&>(previous);
    d_clock.inherit_state(before.d_clock);
    d_history.assign_newest(before.d_history, d_history.size(), 2 * d_history.size());
    d_made = before.d_made;
    d_phase = before.d_phase;
}

} // namespace gr::cldsp::ops
