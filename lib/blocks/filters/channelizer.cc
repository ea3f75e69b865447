// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/channelizer.h"
#include "driver/driver.h"
#include "ops/numbers.h"

#include <gnuradio/cldsp/pfb_channelizer.h>

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::cldsp {

namespace {

const char* const block_name = "pfb_channelizer";

//! The input samples for each output. The rate may be as inexact as stock lets it be.
size_t hop_for(size_t channels, double oversample_rate)
{
    const double exact = double(channels) / ops::positive("oversample_rate", oversample_rate);
    const double hop = std::clamp(std::round(exact), 1.0, double(channels));
    if (std::abs(exact - hop) > 1e-5 + 1e-6 * hop) {
        throw std::invalid_argument(fmt::format(
            "oversample_rate must be num_channels / i, for a whole i from 1 to {0}. It is {1}, and "
            "the nearest is {0} / {2:.0f}.",
            channels, oversample_rate, hop));
    }
    return size_t(hop);
}

class channelizer_impl : public pfb_channelizer
{
public:
    channelizer_impl(const ops::channelizer_design& design, const std::string& device,
                     int max_batch)
        : pfb_channelizer(drive_op<ops::channelizer>(block_name, device, max_batch, design)),
          d_design(design)
    {
    }

    int num_channels() const override
    {
        const std::lock_guard lock(d_mutex);
        return int(d_design.channels);
    }

    std::vector<float> taps() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_design.taps;
    }

    void set_taps(const std::vector<float>& taps) override
    {
        const std::lock_guard lock(d_mutex);
        ops::channelizer_design design = d_design;
        design.taps = taps;
        drive().replace_op([&](const opencl::queue& queue) {
            return std::make_unique<ops::channelizer>(queue, design);
        });
        d_design = std::move(design);
    }

    std::vector<int> channel_map() const override
    {
        const std::lock_guard lock(d_mutex);
        std::vector<int> all(d_design.channels);
        std::iota(all.begin(), all.end(), 0);
        return d_design.map.empty() ? all : d_design.map;
    }

    void set_channel_map(const std::vector<int>& channel_map) override
    {
        const std::lock_guard lock(d_mutex);
        drive().with_op<ops::channelizer>([&](ops::channelizer& op) { op.set_map(channel_map); });
        d_design.map = channel_map;
    }

private:
    mutable std::mutex d_mutex;
    ops::channelizer_design d_design;
};

} // namespace

auto pfb_channelizer::make(int num_channels, const std::vector<float>& taps, double oversample_rate,
                           const std::vector<int>& channel_map, bool vector_output,
                           const std::string& device, int max_batch) -> sptr
{
    const auto design = driver::naming_errors(block_name, [&] {
        const size_t channels = ops::in_range("num_channels", num_channels, 2, ops::max_channels);
        const size_t hop = hop_for(channels, oversample_rate);
        // Stock's timing: each output ends with its last input, and the mixers lead by this much.
        return ops::channelizer_design{ channels,      hop,     taps,   channel_map,
                                        vector_output, hop - 1, hop + 1 };
    });
    return gnuradio::make_block_sptr<channelizer_impl>(design, device, max_batch);
}

} // namespace gr::cldsp
