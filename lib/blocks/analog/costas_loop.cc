// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/analog/costas_loop.h"

#include "runtime/runner.h"

#include <gnuradio/cldsp/costas_loop_cc.h>

#include <algorithm>
#include <cmath>

namespace gr::cldsp {

namespace {

class costas_impl : public costas_loop_cc
{
    using op = ops::costas_loop;

public:
    explicit costas_impl(std::unique_ptr<runner> made) : costas_loop_cc(std::move(made))
    {
        const pmt::pmt_t port = pmt::intern("noise");
        message_port_register_in(port);
        set_msg_handler(port, [this](const pmt::pmt_t& message) { take_noise(message); });
    }

    float error() const override { return read(op::error); }
    float get_frequency() const override { return read(op::frequency); }
    float get_phase() const override { return read(op::phase); }
    float get_loop_bandwidth() const override { return tuning().bandwidth; }
    float get_damping_factor() const override { return tuning().damping; }
    float get_alpha() const override { return tuning().alpha; }
    float get_beta() const override { return tuning().beta; }
    float get_max_freq() const override { return tuning().max_frequency; }
    float get_min_freq() const override { return tuning().min_frequency; }

    void set_loop_bandwidth(float bw) override
    {
        retune([&](op::tuning& next) {
            next.bandwidth = bw;
            next.derive_gains();
        });
    }
    void set_damping_factor(float df) override
    {
        retune([&](op::tuning& next) {
            next.damping = df;
            next.derive_gains();
        });
    }
    void set_alpha(float alpha) override
    {
        retune([&](op::tuning& next) { next.alpha = ops::between("alpha", alpha, 0, 1); });
    }
    void set_beta(float beta) override
    {
        retune([&](op::tuning& next) { next.beta = ops::between("beta", beta, 0, 1); });
    }
    void set_max_freq(float freq) override
    {
        retune([&](op::tuning& next) { next.max_frequency = freq; });
    }
    void set_min_freq(float freq) override
    {
        retune([&](op::tuning& next) { next.min_frequency = freq; });
    }
    void set_frequency(float freq) override
    {
        get_runner().with_op<op>([&](op& loop) { loop.set_frequency(freq); });
    }
    void set_phase(float phase) override
    {
        get_runner().with_op<op>([&](op& loop) { loop.set_phase(phase); });
    }

private:
    float read(op::variable which) const
    {
        return get_runner().with_op<op>([&](const op& loop) { return loop.read(which); });
    }

    op::tuning tuning() const
    {
        return get_runner().with_op<op>([](const op& loop) { return loop.current_tuning(); });
    }

    template <class Change>
    void retune(const Change& change)
    {
        get_runner().with_op<op>([&](op& loop) {
            op::tuning next = loop.current_tuning();
            change(next);
            loop.retune(next);
        });
    }

    void take_noise(const pmt::pmt_t& decibels)
    {
        try {
            const float power = std::pow(10.0F, float(pmt::to_double(decibels)) / 10);
            retune([&](op::tuning& next) { next.noise_power = power; });
        } catch (const std::exception& error) {
            d_logger->warn("ignored the noise floor {}: {}", pmt::write_string(decibels),
                           error.what());
        }
    }

    //! Each launch starts at a phase estimate or stops short of the next.
    size_t before_launch(launch& next) override
    {
        const uint64_t now = next.first_input;
        uint64_t end = now + next.inputs;
        for (const gr::tag_t& each : tags_in(next, 0, next.inputs, d_estimate_key)) {
            if (each.offset > now) {
                end = std::min(end, each.offset);
            } else if (const pmt::pmt_t& value = each.value;
                       (pmt::is_real(value) || pmt::is_integer(value)) &&
                       std::isfinite(float(pmt::to_double(value)))) {
                set_phase(float(pmt::to_double(value)));
            } else {
                d_logger->warn("ignored the phase estimate {}", pmt::write_string(value));
            }
        }
        return end - now;
    }

    const pmt::pmt_t d_estimate_key = pmt::intern("phase_est");
};

} // namespace

auto costas_loop_cc::make(float loop_bw, unsigned order, bool use_snr, const std::string& device,
                          int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<costas_impl>(make_runner<ops::costas_loop>(
        "costas_loop_cc", device, max_batch, loop_bw, order, use_snr));
}

} // namespace gr::cldsp
