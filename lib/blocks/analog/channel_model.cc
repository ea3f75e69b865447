// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/filters/mmse.h"
#include "blocks/settings_block.h"
#include "ops/analog/channel.h"

#include <gnuradio/cldsp/channel_model.h>

namespace gr::cldsp {

namespace {

constexpr const char* channel_name = "channel_model";

//! As GNU Radio reports them.
std::vector<gr_complex> two_or_more(std::vector<gr_complex> taps)
{
    taps.resize(std::max<size_t>(taps.size(), 2));
    return taps;
}

struct channel_settings {
    ops::fractional_design clock;
    std::vector<gr_complex> taps;
    uint64_t seed;
    double voltage;
    double offset;

    std::unique_ptr<ops::op> make_op(const opencl::queue& queue) const
    {
        return std::make_unique<ops::channel>(queue, clock, taps, seed, voltage, offset);
    }
};

class channel_model_impl : public settings_block<channel_model, ops::channel, channel_settings>
{
    using settings = channel_settings;

public:
    using settings_block::settings_block;

    double noise_voltage() const override { return read(&settings::voltage) / M_SQRT2; }
    double frequency_offset() const override { return read(&settings::offset); }
    std::vector<gr_complex> taps() const override { return read(&settings::taps); }
    double timing_offset() const override
    {
        return read([](const settings& now) { return now.clock.step / double(now.clock.phases); });
    }

    void set_noise_voltage(double noise_voltage) override
    {
        change([&](settings& next) { next.voltage = noise_voltage; },
               [](ops::channel& op, const settings& next) { op.set_noise(next.voltage); });
    }

    void set_frequency_offset(double frequency_offset) override
    {
        change([&](settings& next) { next.offset = frequency_offset; },
               [](ops::channel& op, const settings& next) { op.set_offset(next.offset); });
    }

    void set_timing_offset(double epsilon) override
    {
        change([&](settings& next) {
            next.clock = with_step(next.clock, double(next.clock.phases) *
                                                   float(checked_ratio("epsilon", epsilon)));
        });
    }

    void set_taps(const std::vector<gr_complex>& taps) override
    {
        change([&](settings& next) { next.taps = two_or_more(taps); });
    }
};

} // namespace

auto channel_model::make(double noise_voltage, double frequency_offset, double epsilon,
                         const std::vector<gr_complex>& taps, double noise_seed, bool block_tags,
                         const std::string& device, int max_batch) -> sptr
{
    const auto wanted = runner::naming_errors(channel_name, [&] {
        return channel_settings{
            mmse_design(ops::samples::complex, 0, float(checked_ratio("epsilon", epsilon))),
            two_or_more(taps),
            uint64_t(int64_t(std::fmod(ops::finite("noise_seed", noise_seed), 0x1p63))),
            noise_voltage, frequency_offset
        };
    });
    sptr made =
        gnuradio::make_block_sptr<channel_model_impl>(channel_name, device, max_batch, wanted);
    if (block_tags) {
        made->set_tag_propagation_policy(TPP_DONT);
    }
    return made;
}

} // namespace gr::cldsp
