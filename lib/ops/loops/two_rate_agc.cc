// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/loops/two_rate_agc.h"

#include "opencl/batcher.h"
#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

constexpr size_t agc_piece_bytes = 16;
constexpr size_t shortest_agc_piece = 512;
constexpr size_t longest_agc_piece = 8192;
constexpr size_t most_mending_group = 256;

//! Two mostly do. The others cost little when no piece is due.
constexpr cl_uint agc_passes = 4;

} // namespace

two_rate_agc::two_rate_agc(const opencl::queue& owner, samples kind, bool two_sided, rule first,
                           float gain)
    : d_queue(owner),
      d_on_cpu(owner.context().style() == opencl::kernel_style::cpu),
      d_rule(first),
      d_source(kernel_source({ "agc2" })),
      d_defines(defines_for(kind)
                    .set("TWO_SIDED", two_sided)
                    .set("ON_GPU", !d_on_cpu)
                    .set("MOST_GROUP", most_mending_group)
                    .flush_to_zero()),
      d_run(owner, d_source, d_defines, "agc2_run"),
      d_mend(owner, d_source, d_defines, "agc2_mend"),
      d_state(owner, 1, 0, {})
{
    set_gain(gain);
    d_shape.inputs = d_shape.outputs = { { size_of(kind) } };
    d_shape.work = 100;
    // The last step may be serial, and llvmpipe abandons a work-item after 65,535 rounds.
    const opencl::device& target = owner.device();
    d_shape.input_limit = size_t{ 1 } << (target.emulated_gpu() ? 15 : target.discrete() ? 22 : 20);
}

void two_rate_agc::reserve(amount capacity)
{
    d_pieces =
        opencl::buffer(d_queue, divide_up(capacity.inputs, shortest_agc_piece) * agc_piece_bytes);
}

//! Pieces run twice or more, so they gain only where a channel has the room for four at once.
size_t two_rate_agc::piece_length(size_t items) const
{
    const size_t lanes = d_queue.recorder() != nullptr ? d_queue.recorder()->lanes() : 1;
    const size_t units = d_queue.device().compute_units;
    if (d_on_cpu) {
        return units < 4 * lanes ? items
                                 : std::max(divide_up(items, units / lanes), longest_agc_piece);
    }
    // A piece has five time constants for a signal of magnitude 1. In a large batch, the launches
    // of further passes would cost the host more than they save.
    const double wanted = 5 / std::max(double(d_rule.decay), 1e-9);
    const auto length = size_t(std::clamp<double>(wanted, shortest_agc_piece, longest_agc_piece));
    return items < 4 * length || items < 256 * lanes ? items : length;
}

void two_rate_agc::run(const job& work)
{
    const size_t items = work.size.inputs;
    const size_t length = piece_length(items);
    const size_t pieces = divide_up(items, length);
    const auto launch = [&](opencl::kernel& which, size_t groups, size_t group,
                            const std::vector<opencl::argument>& own) {
        std::vector<opencl::argument> arguments{ work.inputs.front().reach(items),
                                                 work.outputs.front().reach(items),
                                                 to_uint(items),
                                                 to_uint(length),
                                                 { d_pieces, pieces * agc_piece_bytes },
                                                 { d_state.memory(), d_state.memory().size() },
                                                 d_state.places(),
                                                 d_rule.attack,
                                                 d_rule.decay,
                                                 d_rule.reference,
                                                 d_rule.most_gain };
        arguments.insert(arguments.end(), own.begin(), own.end());
        which.launch_groups(groups, group, 1, arguments);
    };
    const size_t group = d_on_cpu ? 1 : std::min<size_t>(d_run.max_group(), 32);
    const size_t menders = d_on_cpu ? 1 : std::min(d_mend.max_group(), most_mending_group);
    for (cl_uint pass = 0; pass < (pieces > 1 ? agc_passes : 1); ++pass) {
        launch(d_run, divide_up(pieces, group), group, { pass, d_state.given().s[0] });
        // A launch of no groups tells a batcher that longer launches will need the kernel.
        if (pieces > 1 ||
            (!d_on_cpu && !std::exchange(d_has_announced, d_queue.recorder() != nullptr))) {
            launch(d_mend, pieces > 1 ? 1 : 0, menders, { cl_uint(pass + 1 == agc_passes) });
        }
    }
}

} // namespace gr::cldsp::ops
