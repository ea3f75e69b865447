// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/arrays/f_engine.h"

#include "blocks/op_block.h"

#include <gnuradio/cldsp/f_engine.h>

namespace gr::cldsp {

namespace {

class f_engine_impl : public op_block<f_engine, ops::f_engine>
{
public:
    using op_block::op_block;

    void set_delay(double delay, double rate, int64_t at_sample) override
    {
        with_op([&](ops::f_engine& op) { op.set_delay(delay, rate, at_sample); });
    }

    void set_gains(const std::vector<gr_complex>& gains) override
    {
        with_op([&](ops::f_engine& op) { op.set_gains(gains); });
    }

    double sky_freq() const override
    {
        return with_op([](const ops::f_engine& op) { return op.sky_freq(); });
    }

    std::vector<double> channel_offsets() const override
    {
        return with_op([](const ops::f_engine& op) { return op.channel_offsets(); });
    }
};

} // namespace

auto f_engine::make(int num_channels, const std::vector<float>& taps, double samp_rate,
                    double sky_freq, double max_delay, const std::string& input_format,
                    const std::string& output_format, const std::string& device, int max_batch)
    -> sptr
{
    return gnuradio::make_block_sptr<f_engine_impl>(
        "f_engine", device, max_batch,
        ops::f_engine_design{ num_channels, taps, samp_rate, sky_freq, max_delay, input_format,
                              output_format });
}

} // namespace gr::cldsp
