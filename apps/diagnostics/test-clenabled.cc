// SPDX-License-Identifier: GPL-3.0-or-later
#include "diagnostics/report/report.h"
#include "harness/catalogue.h"
#include "harness/tool.h"

#include <gnuradio/blocks/abs_blk.h>
#include <gnuradio/blocks/divide.h>
#include <gnuradio/blocks/multiply_const.h>
#include <gnuradio/blocks/nlog10_ff.h>
#include <gnuradio/cldsp/kernel.h>

#include <algorithm>

namespace {

using namespace gr::cldsp::harness;
namespace stock = gr::blocks;
using gr::cldsp::kernel;

//! The cost of the transfers alone. The output stays as it was allocated: zero.
workload empty_kernel()
{
    const char* const source = "kernel void idle(global const float2* in, global float2* out) {}";
    return { "empty-kernel",
             "Empty kernel",
             [=](const target& on) {
                 return chain({ kernel::make(source, "idle", { "complex" }, { "complex" }, {}, 0,
                                             on.device, on.max_batch) });
             },
             { [] { return chain({ stock::multiply_const_cc::make(0) }); } } };
}

workload snr()
{
    const char* const source = R"(
        kernel void snr(global const float* signal, global const float* noise, global float* out)
        {
            const size_t i = get_global_id(0);
            out[i] = fabs(10.0f * log10(fmax(signal[i] / noise[i], FLT_MIN)));
        })";
    const auto in_three_steps = [] {
        return chain(
            { stock::divide_ff::make(), stock::nlog10_ff::make(10), stock::abs_ff::make() }, 2);
    };
    workload work{ "snr",
                   "SNR, a custom kernel",
                   [=](const target& on) {
                       return chain({ kernel::make(source, "snr", { "float", "float" }, { "float" },
                                                   {}, 0, on.device, on.max_batch) });
                   },
                   { in_three_steps } };
    work.sample_bytes = sizeof(float);
    return work;
}

//! Copies of a circuit side by side.
circuit abreast(int copies, const std::function<circuit()>& make)
{
    circuit all;
    for (int i = 0; i < copies; ++i) {
        const circuit one = make();
        all.blocks.insert(all.blocks.end(), one.blocks.begin(), one.blocks.end());
        all.wires.insert(all.wires.end(), one.wires.begin(), one.wires.end());
        all.inputs.insert(all.inputs.end(), one.inputs.begin(), one.inputs.end());
        all.outputs.insert(all.outputs.end(), one.outputs.begin(), one.outputs.end());
    }
    return all;
}

workload in_streams(int streams, workload work)
{
    work.ours = [streams, make = work.ours](const target& on) {
        return abreast(streams, [&] { return make(on); });
    };
    for (stock_form& form : work.stock) {
        form = [streams, make = form] { return abreast(streams, make); };
    }
    return work;
}

std::vector<workload> baseline()
{
    return { empty_kernel(), copy_kernel_workload(), workload_named("multiply_const_cc"),
             workload_named("nlog10_ff"), snr() };
}

//! The baseline, and then the rest of the catalogue.
std::vector<workload> everything(bool with_costas)
{
    std::vector<workload> all = baseline();
    for (const workload& each : catalogue()) {
        const auto same = [&](const workload& other) { return other.name == each.name; };
        if (each.name.rfind("xengine", 0) == 0) { // The benchmark's is too much for a small device.
            all.push_back(xengine_workload(4, 2, 64, 256, "ci8"));
        } else if (std::none_of(all.begin(), all.end(), same) &&
                   (with_costas || each.name != "costas_loop_cc")) {
            all.push_back(each);
        }
    }
    return all;
}

} // namespace

int main(int argc, char** argv)
{
    bool baseline_only = false;
    bool fft_only = false;
    bool shift = false;
    bool costas = false;
    int streams = 1;
    std::string report_path;
    std::string report_part;
    int report_seconds = 110;
    tool program("test-clenabled", "Checks and times every block, beside stock GNU Radio",
                 "the most samples in a launch, and the FFT size (8192)");
    program.flag("baseline-only", baseline_only, "stop after the SNR test");
    program.flag("fft-only", fft_only, "test only the forward and inverse FFT");
    program.flag("fft-shift", shift, "shift those FFTs");
    program.count("fft-num-streams", streams, "run so many of them side by side");
    program.flag("testcostas", costas, "test the Costas loop too");
    program.text("report", report_path, "write a report of this machine to a file, as JSON");
    program.count("report-seconds", report_seconds, "the time that the report may take");
    program.text("report-part", report_part, "used by --report for its child processes");
    program.open_no_device_with({ "report", "report-part" });

    return program.run(argc, argv, [&] {
        if (!report_part.empty()) {
            return gr::cldsp::report::run_part(program, report_part, everything(true));
        }
        if (!report_path.empty()) {
            return gr::cldsp::report::write(program, report_path, report_seconds, everything(true));
        }
        if (baseline_only && fft_only) {
            throw std::invalid_argument("give only one of --baseline-only and --fft-only");
        }
        if (!fft_only) {
            for (const workload& each : baseline_only ? baseline() : everything(costas)) {
                program.report(each);
            }
        }
        if (!baseline_only) {
            for (const bool forward : { true, false }) {
                const workload one = fft_workload(program.size_or(8192), forward, shift);
                program.report(in_streams(streams, one), streams);
            }
        }
    });
}
