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
#include <gnuradio/cldsp/multiply_const.h>
#include <gnuradio/cldsp/pfb_channelizer.h>
#include <gnuradio/cldsp/pwr_squelch.h>
#include <gnuradio/cldsp/quadrature_demod_cf.h>
#include <gnuradio/cldsp/rational_resampler.h>
#include <gnuradio/cldsp/shared_context.h>
#include <gnuradio/filter/dc_blocker_cc.h>
#include <gnuradio/filter/fir_filter_blk.h>
#include <gnuradio/filter/freq_xlating_fir_filter.h>
#include <gnuradio/filter/rational_resampler.h>

#include <algorithm>
#include <array>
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
    return on_both_sides("four-filters", "Four 1024-tap filters", [](const side& from) {
        return repeated(4, [&] { return long_filter(from, low_pass_taps(1024)); });
    });
}

gr::block_sptr scaler(const side& from)
{
    return from.make<multiply_const_cc, blocks::multiply_const_cc>(gr_complex(0.6F, -0.8F), 1);
}

gr::block_sptr demodulator(const side& from)
{
    return from.make<quadrature_demod_cf, analog::quadrature_demod_cf>(1.0F);
}

workload multiplies(size_t count, const std::string& name, const std::string& title)
{
    return on_both_sides(
        name + "-multiplies", title + " constant multiplies",
        [=](const side& from) { return repeated(count, [&] { return scaler(from); }); });
}

workload scaled_filter()
{
    return on_both_sides(
        "scaled-filter", "Multiply, 1024-tap filter, multiply", [](const side& from) {
            return chain({ scaler(from), long_filter(from, low_pass_taps(1024)), scaler(from) });
        });
}

workload eight_tuners()
{
    workload work =
        on_both_sides("eight-tuners", "Eight tuners on one source", [](const side& from) {
            return separate_tuners(from, 16, low_pass_taps(256, 16),
                                   { -0.4, -0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3 });
        });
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

//! Leaves out the first outputs. Until the filters have filled, their angles are rounding noise.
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

//! A `levelled` receiver has a DC blocker ahead of its tuner, and an AGC behind it.
workload fm_receiver(bool levelled)
{
    constexpr double rate = 2.4e6;
    constexpr double centre = 300e3;
    const auto declare = [=](const side& from) {
        std::vector<gr::block_sptr> all = from.of(rtl_bytes_workload()).blocks;
        if (levelled) {
            all.push_back(from.make<dc_blocker_cc, filter::dc_blocker_cc>(32, true));
        }
        all.push_back(from.make<freq_xlating_fir_filter_ccf, filter::freq_xlating_fir_filter_ccf>(
            10, low_pass_taps(241, 10), centre, rate));
        if (levelled) {
            // The versions of GNU Radio differ in the last argument, so both sides take its
            // default.
            all.push_back(from.on ? gr::block_sptr(agc_cc::make(1e-4F, 1, 1, {}, from.on->device,
                                                                from.on->max_batch))
                                  : analog::agc_cc::make());
        }
        all.push_back(demodulator(from));
        all.push_back(from.make<rational_resampler_fff, filter::rational_resampler_fff>(
            1U, 5U, std::vector<float>(), 0.0F));
        return chain(all);
    };
    workload work = on_both_sides(
        levelled ? "fm-receiver-agc" : "fm-receiver",
        levelled ? "FM receiver with DC blocker and AGC" : "FM receiver from bytes", declare);
    work.input = element::i8;
    work.sample_bytes = 2;
    work.tolerance = 2e-4; // Stock approximates the angle.
    // On noise, rounding would flip angles that lie near pi.
    work.own_check = [=](const workload& self, const target& on) {
        const std::vector<bytes> inputs{ fm_broadcast(self.check_samples, centre / rate) };
        return error_once_filled(run_through(self.ours(on), inputs),
                                 run_through(self.stock.front()(), inputs));
    };
    return work;
}

//! Three blocks serve all channels. Stock would need three thousand threads, and is not timed.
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
    workload work = on_both_sides(
        "scanner", "Scanner, " + std::to_string(channels) + " channels", [=](const side& from) {
            return with_each_output(from.of(splitter), [&] {
                return std::array{ demodulator(from),
                                   from.make<fir_filter_fff, filter::fir_filter_fff>(3, taps) };
            });
        });
    work.tolerance = 2e-4; // Stock approximates the angle.
    work.own_check = [=](const workload& self, const target& on) {
        const std::vector<bytes> inputs{ carriers(self.check_samples, channels) };
        return error_once_filled(run_through(self.ours(on), inputs),
                                 run_through(self.stock.front()(), inputs));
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
