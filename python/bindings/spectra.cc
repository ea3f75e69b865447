// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/cldsp/fft_v.h>
#include <gnuradio/cldsp/power_spectrum_cf.h>
#include <gnuradio/cldsp/xcorrelate.h>
#include <gnuradio/cldsp/xcorrelate_vcc.h>

namespace gr::cldsp::bindings {

namespace {

template <class Block>
void bind_fft(py::module& module, const char* name)
{
    bind_block<Block>(module, name,
                      "Unscaled transforms of vectors of 1 to 2^24 points, with window and shift.",
                      "fft_size"_a, "forward"_a, "window"_a, "shift"_a = false, "nthreads"_a = 1)
        .def("set_window", &Block::set_window, "window"_a, without_gil(),
             "Changes the window. Returns False, and keeps the old one, if the length is wrong.")
        .def("nthreads", &Block::nthreads, "The value last set, which has no effect.")
        .def("set_nthreads", &Block::set_nthreads, "n"_a, "Has no effect.");
}

template <class Block>
void bind_correlator(py::module& module, const char* name)
{
    bind_block<Block>(module, name,
                      "Compares each input with input 0. Each analysed frame gives a PDU on 'corr' "
                      "with offset, delay (samples later), score (0 to 1) and phase (radians). "
                      "weighting is 'none' or 'phat'.",
                      "num_inputs"_a, "frame_length"_a, "max_lag"_a, "decimation"_a = 1,
                      "weighting"_a = "none");
}

} // namespace

void bind_spectra(py::module& module)
{
    bind_fft<fft_vcc>(module, "fft_vcc");
    bind_fft<fft_vfc>(module, "fft_vfc");
    bind_block<power_spectrum_cf>(
        module, "power_spectrum_cf",
        "Samples in, shifted power spectra out; a full-scale tone on a bin reads 0 dB. overlap is "
        "in samples. Each `average` frames give their mean, or with peak_hold their peak.",
        "fft_size"_a, "window"_a, "overlap"_a = 0, "average"_a = 1, "db"_a = true,
        "peak_hold"_a = false);

    bind_correlator<xcorrelate_c>(module, "xcorrelate_c");
    bind_correlator<xcorrelate_f>(module, "xcorrelate_f");
    bind_block<xcorrelate_vcc>(
        module, "xcorrelate_vcc",
        "The circular correlation of each input with input 0. Zero lag is at "
        "fft_size // 2, and a late input peaks to its right.",
        "fft_size"_a, "num_inputs"_a, "spectra"_a = false);
}

} // namespace gr::cldsp::bindings
