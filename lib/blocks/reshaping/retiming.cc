// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/reshaping/retiming.h"

#include "blocks/op_block.h"

#include <gnuradio/cldsp/delay.h>
#include <gnuradio/cldsp/keep_m_in_n.h>
#include <gnuradio/cldsp/keep_one_in_n.h>
#include <gnuradio/cldsp/repeat.h>
#include <gnuradio/cldsp/skiphead.h>

namespace gr::cldsp {

namespace {

int64_t checked_delay(int64_t items)
{
    return int64_t(ops::in_range("delay", items, 0, std::numeric_limits<int>::max()));
}

class delay_impl : public op_block<delay, ops::shifter>
{
public:
    delay_impl(size_t item_size, int64_t items, const std::string& device, int max_batch)
        : op_block("delay", device, max_batch, item_size,
                   driver::naming_errors("delay", [&] { return checked_delay(items); }), true)
    {
        listen("dly", [this](const pmt::pmt_t& message) { set(pmt::to_long(value_in(message))); });
    }

    int dly() const override
    {
        return with_op([](const ops::shifter& op) { return int(op.shift()); });
    }

    void set_dly(int d) override { set(d); }

private:
    void set(int64_t items)
    {
        with_op([&](ops::shifter& op) { op.set_shift(checked_delay(items)); });
    }
};

class keep_one_in_n_impl : public op_block<keep_one_in_n, ops::thinner>
{
public:
    using op_block::op_block;

    void set_n(int n) override { rebuild(input_signature()->sizeof_stream_item(0), n); }
};

class keep_m_in_n_impl : public op_block<keep_m_in_n, ops::excerpt>
{
    using design = ops::excerpt::design;

public:
    keep_m_in_n_impl(const design& wanted, const std::string& device, int max_batch)
        : op_block("keep_m_in_n", device, max_batch, wanted), d_design(wanted)
    {
    }

    void set_m(int m) override { set(&design::kept, m); }
    void set_n(int n) override { set(&design::period, n); }
    void set_offset(int offset) override { set(&design::offset, offset); }

private:
    //! A callback in the editor sets all three in turn, and only the last makes them agree.
    void set(int64_t design::*field, int value)
    {
        const std::lock_guard lock(d_mutex);
        design wanted = d_design;
        wanted.*field = value;
        rebuild(design{ wanted.item_size, std::min(wanted.kept, wanted.period), wanted.period,
                        std::min(wanted.offset, wanted.period - 1) });
        d_design = wanted;
        if (wanted.kept > wanted.period || wanted.offset >= wanted.period) {
            d_logger->warn("m = {} and offset = {} are cut to fit n = {}, until that grows",
                           wanted.kept, wanted.offset, wanted.period);
        }
    }

    std::mutex d_mutex;
    design d_design;
};

class repeat_impl : public op_block<repeat, ops::repeater>
{
public:
    repeat_impl(size_t item_size, int times, const std::string& device, int max_batch)
        : op_block("repeat", device, max_batch, item_size, times)
    {
        listen("interpolation",
               [this](const pmt::pmt_t& message) { set(pmt::to_long(value_in(message))); });
    }

    void set_interpolation(unsigned interpolation) override { set(interpolation); }

private:
    void set(int64_t times) { rebuild(input_signature()->sizeof_stream_item(0), times); }
};

} // namespace

auto delay::make(size_t itemsize, int items, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<delay_impl>(itemsize, items, device, max_batch);
}

auto skiphead::make(size_t itemsize, uint64_t nitems_to_skip, const std::string& device,
                    int max_batch) -> sptr
{
    const auto later = -int64_t(std::min(nitems_to_skip, uint64_t{ 1 } << 62));
    return make_plain_block<skiphead>(
        drive_op<ops::shifter>("skiphead", device, max_batch, itemsize, later, false));
}

auto keep_one_in_n::make(size_t itemsize, int n, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<keep_one_in_n_impl>("keep_one_in_n", device, max_batch,
                                                         itemsize, n);
}

auto keep_m_in_n::make(size_t itemsize, int m, int n, int offset, const std::string& device,
                       int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<keep_m_in_n_impl>(
        ops::excerpt::design{ itemsize, m, n, offset }, device, max_batch);
}

auto repeat::make(size_t itemsize, int times, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<repeat_impl>(itemsize, times, device, max_batch);
}

} // namespace gr::cldsp
