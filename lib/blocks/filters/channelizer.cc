// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/filters/polyphase.h"
#include "blocks/settings_block.h"
#include "ops/numbers.h"

#include <gnuradio/cldsp/pfb_channelizer.h>

#include <numeric>

namespace gr::cldsp {

namespace {

const char* const block_name = "pfb_channelizer";

using channelizer_settings = op_design<ops::channelizer, ops::channelizer_design>;

class channelizer_impl
    : public settings_block<pfb_channelizer, ops::channelizer, channelizer_settings>
{
    using design = ops::channelizer_design;

public:
    using settings_block::settings_block;

    int num_channels() const override { return int(read(&design::channels)); }
    std::vector<float> taps() const override { return read(&design::taps); }

    void set_taps(const std::vector<float>& taps) override
    {
        change([&](design& next) { next.taps = taps; });
    }

    std::vector<int> channel_map() const override
    {
        std::vector<int> map = read(&design::map);
        if (map.empty()) {
            map.resize(read(&design::channels));
            std::iota(map.begin(), map.end(), 0);
        }
        return map;
    }

    void set_channel_map(const std::vector<int>& channel_map) override
    {
        change([&](design& next) { next.map = channel_map; },
               [](ops::channelizer& op, const design& next) { op.set_map(next.map); });
    }
};

} // namespace

auto pfb_channelizer::make(int num_channels, const std::vector<float>& taps, double oversample_rate,
                           const std::vector<int>& channel_map, bool vector_output,
                           const std::string& device, int max_batch) -> sptr
{
    const auto design = runner::naming_errors(block_name, [&] {
        const size_t channels = ops::in_range("num_channels", num_channels, 2, ops::max_channels);
        ops::channelizer_design made = stock_channelizer(channels, taps, oversample_rate);
        made.map = channel_map;
        made.vector_output = vector_output;
        return made;
    });
    return gnuradio::make_block_sptr<channelizer_impl>(block_name, device, max_batch,
                                                       channelizer_settings{ design });
}

} // namespace gr::cldsp
