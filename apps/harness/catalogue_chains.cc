// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"
#include "harness/checking.h"

#include <gnuradio/analog/agc_cc.h>
#include <gnuradio/analog/pwr_squelch_cc.h>
#include <gnuradio/analog/quadrature_demod_cf.h>
#include <gnuradio/blocks/multiply_const.h>
#include <gnuradio/cldsp/agc.h>
#include <gnuradio/cldsp/dc_blocker.h>
#include <gnuradio/cldsp/fir_filter.h>
#include <gnuradio/cldsp/freq_xlating_fir_filter.h>
#include <gnuradio/cldsp/interleaved_uchar_to_complex.h>
#include <gnuradio/cldsp/multiply_const.h>
#include <gnuradio/cldsp/pfb_channelizer.h>
#include <gnuradio/cldsp/pwr_squelch.h>
#include <gnuradio/cldsp/quadrature_demod_cf.h>
#include <gnuradio/cldsp/rational_resampler.h>
#include <gnuradio/cldsp/shared_context.h>
#include <gnuradio/filter/dc_blocker_cc.h>
#include <gnuradio/filter/fft_filter_ccf.h>
#include <gnuradio/filter/fir_filter_blk.h>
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

const gr_complex gain(0.6F, -0.8F);

workload multiplies(size_t count, const std::string& name, const std::string& title)
{
    return { name + "-multiplies",
             title + " constant multiplies",
             [=](const target& on) {
                 return repeated(count, [&] {
                     return multiply_const_cc::make(gain, 1, on.device, on.max_batch);
                 });
             },
             { { "multiply_const_cc", [=] {
                    return repeated(count,
                                    [&] { return gr::blocks::multiply_const_cc::make(gain); });
                } } } };
}

workload scaled_filter()
{
    const std::vector<float> taps = low_pass_taps(1024);
    return { "scaled-filter",
             "Multiply, 1024-tap filter, multiply",
             [=](const target& on) {
                 return chain({ multiply_const_cc::make(gain, 1, on.device, on.max_batch),
                                fir_filter_ccf::make(1, taps, on.device, on.max_batch),
                                multiply_const_cc::make(gain, 1, on.device, on.max_batch) });
             },
             { { "the same blocks", [=] {
                    return chain({ gr::blocks::multiply_const_cc::make(gain),
                                   gr::filter::fft_filter_ccf::make(1, taps),
                                   gr::blocks::multiply_const_cc::make(gain) });
                } } } };
}

//! Blocks of their own on one input.
workload eight_tuners()
{
    const std::vector<float> taps = low_pass_taps(256, 16);
    const auto bank = [](const auto& make) {
        circuit all{ {}, {}, { {} } };
        for (int i = 0; i < 8; ++i) {
            const endpoint tuner{ all.blocks.emplace_back(make(0.1 * (i - 4))) };
            all.inputs.front().push_back(tuner);
            all.outputs.push_back(tuner);
        }
        return all;
    };
    workload work{ "eight-tuners",
                   "Eight tuners on one source",
                   [=](const target& on) {
                       return bank([&](double centre) {
                           return freq_xlating_fir_filter_ccf::make(16, taps, centre, 1, on.device,
                                                                    on.max_batch);
                       });
                   },
                   { { "the same blocks", [=] {
                          return bank([&](double centre) {
                              return gr::filter::freq_xlating_fir_filter_ccf::make(16, taps, centre,
                                                                                   1);
                          });
                      } } } };
    allow_for_drift(work);
    return work;
}

//! Puts the blocks that `make` returns behind each output.
template <class Make>
circuit with_each_output(circuit all, const Make& make)
{
    for (endpoint& end : all.outputs) {
        for (const gr::block_sptr& next : make()) {
            all.wires.emplace_back(end, endpoint{ all.blocks.emplace_back(next) });
            end = { next };
        }
    }
    return all;
}

//! A tone a little off the centre of each channel, so that no phase step lies near pi.
bytes carriers(size_t samples, int channels, double off_centre = 0.01)
{
    std::vector<gr_complex> values(samples);
    for (int channel = 0; channel < channels; ++channel) {
        const double cycles = (channel + off_centre * (channel % 5 + 1)) / channels;
        for (size_t i = 0; i < samples; ++i) {
            values[i] +=
                gr_complex(std::polar(1.0, 2 * M_PI * cycles * double(i) + channel * channel));
        }
    }
    return bytes_of(values);
}

//! Until the filters have filled, angles are of rounding.
double error_once_filled(std::vector<bytes> actual, std::vector<bytes> expected)
{
    for (std::vector<bytes>* outputs : { &actual, &expected }) {
        for (bytes& each : *outputs) {
            each.erase(each.begin(), each.begin() + ptrdiff_t(std::min<size_t>(each.size(), 128)));
        }
    }
    return relative_error(actual, expected, element::f32);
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

//! A `levelled` one has a DC blocker ahead of its tuner, and an AGC behind it.
workload fm_receiver(bool levelled)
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
        if (levelled) {
            blocks.insert(blocks.end() - 3, gr::filter::dc_blocker_cc::make(32, true));
            blocks.insert(blocks.end() - 2, gr::analog::agc_cc::make());
        }
        return chain(blocks);
    };
    const auto ours = [=](const target& on) {
        std::vector<gr::block_sptr> blocks{
            interleaved_uchar_to_complex::make(on.device, on.max_batch),
            freq_xlating_fir_filter_ccf::make(10, taps, centre, rate, on.device, on.max_batch),
            quadrature_demod_cf::make(1, on.device, on.max_batch),
            rational_resampler_fff::make(1, 5, {}, 0, on.device, on.max_batch)
        };
        if (levelled) {
            blocks.insert(blocks.end() - 3, dc_blocker_cc::make(32, true, on.device, on.max_batch));
            blocks.insert(blocks.end() - 2, agc_cc::make(1e-4F, 1, 1, {}, on.device, on.max_batch));
        }
        return chain(blocks);
    };
    workload work{ levelled ? "fm-receiver-agc" : "fm-receiver",
                   levelled ? "FM receiver with DC blocker and AGC" : "FM receiver from bytes",
                   ours,
                   { { "the same blocks", from_stock } } };
    work.input = element::i8;
    work.sample_bytes = 2;
    work.tolerance = 2e-4; // Stock approximates the angle.
    // On noise, rounding would flip angles that lie near pi.
    work.own_check = [=](const workload& self, const target& on) {
        const std::vector<bytes> inputs{ fm_broadcast(self.check_samples, centre / rate) };
        return error_once_filled(run_through(self.ours(on), inputs),
                                 run_through(from_stock(), inputs));
    };
    return work;
}

//! Every channel in the same three blocks. Stock's three thousand threads are not timed.
workload vector_scanner()
{
    constexpr int channels = 1000;
    const std::vector<float> bank = low_pass_taps(size_t{ 16 } * channels, channels);
    const std::vector<float> taps = low_pass_taps(60, 3);
    workload work{
        "vector-scanner", "Squelched scanner, 1000 channels as vectors",
        [=](const target& on) {
            return chain(
                { pfb_channelizer::make(channels, bank, 1, {}, true, on.device, on.max_batch),
                  pwr_squelch_cc::make(-10, 0.1, 0, false, on.device, on.max_batch, channels),
                  quadrature_demod_cf::make(1, on.device, on.max_batch, channels),
                  fir_filter_fff::make(3, taps, on.device, on.max_batch, channels) });
        }
    };
    work.tolerance = 2e-4; // Stock approximates the angle.
    work.check_samples = 300'000;
    work.own_check = [=](const workload& self, const target& on) {
        constexpr int busy = channels / 4;
        const std::vector<bytes> inputs{ carriers(self.check_samples, 4, 1e-4) };
        const std::vector<float> all = values_of<float>(run_through(self.ours(on), inputs).at(0));
        std::vector<float> one;
        for (size_t i = busy; i < all.size(); i += channels) {
            one.push_back(all[i]);
        }
        const circuit stock = chain(
            { pfb_channelizer::make(channels, bank, 1, { busy }, false, on.device, on.max_batch),
              gr::analog::pwr_squelch_cc::make(-10, 0.1), gr::analog::quadrature_demod_cf::make(1),
              gr::filter::fir_filter_fff::make(3, taps) });
        return error_once_filled({ bytes_of(one) }, run_through(stock, inputs));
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

workload scanner_workload(int channels)
{
    const workload splitter = channelizer_workload(channels, 16 * channels);
    const std::vector<float> taps = low_pass_taps(60, 3);
    workload work{
        "scanner",
        "Scanner, " + std::to_string(channels) + " channels",
        [=](const target& on) {
            return with_each_output(splitter.ours(on), [&] {
                return std::vector<gr::block_sptr>{
                    quadrature_demod_cf::make(1, on.device, on.max_batch),
                    fir_filter_fff::make(3, taps, on.device, on.max_batch)
                };
            });
        },
        { { "the same blocks",
            [=] {
                return with_each_output(splitter.stock.front().make(), [&] {
                    return std::vector<gr::block_sptr>{ gr::analog::quadrature_demod_cf::make(1),
                                                        gr::filter::fir_filter_fff::make(3, taps) };
                });
            } } },
    };
    work.tolerance = 2e-4; // Stock approximates the angle.
    work.own_check = [=](const workload& self, const target& on) {
        const std::vector<bytes> inputs{ carriers(self.check_samples, channels) };
        return error_once_filled(run_through(self.ours(on), inputs),
                                 run_through(self.stock.front().make(), inputs));
    };
    return in_one_context(work);
}

std::vector<workload> chain_workloads()
{
    return { four_filters(),
             in_one_context(four_filters()),
             in_one_context(multiplies(2, "two", "Two")),
             in_one_context(multiplies(8, "eight", "Eight")),
             in_one_context(multiplies(16, "sixteen", "Sixteen")),
             in_one_context(scaled_filter()),
             in_one_context(eight_tuners()),
             fm_receiver(false),
             in_one_context(fm_receiver(false)),
             in_one_context(fm_receiver(true)),
             scanner_workload(100),
             in_one_context(vector_scanner()) };
}

} // namespace gr::cldsp::harness
