// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"

#include <gnuradio/blocks/complex_to_mag_squared.h>
#include <gnuradio/blocks/integrate.h>
#include <gnuradio/blocks/multiply_conjugate_cc.h>
#include <gnuradio/blocks/multiply_const_v.h>
#include <gnuradio/blocks/nlog10_ff.h>
#include <gnuradio/blocks/stream_to_vector.h>
#include <gnuradio/cldsp/fft_v.h>
#include <gnuradio/cldsp/power_spectrum_cf.h>
#include <gnuradio/cldsp/xcorrelate_vcc.h>
#include <gnuradio/fft/fft_v.h>
#include <gnuradio/fft/window.h>

#include <cmath>
#include <numeric>

namespace gr::cldsp::harness {

namespace {

gr::block_sptr stock_fft(int size, bool forward, const std::vector<float>& window, bool shift)
{
    if (forward) {
        return gr::fft::fft_v<gr_complex, true>::make(size, window, shift);
    }
    return gr::fft::fft_v<gr_complex, false>::make(size, window, shift);
}

workload power_spectrum()
{
    constexpr int size = 4096;
    constexpr int average = 16;
    const std::vector<float> window = gr::fft::window::blackman_harris(size);
    const double gain = std::pow(std::accumulate(window.begin(), window.end(), 0.0), 2) * average;
    const auto in_five_steps = [=] {
        return chain({ gr::blocks::stream_to_vector::make(sizeof(gr_complex), size),
                       stock_fft(size, true, window, true),
                       gr::blocks::complex_to_mag_squared::make(size),
                       gr::blocks::integrate_ff::make(average, size),
                       gr::blocks::nlog10_ff::make(10, size, float(-10 * std::log10(gain))) });
    };
    return { "power_spectrum_cf",
             "Power spectrum 4096, average 16",
             [=](const target& on) {
                 return chain({ power_spectrum_cf::make(size, window, 0, average, true, false,
                                                        on.device, on.max_batch) });
             },
             { in_five_steps } };
}

circuit correlation_through_spectra(int size, int inputs)
{
    const gr::block_sptr reference = stock_fft(size, true, {}, false);
    circuit made{ { reference }, {}, { { { reference } } }, {} };
    for (int i = 1; i < inputs; ++i) {
        const gr::block_sptr other = stock_fft(size, true, {}, false);
        const gr::block_sptr product = gr::blocks::multiply_conjugate_cc::make(size);
        // A delay of half the size moves zero lag to the middle; the rest undoes the inverse's
        // gain.
        std::vector<gr_complex> centring(size);
        for (size_t bin = 0; bin < centring.size(); ++bin) {
            const size_t steps = bin * (size / 2) % size;
            centring[bin] = std::polar(1.0 / size, -2 * M_PI * double(steps) / size);
        }
        const gr::block_sptr centre = gr::blocks::multiply_const_vcc::make(centring);
        const gr::block_sptr inverse = stock_fft(size, false, {}, false);
        made.blocks.insert(made.blocks.end(), { other, product, centre, inverse });
        made.wires.insert(made.wires.end(), { { { other }, { product, 0 } },
                                              { { reference }, { product, 1 } },
                                              { { product }, { centre } },
                                              { { centre }, { inverse } } });
        made.inputs.push_back({ { other } });
        made.outputs.push_back({ inverse });
    }
    return made;
}

} // namespace

workload circular_correlator_workload(int size, int inputs)
{
    return { "xcorrelate_vcc",
             "Circular correlation " + std::to_string(size) + ", per input",
             [=](const target& on) {
                 return chain(
                     { xcorrelate_vcc::make(size, inputs, false, on.device, on.max_batch) });
             },
             { [=] { return correlation_through_spectra(size, inputs); } } };
}

workload fft_workload(int size, bool forward, bool shift)
{
    const std::vector<float> window =
        size > 2 ? gr::fft::window::blackman_harris(size) : std::vector<float>();
    return { (forward ? "fft_vcc-" : "ifft_vcc-") + std::to_string(size),
             (forward ? "FFT " : "Inverse FFT ") + std::to_string(size) +
                 (shift ? ", window and shift" : ", window"),
             [=](const target& on) {
                 return chain(
                     { fft_vcc::make(size, forward, window, shift, 1, on.device, on.max_batch) });
             },
             { [=] { return chain({ stock_fft(size, forward, window, shift) }); } } };
}

std::vector<workload> spectral_workloads()
{
    return { fft_workload(1024, true, true), fft_workload(65536, true, true), power_spectrum(),
             circular_correlator_workload(1024, 2) };
}

} // namespace gr::cldsp::harness
