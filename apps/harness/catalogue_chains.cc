// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"
#include "harness/checking.h"

#include <gnuradio/analog/quadrature_demod_cf.h>
#include <gnuradio/blocks/multiply_const.h>
#include <gnuradio/cldsp/fir_filter.h>
#include <gnuradio/cldsp/freq_xlating_fir_filter.h>
#include <gnuradio/cldsp/interleaved_uchar_to_complex.h>
#include <gnuradio/cldsp/multiply_const.h>
#include <gnuradio/cldsp/quadrature_demod_cf.h>
#include <gnuradio/cldsp/rational_resampler.h>
#include <gnuradio/cldsp/shared_context.h>
#include <gnuradio/filter/fft_filter_ccf.h>
#include <gnuradio/filter/freq_xlating_fir_filter.h>
#include <gnuradio/filter/rational_resampler.h>

#include <algorithm>
#include <cmath>

namespace gr::cldsp::harness {

namespace {

template <class Make>
circuit repeated(size_t count, const Make& make)
{
    std::vector<gr::block_sptr> blocks(count);
    std::generate(blocks.begin(), blocks.end(), make);
    return chain(blocks);
}

workload four_filters()
{
    const std::vector<float> taps = low_pass_taps(1024);
    return { "four-filters",
             "Four 1024-tap filters",
             [=](const target& on) {
                 return repeated(
                     4, [&] { return fir_filter_ccf::make(1, taps, on.device, on.max_batch); });
             },
             { { "fft_filter_ccf", [=] {
                    return repeated(4, [&] { return gr::filter::fft_filter_ccf::make(1, taps); });
                } } } };
}

workload eight_multiplies()
{
    const gr_complex k(0.6F, -0.8F);
    return { "eight-multiplies",
             "Eight constant multiplies",
             [=](const target& on) {
                 return repeated(
                     8, [&] { return multiply_const_cc::make(k, 1, on.device, on.max_batch); });
             },
             { { "multiply_const_cc", [=] {
                    return repeated(8, [&] { return gr::blocks::multiply_const_cc::make(k); });
                } } } };
}

//! A tone on a carrier at `centre` cycles a sample, as RTL-SDR bytes.
bytes fm_broadcast(size_t samples, double centre)
{
    bytes raw;
    for (size_t i = 0; i < samples; ++i) {
        const double phase = 2 * M_PI * centre * double(i) + 20 * std::sin(0.003 * double(i));
        for (const double part : { std::cos(phase), std::sin(phase) }) {
            raw.push_back(uint8_t(std::lround(127.5 + 120 * part)));
        }
    }
    return raw;
}

workload fm_receiver()
{
    constexpr double rate = 2.4e6;
    constexpr double centre = 300e3;
    const std::vector<float> taps = low_pass_taps(241, 10);
    const auto from_stock = [=] {
        std::vector<gr::block_sptr> blocks = stock_rtl_converter();
        blocks.insert(blocks.end(),
                      { gr::filter::freq_xlating_fir_filter_ccf::make(10, taps, centre, rate),
                        gr::analog::quadrature_demod_cf::make(1),
                        gr::filter::rational_resampler_fff::make(1, 5) });
        return chain(blocks);
    };
    workload work{
        "fm-receiver",
        "FM receiver from bytes",
        [=](const target& on) {
            return chain({ interleaved_uchar_to_complex::make(on.device, on.max_batch),
                           freq_xlating_fir_filter_ccf::make(10, taps, centre, rate, on.device,
                                                             on.max_batch),
                           quadrature_demod_cf::make(1, on.device, on.max_batch),
                           rational_resampler_fff::make(1, 5, {}, 0, on.device, on.max_batch) });
        },
        { { "the same blocks", from_stock } },
    };
    work.input = element::i8;
    work.sample_bytes = 2;
    work.tolerance = 2e-4; // Stock approximates the angle.
    // On noise, rounding would flip angles that lie near pi.
    work.own_check = [=](const workload& self, const target& on) {
        const std::vector<bytes> inputs{ fm_broadcast(self.check_samples, centre / rate) };
        return relative_error(run_through(self.ours(on), inputs), run_through(from_stock(), inputs),
                              element::f32);
    };
    return work;
}

workload in_one_context(workload work)
{
    work.name += "-shared";
    work.title += ", shared context";
    work.ours = [make = work.ours](const target& on) {
        const shared_context scope(on.device);
        return make(on);
    };
    return work;
}

} // namespace

std::vector<workload> chain_workloads()
{
    return { four_filters(), in_one_context(four_filters()), in_one_context(eight_multiplies()),
             fm_receiver(), in_one_context(fm_receiver()) };
}

} // namespace gr::cldsp::harness
