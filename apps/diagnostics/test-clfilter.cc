// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"
#include "harness/tool.h"

#include <gnuradio/cldsp/fft_filter.h>
#include <gnuradio/cldsp/fir_filter.h>
#include <gnuradio/filter/fft_filter_ccf.h>
#include <gnuradio/filter/fir_filter_blk.h>

#include <iomanip>

namespace {

using namespace gr::cldsp::harness;
namespace ours = gr::cldsp;
namespace stock = gr::filter;

void print_row(tool& program, const std::string& test, const std::string& rate,
               const std::string& samples)
{
    program.out() << std::left << std::setw(32) << test << std::right << std::setw(20) << rate
                  << std::setw(16) << samples << std::endl;
}

void compare(tool& program, workload work, size_t taps)
{
    work.check_samples = 20'000 + 4 * taps;
    const verdict found = program.measure(work);
    if (!found.rate || !found.stock_rate) {
        program.out() << "OpenCL " << work.title << " FAILED: " << found.failure << std::endl;
        return;
    }
    const std::string samples = with_commas(double(work.check_samples));
    print_row(program, "OpenCL " + work.title, with_commas(*found.rate), samples);
    print_row(program, "GNU Radio " + work.title, with_commas(*found.stock_rate), samples);
}

} // namespace

int main(int argc, char** argv)
{
    int count = 0;
    tool program("test-clfilter", "Checks and times the filters, beside stock GNU Radio");
    program.count("ntaps", count, "the number of taps (required)");
    program.require({ "ntaps" });

    return program.run(argc, argv, [&] {
        if (count > 1 << 20) {
            throw std::invalid_argument("--ntaps must be at most 1048576");
        }
        const std::vector<float> real = low_pass_taps(count);
        std::vector<gr_complex> complex(real.size());
        for (size_t i = 0; i < real.size(); ++i) {
            complex[i] = real[i] * std::polar(1.0F, float(i));
        }
        program.out() << '\n';
        print_row(program, "Test", "Samples per second", "Samples tested");
        compare(program,
                twins_of<ours::fir_filter_ccf, stock::fir_filter_ccf>("fir_filter_ccf",
                                                                      "FIR filter", 1, real),
                count);
        compare(program,
                twins_of<ours::fft_filter_ccf, stock::fft_filter_ccf>("fft_filter_ccf",
                                                                      "FFT filter", 1, real, 1),
                count);
        compare(program,
                twins_of<ours::fir_filter_ccc, stock::fir_filter_ccc>(
                    "fir_filter_ccc", "complex FIR filter", 1, complex),
                count);
    });
}
