// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/rounding_guard.h"

#include "ops/kernel_source.h"
#include "ops/numbers.h"

#include <algorithm>
#include <numeric>

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

constexpr double window_tolerance = 1e-3;

// The error that a block's transforms may leave in a small output, for a peak of 1. One part is
// noise, and follows the root of the sum of |h|^2. The other is an image of the largest outputs,
// and follows the sum of |h|. These are measured figures with a margin, and no proven bounds.
constexpr double rounding_noise = 1.2e-6;
constexpr double rounding_image = 4e-7;

constexpr size_t cell_outputs = 32;

//! As `probe` in kernels/filters/fir_guard.cl.
struct tap_probe {
    cl_uint delay;
    float magnitude;
};

//! The largest of the taps, largest first. A sixteenth of them has a sixteenth of their sum at
//! least.
std::vector<tap_probe> largest_taps(const std::vector<float>& magnitudes)
{
    std::vector<tap_probe> probes;
    for (size_t delay = 0; delay < magnitudes.size(); ++delay) {
        if (magnitudes[delay] > 0) {
            probes.push_back({ to_uint(delay), magnitudes[delay] });
        }
    }
    const size_t kept = std::min(probes.size(), std::clamp<size_t>(probes.size() / 16, 32, 8192));
    std::partial_sort(probes.begin(), probes.begin() + ptrdiff_t(kept), probes.end(),
                      [](tap_probe a, tap_probe b) {
                          return std::pair(b.magnitude, a.delay) < std::pair(a.magnitude, b.delay);
                      });
    probes.resize(kept);
    return probes;
}

//! Probes that hold for `span` neighbouring outputs at once.
struct shared_probes {
    std::vector<tap_probe> probes;
    size_t span = cell_outputs;
};

/*!
 * Each has the least of the taps that those outputs apply to one sample. That pays where the taps
 * are flat or smooth, and the span is the longest for which the probes add up to `least_sum`. There
 * are none if the taps cross zero within a cell.
 */
shared_probes share_probes(std::vector<float> least, size_t decimation, double least_sum)
{
    shared_probes best;
    for (size_t span = 2; span <= 16 * cell_outputs; span *= 2) {
        const size_t step = span / 2 * decimation;
        for (size_t k = 0; k < least.size(); ++k) {
            least[k] = k + step < least.size() ? std::min(least[k], least[k + step]) : 0;
        }
        if (span < cell_outputs) {
            continue;
        }
        std::vector<tap_probe> probes = largest_taps(least);
        const double sum =
            std::accumulate(probes.begin(), probes.end(), 0.0,
                            [](double so_far, tap_probe each) { return so_far + each.magnitude; });
        if (!(sum > least_sum)) {
            break;
        }
        best = { std::move(probes), span };
    }
    return best;
}

} // namespace

rounding_guard::rounding_guard(const opencl::queue& owner, const filter_bank& bank, size_t points)
    : d_queue(owner),
      d_decimation(bank.decimation),
      d_history(bank.history()),
      d_vlen(bank.vlen),
      d_sums(owner, bank, true),
      d_check(owner, kernel_source({ "fir_common", "fir_guard", "fir_check" }), defines(bank),
              "fir_check"),
      d_lengths(owner, 2 * sizeof(cl_uint))
{
    // The channels of a bank differ only in the phases of their taps.
    std::vector<float> magnitudes(bank.length);
    std::transform(bank.taps.begin(), bank.taps.end(), magnitudes.begin(),
                   [](complex tap) { return std::abs(tap); });
    const double gain = std::accumulate(magnitudes.begin(), magnitudes.end(), 0.0);
    const double energy = std::accumulate(magnitudes.begin(), magnitudes.end(), 0.0,
                                          [](double sum, double tap) { return sum + tap * tap; });
    d_gain = float(gain);
    d_limit_factor =
        float((rounding_noise * std::sqrt(energy) + rounding_image * gain) / window_tolerance);
    d_most_peak =
        float(std::numeric_limits<float>::max() / (4 * double(points) * std::max(1.0, gain)));

    std::vector<tap_probe> probes = largest_taps(magnitudes);
    probes.resize(std::max<size_t>(probes.size(), 2));
    d_own_probes = probes.size();
    std::memcpy(&d_strongest, probes.data(), sizeof(d_strongest));

    // So that samples of a sixteenth of the peak, as noise has, reach the limit.
    const shared_probes shared = share_probes(magnitudes, d_decimation, 16 * d_limit_factor);
    d_shared_probes = shared.probes.size();
    d_span = shared.span;
    probes.insert(probes.end(), shared.probes.begin(), shared.probes.end());
    d_probes = opencl::buffer(owner, probes);
}

opencl::defines rounding_guard::defines(const filter_bank& bank)
{
    return bank.defines().set("CELL_OUTPUTS", cell_outputs);
}

size_t rounding_guard::cells(size_t outputs) const
{
    return divide_up(outputs, cell_outputs) * d_vlen;
}

void rounding_guard::reserve(size_t outputs, size_t blocks)
{
    const auto words = [&](size_t count) {
        return opencl::buffer(d_queue, std::max<size_t>(count, 1) * sizeof(cl_uint));
    };
    d_ranges = words(2 * blocks);
    d_doubts = words(cells(outputs));
    d_marks = words(d_sums.layout().tiles(outputs, d_vlen));
    d_list = words(d_sums.layout().tiles(outputs, d_vlen));
}

std::vector<opencl::argument> rounding_guard::arguments(size_t outputs, size_t blocks) const
{
    return { opencl::reach<cl_uint2>(d_ranges, blocks),
             opencl::reach<cl_ushort2>(d_doubts, cells(outputs)),
             d_gain,
             d_limit_factor,
             d_most_peak,
             d_strongest };
}

void rounding_guard::repair(const job& work, const filter_position& at, size_t blocks)
{
    const size_t outputs = work.size.outputs;
    if (outputs == 0) {
        return;
    }
    // It is odd and even in turn, and never the 0 that marks begin as.
    d_serial = d_serial % (std::numeric_limits<cl_uint>::max() - 1) + 1;
    const direct_layout& layout = d_sums.layout();
    const size_t tiles = layout.tiles(outputs, d_vlen);
    const tile_list list{ opencl::reach<cl_uint>(d_list, tiles),
                          opencl::reach<cl_uint>(d_lengths, 2), d_serial % 2 };
    d_check.launch(cells(outputs), { work.inputs.front().reach(d_history + work.size.inputs),
                                     to_uint(d_history + at.offset),
                                     to_uint(d_decimation),
                                     to_uint(outputs),
                                     to_uint(d_vlen),
                                     opencl::reach<cl_uint2>(d_ranges, blocks),
                                     to_uint(blocks),
                                     opencl::reach<cl_ushort2>(d_doubts, cells(outputs)),
                                     { d_probes, d_probes.size() },
                                     to_uint(d_own_probes),
                                     to_uint(d_shared_probes),
                                     to_uint(d_span),
                                     to_uint(layout.apart),
                                     to_uint(layout.stretch()),
                                     to_uint(layout.sub_groups()),
                                     d_serial,
                                     opencl::reach<cl_uint>(d_marks, tiles),
                                     list.entries,
                                     to_uint(tiles),
                                     list.lengths });
    d_sums.run_listed(work, at, list);
}

} // namespace gr::cldsp::ops
