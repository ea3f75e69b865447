// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"
#include "harness/catalogue.h"
#include "harness/checking.h"

#include <gnuradio/blocks/file_source.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/cldsp/file_source.h>
#include <gnuradio/cldsp/interleaved_uchar_to_complex.h>
#include <gnuradio/cldsp/keep_one_in_n.h>
#include <gnuradio/cldsp/power_spectrum_cf.h>
#include <gnuradio/cldsp/recording_source.h>
#include <gnuradio/cldsp/shared_context.h>
#include <gnuradio/fft/window.h>

#include <unistd.h>

#include <fstream>

namespace gr::cldsp::bench {

namespace {

//! Noise that is in the page cache, and larger than a processor's caches.
class scratch_file
{
public:
    scratch_file()
    {
        const harness::bytes part = harness::noise(size_t{ 1 } << 20, harness::element::f32, 1);
        std::ofstream file(path, std::ios::binary);
        for (int i = 0; i < 512; ++i) {
            file.write(reinterpret_cast<const char*>(part.data()), std::streamsize(part.size()));
        }
        if (!file.flush()) {
            std::filesystem::remove(path);
            throw std::runtime_error("cannot write 512 MiB to " + path.string());
        }
    }
    scratch_file(const scratch_file&) = delete;
    scratch_file& operator=(const scratch_file&) = delete;
    ~scratch_file() { std::remove(path.c_str()); }

    const std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("cldsp-bench-" + std::to_string(getpid()));
};

using readers = std::vector<gr::block_sptr>;

//! The rate, in items, at which `source` feeds `ends`, of which the first is counted.
harness::timing time_reading(const gr::basic_block_sptr& source, const readers& ends,
                             const harness::timing_plan& plan, const gr::block_sptr& between = {})
{
    const gr::top_block_sptr graph = gr::make_top_block("reading");
    if (between) {
        graph->connect(source, 0, between, 0);
    }
    for (const gr::block_sptr& each : ends) {
        graph->connect(between ? between : source, 0, each, 0);
        if (const auto outputs = each->output_signature(); outputs->max_streams() != 0) {
            graph->connect(each, 0, gr::blocks::null_sink::make(outputs->sizeof_stream_item(0)), 0);
        }
    }
    return harness::time_running(*graph, harness::circuit{ ends }, plan,
                                 [&] { return double(ends.front()->nitems_read(0)); });
}

void note_rates(row& line, const harness::timing& ours, double factor)
{
    line.value = scaled(ours.samples_per_second, factor);
    line.extras[host_cores] = ours.host_cores;
    line.extras[host_memory] = ours.last_resident_bytes / mebibyte;
}

//! Complex floats into one block, from our source and from stock's.
measurement into_block(const std::string& name, const std::string& title, bool in_bytes,
                       const std::function<gr::block_sptr(const harness::target&)>& make)
{
    const double factor = in_bytes ? sizeof(gr_complex) * 1e-9 : 1e-6;
    return { { "From a cached file", "files/" + name, title, in_bytes ? "GB/s" : "MS/s" },
             [=](const request& asked, row& line) {
                 const scratch_file file;
                 const auto time = [&](const gr::basic_block_sptr& source) {
                     return time_reading(source, { make(asked.where) }, asked.plan);
                 };
                 note_rates(line, time(file_source::make(sizeof(gr_complex), file.path, true)),
                            factor);
                 if (asked.with_stock) {
                     line.extras[stock_source] =
                         factor * time(gr::blocks::file_source::make(sizeof(gr_complex),
                                                                     file.path.c_str(), true))
                                      .samples_per_second.median;
                 }
             } };
}

//! The blocks of cldsp-survey.
void measure_survey(const request& asked, row& line)
{
    const scratch_file file;
    const shared_context scope(asked.where.device);
    const auto spectra = [] {
        const std::vector<float> window = gr::fft::window::blackman_harris(1024);
        return readers{ power_spectrum_cf::make(1024, window, 512, 256, false, false),
                        power_spectrum_cf::make(1024, window, 512, 256, false, true) };
    };
    note_rates(line,
               time_reading(recording_source::make(file.path, "cu8", true), spectra(), asked.plan),
               1e-6);
    if (asked.with_stock) {
        line.extras[stock_source] =
            1e-6 * time_reading(gr::blocks::file_source::make(1, file.path.c_str(), true),
                                spectra(), asked.plan, interleaved_uchar_to_complex::make())
                       .samples_per_second.median;
    }
}

} // namespace

std::vector<measurement> file_measurements()
{
    return {
        into_block(
            "to-host", "file_source into a stock block", true,
            [](const harness::target&) { return gr::blocks::null_sink::make(sizeof(gr_complex)); }),
        into_block("to-device", "file_source onto the device", true,
                   [](const harness::target& on) {
                       return keep_one_in_n::make(sizeof(gr_complex), 10'000, on.device,
                                                  on.max_batch);
                   }),
        into_block("filter-1024", "file_source into a 1024-tap filter", false,
                   [](const harness::target& on) {
                       return harness::filter_workload(1024).ours(on).blocks.front();
                   }),
        { { "From a cached file", "files/survey",
            "recording_source of bytes into the survey's spectra", "MS/s" },
          measure_survey },
    };
}

} // namespace gr::cldsp::bench
