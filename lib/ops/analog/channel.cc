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
      d_impair(owner, kernel_source({ "noise" }), defines_for(samples::complex), "impair"),
      d_key(key_of_seed(seed))
{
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
    const amount between{ capacity.outputs, capacity.outputs };
    auto space = std::make_unique<workspace>(d_queue, d_echoes.shape(), between,
                                             opencl::placement::device, false);
    if (d_between) {
        space->take_over(*d_between);
        d_queue.finish();
    }
    d_echoes.reserve(between);
    d_between = std::move(space);
}

void channel::run(const job& work)
{
    const size_t count = work.size.outputs;
    if (count == 0) {
        return;
    }
    d_between->settle();
    lanes fresh = d_between->inputs().front();
    fresh.first = d_between->held();
    d_clock.run({ work.inputs, { fresh }, work.size });
    d_echoes.run({ d_between->inputs(), work.outputs, { count, count } });
    d_impair.launch(count, { work.outputs.front().reach(count), opencl::to_uint(count), d_key,
                             d_made, d_amplitude, d_phase, d_step });
}

void channel::advance(amount done)
{
    d_clock.advance(done);
    if (done.outputs > 0) {
        d_between->advance(done.outputs, done.outputs);
    }
    d_made += done.outputs;
    d_phase += done.outputs * d_step;
}

void channel::restart()
{
    d_clock.restart();
    d_between->restart();
}

void channel::succeed(const op& previous)
{
    const auto& before = dynamic_cast<const channel&>(previous);
    d_clock.succeed(before.d_clock);
    d_between->restart(); // A trial launch has been through it.
    d_between->take_over(*before.d_between);
    d_made = before.d_made;
    d_phase = before.d_phase;
}

} // namespace gr::cldsp::ops
