// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/cldsp/add.h>
#include <gnuradio/cldsp/add_const.h>
#include <gnuradio/cldsp/complex_to_arg.h>
#include <gnuradio/cldsp/complex_to_mag.h>
#include <gnuradio/cldsp/complex_to_mag_squared.h>
#include <gnuradio/cldsp/complex_to_magphase.h>
#include <gnuradio/cldsp/conjugate_cc.h>
#include <gnuradio/cldsp/interleaved_char_to_complex.h>
#include <gnuradio/cldsp/interleaved_short_to_complex.h>
#include <gnuradio/cldsp/interleaved_uchar_to_complex.h>
#include <gnuradio/cldsp/magphase_to_complex.h>
#include <gnuradio/cldsp/multiply.h>
#include <gnuradio/cldsp/multiply_conjugate_cc.h>
#include <gnuradio/cldsp/multiply_const.h>
#include <gnuradio/cldsp/nlog10_ff.h>
#include <gnuradio/cldsp/quadrature_demod_cf.h>
#include <gnuradio/cldsp/sub.h>

namespace gr::cldsp::bindings {

namespace {

template <class Block>
void bind_vector_block(py::module& module, const std::string& name, const char* doc)
{
    bind_block<Block>(module, name.c_str(), doc, "vlen"_a = 1);
}

template <class Block, class... Arguments>
void bind_with_k(py::module& module, const std::string& name, const char* doc,
                 const Arguments&... more)
{
    bind_block<Block>(module, name.c_str(), doc, "k"_a, more...)
        .def("k", &Block::k, "The constant.")
        .def("set_k", &Block::set_k, "k"_a, without_gil(), "Changes the constant.");
}

template <class T>
void bind_arithmetic(py::module& module, const std::string& suffix)
{
    bind_vector_block<multiply<T>>(module, "multiply" + suffix,
                                   "The product of any number of inputs.");
    bind_vector_block<add<T>>(module, "add" + suffix, "The sum of any number of inputs.");
    bind_vector_block<sub<T>>(module, "sub" + suffix, "Input 0 less all the other inputs.");
    bind_with_k<multiply_const<T>>(module, "multiply_const" + suffix, "The input times k.",
                                   "vlen"_a = 1);
    bind_with_k<add_const<T>>(module, "add_const" + suffix, "The input plus k.");
}

void bind_unpackers(py::module& module)
{
    const char* const scale_doc = "Changes the number that samples are divided by.";
    bind_block<interleaved_short_to_complex>(
        module, "interleaved_short_to_complex",
        "Pairs of 16-bit integers to complex samples, divided by scale_factor.",
        "vector_input"_a = false, "swap"_a = false, "scale_factor"_a = 1.0F)
        .def("set_swap", &interleaved_short_to_complex::set_swap, "swap"_a, without_gil(),
             "Says whether Q comes before I.")
        .def("set_scale_factor", &interleaved_short_to_complex::set_scale_factor, "new_value"_a,
             without_gil(), scale_doc);
    bind_block<interleaved_char_to_complex>(
        module, "interleaved_char_to_complex",
        "Pairs of signed bytes to complex samples, divided by scale_factor.",
        "vector_input"_a = false, "scale_factor"_a = 1.0F)
        .def("set_scale_factor", &interleaved_char_to_complex::set_scale_factor, "new_value"_a,
             without_gil(), scale_doc);
    bind_block<interleaved_uchar_to_complex>(
        module, "interleaved_uchar_to_complex",
        "RTL-SDR bytes to complex samples: (v - 127.5) / 127.5.");
}

} // namespace

void bind_elementwise(py::module& module)
{
    bind_arithmetic<gr_complex>(module, "_cc");
    bind_arithmetic<float>(module, "_ff");
    bind_arithmetic<int32_t>(module, "_ii");
    bind_vector_block<multiply_conjugate_cc>(module, "multiply_conjugate_cc",
                                             "Input 0 times the conjugate of input 1.");
    bind_block<conjugate_cc>(module, "conjugate_cc", "The complex conjugate.");
    bind_block<nlog10_ff>(module, "nlog10_ff", "n * log10(x) + k.", "n"_a = 1.0F, "vlen"_a = 1,
                          "k"_a = 0.0F);

    bind_vector_block<complex_to_mag>(module, "complex_to_mag", "The magnitude of each sample.");
    bind_vector_block<complex_to_mag_squared>(module, "complex_to_mag_squared",
                                              "The power of each sample.");
    bind_vector_block<complex_to_arg>(module, "complex_to_arg",
                                      "The angle of each sample, in radians.");
    bind_vector_block<complex_to_magphase>(module, "complex_to_magphase",
                                           "The magnitude on output 0, and radians on output 1.");
    bind_vector_block<magphase_to_complex>(
        module, "magphase_to_complex",
        "Samples from magnitudes on input 0 and radians on input 1.");
    bind_unpackers(module);

    bind_block<quadrature_demod_cf>(
        module, "quadrature_demod_cf",
        "gain times the angle, in radians, from each sample to the next.", "gain"_a)
        .def("gain", &quadrature_demod_cf::gain, "The output for a step of one radian.")
        .def("set_gain", &quadrature_demod_cf::set_gain, "gain"_a, without_gil(),
             "Changes the gain.");
}

} // namespace gr::cldsp::bindings
