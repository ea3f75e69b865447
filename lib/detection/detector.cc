// SPDX-License-Identifier: GPL-3.0-or-later
#include "detection/detector.h"

#include "detection/cutter.h"
#include "detection/grouping.h"
#include "detection/marker.h"
#include "opencl/thread_pool.h"
#include "runtime/contexts.h"

#include <tuple>

namespace gr::cldsp::detection {

shared_device::shared_device(const std::string& selector) : d_context(context_for(selector)) {}

std::string shared_device::name() const { return d_context->device().name; }

size_t shared_device::workers() const
{
    // A worker reads and measures while the others use the device. Each takes up to 128 MB there.
    const opencl::device& target = d_context->device();
    const size_t wanted = target.discrete() ? opencl::thread_pool::helpers_within(5) + 1 : 2;
    return std::clamp<size_t>(target.global_memory >> 29, 1, wanted);
}

worker::worker(const shared_device& device) : d_context(device.d_context) {}

worker::~worker() = default;

void worker::adapt_to(const sample_layout& layout)
{
    const auto facts = [](const sample_layout& of) {
        return std::tuple(of.format.name(), of.format.zero, of.format.full_scale,
                          of.format.conjugated, of.channels, of.channel);
    };
    if (facts(layout) != facts(d_layout)) {
        d_marker.reset();
        d_cutter.reset();
        d_layout = layout;
    }
}

tile_result worker::examine(const sample_layout& layout, const settings& chosen, uint64_t first_row,
                            size_t rows, size_t lines,
                            const std::function<void(size_t, char*)>& fill)
{
    adapt_to(layout);
    if (!d_marker || chosen.fft_size != d_settings.fft_size ||
        chosen.false_alarms != d_settings.false_alarms) {
        if (!ops::is_power_of_two(
                ops::in_range("the FFT size", int64_t(chosen.fft_size), 16, 1 << 15))) {
            throw std::invalid_argument("the FFT size must be a power of two");
        }
        d_marker.reset();
        d_marker =
            std::make_unique<marker>(d_context, layout, chosen.fft_size, chosen.false_alarms);
        d_settings = chosen;
    }
    tile_result found;
    found.picture.resize(std::min(lines, rows) * d_marker->picture_width());
    marked_cells& cells = d_marker->mark(
        rows, [&](char* to) { fill(d_marker->samples_for(rows), to); }, found.picture);
    found.pieces = packed(find_signals(cells, double(first_row), chosen.gap));
    return found;
}

std::vector<std::complex<float>> worker::cut_out(sample_reader& from, const cut& wanted)
{
    adapt_to(from.layout());
    if (!d_cutter) {
        d_cutter = std::make_unique<cutter>(d_context, d_layout);
    }
    return d_cutter->run(from, wanted);
}

std::pair<std::vector<double>, std::vector<double>>
join_packed(const std::vector<double>& pieces, int gap, double first_row, double end_row)
{
    std::vector<piece> all = unpacked(pieces);
    join(all, gap);
    std::vector<double> finds;
    for (const find& each : take_whole(all, gap, first_row, end_row)) {
        finds.insert(finds.end(), { each.start, each.duration, each.frequency, each.bandwidth,
                                    each.power, each.snr });
    }
    return { finds, packed(all) };
}

} // namespace gr::cldsp::detection
