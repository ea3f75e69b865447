// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"

#include <gnuradio/blocks/stream_to_streams.h>
#include <gnuradio/cldsp/ddc_bank_ccf.h>
#include <gnuradio/cldsp/fft_filter.h>
#include <gnuradio/cldsp/fir_filter.h>
#include <gnuradio/cldsp/freq_xlating_fir_filter.h>
#include <gnuradio/cldsp/interp_fir_filter.h>
#include <gnuradio/cldsp/pfb_channelizer.h>
#include <gnuradio/cldsp/rational_resampler.h>
#include <gnuradio/filter/fft_filter_ccc.h>
#include <gnuradio/filter/fft_filter_ccf.h>
#include <gnuradio/filter/fir_filter_blk.h>
#include <gnuradio/filter/freq_xlating_fir_filter.h>
#include <gnuradio/filter/interp_fir_filter.h>
#include <gnuradio/filter/pfb_channelizer_ccf.h>
#include <gnuradio/filter/rational_resampler.h>

namespace gr::cldsp::harness {

namespace {

constexpr double rate = 1e6;

workload complex_taps()
{
    std::vector<gr_complex> taps;
    for (const float tap : low_pass_taps(1024)) {
        taps.push_back(tap * std::polar(1.0F, float(taps.size())));
    }
    return twins_of<fft_filter_ccc, filter::fft_filter_ccc>(
        "fft_filter_ccc", "Filter, 1024 complex taps", 1, taps, 1);
}

workload translating()
{
    workload work = twins_of<freq_xlating_fir_filter_ccf, filter::freq_xlating_fir_filter_ccf>(
        "freq_xlating_fir_filter_ccf", "Translating filter, 1024 taps, decimation 16", 16,
        low_pass_taps(1024, 16), 100e3, rate);
    allow_for_drift(work);
    return work;
}

workload resampler()
{
    return twins_of<rational_resampler_ccf, filter::rational_resampler_ccf>(
        "rational_resampler_ccf", "Resampler, 3 / 4", 3U, 4U, std::vector<float>(), 0.0F);
}

workload with_real_input(workload work)
{
    work.sample_bytes = sizeof(float);
    return work;
}

workload real_to_complex()
{
    const std::vector<float> taps = low_pass_taps(64);
    return with_real_input(twins_of<fir_filter_fcc, gr::filter::fir_filter_fcc>(
        "fir_filter_fcc", "Filter, real input, 64 complex taps", 1,
        std::vector<gr_complex>(taps.begin(), taps.end())));
}

workload real_translating()
{
    workload work = twins_of<freq_xlating_fir_filter_fcf, gr::filter::freq_xlating_fir_filter_fcf>(
        "freq_xlating_fir_filter_fcf", "Translating filter, real input, 256 taps, decimation 8", 8,
        low_pass_taps(256, 8), 125e3, rate);
    allow_for_drift(work);
    return with_real_input(work);
}

workload complex_resampler()
{
    return twins_of<rational_resampler_ccc, gr::filter::rational_resampler_ccc>(
        "rational_resampler_ccc", "Resampler, 3 / 4, 99 complex taps", 3U, 4U, distinct_values(99),
        0.0F);
}

workload interpolating()
{
    return twins_of<interp_fir_filter_ccf, gr::filter::interp_fir_filter_ccf>(
        "interp_fir_filter_ccf", "Interpolator, 4 times, 256 taps", 4U, low_pass_taps(256, 4));
}

workload tuner_bank()
{
    const std::vector<float> taps = low_pass_taps(1024, 64);
    std::vector<double> frequencies(16);
    for (size_t i = 0; i < frequencies.size(); ++i) {
        frequencies[i] = -0.4 + 0.051 * double(i);
    }
    workload work{
        "ddc_bank_ccf",
        "16 tuners, 1024 taps, decimation 64",
        [=](const target& on) {
            return chain({ ddc_bank_ccf::make(64, taps, frequencies, 1, on.device, on.max_batch) });
        },
        { [=] { return separate_tuners({}, 64, taps, frequencies); } },
    };
    allow_for_drift(work);
    return work;
}

} // namespace

gr::block_sptr long_filter(const side& from, const std::vector<float>& taps)
{
    if (from.on) {
        return fir_filter_ccf::make(1, taps, from.on->device, from.on->max_batch);
    }
    return filter::fft_filter_ccf::make(1, taps);
}

circuit separate_tuners(const side& from, int decimation, const std::vector<float>& taps,
                        const std::vector<double>& frequencies)
{
    circuit all{ {}, {}, { {} } };
    for (const double frequency : frequencies) {
        const endpoint tuner{ all.blocks.emplace_back(
            from.make<freq_xlating_fir_filter_ccf, filter::freq_xlating_fir_filter_ccf>(
                decimation, taps, frequency, 1.0)) };
        all.inputs.front().push_back(tuner);
        all.outputs.push_back(tuner);
    }
    return all;
}

workload channelizer_workload(int channels, size_t count)
{
    const std::vector<float> taps = low_pass_taps(count, channels);
    const auto split_and_filter = [=] {
        const gr::block_sptr split =
            gr::blocks::stream_to_streams::make(sizeof(gr_complex), channels);
        const gr::block_sptr bank = gr::filter::pfb_channelizer_ccf::make(channels, taps, 1);
        circuit made{ { split, bank }, {}, { { { split } } }, {} };
        for (int port = 0; port < channels; ++port) {
            made.wires.emplace_back(endpoint{ split, port }, endpoint{ bank, port });
            made.outputs.push_back({ bank, port });
        }
        return made;
    };
    return { "pfb_channelizer",
             "Channelizer, " + std::to_string(channels) + " channels, " + std::to_string(count) +
                 " taps",
             [=](const target& on) {
                 return chain({ pfb_channelizer::make(channels, taps, 1, {}, false, on.device,
                                                      on.max_batch) });
             },
             { split_and_filter } };
}

workload filter_workload(size_t taps)
{
    const std::vector<float> values = low_pass_taps(taps);
    workload work = on_both_sides(
        "fir_filter_ccf-" + std::to_string(taps), "Filter, " + std::to_string(taps) + " taps",
        [=](const side& from) { return chain({ long_filter(from, values) }); });
    if (taps <= 256) { // With more taps, stock's FFT filter is always the faster.
        work.stock.emplace_back([=] { return chain({ filter::fir_filter_ccf::make(1, values) }); });
    }
    work.check_samples += 4 * taps;
    return work;
}

std::vector<workload> filter_workloads()
{
    return { filter_workload(64), filter_workload(1024), filter_workload(16384),
             complex_taps(),      translating(),         resampler(),
             interpolating(),     real_to_complex(),     real_translating(),
             complex_resampler(), tuner_bank(),          channelizer_workload(64, 2048) };
}

} // namespace gr::cldsp::harness
