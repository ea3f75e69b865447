// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"

#include <gnuradio/analog/quadrature_demod_cf.h>
#include <gnuradio/blocks/add_blk.h>
#include <gnuradio/blocks/add_const_cc.h>
#include <gnuradio/blocks/add_const_ff.h>
#include <gnuradio/blocks/complex_to_arg.h>
#include <gnuradio/blocks/complex_to_mag.h>
#include <gnuradio/blocks/complex_to_mag_squared.h>
#include <gnuradio/blocks/complex_to_magphase.h>
#include <gnuradio/blocks/conjugate_cc.h>
#include <gnuradio/blocks/interleaved_char_to_complex.h>
#include <gnuradio/blocks/interleaved_short_to_complex.h>
#include <gnuradio/blocks/magphase_to_complex.h>
#include <gnuradio/blocks/multiply.h>
#include <gnuradio/blocks/multiply_conjugate_cc.h>
#include <gnuradio/blocks/multiply_const.h>
#include <gnuradio/blocks/nlog10_ff.h>
#include <gnuradio/blocks/stream_to_vector.h>
#include <gnuradio/blocks/sub.h>
#include <gnuradio/blocks/uchar_to_float.h>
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

namespace gr::cldsp::harness {

namespace {

namespace stock = gr::blocks;

//! Stock approximates angles and logarithms, so it agrees less closely with the true values.
constexpr double rough = 2e-4;

struct facts {
    int inputs = 1;
    double sample_bytes = sizeof(gr_complex);
    double tolerance = 2e-5;
    element input = element::f32;
};

template <class Ours, class Stock, class... Arguments>
workload twins(const std::string& name, const std::string& title, facts of, Arguments... arguments)
{
    workload work{
        name,
        title,
        [=](const target& on) {
            return chain({ Ours::make(arguments..., on.device, on.max_batch) }, of.inputs);
        },
        { { name, [=] { return chain({ Stock::make(arguments...) }, of.inputs); } } },
    };
    work.input = of.input;
    work.sample_bytes = of.sample_bytes;
    work.tolerance = of.tolerance;
    return work;
}

workload rtl_bytes()
{
    workload work{
        "interleaved_uchar_to_complex",
        "Unsigned bytes to complex",
        [](const target& on) {
            return chain({ interleaved_uchar_to_complex::make(on.device, on.max_batch) });
        },
        { { "uchar_to_float, add, multiply", [] { return chain(stock_rtl_converter()); } } },
    };
    work.input = element::i8;
    work.sample_bytes = 2;
    return work;
}

} // namespace

std::vector<gr::block_sptr> stock_rtl_converter()
{
    // Two floats in a row are a complex sample.
    return { stock::uchar_to_float::make(), stock::add_const_ff::make(-127.5F),
             stock::multiply_const_ff::make(1 / 127.5F),
             stock::stream_to_vector::make(sizeof(float), 2) };
}

std::vector<workload> elementwise_workloads()
{
    const size_t vlen = 1;
    const gr_complex k(0.6F, -0.8F);
    return {
        twins<multiply_cc, stock::multiply_cc>("multiply_cc", "Multiply, two inputs", { 2 }, vlen),
        twins<add_cc, stock::add_cc>("add_cc", "Add, two inputs", { 2 }, vlen),
        twins<sub_cc, stock::sub_cc>("sub_cc", "Subtract, two inputs", { 2 }, vlen),
        twins<multiply_const_cc, stock::multiply_const_cc>("multiply_const_cc",
                                                           "Multiply by a constant", {}, k, vlen),
        twins<add_const_cc, stock::add_const_cc>("add_const_cc", "Add a constant", {}, k),
        twins<multiply_conjugate_cc, stock::multiply_conjugate_cc>(
            "multiply_conjugate_cc", "Multiply by the conjugate", { 2 }, vlen),
        twins<conjugate_cc, stock::conjugate_cc>("conjugate_cc", "Conjugate", {}),
        twins<nlog10_ff, stock::nlog10_ff>("nlog10_ff", "Log10", { 1, sizeof(float) }, 10.0F, vlen,
                                           3.0F),
        twins<complex_to_mag, stock::complex_to_mag>("complex_to_mag", "Magnitude", {}, vlen),
        twins<complex_to_mag_squared, stock::complex_to_mag_squared>("complex_to_mag_squared",
                                                                     "Magnitude squared", {}, vlen),
        twins<complex_to_arg, stock::complex_to_arg>("complex_to_arg", "Argument",
                                                     { 1, sizeof(gr_complex), rough }, vlen),
        twins<complex_to_magphase, stock::complex_to_magphase>(
            "complex_to_magphase", "Magnitude and phase", { 1, sizeof(gr_complex), rough }, vlen),
        twins<magphase_to_complex, stock::magphase_to_complex>(
            "magphase_to_complex", "Polar to complex", { 2, sizeof(float) }, vlen),
        twins<interleaved_short_to_complex, stock::interleaved_short_to_complex>(
            "interleaved_short_to_complex", "16-bit pairs to complex", { 1, 4, 2e-5, element::i16 },
            false, false, 32768.0F),
        twins<interleaved_char_to_complex, stock::interleaved_char_to_complex>(
            "interleaved_char_to_complex", "Signed bytes to complex", { 1, 2, 2e-5, element::i8 },
            false, 128.0F),
        rtl_bytes(),
        twins<quadrature_demod_cf, gr::analog::quadrature_demod_cf>(
            "quadrature_demod_cf", "Quadrature demodulator", { 1, sizeof(gr_complex), rough },
            1.0F),
    };
}

} // namespace gr::cldsp::harness
