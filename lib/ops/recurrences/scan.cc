// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/recurrences/scan.h"

#include "opencl/batcher.h"
#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

constexpr size_t most_scan_group = 128;

size_t bits_of(size_t power_of_two)
{
    size_t bits = 0;
    while (power_of_two >> bits > 1) {
        ++bits;
    }
    return bits;
}

opencl::defines scan_defines(const recurrence& what, size_t channels, bool on_cpu)
{
    const bool staged = !on_cpu && channels <= 4 && is_power_of_two(channels);
    return opencl::defines(what.defines)
        .set("IN", what.in.name)
        .set("OUT", what.out.name)
        .set("STATE_BYTES", what.state_bytes)
        .set("NODE_BYTES", what.node_bytes)
        .set("PARTIAL", what.partial)
        .set("LOOKBACK", what.lookback)
        .set("STAGED", staged ? channels : 0)
        .set("TILE", std::max(what.in.size, what.out.size) > 4 ? 8 : 16)
        .set("MOST_GROUP", most_scan_group)
        .flush_to_zero(); // States decay, and a CPU is very slow on the smallest numbers.
}

} // namespace

scan::scan(const opencl::queue& owner, const recurrence& what, size_t channels)
    : d_queue(owner),
      d_what(what),
      d_channels(channels),
      d_on_cpu(owner.context().style() == opencl::kernel_style::cpu),
      d_source(kernel_source({ "fine", "scan_past", what.file, "scan" })),
      d_defines(scan_defines(what, channels, d_on_cpu)),
      d_summarise(kernel_named("scan_summarise")),
      d_climb(kernel_named("scan_climb")),
      d_run(kernel_named("scan_run"))
{
    if (what.partial) {
        d_walk = kernel_named("scan_walk");
    }
    for (size_t i = 0; i < 2; ++i) {
        d_states[i] = opencl::buffer(owner, channels * what.state_bytes);
        d_before[i] =
            opencl::buffer(owner, std::max<size_t>(what.lookback, 1) * channels * what.in.size);
    }
}

opencl::kernel scan::kernel_named(const std::string& name) const
{
    return { d_queue, d_source, d_defines, name };
}

size_t scan::longest_launch(bool walking) const
{
    // A walk may be serial from end to end, and llvmpipe abandons a work-item after 65,535 rounds.
    const opencl::device& target = d_queue.device();
    if (target.emulated_gpu()) {
        return (walking ? 1 << 14 : 1 << 15) / (1 + d_what.lookback / 16);
    }
    return size_t{ 1 } << (!walking ? 30 : target.discrete() ? 22 : 20);
}

//! Enough to keep the device busy, and no more, as each costs its jumps.
size_t scan::most_chunks() const
{
    const size_t busy = d_queue.device().compute_units * size_t{ d_on_cpu ? 4U : 1024U };
    return power_of_two_above(divide_up(busy, d_channels));
}

size_t scan::chunk_length(size_t items) const
{
    const size_t lanes = d_queue.recorder() != nullptr ? d_queue.recorder()->lanes() : 1;
    return power_of_two_above(
        std::max(divide_up(items, divide_up(most_chunks(), lanes)), least_chunk()));
}

size_t scan::group_for(const opencl::kernel& which) const
{
    if (&which == &d_climb) {
        return power_of_two_below(std::min<size_t>(which.max_group(), d_on_cpu          ? 8
                                                                      : d_channels > 16 ? 32
                                                                                        : 256));
    }
    return d_on_cpu ? 1 : power_of_two_below(std::min(which.max_group(), most_scan_group));
}

void scan::reserve(size_t items)
{
    const size_t leaves =
        std::min(most_chunks(), power_of_two_above(divide_up(items, least_chunk())));
    d_tree = opencl::buffer(d_queue, (2 * leaves - 1) * d_channels * d_what.node_bytes);
}

void scan::run(const opencl::argument& in, const opencl::argument& out, size_t items,
               const std::vector<opencl::argument>& rule, bool all_maps_fit)
{
    const bool walking = d_walk && !all_maps_fit;
    const size_t length = chunk_length(items);
    const size_t chunks = divide_up(items, length);
    const size_t levels = bits_of(power_of_two_above(chunks));
    const auto all = [](const opencl::buffer& memory) {
        return opencl::argument(memory, memory.size());
    };
    const auto launch = [&](opencl::kernel& which, size_t groups,
                            const std::vector<opencl::argument>& own) {
        std::vector<opencl::argument> arguments{
            in,
            all(d_before[0]),
            { d_tree, ((size_t{ 2 } << levels) - 1) * d_channels * d_what.node_bytes },
            to_uint(items),
            to_uint(d_channels),
            to_uint(chunks),
            to_uint(bits_of(length)),
            to_uint(levels),
        };
        arguments.insert(arguments.end(), rule.begin(), rule.end());
        arguments.insert(arguments.end(), own.begin(), own.end());
        which.launch_groups(groups, group_for(which), 1, arguments);
    };

    if (chunks > 1) {
        launch(d_summarise, divide_up(chunks * d_channels, group_for(d_summarise)), {});
        const size_t top = walking ? levels : levels - 1; // Only a walk asks for the root.
        const size_t span = 2 * group_for(d_climb);
        for (size_t from = 0; from < top; from += bits_of(span)) {
            launch(d_climb, divide_up(chunks, span << from) * d_channels,
                   { to_uint(from), to_uint(std::min(from + bits_of(span), top)) });
        }
        if (walking) {
            launch(*d_walk, divide_up(d_channels, group_for(*d_walk)), { all(d_states[0]) });
        }
    }
    if (!d_on_cpu && !std::exchange(d_has_announced, d_queue.recorder() != nullptr)) {
        launch(d_summarise, 0, {}); // Longer launches will need these.
        launch(d_climb, 0, { cl_uint{ 0 }, cl_uint{ 0 } });
    }
    launch(d_run, divide_up(chunks * d_channels, group_for(d_run)),
           { all(d_states[0]), out, all(d_states[1]), all(d_before[1]) });
}

void scan::continue_from(const opencl::buffer& states, const opencl::buffer& before)
{
    d_queue.copy(states, 0, d_states[0], 0, d_states[0].size());
    d_queue.copy(before, 0, d_before[0], 0, d_before[0].size());
}

void scan::forget()
{
    d_given.resize(d_states[0].size());
    d_states[0].store(d_given.data(), d_given.size());
    d_queue.zero(d_before[0], 0, d_before[0].size());
}

void scan::advance()
{
    std::swap(d_states[0], d_states[1]);
    std::swap(d_before[0], d_before[1]);
}

scanned::scanned(const opencl::queue& owner, const recurrence& what, size_t channels,
                 std::vector<opencl::argument> rule)
    : d_scan(owner, what, channels), d_rule(std::move(rule))
{
    d_shape.inputs = { { what.in.size * channels } };
    d_shape.outputs = { { what.out.size * channels } };
    d_shape.work = double(channels * (16 * what.lookback + what.least_chunk));
    d_shape.input_limit = d_scan.longest_launch(what.partial);
}

void scanned::run(const job& work)
{
    d_scan.run(work.inputs.front().reach(work.size.inputs),
               work.outputs.front().reach(work.size.outputs), work.size.inputs, d_rule);
}

recurrence agc_recurrence(element_type samples) { return { "agc", samples, samples, 8, 48, true }; }

recurrence modulator_recurrence()
{
    return { "modulator", type_of<float>, type_of<complex>, 8, 8 };
}

recurrence threshold_recurrence() { return { "threshold", type_of<float>, type_of<float>, 4, 4 }; }

} // namespace gr::cldsp::ops
