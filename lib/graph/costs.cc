// SPDX-License-Identifier: GPL-3.0-or-later
#include "graph/costs.h"

#include <algorithm>
#include <cmath>

namespace gr::cldsp {

namespace {

constexpr double unknown_byte_seconds = 0.1e-9;

//! When loops fill the device, each of their steps takes the time of so many products.
constexpr double products_in_a_step = 16;

double products_of(const block_shape& shape) { return shape.taps * shape.output_bytes / 4; }

//! Of a transform of each item, or of the two that overlap-save takes.
double stages_of(const block_shape& shape, const twin_cost& kind)
{
    const double samples = std::max(shape.input_bytes, shape.output_bytes) / 8;
    return kind.method == twin_cost::transform ? samples * std::log2(std::max(samples, 2.0))
                                               : 2 * samples * std::log2(4 * shape.taps + 4);
}

} // namespace

double stock_seconds(const block_shape& shape, const twin_cost* kind, const machine_costs& on)
{
    const double bytes = shape.input_bytes + shape.output_bytes;
    if (kind == nullptr) {
        return bytes * (on.scheduler_byte + unknown_byte_seconds * on.host_slowness);
    }
    const bool has_taps = kind->method == twin_cost::filter || kind->method == twin_cost::sums;
    const double nanoseconds =
        ((has_taps ? 0 : shape.input_bytes) + shape.output_bytes) * kind->stock_byte +
        products_of(shape) * kind->stock_product + stages_of(shape, *kind) * kind->stock_stage +
        kind->stock_group / shape.group;
    return bytes * on.scheduler_byte + 1e-9 * nanoseconds * on.host_slowness;
}

price device_price(const block_shape& shape, const twin_cost& kind, const machine_costs& on)
{
    const double bytes = shape.input_bytes + shape.output_bytes;
    const price streaming =
        on.memory_byte * (bytes * kind.passes) + on.product * (bytes * kind.byte_products);
    const price transforms = on.stage * stages_of(shape, kind);
    const price sums = on.product * (products_of(shape) * kind.tap_products);
    switch (kind.method) {
    case twin_cost::filter:
        return streaming + (sums.seconds < transforms.seconds ? sums : transforms);
    case twin_cost::sums:
        return streaming + sums;
    case twin_cost::transform:
        return streaming + transforms;
    case twin_cost::serial:
        return serial_price(shape, kind, 1, on);
    default:
        return streaming;
    }
}

price serial_price(const block_shape& shape, const twin_cost& kind, double loops,
                   const machine_costs& on)
{
    const double steps =
        kind.byte_products * shape.output_bytes + kind.tap_products * products_of(shape);
    if (on.kernels_use_host) {
        return price{ 1 / std::min(loops, on.cores), 1 } * (on.loop_step.seconds * steps);
    }
    const price side_by_side = on.loop_step * (steps / loops);
    const price crowded = on.product * (steps * products_in_a_step);
    return side_by_side.seconds < crowded.seconds ? crowded : side_by_side;
}

price bank_price(const block_shape& shape, const twin_cost& kind, double tuners,
                 const machine_costs& on)
{
    const double points = 1.3 * shape.taps + 32;
    const double outputs = tuners * shape.rate;
    const price sums = on.product * (4 * shape.taps * outputs);
    const price nufft =
        on.stage * (shape.rate * points * std::log2(points)) + on.product * (60 * outputs);
    const price overlap_save = on.stage * stages_of(shape, kind) + on.product * (32 * tuners);
    return on.memory_byte * (shape.input_bytes + tuners * shape.output_bytes) +
           std::min({ sums, nufft, overlap_save },
                    [](const price& a, const price& b) { return a.seconds < b.seconds; });
}

} // namespace gr::cldsp
