// SPDX-License-Identifier: GPL-3.0-or-later
#include "detection/marker.h"

#include "detection/dc_offset.h"
#include "detection/noise_floor.h"
#include "ops/kernel_source.h"
#include "ops/recordings/unpacker.h"

namespace gr::cldsp::detection {

using opencl::to_uint;

namespace {

constexpr size_t dc_probes = 127;
constexpr size_t block_side = marked_cells::side;

//! The power of floats that hold 32-bit counts. Integers or text that are taken for floats pass it.
constexpr float loudest = 0x1p66F;

//! Hann's, scaled so that the two frames of a row give a full-scale tone the power 1.
std::vector<float> detection_window(size_t size)
{
    std::vector<float> window(size);
    for (size_t i = 0; i < size; ++i) {
        window[i] =
            float((1 - std::cos(2 * M_PI * double(i) / double(size))) / double(size) / M_SQRT2);
    }
    return window;
}

opencl::kernel means_kernel(const lane& on)
{
    return {
        on.queue(), ops::kernel_source({ "packed_samples", "dc_offset" }),
        ops::unpacking_defines(on.layout().format, on.layout().channels).set("PROBES", dc_probes),
        "frame_means"
    };
}

opencl::argument all_of(const opencl::buffer& memory) { return { memory, memory.size() }; }

//! A tile has few of these work-items, and they must spread over all of a device's cores.
void launch_thinly(opencl::kernel& which, size_t items,
                   const std::vector<opencl::argument>& arguments)
{
    const size_t group = std::min<size_t>(which.max_group(), 32);
    which.launch_groups(ops::divide_up(items, group), group, 1, arguments);
}

cl_float4 scaled(const std::array<double, 4>& values, double factor)
{
    cl_float4 result;
    std::transform(values.begin(), values.end(), result.s,
                   [&](double each) { return float(each * factor); });
    return result;
}

} // namespace

marker::marker(const std::shared_ptr<opencl::context>& where, const sample_layout& layout,
               size_t size, double false_alarms)
    : d_lane(where, layout),
      d_size(size),
      d_thresholds(false_alarms),
      d_plan(d_lane.queue(), size),
      d_pass(d_plan, ops::fft_pass::forward, { "packed_samples", "spectrogram" },
             ops::unpacking_defines(layout.format, layout.channels)),
      d_frame_means(means_kernel(d_lane)),
      d_block_means(cell_kernel("block_means")),
      d_background(cell_kernel("background")),
      d_mark(cell_kernel("mark_cells")),
      d_shrink(cell_kernel("shrink")),
      d_window(d_lane.queue(), detection_window(size)),
      d_probes(d_lane.queue(), dc_probes * sizeof(cl_float2)),
      d_offset(d_lane.queue(), sizeof(cl_float2)),
      d_levels(d_lane.queue(), size * sizeof(float)),
      d_weights(d_lane.queue(), (size + 2 * block_side) * sizeof(float))
{
}

opencl::kernel marker::cell_kernel(const std::string& name) const
{
    return { d_lane.queue(), ops::kernel_source({ "cells" }),
             opencl::defines().set("PLANES", d_pass.has_rows() ? 1 : 2).flush_to_zero(), name };
}

size_t marker::blocks(size_t rows) const
{
    return ops::divide_up(rows, block_side) * (d_size / block_side);
}

void marker::transform(size_t rows, const std::function<void(char*)>& fill)
{
    const size_t planes = d_pass.has_rows() ? 1 : 2;
    if (rows > d_reserved_rows) {
        const size_t room = ops::power_of_two_above(std::max(rows, block_side));
        d_plan.reserve(2 * room);
        d_lane.grow(d_powers, (planes * room * d_size + 2 * block_side) * sizeof(float));
        d_lane.grow(d_means, blocks(room) * block_side * sizeof(float));
        d_lane.grow(d_table, (1 + blocks(room)) * sizeof(cl_uint));
        d_lane.grow(d_records, blocks(room) * sizeof(marked_cells::record));
        d_reserved_rows = room;
    }
    const std::vector<opencl::argument> samples = d_lane.upload(samples_for(rows), fill);
    launch_thinly(d_frame_means, dc_probes,
                  followed_by(samples, { all_of(d_window), to_uint(d_size),
                                         to_uint(samples_for(rows) - d_size), all_of(d_probes) }));
    std::vector<std::complex<float>> means(dc_probes);
    d_lane.download({ { means.data(), &d_probes, 0, d_probes.size() } });
    const std::complex<float> offset = dc_offset_of(means);
    d_offset.store(&offset, sizeof(offset));
    d_pass.run(2 * rows,
               followed_by(samples, { all_of(d_offset), all_of(d_window), all_of(d_powers) }));
    launch_thinly(d_block_means, blocks(rows),
                  { all_of(d_powers), to_uint(d_size), to_uint(rows), all_of(d_means) });
}

//! Returns the floor's relative error.
double marker::find_floor(size_t rows)
{
    launch_thinly(d_background, d_size / 4,
                  { all_of(d_means), to_uint(d_size),
                    to_uint(std::max<size_t>(rows / block_side, 1)), all_of(d_levels) });
    std::vector<float> background(d_size);
    d_lane.download({ { background.data(), &d_levels, 0, d_levels.size() } });
    if (!std::all_of(background.begin(), background.end(),
                     [](float each) { return each < loudest; })) {
        d_reserved_rows = 0;
        d_powers = {}; // Its edges are read by later tiles.
        throw std::invalid_argument("it holds values that are huge or not numbers; is it really " +
                                    d_lane.layout().format.name() + "?");
    }

    // Of real samples, the lower half of the band only mirrors the upper.
    const size_t first = d_lane.layout().format.complex ? 0 : d_size / 2;
    const noise_floor found =
        find_noise_floor({ background.begin() + ptrdiff_t(first), background.end() }, rows,
                         first == 0 ? std::optional(d_size / 2) : std::nullopt);
    d_cells.floor.assign(first, 0);
    d_cells.floor.insert(d_cells.floor.end(), found.levels.begin(), found.levels.end());
    std::vector<float> weights(d_size + 2 * block_side);
    for (size_t bin = first; bin < d_size; ++bin) {
        weights[block_side + bin] = 1 / d_cells.floor[bin];
    }
    d_weights.store(weights.data(), d_weights.size());
    return found.error;
}

void marker::shrink(size_t rows, size_t pixels)
{
    const size_t lines = pixels / picture_width();
    const bool from_means = rows / lines >= block_side;
    d_lane.grow(d_pixels, pixels * sizeof(float));
    launch_thinly(d_shrink, pixels,
                  { all_of(from_means ? d_means : d_powers), to_uint(d_size),
                    to_uint(from_means ? ops::divide_up(rows, block_side) : rows),
                    cl_uint{ from_means }, to_uint(lines), to_uint(picture_width()),
                    all_of(d_pixels) });
}

marked_cells& marker::mark(size_t rows, const std::function<void(char*)>& fill,
                           std::vector<float>& picture)
{
    transform(ops::in_range("the number of rows", int64_t(rows), 1, most_rows), fill);
    const double caution = 1 + 2 * find_floor(rows);
    d_lane.queue().zero(d_table, 0, sizeof(cl_uint));
    launch_thinly(d_mark, blocks(rows),
                  { all_of(d_powers), all_of(d_weights), to_uint(d_size), to_uint(rows),
                    scaled(d_thresholds.faint, caution), scaled(d_thresholds.sure, caution),
                    all_of(d_table), all_of(d_records) });

    d_cells.rows = int(rows);
    d_cells.bins = int(d_size);
    d_cells.table.resize(1 + blocks(rows));
    std::vector<opencl::piece> results{ { d_cells.table.data(), &d_table, 0,
                                          d_cells.table.size() * sizeof(cl_uint) } };
    if (!picture.empty()) {
        shrink(rows, picture.size());
        results.push_back({ picture.data(), &d_pixels, 0, picture.size() * sizeof(float) });
    }
    d_lane.download(results);
    if (const size_t count = d_cells.table.front(); count > 0) {
        d_cells.records.resize(std::max(d_cells.records.size(), count));
        d_lane.download(
            { { d_cells.records.data(), &d_records, 0, count * sizeof(marked_cells::record) } });
    }
    return d_cells;
}

} // namespace gr::cldsp::detection
