// SPDX-License-Identifier: GPL-3.0-or-later
// A receiver for many channels of a trunked radio system, with the shape of trunk-recorder's front
// end. It knows nothing of gr-cldsp, and is there to be timed with and without cldsp-run.
#include <gnuradio/analog/pwr_squelch_cc.h>
#include <gnuradio/blocks/rotator_cc.h>
#include <gnuradio/blocks/throttle.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/digital/fll_band_edge_cc.h>
#include <gnuradio/filter/fft_filter_ccc.h>
#include <gnuradio/filter/fft_filter_ccf.h>
#include <gnuradio/filter/firdes.h>
#include <gnuradio/filter/pfb_arb_resampler_ccf.h>
#include <gnuradio/top_block.h>

#include <boost/program_options.hpp>

#include <chrono>
#include <cstdio>
#include <iostream>
#include <random>
#include <thread>

namespace {

using gr::filter::firdes;
using clock_type = std::chrono::steady_clock;

constexpr double sample_rate = 10e6;
constexpr int first_decimation = 100;
constexpr int second_decimation = 4;
constexpr double symbol_rate = 4800;
constexpr int samples_a_symbol = 5;
constexpr uint64_t samples_a_slot = 2'500'000; //!< After each, one call ends and another begins.
constexpr size_t band_length = 400'000;        //!< It holds whole turns of every carrier.

gr::io_signature::sptr complex_ports(int count)
{
    return gr::io_signature::make(count, count, count > 0 ? sizeof(gr_complex) : 0);
}

//! The channels lie on a raster of 12.5 kHz, over eight tenths of the band.
double frequency_of(int channel, int channels)
{
    return 12'500 * std::round((channel + 0.5 - channels / 2.0) / channels * 640);
}

//! A carrier of amplitude 0.1 in each channel, and noise.
std::vector<gr_complex> make_band(int channels)
{
    std::mt19937 random;
    std::normal_distribution<float> noise(0, 0.01F);
    std::vector<gr_complex> band(band_length);
    for (gr_complex& each : band) {
        each = { noise(random), noise(random) };
    }
    for (int channel = 0; channel < channels; ++channel) {
        const auto step = std::polar(1.0, 2 * M_PI * frequency_of(channel, channels) / sample_rate);
        std::complex<double> carrier = std::polar(0.1, double(channel * channel));
        for (gr_complex& each : band) {
            each += gr_complex(carrier *= step);
        }
    }
    return band;
}

//! Copies its input to the channels that have a call, and gives the others nothing.
class call_switch : public gr::block
{
public:
    call_switch(int channels, int calls)
        : gr::block("call_switch", complex_ports(1), complex_ports(channels)), d_calls(calls)
    {
        set_tag_propagation_policy(TPP_DONT);
    }

    int general_work(int noutput_items, gr_vector_int& ninput_items,
                     gr_vector_const_void_star& input_items,
                     gr_vector_void_star& output_items) override
    {
        const uint64_t slot = nitems_read(0) / samples_a_slot;
        const int rest_of_slot = int((slot + 1) * samples_a_slot - nitems_read(0));
        const int items = std::min({ noutput_items, ninput_items[0], rest_of_slot });
        for (int call = 0; call < d_calls; ++call) {
            const size_t port = (slot + call) % output_items.size();
            std::memcpy(output_items[port], input_items[0], items * sizeof(gr_complex));
            produce(int(port), items);
        }
        consume_each(items);
        return WORK_CALLED_PRODUCE;
    }

private:
    const int d_calls;
};

//! What all channels have delivered.
struct tally {
    std::mutex mutex;
    uint64_t items = 0;
    double energy = 0;
};

//! It stands where a decoder would.
class power_meter : public gr::sync_block
{
public:
    explicit power_meter(tally& sum)
        : gr::sync_block("power_meter", complex_ports(1), complex_ports(0)), d_sum(sum)
    {
    }

    int work(int noutput_items, gr_vector_const_void_star& input_items,
             gr_vector_void_star& /*output_items*/) override
    {
        const auto* const samples = static_cast<const gr_complex*>(input_items[0]);
        double energy = 0;
        for (int i = 0; i < noutput_items; ++i) {
            energy += std::norm(samples[i]);
        }
        const std::lock_guard lock(d_sum.mutex);
        d_sum.items += noutput_items;
        d_sum.energy += energy;
        return noutput_items;
    }

private:
    tally& d_sum;
};

class recorder : public gr::hier_block2
{
public:
    recorder(double frequency, tally& sum)
        : gr::hier_block2("recorder", complex_ports(1), complex_ports(0))
    {
        const double first_rate = sample_rate / first_decimation;
        const double second_rate = first_rate / second_decimation;
        const double ratio = symbol_rate * samples_a_symbol / second_rate;
        const std::vector<gr::basic_block_sptr> chain{
            self(),
            gr::filter::fft_filter_ccc::make(
                first_decimation,
                firdes::complex_band_pass(1, sample_rate, frequency - first_rate / 2,
                                          frequency + first_rate / 2, first_rate / 2)),
            gr::blocks::rotator_cc::make(-2 * M_PI * frequency / first_rate),
            gr::filter::fft_filter_ccf::make(second_decimation,
                                             firdes::low_pass(1, first_rate, 8000, 3000)),
            gr::filter::pfb_arb_resampler_ccf::make(
                float(ratio), firdes::low_pass(32, 32, 0.4 * ratio, 0.2 * ratio), 32),
            gr::analog::pwr_squelch_cc::make(-50, 0.01, 0, true),
            gr::digital::fll_band_edge_cc::make(samples_a_symbol, 0.2F, 2 * samples_a_symbol + 1,
                                                float(2 * M_PI / samples_a_symbol / 250)),
            gnuradio::make_block_sptr<power_meter>(sum),
        };
        for (size_t i = 1; i < chain.size(); ++i) {
            connect(chain[i - 1], 0, chain[i], 0);
        }
    }
};

struct reading {
    explicit reading(tally& sum)
    {
        const std::lock_guard lock(sum.mutex);
        items = double(sum.items);
        energy = sum.energy;
    }

    double items;
    double energy;
    double seconds = std::chrono::duration<double>(clock_type::now().time_since_epoch()).count();
    double core_seconds = double(std::clock()) / CLOCKS_PER_SEC;
};

void rest(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

struct settings {
    int channels = 50;
    int calls = 40;
    double warm_up = 3;
    double seconds = 10;
    bool real_time = false;
};

void measure(const settings& asked)
{
    tally sum;
    const gr::top_block_sptr graph = gr::make_top_block("trunked");
    gr::basic_block_sptr source =
        gr::blocks::vector_source_c::make(make_band(asked.channels), true);
    if (asked.real_time) {
        const auto pace = gr::blocks::throttle::make(sizeof(gr_complex), sample_rate);
        graph->connect(source, 0, pace, 0);
        source = pace;
    }
    const auto calls = gnuradio::make_block_sptr<call_switch>(asked.channels, asked.calls);
    graph->connect(source, 0, calls, 0);
    for (int channel = 0; channel < asked.channels; ++channel) {
        graph->connect(
            calls, channel,
            gnuradio::make_block_sptr<recorder>(frequency_of(channel, asked.channels), sum), 0);
    }
    graph->start();
    for (int tenths = 0; tenths < 1200 && reading(sum).items == 0; ++tenths) {
        rest(0.1);
    }
    rest(asked.warm_up);
    const reading first(sum);
    rest(asked.seconds);
    const reading last(sum);
    graph->stop();
    graph->wait();

    const double items = last.items - first.items;
    if (items == 0) {
        throw std::runtime_error("no channel gave any output");
    }
    // The rate follows from what has come all the way through, and not from what rings have taken.
    const double inputs = items / asked.calls / (symbol_rate * samples_a_symbol) * sample_rate;
    const double seconds = last.seconds - first.seconds;
    std::printf("%.3f MS/s on %.3f cores; %d of %d channels on, with a mean power of %.6f\n",
                inputs / seconds / 1e6, (last.core_seconds - first.core_seconds) / seconds,
                asked.calls, asked.channels, (last.energy - first.energy) / items);
}

} // namespace

int main(int argc, char** argv)
{
    namespace po = boost::program_options;
    settings asked;
    const auto value = [](auto& place) { return po::value(&place)->default_value(place); };
    po::options_description options(
        "Usage: [cldsp-run] cldsp-bench-trunked [OPTIONS]\n\n"
        "Receives many channels from 10 MS/s with stock GNU Radio blocks, and prints its rate and\n"
        "the cores that it used.\n\nOptions");
    auto add = options.add_options();
    add("channels", value(asked.channels), "the channels, up to 640");
    add("calls", value(asked.calls), "how many are on at a time");
    add("real-time", po::bool_switch(&asked.real_time), "go no faster than 10 MS/s");
    add("warm-up", value(asked.warm_up), "seconds after the first output that are not counted");
    add("seconds", value(asked.seconds), "how long to measure");
    add("help,h", "print this");
    try {
        po::variables_map given;
        po::store(po::command_line_parser(argc, argv).options(options).positional({}).run(), given);
        po::notify(given);
        if (given.count("help") > 0) {
            std::cout << options;
            return 0;
        }
        if (asked.calls < 1 || asked.calls > asked.channels || asked.channels > 640) {
            throw po::error("--calls must be from 1 to --channels, which is at most 640");
        }
        if (!(asked.seconds > 0 && asked.warm_up >= 0)) {
            throw po::error("--seconds must be above 0, and --warm-up not below");
        }
        measure(asked);
    } catch (const std::exception& error) {
        std::cerr << "cldsp-bench-trunked: " << error.what() << '\n';
        return dynamic_cast<const po::error*>(&error) != nullptr ? 2 : 1;
    }
}
