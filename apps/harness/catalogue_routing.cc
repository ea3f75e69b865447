// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"
#include "harness/checking.h"

#include <gnuradio/analog/probe_avg_mag_sqrd_c.h>
#include <gnuradio/blocks/copy.h>
#include <gnuradio/blocks/head.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/probe_signal.h>
#include <gnuradio/blocks/probe_signal_v.h>
#include <gnuradio/blocks/selector.h>
#include <gnuradio/cldsp/copy.h>
#include <gnuradio/cldsp/head.h>
#include <gnuradio/cldsp/null_sink.h>
#include <gnuradio/cldsp/pfb_channelizer_ccf.h>
#include <gnuradio/cldsp/pfb_decimator_ccf.h>
#include <gnuradio/cldsp/pfb_synthesizer_ccf.h>
#include <gnuradio/cldsp/probe_avg_mag_sqrd.h>
#include <gnuradio/cldsp/probe_signal.h>
#include <gnuradio/cldsp/probe_signal_v.h>
#include <gnuradio/cldsp/selector.h>
#include <gnuradio/filter/pfb_channelizer_ccf.h>
#include <gnuradio/filter/pfb_decimator_ccf.h>
#include <gnuradio/filter/pfb_synthesizer_ccf.h>

// Blocks whose ports a row of the table cannot describe: switches, sinks and polyphase banks.

namespace gr::cldsp::harness {

namespace {

constexpr unsigned branches = 8;

//! Only the first `count` outputs of its block are connected.
workload with_outputs(int count, workload work)
{
    const auto wired = [count](circuit made) {
        made.outputs.clear();
        for (int port = 0; port < count; ++port) {
            made.outputs.push_back({ made.blocks[0], port });
        }
        return made;
    };
    work.ours = [=, make = work.ours](const target& on) { return wired(make(on)); };
    work.stock[0] = [=, make = work.stock[0]] { return wired(make()); };
    return work;
}

template <class Ours, class Stock, class... Arguments>
workload valve(const std::string& name, const std::string& title, Arguments... arguments)
{
    return with_outputs(1, twins_of<Ours, Stock>(name, title, arguments...));
}

//! `read` gets the value to compare from the sink after the run.
template <class Ours, class Stock, class Read, class... Arguments>
workload sink(const std::string& name, const std::string& title, Read read, Arguments... arguments)
{
    workload work = twins_of<Ours, Stock>(name, title, arguments...);
    work.own_check = [=](const workload& self, const target& on) {
        const auto result = [&](const auto& block) {
            const circuit made = chain({ block });
            run_through(made, check_inputs(self, made));
            return std::vector<bytes>{ bytes_of(read(*block)) };
        };
        return relative_error(result(Ours::make(arguments..., on.device, on.max_batch)),
                              result(Stock::make(arguments...)), element::f32);
    };
    return work;
}

//! Rates count the samples of all branches.
template <class Ours, class Stock, class... Arguments>
workload bank(const std::string& name, const std::string& title, Arguments... more)
{
    return twin_workload<Ours, Stock>(
        name, title,
        { element::f32, element::f32, double(sizeof(gr_complex)) / branches, workload().tolerance,
          branches },
        std::tuple{}, branches, low_pass_taps(size_t{ 16 } * branches, branches), more...);
}

} // namespace

std::vector<workload> routing_workloads()
{
    constexpr size_t size = sizeof(gr_complex);
    return {
        valve<copy, blocks::copy>("copy", "Copy", size),
        valve<selector, blocks::selector>("selector", "Selector", size, 0U, 0U),
        valve<head, blocks::head>("head", "Head", size, UINT64_MAX / 16),
        sink<null_sink, blocks::null_sink>(
            "null_sink", "Null sink",
            [](gr::block& done) { return std::vector{ float(done.nitems_read(0)) }; }, size),
        sink<probe_signal_c, blocks::probe_signal_c>(
            "probe_signal_c", "Probe", [](auto& done) { return std::vector{ done.level() }; }),
        sink<probe_signal_vc, blocks::probe_signal_vc>(
            "probe_signal_vc", "Probe of vectors", [](auto& done) { return done.level(); },
            size_t{ 1000 }),
        sink<probe_avg_mag_sqrd_c, analog::probe_avg_mag_sqrd_c>(
            "probe_avg_mag_sqrd_c", "Power probe",
            [](auto& done) { return std::vector{ float(done.level()) }; }, 0.0, 0.001),
        bank<pfb_decimator_ccf, filter::pfb_decimator_ccf>(
            "pfb_decimator_ccf", "Decimator of 8 input streams", 1U, true, true),
        bank<pfb_synthesizer_ccf, filter::pfb_synthesizer_ccf>("pfb_synthesizer_ccf",
                                                               "Synthesizer of 8", false),
        with_outputs(branches, bank<pfb_channelizer_ccf, filter::pfb_channelizer_ccf>(
                                   "pfb_channelizer_ccf", "Channelizer of 8 input streams", 1.0F)),
    };
}

} // namespace gr::cldsp::harness
