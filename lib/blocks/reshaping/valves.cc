// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/reshaping/valves.h"

#include "blocks/op_block.h"

#include <gnuradio/cldsp/copy.h>
#include <gnuradio/cldsp/head.h>
#include <gnuradio/cldsp/mute.h>
#include <gnuradio/cldsp/null_sink.h>
#include <gnuradio/cldsp/selector.h>
#include <gnuradio/sync_block.h>

namespace gr::cldsp {

namespace {

template <class Interface, class Op>
class valve_block : public op_block<Interface, Op>
{
public:
    template <class... Arguments>
    explicit valve_block(const Arguments&... arguments) : op_block<Interface, Op>(arguments...)
    {
        this->listen("en", [this](const pmt::pmt_t& value) { set_enabled(pmt::to_bool(value)); });
    }

    bool enabled() const override
    {
        return this->with_op([](const Op& op) { return op.is_open(); });
    }
    void set_enabled(bool enable) override
    {
        this->with_op([&](Op& op) { op.set_open(enable); });
    }
};

class selector_impl : public valve_block<selector, ops::switchover>
{
public:
    selector_impl(size_t item_size, size_t input, size_t output, const std::string& device,
                  int max_batch)
        : valve_block("selector", device, max_batch, item_size, input, output)
    {
        listen("iindex",
               [this](const pmt::pmt_t& pair) { set_input_index(pmt::to_long(value_in(pair))); });
        listen("oindex",
               [this](const pmt::pmt_t& pair) { set_output_index(pmt::to_long(value_in(pair))); });
    }

    int input_index() const override { return int(get_runner().shape().route.input); }
    int output_index() const override { return int(get_runner().shape().route.output); }

    void set_input_index(unsigned input_index) override
    {
        with_op([&](ops::switchover& op) { op.choose(input_index, op.shape().route.output); });
    }
    void set_output_index(unsigned output_index) override
    {
        with_op([&](ops::switchover& op) { op.choose(op.shape().route.input, output_index); });
    }
};

class head_impl : public op_block<head, ops::quota>
{
public:
    using op_block::op_block;

    void reset() override
    {
        with_op([](ops::quota& op) { op.reset(); });
    }
    void set_length(uint64_t nitems) override
    {
        with_op([&](ops::quota& op) { op.set_length(nitems); });
    }

private:
    //! Stock's block has no setter for its count, but a call without an output only counts.
    void hand_over(gr::block& stock, uint64_t repeated) override
    {
        const uint64_t passed = with_op([](const ops::quota& op) { return op.passed(); });
        gr_vector_const_void_star inputs(1);
        gr_vector_void_star outputs;
        for (uint64_t left = passed - std::min(passed, repeated); left > 0;) {
            const auto items = int(std::min<uint64_t>(left, std::numeric_limits<int>::max()));
            dynamic_cast<gr::sync_block&>(stock).work(items, inputs, outputs);
            left -= items;
        }
    }
};

template <class T>
class mute_impl : public op_block<mute_blk<T>, ops::muter>
{
public:
    mute_impl(bool muted, const std::string& device, int max_batch)
        : op_block<mute_blk<T>, ops::muter>(typed_name<T, T>("mute"), device, max_batch, sizeof(T),
                                            muted)
    {
        this->listen("set_mute", [this](const pmt::pmt_t& flag) { set_mute(pmt::to_bool(flag)); });
    }

    bool mute() const override { return this->get_runner().shape().route.zeros; }
    void set_mute(bool mute) override
    {
        this->with_op([&](ops::muter& op) { op.set_muted(mute); });
    }
};

} // namespace

auto copy::make(size_t itemsize, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<valve_block<copy, ops::valve>>("copy", device, max_batch,
                                                                    itemsize);
}

auto selector::make(size_t itemsize, unsigned input_index, unsigned output_index,
                    const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<selector_impl>(itemsize, input_index, output_index, device,
                                                    max_batch);
}

auto head::make(size_t sizeof_stream_item, uint64_t nitems, const std::string& device,
                int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<head_impl>("head", device, max_batch, sizeof_stream_item,
                                                nitems);
}

auto null_sink::make(size_t sizeof_stream_item, const std::string& device, int max_batch) -> sptr
{
    return make_plain_block<null_sink>(
        make_runner<ops::drain>("null_sink", device, max_batch, sizeof_stream_item));
}

template <class T>
auto mute_blk<T>::make(bool mute, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<mute_impl<T>>(mute, device, max_batch);
}

template class mute_blk<gr_complex>;
template class mute_blk<float>;
template class mute_blk<int32_t>;
template class mute_blk<int16_t>;

} // namespace gr::cldsp
