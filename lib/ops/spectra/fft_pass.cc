// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/spectra/fft_pass.h"

#include "ops/kernel_source.h"
#include "ops/numbers.h"
#include "ops/op.h"
#include "ops/spectra/library_fft.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

constexpr size_t wide_lanes = 8;

size_t radix_for(const opencl::context& where)
{
    return where.style() == opencl::kernel_style::gpu && where.device().few_registers() ? 8 : 16;
}

//! The work-items that share a transform: a butterfly each, or two to stay within 256 work-items.
size_t threads_for(size_t size, size_t radix) { return std::clamp<size_t>(size / radix, 1, 256); }

size_t local_bytes_for(size_t points, size_t radix)
{
    return (points + points / radix) * sizeof(float);
}

size_t longest_wide(const opencl::context& where)
{
    if (where.style() != opencl::kernel_style::cpu) {
        return 0;
    }
    const size_t radix = radix_for(where);
    const size_t fitting =
        where.device().local_memory / local_bytes_for(2 * wide_lanes * radix, radix) * radix;
    return power_of_two_below(std::min<size_t>(fitting, 65536));
}

size_t longest_in_groups(const opencl::context& where)
{
    // For lengths that outgrow its vector form, a CPU is faster with VkFFT than with groups.
    if (longest_wide(where) >= 2048) {
        return 0;
    }
    const opencl::device& target = where.device();
    const size_t radix = radix_for(where);
    size_t size = 512 * radix;
    while (size > 1 && (threads_for(size, radix) > target.max_group ||
                        local_bytes_for(size, radix) > target.local_memory)) {
        size /= 2;
    }
    return size;
}

//! VkFFT's batch is fixed, so short launches pay for all of it. That is cheap only on a large GPU.
size_t library_points_for(const opencl::device& target)
{
    if (target.discrete()) {
        return size_t{ 1 } << 21;
    }
    return target.type == opencl::device_type::cpu ? size_t{ 1 } << 14 : size_t{ 1 } << 18;
}

} // namespace

void check_window_length(size_t length, size_t size)
{
    if (length != size) {
        throw std::invalid_argument("the window has " + std::to_string(length) +
                                    " values, but must have none or fft_size, which is " +
                                    std::to_string(size));
    }
}

fft_plan::fft_plan(const opencl::queue& owner, size_t size) : d_queue(owner), d_size(size) {}

fft_plan::~fft_plan() = default;

size_t fft_plan::longest_fused(const opencl::context& where)
{
    return std::max(longest_wide(where), longest_in_groups(where));
}

const opencl::buffer& fft_plan::twiddles()
{
    if (d_twiddles.size() == 0) {
        // The stage that combines transforms of `span` points reads entry r * span + k.
        const size_t radix = radix_for(d_queue.context());
        std::vector<complex> table(d_size);
        for (size_t span = 1; span < d_size; span *= radix) {
            const size_t combined = std::min(span * radix, d_size);
            for (size_t i = span; i < combined; ++i) {
                const size_t r = i / span;
                const double turns = double(r * (i % span)) / double(combined);
                table[i] = complex(std::polar(1.0, -2 * M_PI * turns));
            }
        }
        d_twiddles = opencl::buffer(d_queue, table);
    }
    return d_twiddles;
}

library_fft& fft_plan::library()
{
    if (!d_library) {
        const size_t batch = std::max<size_t>(library_points_for(d_queue.device()) / d_size, 1);
        d_library = std::make_unique<library_fft>(d_queue, d_size, batch);
    }
    return *d_library;
}

fft_pass::fft_pass(fft_plan& plan, direction way, const std::vector<std::string>& files,
                   opencl::defines shape)
    : d_plan(plan)
{
    shape.set("SIZE", plan.size())
        .set("INVERSE", way == inverse)
        .set("ROUND_TRIP", way == round_trip);
    const bool power_of_two = is_power_of_two(plan.size());
    if (power_of_two && plan.size() <= longest_wide(plan.queue().context())) {
        build_wide(files, shape);
    } else if (!power_of_two || !build_in_groups(files, shape)) {
        build_around_library(files, shape, way);
    }
}

void fft_pass::build_wide(std::vector<std::string> files, opencl::defines shape)
{
    files.insert(files.end(), { "fft_direction", "fft_butterflies", "fft_wide" });
    d_fused.emplace(d_plan.queue(), kernel_source(files), shape.set("WIDE", 1), "fft_wide");
    d_group_size = 1;
    d_transforms_per_group = wide_lanes;
    d_plan.twiddles();
}

bool fft_pass::build_in_groups(std::vector<std::string> files, const opencl::defines& shape)
{
    const opencl::queue& owner = d_plan.queue();
    const size_t size = d_plan.size();
    if (size > longest_in_groups(owner.context())) {
        return false;
    }
    files.insert(files.end(), { "fft_direction", "fft_butterflies", "fft_group" });
    const size_t radix = radix_for(owner.context());
    const size_t threads = threads_for(size, radix);
    // A device may allow this kernel a smaller group than it allows others.
    for (size_t most = owner.device().max_group; most >= threads;) {
        d_group_size = std::max(threads, power_of_two_below(std::min<size_t>(most, 128)));
        d_transforms_per_group = d_group_size / threads;
        const opencl::kernel fused(owner, kernel_source(files),
                                   opencl::defines(shape)
                                       .set("RADIX", radix)
                                       .set("THREADS", threads)
                                       .set("GROUP", d_group_size),
                                   "fft_group");
        if (fused.max_group() >= d_group_size) {
            d_plan.twiddles();
            d_fused = fused;
            return true;
        }
        most = fused.max_group();
    }
    return false;
}

void fft_pass::build_around_library(std::vector<std::string> files, const opencl::defines& shape,
                                    direction way)
{
    d_plan.library();
    files.insert(files.end(), { "fft_direction", "fft_library" });
    const std::string source = kernel_source(files);
    d_steps.emplace_back(d_plan.queue(), source, shape, "fft_load");
    if (way == round_trip) {
        d_steps.emplace_back(d_plan.queue(), source, shape, "fft_between");
    }
    d_steps.emplace_back(d_plan.queue(), source, shape, "fft_store");
}

void fft_pass::run(size_t transforms, std::vector<opencl::argument> arguments)
{
    if (!d_fused) {
        run_around_library(transforms, arguments);
        return;
    }
    arguments.push_back(opencl::reach<complex>(d_plan.twiddles(), d_plan.size()));
    arguments.emplace_back(to_uint(transforms));
    d_fused->launch_groups(divide_up(transforms, d_transforms_per_group), d_group_size, 1,
                           arguments);
}

void fft_pass::run_around_library(size_t transforms, const std::vector<opencl::argument>& arguments)
{
    library_fft& library = d_plan.library();
    for (size_t first = 0; first < transforms; first += library.batch()) {
        const size_t points = std::min(library.batch(), transforms - first) * d_plan.size();
        std::vector<opencl::argument> all = arguments;
        all.insert(all.end(), { opencl::reach<complex>(library.data(), points), to_uint(first),
                                to_uint(points) });
        for (opencl::kernel& step : d_steps) {
            if (&step != &d_steps.front()) {
                library.run();
            }
            step.launch(points, all);
        }
    }
}

} // namespace gr::cldsp::ops
