// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "preload/calls.h"

#include <gnuradio/digital/ofdm_cyclic_prefixer.h>
#include <gnuradio/fft/fft_v.h>

/*!
 * \file
 * What the stand-ins for stock's make() functions are built from. table/write_stand_ins.py writes
 * one for each class that has a twin. For `fir_filter_ccf::make(decimation, taps)` it
 *
 * 1. calls GNU Radio's make(), whose block the program gets;
 * 2. points the class's virtual `set_taps` and `taps` to hooks, if this is its first block;
 * 3. notes a `candidate`, which can make the twin from copies of the arguments.
 *
 * All is chosen by the types in the headers of this GNU Radio. Where the twin does not take stock's
 * arguments, or lacks a setter that is called, the block stays stock and the report says why.
 */

namespace gr::cldsp::preload {

//! A class of ours that is a twin of the one with its name in that module of GNU Radio.
struct table_row {
    const char* module;
    const char* name;
    twin_cost cost;
    const char* remark;
};

#define CLDSP_MAKER(Twin)                                                                          \
    [](const auto&... each) -> decltype(Twin::make(each...)) { return Twin::make(each...); }

using twin_maker = decltype(twin_recipe::make);

template <class Stock, class Make, class... Arguments>
twin_maker maker_of(class_tag<Stock> /*of*/, const Make& make, const Arguments&... arguments)
{
    if constexpr (std::is_invocable_v<Make, kept<Arguments>...>) {
        return [make, copies = std::tuple<kept<Arguments>...>(arguments...)]() -> gr::block_sptr {
            return std::apply(make, copies);
        };
    } else {
        return []() -> gr::block_sptr {
            throw std::invalid_argument("its twin does not take this GNU Radio's arguments");
        };
    }
}

//! Stock has a class for each direction.
template <class T, bool Forward, class Make, class... Arguments>
twin_maker maker_of(class_tag<gr::fft::fft_v<T, Forward>> /*of*/, const Make& make,
                    const int& fft_size, const Arguments&... rest)
{
    return maker_of(class_tag<void>(), make, fft_size, Forward, rest...);
}

//! The twin takes one length or many in one argument, to which a size_t does not convert.
template <class Make, class... Arguments>
twin_maker maker_of(class_tag<gr::digital::ofdm_cyclic_prefixer> /*of*/, const Make& make,
                    const size_t& input_size, const size_t& output_size, const Arguments&... rest)
{
    return maker_of(class_tag<void>(), make, input_size, int(output_size), rest...);
}

//! The twin opens the file much later than stock's block, so it makes sure of which it is.
twin_maker file_source_maker(size_t itemsize, const char* filename, bool repeat, uint64_t offset,
                             uint64_t len);

template <class Make, class... Arguments>
twin_maker maker_of(class_tag<gr::blocks::file_source> /*of*/, const Make& /*make*/,
                    const Arguments&... arguments)
{
    return file_source_maker(arguments...);
}

//! The taps that one output takes, and a sum that moving them to another frequency leaves alone.
template <class Tap>
std::pair<double, double> count_taps(const std::vector<Tap>& taps, double interpolation)
{
    double print = 0;
    for (size_t i = 0; i < taps.size(); ++i) {
        print += std::abs(taps[i]) * double(i + 1);
    }
    return { double(taps.size()) / interpolation, print };
}

template <class Tap>
std::pair<double, double> count_taps(const std::vector<std::vector<Tap>>& arms,
                                     double /*interpolation*/)
{
    return { arms.empty() ? 0 : double(arms.front().size()), 0 };
}

template <class Stock>
std::pair<double, double> taps_of(gr::block& block)
{
    const auto taps = CLDSP_TWINS(taps);
    const auto interpolation = CLDSP_TWINS(interpolation);
    const auto group_delay = CLDSP_TWINS(group_delay);
    auto& stock = dynamic_cast<Stock&>(block);
    if constexpr (std::is_invocable_v<decltype(taps), Stock&>) {
        if constexpr (std::is_invocable_v<decltype(interpolation), Stock&>) {
            return count_taps(taps(stock), interpolation(stock));
        } else {
            return count_taps(taps(stock), 1);
        }
    } else if constexpr (std::is_invocable_v<decltype(group_delay), Stock&>) {
        return { 2 * group_delay(stock), 0 };
    } else {
        return { 0, 0 };
    }
}

//! `hook` redirects the class's virtual methods, and returns whether it could.
template <class Stock, class Original, class Make, class... Arguments>
typename Stock::sptr make_noted(Original original, const table_row& row, const Make& make,
                                bool (*hook)(const Stock&), const Arguments&... arguments)
{
    typename Stock::sptr made = original(arguments...);
    if (!compiled_scope()) {
        return made;
    }
    twin_recipe recipe{ row.name, row.cost, row.remark };
    if (const length_changer change = length_change(class_tag<Stock>(), arguments...)) {
        change(*made, recipe.length);
    }
    if constexpr (!std::is_null_pointer_v<Make>) {
        recipe.make = maker_of(class_tag<Stock>(), make, arguments...);
        recipe.taps = taps_of<Stock>;
    }
    if (hook(*made)) {
        note_made(made, std::move(recipe));
    }
    return made;
}

//! The call of one of Stock's methods. `method` is from CLDSP_TWINS.
template <class Stock, class Twin, auto Method, class TwinsMethod, class... Arguments>
method_call stock_call(const char* name, bool is_setter, const TwinsMethod& method,
                       const Arguments&... arguments)
{
    method_call made = call_of<Twin, result_of<Method>>(name, is_setter, method, arguments...);
    made.on_length = length_change(class_tag<Stock>(), arguments...);
    return made;
}

//! The name to give a file sink, which empties its file as soon as it is made. Under --plan that is
//! a scratch file.
class sink_file
{
public:
    explicit sink_file(const std::string& wanted);
    sink_file(const sink_file&) = delete;
    sink_file& operator=(const sink_file&) = delete;
    ~sink_file();

    // GNU Radio's sinks take either.
    operator const char*() const { return d_name.c_str(); }
    operator const std::string&() const { return d_name; }

private:
    std::string d_name;
    std::filesystem::path d_scratch;
};

} // namespace gr::cldsp::preload
