// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/arrays/xengine.h"

#include "ops/kernel_source.h"
#include "ops/numbers.h"

#include <gnuradio/cldsp/error.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <stdexcept>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

constexpr size_t longest_segment = 32768; // The most steps of 8-bit products that 32 bits can sum
constexpr size_t block_bytes = 64;        // Four cells of one row
constexpr size_t carry_item_bytes = 16;
constexpr size_t tensor_tile = 64;
constexpr size_t tensor_group = 128;
constexpr size_t least_tensor_rows = 16;
constexpr size_t tensor_padding = tensor_tile * block_bytes; // It reads rows past the last.

size_t triangle(size_t side) { return side * (side + 1) / 2; }

std::string mebibytes(size_t bytes) { return std::to_string(divide_up(bytes, 1 << 20)) + " MiB"; }

} // namespace

xengine::xengine(const opencl::queue& owner, const array_shape& array)
    : d_queue(owner),
      d_antennas(in_range("num_antennas", array.antennas, 1, 512)),
      d_polarizations(in_range("num_polarizations", array.polarizations, 1, 2)),
      d_channels(in_range("num_channels", array.channels, 1, 1 << 24)),
      d_integration(in_range("integration", array.integration, 1, std::numeric_limits<int>::max())),
      d_format(array.format),
      d_full_matrix(array.full_matrix),
      d_balanced(array.balanced)
{
    const size_t rows = d_antennas * d_polarizations;
    d_shape.inputs = { array_inputs(d_antennas, d_polarizations, d_channels, d_format) };
    const size_t baselines = d_full_matrix ? d_antennas * d_antennas : triangle(d_antennas);
    d_shape.outputs = { { baselines * d_polarizations * d_polarizations * sizeof(complex) } };
    d_shape.decimation = d_integration;
    d_shape.interpolation = d_shape.output_frame = d_channels;
    d_shape.counts_from_start = true;
    d_shape.work = double(d_channels * triangle(rows));
    d_shape.most_inputs = d_integration > longest_segment ? longest_segment : d_shape.most_inputs;
    check_fit({ 1, d_channels }); // The least that it could run with, before anything slow

    d_turn = build("xengine_turn");
    d_tiles = build("xengine_tiles");
    if (d_format != sample_format::cf32 && rows >= least_tensor_rows &&
        owner.device().nvidia_driver() && owner.context().style() == opencl::kernel_style::gpu) {
        try_tensor_cores();
    }
}

opencl::kernel xengine::build(const std::string& name) const
{
    return { d_queue, kernel_source({ "array_samples", "xengine_common", name }),
             opencl::defines()
                 .set("FORMAT", size_t(d_format))
                 .set("BALANCED", d_balanced)
                 .set("SIDE", tile_side())
                 .set("RUN", channel_run()),
             name };
}

//! The channels that a work-item of the corner turn loads at once.
size_t xengine::channel_run() const
{
    const bool pays = d_format == sample_format::ci8 && d_queue.device().discrete();
    return pays && d_channels % 4 == 0 ? 4 : 1;
}

size_t xengine::tile_side() const
{
    if (!d_queue.device().few_registers()) {
        return 4;
    }
    return d_format == sample_format::cf32 ? 3 : 2;
}

size_t xengine::blocks_for(size_t steps) const
{
    return divide_up(steps, d_format == sample_format::cf32 ? 8 : 32);
}

size_t xengine::cell_bytes(size_t segments, size_t steps) const
{
    return segments * d_channels * blocks_for(steps) * d_antennas * d_polarizations * block_bytes;
}

size_t xengine::most_cell_bytes(amount capacity) const
{
    const size_t steps = std::min({ capacity.inputs, d_integration, longest_segment });
    return cell_bytes(d_integration > longest_segment ? 1 : capacity.inputs / steps, steps) +
           tensor_padding;
}

size_t xengine::carry_bytes() const
{
    return d_channels * triangle(d_antennas) * d_polarizations * d_polarizations * carry_item_bytes;
}

void xengine::check_fit(amount capacity) const
{
    const port_group& in = d_shape.inputs.front();
    const std::vector<size_t> sizes{ capacity.inputs * in.item_size * in.count,
                                     most_cell_bytes(capacity), carry_bytes(),
                                     capacity.outputs * d_shape.outputs.front().item_size };
    const size_t total = std::accumulate(sizes.begin(), sizes.end(), size_t{ 0 });
    const size_t largest = *std::max_element(sizes.begin(), sizes.end());
    const opencl::device& target = d_queue.device();
    if (total > target.global_memory || largest > opencl::buffer::size_limit(target)) {
        throw device_error("this shape needs " + mebibytes(total) + " of device memory, " +
                           mebibytes(largest) + " of it in one buffer, but " + target.name +
                           " has " + mebibytes(target.global_memory) + " and allows " +
                           mebibytes(opencl::buffer::size_limit(target)) +
                           " in one buffer. Split the channels among several blocks.");
    }
}

void xengine::try_tensor_cores()
{
    try {
        d_tensor = build("xengine_tensor");
    } catch (const build_error&) {
        return; // A card from before Ampere.
    }

    // Ragged tiles on and below the diagonal, and every byte value.
    constexpr size_t antennas = 67;
    constexpr size_t blocks = 3;
    constexpr size_t slices = 2;
    std::vector<cl_uint> words((slices * blocks * antennas * 2 * block_bytes + tensor_padding) /
                               sizeof(cl_uint));
    std::generate(words.begin(), words.end(), std::mt19937());
    const opencl::buffer cells(d_queue, words);
    const auto sums_from = [&](bool on_tensor_cores) {
        std::vector<complex> sums(slices * triangle(antennas) * 4);
        const opencl::buffer out(d_queue, sums);
        multiply({ { cells, cells.size() },
                   blocks,
                   slices,
                   antennas,
                   2,
                   false,
                   true,
                   false,
                   { cells, 0 },
                   { out, out.size() } },
                 on_tensor_cores);
        out.load(sums.data(), out.size());
        return sums;
    };
    if (d_tensor->max_group() < tensor_group || sums_from(true) != sums_from(false)) {
        d_tensor.reset();
    }
}

amount xengine::fit(amount limit) const
{
    const size_t results = limit.outputs / d_channels;
    if (d_carried == 0 && d_integration <= longest_segment && limit.inputs >= d_integration &&
        results > 0) {
        const size_t whole = std::min(limit.inputs / d_integration, results);
        return { whole * d_integration, whole * d_channels };
    }
    const size_t missing = d_integration - d_carried;
    const size_t steps =
        std::min({ limit.inputs, longest_segment, results > 0 ? missing : missing - 1 });
    return { steps, steps == missing ? d_channels : 0 };
}

void xengine::reserve(amount capacity)
{
    check_fit(capacity);
    d_cells = opencl::buffer(d_queue, most_cell_bytes(capacity));
    d_carry = opencl::buffer(d_queue, carry_bytes());
}

void xengine::run(const job& work)
{
    const strided_view& in = work.inputs.front();
    const size_t segments = std::max<size_t>(work.size.outputs / d_channels, 1);
    const size_t steps = work.size.inputs / segments;
    const opencl::argument cells(d_cells, cell_bytes(segments, steps));
    d_turn->launch(cell_bytes(segments, steps) / block_bytes * 4 / channel_run(),
                   { in.reach(work.size.inputs), to_uint(in.pitch), to_uint(d_antennas),
                     to_uint(d_polarizations), to_uint(d_channels), to_uint(steps),
                     to_uint(blocks_for(steps)), to_uint(segments), cells });
    multiply({ cells,
               blocks_for(steps),
               segments * d_channels,
               d_antennas,
               d_polarizations,
               d_carried > 0,
               work.size.outputs > 0,
               d_full_matrix,
               { d_carry, carry_bytes() },
               work.outputs.front().reach(work.size.outputs) },
             uses_tensor_cores());
}

void xengine::multiply(const matrices& work, bool on_tensor_cores)
{
    std::vector<opencl::argument> arguments{
        work.cells,
        to_uint(work.blocks),
        to_uint(work.antennas),
        to_uint(work.polarizations),
        cl_uint{ work.resume },
        cl_uint{ work.finish },
        cl_uint{ work.full_matrix },
        work.carry,
        work.out,
    };
    const size_t rows = work.antennas * work.polarizations;
    if (on_tensor_cores) {
        d_tensor->launch_groups(work.slices * triangle(divide_up(rows, tensor_tile)), tensor_group,
                                1, arguments);
    } else {
        arguments.emplace_back(to_uint(work.slices));
        d_tiles->launch(work.slices * triangle(divide_up(rows, tile_side())), arguments);
    }
}

} // namespace gr::cldsp::ops
