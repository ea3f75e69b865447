// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/op_block.h"
#include "ops/recurrences/scan.h"

#include <gnuradio/analog/agc_ff.h>
#include <gnuradio/cldsp/agc.h>
#include <gnuradio/cldsp/threshold_ff.h>

namespace gr::cldsp {

namespace {

//! A scan whose RULE_PARAMETERS are so many floats.
template <class Interface, size_t Count>
class ruled_block : public op_block<Interface, ops::scanned>
{
public:
    using rule = std::array<float, Count>;

    template <class State>
    ruled_block(const std::string& name, const ops::recurrence& what, size_t channels,
                const rule& values, State first, const std::string& device, int max_batch)
        : op_block<Interface, ops::scanned>(name, device, max_batch, what, channels,
                                            arguments(values)),
          d_rule(values)
    {
        set_state(first);
    }

protected:
    float value(size_t index) const
    {
        return this->with_op([&](ops::scanned& /*op*/) { return d_rule[index]; });
    }

    void set_value(size_t index, float value)
    {
        this->with_op([&](ops::scanned& op) {
            d_rule[index] = value;
            op.set_rule(arguments(d_rule));
        });
    }

    template <class State>
    State state() const
    {
        return this->with_op([](ops::scanned& op) { return op.states().state<State>(); });
    }

    template <class State>
    void set_state(State each)
    {
        this->with_op([&](ops::scanned& op) {
            op.states().set_states(std::vector<State>(op.states().channels(), each));
        });
    }

private:
    static std::vector<opencl::argument> arguments(const rule& values)
    {
        return std::vector<opencl::argument>(values.begin(), values.end());
    }

    rule d_rule;
};

template <class T>
class agc_impl : public ruled_block<agc<T>, 3>
{
public:
    using ruled_block<agc<T>, 3>::ruled_block;

    float rate() const override { return this->value(0); }
    float reference() const override { return this->value(1); }
    float max_gain() const override { return this->value(2); }
    float gain() const override { return this->template state<cl_float2>().s[0]; }

    void set_rate(float rate) override { this->set_value(0, rate); }
    void set_reference(float reference) override { this->set_value(1, reference); }
    void set_max_gain(float max_gain) override { this->set_value(2, max_gain); }
    void set_gain(float gain) override { this->set_state(ops::fine_of(gain)); }
};

class threshold_impl : public ruled_block<threshold_ff, 2>
{
public:
    using ruled_block::ruled_block;

    float lo() const override { return value(0); }
    float hi() const override { return value(1); }
    float last_state() const override { return state<float>(); }

    void set_lo(float lo) override { set_value(0, lo); }
    void set_hi(float hi) override { set_value(1, hi); }
    void set_last_state(float last_state) override { set_state(last_state); }
};

} // namespace

template <class T>
auto agc<T>::make(float rate, float reference, float gain, std::optional<float> max_gain,
                  const std::string& device, int max_batch, int channels) -> sptr
{
    const float limit = max_gain ? *max_gain : make_stock<analog::agc_ff>()->max_gain();
    const std::string name = typed_name<T, T>("agc");
    return gnuradio::make_block_sptr<agc_impl<T>>(
        name, ops::agc_recurrence(ops::type_of<T>), checked_channels(name, channels),
        std::array{ rate, reference, limit }, ops::fine_of(gain), device, max_batch);
}

auto threshold_ff::make(float lo, float hi, float initial_state, const std::string& device,
                        int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<threshold_impl>("threshold_ff", ops::threshold_recurrence(), 1,
                                                     std::array{ lo, hi }, initial_state, device,
                                                     max_batch);
}

template class agc<gr_complex>;
template class agc<float>;

} // namespace gr::cldsp
