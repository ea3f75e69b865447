// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/cldsp/ddc_bank_ccf.h>
#include <gnuradio/cldsp/fft_filter.h>
#include <gnuradio/cldsp/fir_filter.h>
#include <gnuradio/cldsp/freq_xlating_fir_filter.h>
#include <gnuradio/cldsp/interp_fir_filter.h>
#include <gnuradio/cldsp/rational_resampler.h>

namespace gr::cldsp::bindings {

namespace {

const char* const interpolation_doc = "The factor that the rate is multiplied by.";

template <class Block, class... Arguments>
auto bind_filter(py::module& module, const std::string& name, const char* doc,
                 const Arguments&... own)
{
    return bind_block<Block>(module, name.c_str(), doc, own...)
        .def("taps", &Block::taps, without_gil(), "The taps, in the order given.")
        .def("set_taps", &Block::set_taps, "taps"_a, without_gil(),
             "Changes the taps, and their number, while running.")
        .def("decimation", &Block::decimation, without_gil(),
             "The factor that the rate is divided by.");
}

template <class Sample, class Tap>
void bind_plain_filters(py::module& module, const std::string& suffix)
{
    bind_filter<fir_filter<Sample, Tap>>(
        module, "fir_filter" + suffix,
        "A decimating FIR filter of 1 to 2^20 taps, in direct form or by overlap-save, whichever "
        "costs less.",
        "decimation"_a, "taps"_a);
    using by_fft = fft_filter<Sample, Tap>;
    bind_filter<by_fft>(module, "fft_filter" + suffix,
                        "The same filter as fir_filter, with the stock FFT filter's arguments.",
                        "decimation"_a, "taps"_a, "nthreads"_a = 1)
        .def("nthreads", &by_fft::nthreads, "The value last set, which has no effect.")
        .def("set_nthreads", &by_fft::set_nthreads, "n"_a, "Has no effect.");
    using interpolator = interp_fir_filter<Sample, Tap>;
    bind_filter<interpolator>(module, "interp_fir_filter" + suffix,
                              "A polyphase interpolator. The taps are at the output rate.",
                              "interpolation"_a, "taps"_a)
        .def("interpolation", &interpolator::interpolation, without_gil(), interpolation_doc);
}

template <class Block>
void bind_translating(py::module& module, const char* name)
{
    bind_filter<Block>(module, name, "Moves center_freq (Hz) to zero, filters and decimates.",
                       "decimation"_a, "taps"_a, "center_freq"_a, "sampling_freq"_a)
        .def("center_freq", &Block::center_freq, without_gil(),
             "The frequency moved to zero, in Hz.")
        .def("set_center_freq", &Block::set_center_freq, "center_freq"_a, without_gil(),
             "Retunes to a frequency in Hz, with continuous phase.");
}

template <class Block>
void bind_resampler(py::module& module, const char* name)
{
    bind_filter<Block>(module, name,
                       "A polyphase resampler. Without taps it designs a low-pass that passes "
                       "fractional_bw (0 means 0.4) of the lower rate.",
                       "interpolation"_a, "decimation"_a, "taps"_a = std::vector<float>(),
                       "fractional_bw"_a = 0.0F)
        .def("interpolation", &Block::interpolation, without_gil(), interpolation_doc);
}

} // namespace

void bind_filters(py::module& module)
{
    bind_plain_filters<gr_complex, float>(module, "_ccf");
    bind_plain_filters<gr_complex, gr_complex>(module, "_ccc");
    bind_plain_filters<float, float>(module, "_fff");
    bind_translating<freq_xlating_fir_filter_ccf>(module, "freq_xlating_fir_filter_ccf");
    bind_translating<freq_xlating_fir_filter_ccc>(module, "freq_xlating_fir_filter_ccc");
    bind_resampler<rational_resampler_ccf>(module, "rational_resampler_ccf");
    bind_resampler<rational_resampler_fff>(module, "rational_resampler_fff");

    bind_filter<ddc_bank_ccf>(module, "ddc_bank_ccf",
                              "Up to 256 tuners on one input, with an output for each of "
                              "center_freqs (Hz).",
                              "decimation"_a, "taps"_a, "center_freqs"_a, "samp_rate"_a)
        .def("center_freqs", &ddc_bank_ccf::center_freqs, without_gil(),
             "Each output's frequency, in Hz.")
        .def("set_center_freqs", &ddc_bank_ccf::set_center_freqs, "center_freqs"_a, without_gil(),
             "Retunes all outputs to frequencies in Hz.")
        .def("set_center_freq", &ddc_bank_ccf::set_center_freq, "channel"_a, "center_freq"_a,
             without_gil(), "Retunes one output to a frequency in Hz.");
}

} // namespace gr::cldsp::bindings
