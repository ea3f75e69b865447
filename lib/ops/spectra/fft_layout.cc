// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/spectra/fft_layout.h"

#include "ops/numbers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

namespace gr::cldsp::ops {

namespace {

constexpr size_t wide_lanes = 8;
constexpr size_t warp = 32;         //!< Work-items that run in step, and banks of local memory
constexpr size_t sector_points = 4; //!< A GPU moves no fewer to or from its memory.

using radix_list = std::vector<size_t>;

//! Every way to make `length` of radices up to `most`, in falling order and the largest first.
std::vector<radix_list> factorings(size_t length, size_t most)
{
    if (length == 1) {
        return { {} };
    }
    std::vector<radix_list> all;
    for (size_t radix = std::min(most, length); radix > 1; --radix) {
        if (length % radix == 0 && (32 * 27 * 25) % radix == 0) {
            for (radix_list rest : factorings(length / radix, radix)) {
                rest.insert(rest.begin(), radix);
                all.push_back(std::move(rest));
            }
        }
    }
    return all;
}

//! Those with the fewest stages, or one more.
std::vector<radix_list> short_factorings(size_t length, size_t most)
{
    std::vector<radix_list> all =
        length == 1 ? std::vector<radix_list>{ { 1 } } : factorings(length, most);
    std::stable_sort(all.begin(), all.end(),
                     [](const radix_list& a, const radix_list& b) { return a.size() < b.size(); });
    while (!all.empty() && all.back().size() > all.front().size() + 1) {
        all.pop_back();
    }
    return all;
}

size_t longest_wide(const opencl::context& where)
{
    // Half as much again for the gaps, and for what the driver keeps there.
    const size_t fitting = where.device().local_memory / (wide_lanes * sizeof(cl_float2)) * 2 / 3;
    return where.style() == opencl::kernel_style::cpu ? std::min<size_t>(fitting, 65536) : 0;
}

//! An estimate of the time for each point.
double cost_of(const fft_layout& layout)
{
    double passes = 1; // For loading and storing
    for (size_t stage = 0; stage < layout.radices.size(); ++stage) {
        passes += double(layout.points(stage) * layout.threads) / double(layout.task.length);
    }
    const auto scattered = [&](bool across) {
        return 1 / double(std::min<size_t>(across ? layout.lanes : layout.threads, 16));
    };
    const auto group = double(layout.group());
    if (layout.task.plain && layout.lanes > 1 && layout.threads % sector_points != 0) {
        passes *= 1.05;
    }
    if (layout.task.across_in && layout.task.length >= 1024) { // Even stages are a little faster.
        passes *= (layout.radices.back() < 8 ? 1.01 : 1) * (layout.lanes < sector_points ? 1.2 : 1);
    }
    return passes * (1 + std::max(double(layout.points()) - 16, 0.0) / 64) *
           (1 + scattered(layout.task.across_in) + scattered(layout.task.across_out)) *
           std::ceil(group / warp) * warp / group * (1 + std::abs(std::log2(group / 128)) / 50);
}

//! How often neighbours wait for one bank, as they write and read their first points at a joint.
size_t conflicts_at(const fft_layout& layout, size_t stage, const fft_layout::joint& at)
{
    const size_t banks = layout.whole_points ? warp / 2 : warp;
    const size_t span = layout.span(stage);
    const size_t radix = layout.radices[stage];
    size_t waits = 0;
    for (const bool late : { false, true }) {
        const bool across = layout.across(stage + (late ? 1 : 0));
        for (size_t first = 0; first < std::min(layout.group(), 4 * warp); first += banks) {
            std::array<size_t, warp> users{};
            for (size_t id = first; id < std::min(first + banks, layout.group()); ++id) {
                const size_t lane = across ? id % layout.lanes : id / layout.threads;
                const size_t b = across ? id / layout.lanes : id % layout.threads;
                const size_t place = late ? b / span % radix * at.pitch +
                                                (b / span / radix * span + b % span) * at.step
                                          : b * at.step;
                ++users.at((lane * at.lane_step + place) % banks);
            }
            waits += *std::max_element(users.begin(), users.end()) - 1;
        }
    }
    return waits;
}

//! Tries both orders of lanes and butterflies, with gaps, as far as `cells` allow.
fft_layout::joint best_joint(const fft_layout& layout, size_t stage, size_t cells)
{
    const size_t butterflies = layout.task.length / layout.radices[stage] / layout.pieces;
    fft_layout::joint best{ layout.lanes * butterflies, butterflies, 1 };
    size_t fewest = conflicts_at(layout, stage, best);
    const auto attempt = [&](const fft_layout::joint& each) {
        if (fewest > 0 && each.pitch * layout.radices[stage] <= cells) {
            if (const size_t waits = conflicts_at(layout, stage, each); waits < fewest) {
                best = each;
                fewest = waits;
            }
        }
    };
    for (size_t inner = 0; inner < (layout.lanes > 1 ? 8 : 1); ++inner) {
        for (size_t outer = 0; outer < warp; ++outer) {
            attempt({ layout.lanes * (butterflies + inner) + outer, butterflies + inner, 1 });
            attempt({ butterflies * (layout.lanes + inner) + outer, 1, layout.lanes + inner });
        }
    }
    return best;
}

//! Each piece must be whole rounds before a joint, and whole points of each butterfly after it.
bool can_go_in_pieces(const fft_layout& layout)
{
    for (size_t stage = 0; layout.pieces > 1 && stage + 1 < layout.radices.size(); ++stage) {
        if (layout.task.length / layout.radices[stage] % (layout.pieces * layout.threads) != 0 ||
            layout.radices[stage + 1] % layout.pieces != 0) {
            return false;
        }
    }
    return true;
}

std::optional<fft_layout> group_layout(const opencl::device& target, const fft_task& task,
                                       size_t most_group)
{
    const size_t floats = target.local_memory / sizeof(float) * 15 / 16; // Drivers keep a little.

    // Such a group takes all registers of a multiprocessor, but saves a trip through memory.
    const bool fills = target.nvidia_driver() && task.plain && task.length > most_group * 40;
    const bool long_across = task.across_out && task.length >= 1024;
    const bool long_plain = target.nvidia_driver() && task.plain && task.length > 1024;
    const size_t most_radix = target.few_registers() ? 8
                              : long_across || fills ? 32
                              : long_plain           ? 25
                                                     : 20;
    const size_t most_points = target.few_registers()   ? 16
                               : fills                  ? 64
                               : target.nvidia_driver() ? 40
                                                        : 32;
    if (task.length > most_group * most_points) {
        return {};
    }
    std::optional<fft_layout> best;
    const auto try_lanes = [&](fft_layout each, size_t threads) {
        each.threads = threads;
        for (each.lanes = 1;
             each.group() <= most_group && each.points() <= most_points &&
             each.lanes * task.length <= each.pieces * floats && can_go_in_pieces(each);
             each.lanes +=
             task.across_in || task.across_out ? each.lanes : divide_up(each.lanes, 8)) {
            if (!best || cost_of(each) < cost_of(*best)) {
                best = each;
            }
        }
    };
    for (const radix_list& radices : short_factorings(task.length, most_radix)) {
        fft_layout each{ task, false, radices };
        each.pieces = fills && task.length > floats ? 2 : 1;
        for (const size_t radix : radices) {
            for (size_t rounds = 1; rounds * radix <= most_points; ++rounds) {
                const size_t threads = divide_up(task.length / radix, rounds);
                try_lanes(each, threads);
                if (task.plain && threads > warp) {
                    try_lanes(each, divide_up(threads, sector_points) * sector_points);
                }
            }
        }
    }
    if (best) {
        // Only the largest cards have local memory to spare for several groups of twice the size.
        const size_t spare =
            target.nvidia_driver() && target.compute_units >= 80 ? floats : floats / 3;
        best->whole_points = best->lanes * task.length * 2 <= spare * 15 / 16;
        const size_t cells = std::min(best->whole_points ? floats / 2 : floats,
                                      best->lanes * task.length / best->pieces * 9 / 8 + warp);
        for (size_t stage = 0; stage + 1 < best->radices.size(); ++stage) {
            best->joints.push_back(best_joint(*best, stage, cells));
        }
    }
    return best;
}

} // namespace

std::optional<fft_layout> fft_layout::choose(const opencl::context& where, const fft_task& task,
                                             size_t most_group)
{
    if (task.length <= longest_wide(where)) {
        const std::vector<radix_list> found = short_factorings(task.length, 16);
        return found.empty()
                   ? std::nullopt
                   : std::optional(fft_layout{ task, true, found.front(), 1, wide_lanes });
    }
    // What outgrows a CPU's vector form is faster in two steps than in groups.
    if (longest_wide(where) >= 2048) {
        return {};
    }
    // NVIDIA's driver allows no kernel a larger group.
    return group_layout(where.device(), task, std::min<size_t>(most_group, 256));
}

size_t fft_layout::span(size_t stage) const
{
    return std::accumulate(radices.begin(), radices.begin() + std::ptrdiff_t(stage), size_t{ 1 },
                           std::multiplies<>());
}

size_t fft_layout::points(size_t stage) const
{
    return divide_up(task.length / radices[stage], threads) * radices[stage];
}

size_t fft_layout::points() const
{
    size_t most = 0;
    for (size_t stage = 0; stage < radices.size(); ++stage) {
        most = std::max(most, points(stage));
    }
    return most;
}

size_t fft_layout::cells() const
{
    size_t most = 1;
    for (size_t stage = 0; stage < joints.size(); ++stage) {
        most = std::max(most, joints[stage].pitch * radices[stage]);
    }
    return most;
}

} // namespace gr::cldsp::ops
