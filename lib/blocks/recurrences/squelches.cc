// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/op_block.h"
#include "ops/recurrences/squelch.h"

#include <gnuradio/cldsp/pwr_squelch.h>
#include <gnuradio/cldsp/simple_squelch_cc.h>

namespace gr::cldsp {

namespace {

std::vector<float> range_of_thresholds() { return { -50, 50, 1 }; }

template <class T>
class pwr_squelch_impl : public op_block<pwr_squelch<T>, ops::squelch>
{
public:
    using op_block<pwr_squelch<T>, ops::squelch>::op_block;

    std::vector<float> squelch_range() const override { return range_of_thresholds(); }

    int ramp() const override
    {
        return this->with_op([](ops::squelch& op) { return int(op.ramp()); });
    }
    bool gate() const override
    {
        return this->with_op([](ops::squelch& op) { return op.gate(); });
    }
    double threshold() const override
    {
        return this->with_op([](ops::squelch& op) { return op.power().threshold_db(); });
    }
    bool unmuted() const override
    {
        return this->with_op([](ops::squelch& op) { return op.open(); });
    }

    void set_threshold(double db) override
    {
        this->with_op([&](ops::squelch& op) { op.power().set_threshold_db(db); });
    }
    void set_alpha(double alpha) override
    {
        this->with_op([&](ops::squelch& op) { op.power().set_alpha(alpha); });
    }
    void set_ramp(int ramp) override
    {
        this->with_op([&](ops::squelch& op) { op.set_ramp(ramp); });
    }
    void set_gate(bool gate) override
    {
        this->with_op([&](ops::squelch& op) { op.set_gate(gate); });
    }

private:
    void after_launch(launch& last) override
    {
        for (const auto& each : this->with_op([](ops::squelch& op) { return op.take_events(); })) {
            add_tag(last, 0, last.first_output + each.output, each.end ? d_end : d_start,
                    pmt::PMT_NIL);
        }
    }

    const pmt::pmt_t d_start = pmt::intern("squelch_sob");
    const pmt::pmt_t d_end = pmt::intern("squelch_eob");
};

class simple_squelch_impl : public op_block<simple_squelch_cc, ops::linear>
{
public:
    using op_block::op_block;

    std::vector<float> squelch_range() const override { return range_of_thresholds(); }

    double threshold() const override
    {
        return with_op([](ops::linear& op) { return op.threshold_db(); });
    }
    bool unmuted() const override
    {
        return with_op([](ops::linear& op) { return op.above_threshold(); });
    }

    void set_threshold(double decibels) override
    {
        with_op([&](ops::linear& op) { op.set_threshold_db(decibels); });
    }
    void set_alpha(double alpha) override
    {
        with_op([&](ops::linear& op) { op.set_alpha(alpha); });
    }
};

} // namespace

template <class T>
auto pwr_squelch<T>::make(double db, double alpha, int ramp, bool gate, const std::string& device,
                          int max_batch, int channels) -> sptr
{
    const std::string name = typed_name<T, T>("pwr_squelch");
    return gnuradio::make_block_sptr<pwr_squelch_impl<T>>(name, device, max_batch,
                                                          ops::samples_of<T>, db, alpha, ramp, gate,
                                                          checked_channels(name, channels));
}

auto simple_squelch_cc::make(double threshold_db, double alpha, const std::string& device,
                             int max_batch) -> sptr
{
    const std::string name = "simple_squelch_cc";
    return gnuradio::make_block_sptr<simple_squelch_impl>(
        name, device, max_batch, ops::linear::gate, ops::samples::complex,
        runner::naming_errors(name, [&] { return ops::iir_design::one_pole(alpha); }), 1,
        threshold_db);
}

template class pwr_squelch<gr_complex>;
template class pwr_squelch<float>;

} // namespace gr::cldsp
