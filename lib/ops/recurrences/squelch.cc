// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/recurrences/squelch.h"

#include <stdexcept>
#include <utility>

namespace gr::cldsp::ops {

using opencl::to_uint;

squelch::squelch(const opencl::queue& owner, samples kind, double threshold_db, double alpha,
                 int64_t ramp, bool gate, size_t channels)
    : d_queue(owner),
      d_power(owner, linear::flag, kind, iir_design::one_pole(alpha), channels, threshold_db),
      d_stages(owner,
               { "squelch",
                 type_of<uint8_t>,
                 { "uint2", 8 },
                 sizeof(state),
                 64,
                 true,
                 0,
                 32,
                 defines_for(kind) },
               channels)
{
    set_gate(gate);
    set_ramp(ramp);
    d_shape.inputs = d_shape.outputs = d_power.shape().inputs;
    d_shape.work = 2 * d_power.shape().work;
    d_shape.input_limit = d_stages.longest_launch(false);
}

void squelch::set_ramp(int64_t ramp)
{
    const size_t length = in_range("ramp", ramp, 0, 1 << 28);
    if (length == d_ramp) {
        return;
    }
    std::vector<state> all = d_stages.states<state>();
    for (state& each : all) { // One that was rising has yet to tell of its burst.
        each.stage = to_uint(each.stage == 0            ? 0
                             : each.stage <= d_ramp + 1 ? length + 1
                                                        : length + 2);
    }
    d_stages.set_states(all);
    d_ramp = length;
}

void squelch::forget()
{
    d_power.forget();
    d_stages.set_states(std::vector<state>(d_stages.channels()));
}

void squelch::set_gate(bool gate)
{
    if (gate && d_stages.channels() > 1) {
        throw std::invalid_argument(
            "gate=True needs channels=1, since channels would drop different items");
    }
    d_gate = gate;
}

bool squelch::open() const
{
    const size_t stage = d_stages.state<state>().stage;
    return stage > 0 && stage <= d_ramp + 2;
}

amount squelch::fit(amount limit) const
{
    limit.inputs = std::min(limit.inputs, d_stages.longest_launch(d_ramp > 0));
    return op::fit(limit);
}

void squelch::reserve(amount capacity)
{
    const size_t count = capacity.inputs * d_stages.channels();
    d_power.reserve(capacity);
    d_stages.reserve(capacity.inputs);
    d_flags = opencl::buffer(d_queue, count);
    for (opencl::buffer& each : d_events) {
        each = opencl::buffer(d_queue, ((reports() ? count : 0) + 2) * sizeof(cl_uint));
    }
}

void squelch::run(const job& work)
{
    const size_t items = work.size.inputs;
    const size_t count = items * d_stages.channels();
    const strided_view flags{ &d_flags, d_stages.channels(), 1, items };
    d_power.run({ work.inputs, { flags }, work.size });
    d_stages.run(flags.reach(items), work.outputs.front().reach(items), items,
                 { to_uint(d_ramp), cl_uint(d_gate), cl_uint(reports()),
                   opencl::reach<cl_uint>(d_events[d_turn], reports() ? count + 2 : 0),
                   work.inputs.front().reach(items) },
                 d_ramp == 0);
}

//! It has as many events as the launches before suggest. Any further ones cost a wait.
std::optional<summary> squelch::summarise(amount launched)
{
    if (!reports()) {
        return {};
    }
    const opencl::buffer& events = d_events[d_turn];
    const size_t expected = std::min(2 * d_usual_events + 14, launched.inputs + 2);
    const auto read = [this, &events, expected, launched, gate = d_gate](const char* bytes) {
        state last{};
        std::memcpy(&last, bytes, sizeof(last));
        std::vector<cl_uint> codes(last.events);
        if (codes.size() > expected) {
            events.load(codes.data(), codes.size() * sizeof(cl_uint));
        } else if (!codes.empty()) {
            std::memcpy(codes.data(), bytes + sizeof(last), codes.size() * sizeof(cl_uint));
        }
        d_usual_events = std::max(codes.size(), d_usual_events * 7 / 8);
        d_found.clear();
        for (const cl_uint code : codes) {
            d_found.push_back({ code / 2, code % 2 == 1 });
        }
        return gate ? last.passed : launched.outputs;
    };
    return summary{ { { &d_stages.states_after_run(), sizeof(state) },
                      { &events, expected * sizeof(cl_uint) } },
                    d_gate,
                    read };
}

void squelch::advance(amount done)
{
    d_power.advance(done);
    d_stages.advance();
    d_turn = 1 - d_turn;
}

} // namespace gr::cldsp::ops
