// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/cldsp/costas_loop_cc.h>
#include <gnuradio/cldsp/rotator_cc.h>
#include <gnuradio/cldsp/sig_source.h>

namespace gr::cldsp::bindings {

namespace {

template <class T>
void bind_source(py::module& module, const char* name)
{
    using source = sig_source<T>;
    bind_block<source>(module, name,
                       "A signal generator whose phase never drifts. The waveforms are "
                       "analog.GR_COS_WAVE and its like.",
                       "sampling_freq"_a, "waveform"_a, "wave_freq"_a, "ampl"_a, "offset"_a = T(0),
                       "phase"_a = 0.0F)
        .def("sampling_freq", &source::sampling_freq, without_gil(), "The sample rate, in Hz.")
        .def("waveform", &source::waveform, without_gil(), "The shape of the wave.")
        .def("frequency", &source::frequency, without_gil(), "The frequency, in Hz.")
        .def("amplitude", &source::amplitude, without_gil(), "The amplitude.")
        .def("offset", &source::offset, without_gil(), "The constant added to the wave.")
        .def("phase", &source::phase, without_gil(), "The next sample's phase, in radians.")
        .def("set_sampling_freq", &source::set_sampling_freq, "sampling_freq"_a, without_gil(),
             "Changes the sample rate, in Hz.")
        .def("set_waveform", &source::set_waveform, "waveform"_a, without_gil(),
             "Changes the shape of the wave.")
        .def("set_frequency", &source::set_frequency, "frequency"_a, without_gil(),
             "Changes the frequency, in Hz, with continuous phase.")
        .def("set_amplitude", &source::set_amplitude, "amplitude"_a, without_gil(),
             "Changes the amplitude.")
        .def("set_offset", &source::set_offset, "offset"_a, without_gil(),
             "Changes the constant added to the wave.")
        .def("set_phase", &source::set_phase, "phase"_a, without_gil(),
             "Sets the next sample's phase, in radians.");
}

void bind_costas_loop(py::module& module)
{
    using loop = costas_loop_cc;
    bind_block<loop>(module, "costas_loop_cc",
                     "Carrier recovery of order 2, 4 or 8, with optional outputs for frequency, "
                     "phase and error. It is serial, so stock's is faster.",
                     "loop_bw"_a, "order"_a, "use_snr"_a = false)
        .def("error", &loop::error, without_gil(), "The last sample's phase error.")
        .def("get_loop_bandwidth", &loop::get_loop_bandwidth, without_gil(),
             "The bandwidth, in radians a sample.")
        .def("get_damping_factor", &loop::get_damping_factor, without_gil(), "The damping factor.")
        .def("get_alpha", &loop::get_alpha, without_gil(), "The gain of the phase.")
        .def("get_beta", &loop::get_beta, without_gil(), "The gain of the frequency.")
        .def("get_frequency", &loop::get_frequency, without_gil(),
             "The frequency estimate, in radians a sample.")
        .def("get_phase", &loop::get_phase, without_gil(), "The phase estimate, in radians.")
        .def("get_max_freq", &loop::get_max_freq, without_gil(), "The frequency's upper limit.")
        .def("get_min_freq", &loop::get_min_freq, without_gil(), "The frequency's lower limit.")
        .def("set_loop_bandwidth", &loop::set_loop_bandwidth, "bw"_a, without_gil(),
             "Changes the bandwidth, and with it alpha and beta.")
        .def("set_damping_factor", &loop::set_damping_factor, "df"_a, without_gil(),
             "Changes the damping factor, and with it alpha and beta.")
        .def("set_alpha", &loop::set_alpha, "alpha"_a, without_gil(),
             "Sets the gain of the phase, from 0 to 1.")
        .def("set_beta", &loop::set_beta, "beta"_a, without_gil(),
             "Sets the gain of the frequency, from 0 to 1.")
        .def("set_frequency", &loop::set_frequency, "freq"_a, without_gil(),
             "Sets the frequency estimate, within its limits.")
        .def("set_phase", &loop::set_phase, "phase"_a, without_gil(), "Sets the phase estimate.")
        .def("set_max_freq", &loop::set_max_freq, "freq"_a, without_gil(),
             "Sets the frequency's upper limit.")
        .def("set_min_freq", &loop::set_min_freq, "freq"_a, without_gil(),
             "Sets the frequency's lower limit.");
}

} // namespace

void bind_analog(py::module& module)
{
    py::module::import("gnuradio.analog"); // It binds the waveforms.
    bind_source<gr_complex>(module, "sig_source_c");
    bind_source<float>(module, "sig_source_f");
    bind_source<std::int32_t>(module, "sig_source_i");

    bind_block<rotator_cc>(module, "rotator_cc",
                           "Multiplies sample n by exp(1j * phase_inc * n), with no drift.",
                           "phase_inc"_a = 0.0, "tag_inc_updates"_a = false)
        .def("set_phase_inc", &rotator_cc::set_phase_inc, "phase_inc"_a, without_gil(),
             "Changes the radians a sample, with continuous phase.");
    bind_costas_loop(module);
}

} // namespace gr::cldsp::bindings
