// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "harness/workload.h"

#include <optional>
#include <vector>

namespace gr::cldsp::harness {

//! A workload for every block, at the sizes that the published figures use, and some chains.
std::vector<workload> catalogue();

//! The catalogue's workload of that name, or std::invalid_argument with the names that it has.
workload workload_named(const std::string& name);

// The parts of the catalogue.
std::vector<workload> table_workloads(); //!< Written by the build, from table/
std::vector<workload> elementwise_workloads();
std::vector<workload> analog_workloads();
std::vector<workload> loop_workloads();
std::vector<workload> routing_workloads();
std::vector<workload> filter_workloads();
std::vector<workload> spectral_workloads();
std::vector<workload> array_workloads();
std::vector<workload> observatory_workloads();
std::vector<workload> chain_workloads();

// Workloads of any size.
workload filter_workload(size_t taps);
workload channelizer_workload(int channels, size_t taps);
workload scanner_workload(int channels);
workload fft_workload(int size, bool forward, bool shift);
workload circular_correlator_workload(int size, int inputs);
workload copy_kernel_workload();
workload correlator_workload(int inputs, int frame_length, int max_lag, bool complex_input);
workload xengine_workload(int antennas, int polarizations, int channels, int integration,
                          const std::string& format);

// A code search of the size that GPS needs, with noise in place of the codes.
constexpr double search_rate = 4e6;
std::vector<std::vector<gr_complex>> search_codes();
std::vector<double> search_dopplers();

//! Makes either our blocks or stock's, so that one declaration of a flowgraph serves for both.
struct side {
    std::optional<target> on; //!< Empty for stock

    //! `Ours` gets `device` and `max_batch` after the arguments.
    template <class Ours, class Stock, class... Arguments>
    gr::block_sptr make(const Arguments&... arguments) const
    {
        if (on) {
            return Ours::make(arguments..., on->device, on->max_batch);
        }
        return Stock::make(arguments...);
    }

    //! This side's form of another workload.
    circuit of(const workload& work) const { return on ? work.ours(*on) : work.stock.at(0)(); }
};

//! The workload of a flowgraph that has the same shape with our blocks and with stock's.
workload on_both_sides(const std::string& name, const std::string& title,
                       const std::function<circuit(const side&)>& declare);

//! One of our blocks and its stock twin, made with the same arguments.
template <class Ours, class Stock, class... Arguments>
workload twins_of(const std::string& name, const std::string& title, Arguments... arguments)
{
    return on_both_sides(name, title, [=](const side& from) {
        return chain({ from.make<Ours, Stock>(arguments...) });
    });
}

//! A filter with real taps. Stock's is the FFT filter, its fastest for all but the shortest taps.
gr::block_sptr long_filter(const side& from, const std::vector<float>& taps);

//! Tuners on one input, each a block of its own. Frequencies are in cycles per sample.
circuit separate_tuners(const side& from, int decimation, const std::vector<float>& taps,
                        const std::vector<double>& frequencies);

//! What the table of blocks knows of a twin's streams.
struct twin_facts {
    element input;
    element output;
    double sample_bytes;
    double tolerance;
    int least_inputs;
};

//! As twins_of(), for the table. A block that takes any number of ports gets two. `newer` holds the
//! arguments that later versions of GNU Radio added, which only our block is given.
template <class Ours, class Stock, class Newer, class... Arguments>
workload twin_workload(const std::string& name, const std::string& title, twin_facts facts,
                       Newer newer, Arguments... arguments)
{
    const auto alone = [=](const gr::block_sptr& one) {
        circuit made = chain({ one }, facts.least_inputs);
        if (one->output_signature()->max_streams() < 0) {
            made.outputs = { { one, 0 }, { one, 1 } };
        }
        return made;
    };
    return { name,
             title,
             [=](const target& on) {
                 return alone(std::apply(
                     [&](auto... rest) {
                         return Ours::make(arguments..., rest..., on.device, on.max_batch);
                     },
                     newer));
             },
             { [=] { return alone(Stock::make(arguments...)); } },
             facts.input,
             facts.output,
             facts.sample_bytes,
             workload().check_samples,
             facts.tolerance };
}

//! Stock keeps its frequency and its phase in single precision, so it drifts from the true values.
void allow_for_drift(workload& work);

//! Converts RTL-SDR bytes to complex samples. Stock needs four blocks for that.
workload rtl_bytes_workload();

//! Values that all differ, so that a check sees a wrong index into them.
std::vector<gr_complex> distinct_values(size_t count);

//! A low-pass of exactly `count` taps with a gain of 1, for a decimation of `decimation`.
std::vector<float> low_pass_taps(size_t count, double decimation = 2);

} // namespace gr::cldsp::harness
