// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"
#include "harness/checking.h"

#include <gnuradio/blocks/message_debug.h>
#include <gnuradio/cldsp/beamformer.h>
#include <gnuradio/cldsp/code_search.h>
#include <gnuradio/cldsp/f_engine.h>
#include <gnuradio/cldsp/pfb_channelizer.h>
#include <gnuradio/cldsp/shared_context.h>
#include <gnuradio/cldsp/xengine.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::cldsp::harness {

namespace {

constexpr int fx_channels = 1024;
constexpr double fx_rate = 1e9;
constexpr double fx_sky = 1.4e9;

//! Against a channelizer, with a delay of whole samples and whole turns.
double f_engine_error(const target& on)
{
    const std::vector<float> taps = low_pass_taps(size_t{ 4 } * fx_channels, fx_channels);
    constexpr size_t late = 5;
    const auto engine = f_engine::make(fx_channels, taps, fx_rate, fx_sky, 1e-7, "ci8", "cf32",
                                       on.device, on.max_batch);
    engine->set_delay(late / fx_rate);
    bytes raw = noise(size_t{ 100 } * fx_channels, element::i8, 1);
    std::fill_n(raw.begin(), 2 * late, 0);
    const std::vector<int8_t> parts = values_of<int8_t>(raw);
    std::vector<int> rising(fx_channels);
    std::iota(rising.begin(), rising.end(), 0);
    std::rotate(rising.begin(), rising.begin() + fx_channels / 2, rising.end());
    return relative_error(
        run_through(chain({ engine }), { raw }),
        run_through(chain({ pfb_channelizer::make(fx_channels, taps, 1, rising, true, on.device) }),
                    { bytes_of(std::vector<float>(parts.begin() + 2 * late, parts.end())) }),
        element::f32);
}

workload fx_correlator()
{
    constexpr int antennas = 16;
    workload work{ "f_engine-correlator",
                   "16 F-engines of 1024 channels and an X-engine, all inputs" };
    work.ours = [](const target& on) {
        const shared_context scope(on.device);
        const auto correlator =
            xengine::make(antennas, 1, fx_channels, 16384, "ci8", false, on.device, on.max_batch);
        circuit all{ { correlator }, {}, {}, { { correlator } } };
        for (int i = 0; i < antennas; ++i) {
            const auto engine =
                f_engine::make(fx_channels, low_pass_taps(size_t{ 4 } * fx_channels, fx_channels),
                               fx_rate, fx_sky, 1e-5, "ci8", "ci8", on.device, on.max_batch);
            engine->set_delay(1e-7 * i, 1e-10 * i);
            engine->set_gains({ 8 });
            all.blocks.push_back(engine);
            all.inputs.push_back({ { engine } });
            all.wires.push_back({ { engine }, { correlator, i } });
        }
        return all;
    };
    work.input = element::i8;
    work.sample_bytes = 2.0 / antennas;
    work.own_check = [](const workload& /*self*/, const target& on) { return f_engine_error(on); };
    return work;
}

workload beams()
{
    constexpr int antennas = 64;
    workload work{ "beamformer", "16 beams of 64 inputs in 1024 channels, all inputs" };
    work.ours = [](const target& on) {
        return chain(
            { beamformer::make(antennas, 1, 1024, 16, 0, "cf32", on.device, on.max_batch) });
    };
    work.sample_bytes = double(sizeof(gr_complex)) / antennas;
    work.check_samples = size_t{ antennas } * 1024 * 11;
    work.own_check = [](const workload& self, const target& on) {
        const circuit made = self.ours(on);
        const std::vector<bytes> inputs = check_inputs(self, made);
        std::vector<float> sum(inputs.front().size() / sizeof(float));
        for (const bytes& each : inputs) {
            const std::vector<float> values = values_of<float>(each);
            std::transform(sum.begin(), sum.end(), values.begin(), sum.begin(), std::plus<>());
        }
        return relative_error(run_through(made, inputs), std::vector(16, bytes_of(sum)),
                              element::f32);
    };
    return work;
}

workload satellite_search()
{
    workload work{ "code_search", "Search of 32 codes by 81 Dopplers, frames of 4000" };
    work.ours = [](const target& on) {
        return chain({ code_search::make(search_codes(), search_rate, search_dopplers(), 1, 1,
                                         on.device, on.max_batch) });
    };
    work.own_check = [](const workload& self, const target& on) {
        constexpr int planted = 7;
        constexpr int late = 123;
        std::vector<gr_complex> frame = search_codes()[planted];
        std::rotate(frame.begin(), frame.end() - late, frame.end());
        const circuit made = self.ours(on);
        const gr::top_block_sptr graph = gr::make_top_block("check");
        const auto store = gr::blocks::message_debug::make();
        feed(*graph, made, { bytes_of(frame) });
        graph->msg_connect(made.blocks.front(), "found", store, "store");
        graph->run();
        made.throw_on_failure();
        const auto found = [&](const char* key) {
            return pmt::f32vector_ref(
                pmt::dict_ref(pmt::car(store->get_message(0)), pmt::mp(key), pmt::PMT_NIL),
                planted);
        };
        return std::abs(found("delay") - late) + std::abs(found("doppler"));
    };
    return work;
}

} // namespace

std::vector<std::vector<gr_complex>> search_codes()
{
    std::vector<std::vector<gr_complex>> codes;
    for (unsigned seed = 1; seed <= 32; ++seed) {
        codes.push_back(
            values_of<gr_complex>(noise(4000 * sizeof(gr_complex), element::f32, seed)));
    }
    return codes;
}

std::vector<double> search_dopplers()
{
    std::vector<double> dopplers;
    for (int step = -40; step <= 40; ++step) {
        dopplers.push_back(250.0 * step);
    }
    return dopplers;
}

std::vector<workload> observatory_workloads()
{
    return { fx_correlator(), beams(), satellite_search() };
}

} // namespace gr::cldsp::harness
