// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/op_block.h"
#include "ops/loops/two_rate_agc.h"

#include <gnuradio/analog/agc2.h>
#include <gnuradio/analog/agc2_ff.h>
#include <gnuradio/cldsp/agc2.h>

namespace gr::cldsp {

namespace {

template <class T>
class agc2_impl : public op_block<agc2<T>, ops::two_rate_agc>
{
    using op = ops::two_rate_agc;

public:
    using op_block<agc2<T>, op>::op_block;

    float attack_rate() const override { return get(&op::rule::attack); }
    float decay_rate() const override { return get(&op::rule::decay); }
    float reference() const override { return get(&op::rule::reference); }
    float max_gain() const override { return get(&op::rule::most_gain); }
    float gain() const override
    {
        return this->with_op([](const op& own) { return own.gain(); });
    }

    void set_attack_rate(float rate) override { set(&op::rule::attack, rate); }
    void set_decay_rate(float rate) override { set(&op::rule::decay, rate); }
    void set_reference(float reference) override { set(&op::rule::reference, reference); }
    void set_max_gain(float max_gain) override { set(&op::rule::most_gain, max_gain); }
    void set_gain(float gain) override
    {
        this->with_op([&](op& own) { own.set_gain(gain); });
    }

private:
    float get(float op::rule::*field) const
    {
        return this->with_op([&](op& own) { return own.settings().*field; });
    }
    void set(float op::rule::*field, float value)
    {
        this->with_op([&](op& own) { own.settings().*field = value; });
    }
};

//! Whether the installed GNU Radio's loop attacks an output that is too weak.
template <class T>
bool stock_attacks_silence()
{
    std::conditional_t<std::is_same_v<T, float>, analog::kernel::agc2_ff, analog::kernel::agc2_cc>
        stock(1, 0, 2, 1);
    stock.scale(0);
    return stock.gain() > 1;
}

} // namespace

template <class T>
auto agc2<T>::make(float attack_rate, float decay_rate, float reference, float gain,
                   std::optional<float> max_gain, const std::string& device, int max_batch) -> sptr
{
    static const float usual_limit = make_stock<analog::agc2_ff>()->max_gain();
    return gnuradio::make_block_sptr<agc2_impl<T>>(
        typed_name<T, T>("agc2"), device, max_batch, ops::samples_of<T>, stock_attacks_silence<T>(),
        ops::two_rate_agc::rule{ attack_rate, decay_rate, reference,
                                 max_gain.value_or(usual_limit) },
        gain);
}

template class agc2<gr_complex>;
template class agc2<float>;

} // namespace gr::cldsp
