// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/filters/mmse.h"
#include "blocks/op_block.h"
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

class channel_model_impl : public op_block<channel_model, ops::channel>
{
public:
    struct setting {
        ops::fractional_design clock;
        std::vector<gr_complex> taps;
        uint64_t seed;
        double voltage;
        double offset;
    };

    channel_model_impl(const setting& wanted, const std::string& device, int max_batch)
        : op_block(channel_name, device, max_batch, wanted.clock, wanted.taps, wanted.seed,
                   wanted.voltage, wanted.offset),
          d_setting(wanted)
    {
    }

    double noise_voltage() const override { return now().voltage / M_SQRT2; }
    double frequency_offset() const override { return now().offset; }
    std::vector<gr_complex> taps() const override { return now().taps; }
    double timing_offset() const override
    {
        const ops::fractional_design clock = now().clock;
        return clock.step / double(clock.phases);
    }

    void set_noise_voltage(double noise_voltage) override
    {
        const std::lock_guard lock(d_mutex);
        with_op([&](ops::channel& op) { op.set_noise(noise_voltage); });
        d_setting.voltage = noise_voltage;
    }

    void set_frequency_offset(double frequency_offset) override
    {
        const std::lock_guard lock(d_mutex);
        with_op([&](ops::channel& op) { op.set_offset(frequency_offset); });
        d_setting.offset = frequency_offset;
    }

    void set_timing_offset(double epsilon) override
    {
        driver::naming_errors(channel_name, [&] { checked_ratio("epsilon", epsilon); });
        change([&](setting& wanted) {
            wanted.clock = with_step(wanted.clock, double(wanted.clock.phases) * float(epsilon));
        });
    }

    void set_taps(const std::vector<gr_complex>& taps) override
    {
        change([&](setting& wanted) { wanted.taps = two_or_more(taps); });
    }

private:
    setting now() const
    {
        const std::lock_guard lock(d_mutex);
        return d_setting;
    }

    template <class Change>
    void change(const Change& edit)
    {
        const std::lock_guard lock(d_mutex);
        setting wanted = d_setting;
        edit(wanted);
        rebuild(wanted.clock, wanted.taps, wanted.seed, wanted.voltage, wanted.offset);
        d_setting = std::move(wanted);
    }

    mutable std::mutex d_mutex;
    setting d_setting;
};

} // namespace

auto channel_model::make(double noise_voltage, double frequency_offset, double epsilon,
                         const std::vector<gr_complex>& taps, double noise_seed, bool block_tags,
                         const std::string& device, int max_batch) -> sptr
{
    const auto wanted = driver::naming_errors(channel_name, [&] {
        return channel_model_impl::setting{
            mmse_design(ops::samples::complex, 0, float(checked_ratio("epsilon", epsilon))),
            two_or_more(taps),
            uint64_t(int64_t(std::fmod(ops::finite("noise_seed", noise_seed), 0x1p63))),
            noise_voltage, frequency_offset
        };
    });
    sptr made = gnuradio::make_block_sptr<channel_model_impl>(wanted, device, max_batch);
    if (block_tags) {
        made->set_tag_propagation_policy(TPP_DONT);
    }
    return made;
}

} // namespace gr::cldsp
