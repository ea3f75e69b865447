// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/reshaping/retiming.h"

#include "blocks/settings_block.h"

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
                   runner::naming_errors("delay", [&] { return checked_delay(items); }), true)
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

//! An item's size, and a factor.
template <class Op>
using factor_settings = op_arguments<Op, size_t, int64_t>;

class keep_one_in_n_impl
    : public settings_block<keep_one_in_n, ops::thinner, factor_settings<ops::thinner>>
{
public:
    using settings_block::settings_block;

    void set_n(int n) override
    {
        change([&](auto& next) { std::get<1>(next.values) = n; });
    }
};

struct excerpt_settings : ops::excerpt::design {
    //! A callback in the editor sets all three numbers in turn, and only the last makes them agree.
    bool cut_to_fit = false;

    std::unique_ptr<ops::op> make_op(const opencl::queue& queue) const
    {
        const design fitted{ item_size, std::min(kept, period), period,
                             std::min(offset, period - 1) };
        return std::make_unique<ops::excerpt>(queue, cut_to_fit ? fitted : design(*this));
    }
};

class keep_m_in_n_impl : public settings_block<keep_m_in_n, ops::excerpt, excerpt_settings>
{
    using design = ops::excerpt::design;

public:
    using settings_block::settings_block;

    void set_m(int m) override { set(&design::kept, m); }
    void set_n(int n) override { set(&design::period, n); }
    void set_offset(int offset) override { set(&design::offset, offset); }

private:
    void set(int64_t design::*field, int value)
    {
        change([&](excerpt_settings& next) {
            next.*field = value;
            next.cut_to_fit = true;
        });
        const design now = read([](const design& all) { return all; });
        if (now.kept > now.period || now.offset >= now.period) {
            d_logger->warn("m = {} and offset = {} are cut to fit n = {}, until that grows",
                           now.kept, now.offset, now.period);
        }
    }
};

class repeat_impl : public settings_block<repeat, ops::repeater, factor_settings<ops::repeater>>
{
public:
    repeat_impl(size_t item_size, int times, const std::string& device, int max_batch)
        : settings_block("repeat", device, max_batch, { { item_size, times } })
    {
        listen("interpolation",
               [this](const pmt::pmt_t& message) { set(pmt::to_long(value_in(message))); });
    }

    void set_interpolation(unsigned interpolation) override { set(interpolation); }

private:
    void set(int64_t times)
    {
        change([&](auto& next) { std::get<1>(next.values) = times; });
    }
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
        make_runner<ops::shifter>("skiphead", device, max_batch, itemsize, later, false));
}

auto keep_one_in_n::make(size_t itemsize, int n, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<keep_one_in_n_impl>(
        "keep_one_in_n", device, max_batch, factor_settings<ops::thinner>{ { itemsize, n } });
}

auto keep_m_in_n::make(size_t itemsize, int m, int n, int offset, const std::string& device,
                       int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<keep_m_in_n_impl>(
        "keep_m_in_n", device, max_batch, excerpt_settings{ { itemsize, m, n, offset } });
}

auto repeat::make(size_t itemsize, int times, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<repeat_impl>(itemsize, times, device, max_batch);
}

} // namespace gr::cldsp
