// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/op_block.h"
#include "ops/recurrences/linear.h"

#include <gnuradio/cldsp/probe_avg_mag_sqrd.h>

namespace gr::cldsp {

namespace {

template <class Interface>
class power_probe_impl : public op_block<Interface, ops::power_meter>
{
public:
    using op_block<Interface, ops::power_meter>::op_block;

    double level() const override
    {
        const auto power =
            this->with_op([](ops::linear& op) { return op.states().state<cl_float2>(); });
        return double(power.s[0]) + power.s[1];
    }
    bool unmuted() const override
    {
        return this->with_op([](ops::linear& op) { return op.above_threshold(); });
    }
    double threshold() const override
    {
        return this->with_op([](ops::linear& op) { return op.threshold_db(); });
    }

    void set_alpha(double alpha) override
    {
        this->with_op([&](ops::linear& op) { op.set_alpha(alpha); });
    }
    void set_threshold(double decibels) override
    {
        this->with_op([&](ops::linear& op) { op.set_threshold_db(decibels); });
    }
    void reset() override
    {
        this->with_op(
            [](ops::linear& op) { op.states().set_states(std::vector(1, ops::fine_of(0))); });
    }
};

} // namespace

template <class T, class Output>
auto probe_avg_mag_sqrd<T, Output>::make(double threshold_db, double alpha,
                                         const std::string& device, int max_batch) -> sptr
{
    constexpr bool has_output = !std::is_void_v<Output>;
    return gnuradio::make_block_sptr<power_probe_impl<probe_avg_mag_sqrd>>(
        typed_name<T>("probe_avg_mag_sqrd") + (has_output ? "f" : ""), device, max_batch,
        ops::samples_of<T>, alpha, threshold_db, has_output);
}

template class probe_avg_mag_sqrd<gr_complex>;
template class probe_avg_mag_sqrd<float>;
template class probe_avg_mag_sqrd<gr_complex, float>;

} // namespace gr::cldsp
