// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"
#include "harness/checking.h"

#include <gnuradio/analog/fastnoise_source.h>
#include <gnuradio/analog/noise_source.h>
#include <gnuradio/analog/sig_source.h>
#include <gnuradio/blocks/copy.h>
#include <gnuradio/blocks/rotator_cc.h>
#include <gnuradio/cldsp/channel_model.h>
#include <gnuradio/cldsp/fastnoise_source.h>
#include <gnuradio/cldsp/kernel.h>
#include <gnuradio/cldsp/noise_source.h>
#include <gnuradio/cldsp/rotator_cc.h>
#include <gnuradio/cldsp/sig_source.h>
#include <gnuradio/filter/fir_filter_blk.h>
#include <gnuradio/filter/mmse_resampler_cc.h>

namespace gr::cldsp::harness {

namespace {

//! The random sequences differ from stock's, so only the power is checked.
template <class Ours, class Stock, class... More>
workload noise_workload(const std::string& name, const std::string& title, More... more)
{
    workload work = twins_of<Ours, Stock>(name, title, gr::analog::GR_GAUSSIAN, 2.0F, 1L, more...);
    work.tolerance = 0.03;
    work.own_check = [](const workload& self, const target& on) {
        const auto values = values_of<gr_complex>(
            run_through(self.ours(on), {}, self.check_samples * sizeof(gr_complex)).at(0));
        double energy = 0;
        for (const gr_complex each : values) {
            energy += std::norm(each);
        }
        return std::abs(energy / double(values.size()) / 4 - 1);
    };
    return work;
}

//! The noise is off, so that the outputs can be compared. Our block costs the same either way, but
//! stock is spared its noise source and adder.
workload channel_workload()
{
    const std::vector<gr_complex> echoes{ 1, { 0, 0.5F }, -0.25F };
    workload work{ "channel_model",
                   "Channel model",
                   [=](const target& on) {
                       return chain({ channel_model::make(0, 0.125 / (2 * M_PI), 1.0625, echoes, 0,
                                                          false, on.device, on.max_batch) });
                   },
                   { [=] {
                       return chain({ gr::filter::mmse_resampler_cc::make(0, 1.0625F),
                                      gr::filter::fir_filter_ccc::make(1, echoes),
                                      gr::blocks::rotator_cc::make(0.125) });
                   } } };
    allow_for_drift(work);
    return work;
}

} // namespace

workload copy_kernel_workload()
{
    const char* const source = "kernel void copy(global const float2* in, global float2* out)"
                               "{ out[get_global_id(0)] = in[get_global_id(0)]; }";
    return { "kernel",
             "Custom kernel, a copy",
             [=](const target& on) {
                 return chain({ kernel::make(source, "copy", { "complex" }, { "complex" }, {}, 0,
                                             on.device, on.max_batch) });
             },
             { [] { return chain({ gr::blocks::copy::make(sizeof(gr_complex)) }); } } };
}

std::vector<workload> analog_workloads()
{
    workload source = twins_of<sig_source_c, gr::analog::sig_source_c>(
        "sig_source_c", "Signal source", 1e6, gr::analog::GR_COS_WAVE, 12345.0, 1.0, gr_complex(),
        0.0F);
    workload rotator =
        twins_of<rotator_cc, gr::blocks::rotator_cc>("rotator_cc", "Rotator", 0.125, false);
    allow_for_drift(source);
    allow_for_drift(rotator);
    return { source,
             rotator,
             noise_workload<noise_source_c, gr::analog::noise_source_c>("noise_source_c",
                                                                        "Noise source"),
             noise_workload<fastnoise_source_c, gr::analog::fastnoise_source_c>(
                 "fastnoise_source_c", "Fast noise source", 65536L),
             channel_workload(),
             copy_kernel_workload() };
}

} // namespace gr::cldsp::harness
