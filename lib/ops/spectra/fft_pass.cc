// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/spectra/fft_pass.h"

#include "ops/kernel_source.h"
#include "ops/numbers.h"
#include "ops/op.h"
#include "ops/spectra/library_fft.h"

#include <algorithm>
#include <stdexcept>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

//! Its table of turns is as long as the transform.
constexpr size_t longest_matrix = size_t{ 1 } << 22;

//! The work buffer of a matrix: more launches cost more than a cache would save.
constexpr size_t least_work_points = size_t{ 1 } << 16;
constexpr size_t most_work_points = size_t{ 1 } << 27;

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
    size_t length = 65536;
    while (length > 1 && !fft_layout::choose(where, { length }, where.device().max_group)) {
        length /= 2;
    }
    return length;
}

const fused_fft* fft_plan::fused(const fft_task& task, size_t most_group)
{
    const auto [entry, is_new] = d_fused.try_emplace(
        { task.length, task.across_in, task.across_out, task.plain, most_group });
    std::optional<fused_fft>& form = entry->second;
    if (!form) {
        if (const auto layout = fft_layout::choose(d_queue.context(), task, most_group)) {
            form.emplace(d_queue, *layout);
        }
    }
    return form ? &*form : nullptr;
}

void fft_plan::prepare_matrix(size_t column_length)
{
    if (d_turns.size() == 0) {
        std::vector<complex> turns(d_size);
        for (size_t i = 0; i < d_size; ++i) {
            turns[i] = root_of_unity(i / column_length * (i % column_length), d_size);
        }
        d_turns = opencl::buffer(d_queue, turns);
        reserve(1);
    }
}

void fft_plan::reserve(size_t transforms)
{
    if (d_turns.size() > 0) {
        const size_t points =
            std::min<size_t>({ std::max(transforms * d_size, least_work_points), most_work_points,
                               d_queue.device().max_allocation / sizeof(complex) });
        d_work = opencl::buffer(d_queue,
                                std::max<size_t>(points / d_size, 1) * d_size * sizeof(complex));
    }
}

library_fft& fft_plan::library()
{
    if (!d_library) {
        const size_t batch = std::max<size_t>(library_points_for(d_queue.device()) / d_size, 1);
        d_library = std::make_unique<library_fft>(d_queue, d_size, batch);
    }
    return *d_library;
}

fft_pass::fft_pass(fft_plan& plan, direction way, std::vector<std::string> files,
                   opencl::defines shape, order access)
    : d_plan(plan)
{
    shape.set("SIZE", plan.size())
        .set("INVERSE", way == inverse)
        .set("ROUND_TRIP", way == round_trip);
    files.emplace_back("fft_direction");
    const std::string pass = kernel_source(files);
    const std::string steps = pass + kernel_file("fft_steps");
    const fft_task whole{ plan.size(), access == loads_across, access == stores_across,
                          access == plain };
    if (!add_fused(steps, shape, 0, whole) && !add_matrix(steps, shape, way)) {
        d_steps.clear();
        add_library(pass + kernel_file("fft_library"), shape, way);
    }
}

bool fft_pass::add_fused(const std::string& source, opencl::defines shape, size_t number,
                         const fft_task& task)
{
    shape.set("STEP", number);
    // A device may allow this kernel a smaller group than it allows others.
    size_t most_group = d_plan.queue().device().max_group;
    while (const fused_fft* const form = d_plan.fused(task, most_group)) {
        const opencl::kernel built = form->build(source, shape);
        most_group = built.max_group();
        if (most_group >= form->layout().group()) {
            d_steps.push_back({ built, form });
            return true;
        }
    }
    return false;
}

bool fft_pass::add_matrix(const std::string& source, const opencl::defines& shape, direction way)
{
    const size_t size = d_plan.size();
    auto column = size_t(std::sqrt(double(size)));
    while (size % column != 0) {
        --column;
    }
    const opencl::context& where = d_plan.queue().context();
    const fft_task rows{ size / column, true, true };
    if (size > longest_matrix || !fft_layout::choose(where, rows, where.device().max_group) ||
        !add_fused(source, shape, 1, { column, true, false }) ||
        !add_fused(source, shape, 2, rows) ||
        (way == round_trip && !add_fused(source, shape, 3, { column, false, true }))) {
        return false;
    }
    d_plan.prepare_matrix(column);
    return true;
}

void fft_pass::add_library(const std::string& source, const opencl::defines& shape, direction way)
{
    d_plan.library();
    for (const std::string name : { "fft_load", "fft_between", "fft_store" }) {
        if (way == round_trip || name != "fft_between") {
            d_steps.push_back({ opencl::kernel(d_plan.queue(), source, shape, name), nullptr });
        }
    }
}

void fft_pass::run(size_t transforms, const std::vector<opencl::argument>& arguments)
{
    step& first = d_steps.front();
    if (first.form == nullptr) {
        run_library(transforms, arguments);
    } else if (d_steps.size() > 1) {
        run_matrix(transforms, arguments);
    } else {
        first.form->launch(first.built, transforms, arguments);
    }
}

std::optional<chain_host> fft_pass::as_chain_host()
{
    if (!is_one_kernel()) {
        return {};
    }
    return chain_host{ &d_steps.front().built, d_steps.front().form->layout().group(), {}, {} };
}

void fft_pass::run_matrix(size_t transforms, const std::vector<opencl::argument>& arguments)
{
    const size_t batch = d_plan.d_work.size() / sizeof(complex) / d_plan.size();
    for (size_t first = 0; first < transforms; first += batch) {
        const size_t points = std::min(batch, transforms - first) * d_plan.size();
        std::vector<opencl::argument> all = arguments;
        all.insert(all.end(),
                   { opencl::reach<complex>(d_plan.d_work, points),
                     opencl::reach<complex>(d_plan.d_turns, d_plan.size()), to_uint(first) });
        for (step& each : d_steps) {
            each.form->launch(each.built, points / each.form->layout().task.length, all);
        }
    }
}

void fft_pass::run_library(size_t transforms, const std::vector<opencl::argument>& arguments)
{
    library_fft& library = d_plan.library();
    for (size_t first = 0; first < transforms; first += library.batch()) {
        const size_t points = std::min(library.batch(), transforms - first) * d_plan.size();
        std::vector<opencl::argument> all = arguments;
        all.insert(all.end(), { opencl::reach<complex>(library.data(), points), to_uint(first),
                                to_uint(points) });
        for (step& each : d_steps) {
            if (&each != &d_steps.front()) {
                library.run();
            }
            each.built.launch(points, all);
        }
    }
}

} // namespace gr::cldsp::ops
