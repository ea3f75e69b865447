// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/elementwise/elementwise_block.h"
#include "blocks/op_block.h"

#include <gnuradio/cldsp/complex_to_arg.h>
#include <gnuradio/cldsp/complex_to_float.h>
#include <gnuradio/cldsp/complex_to_imag.h>
#include <gnuradio/cldsp/complex_to_mag.h>
#include <gnuradio/cldsp/complex_to_mag_squared.h>
#include <gnuradio/cldsp/complex_to_magphase.h>
#include <gnuradio/cldsp/complex_to_real.h>
#include <gnuradio/cldsp/float_to_complex.h>
#include <gnuradio/cldsp/interleaved_char_to_complex.h>
#include <gnuradio/cldsp/interleaved_short_to_complex.h>
#include <gnuradio/cldsp/interleaved_uchar_to_complex.h>
#include <gnuradio/cldsp/magphase_to_complex.h>
#include <gnuradio/cldsp/quadrature_demod_cf.h>
#include <gnuradio/cldsp/swap_iq.h>

namespace gr::cldsp {

using ops::formula;
using ops::type_of;

namespace {

formula to_real(const char* function, formula::form_type form = formula::map)
{
    return { function, form, type_of<gr_complex>, type_of<float> };
}

//! The constant of `unpack` in kernels/elementwise/elementwise.cl.
struct packing {
    float zero;
    float scale;
    float swapped;
    float unused = 0;
};

template <class Pair>
formula unpacking(bool vector_input)
{
    return { "unpack",           formula::map,          type_of<Pair>, type_of<gr_complex>,
             type_of<cl_float4>, vector_input ? 1U : 2U };
}

float scale_for(float scale_factor)
{
    ops::positive("the size of scale_factor", std::abs(scale_factor));
    return 1 / scale_factor;
}

template <class Interface, class Pair>
class unpacker : public adjustable_block<Interface, packing>
{
public:
    unpacker(const std::string& name, bool vector_input, bool swap, float scale_factor,
             const std::string& device, int max_batch)
        : adjustable_block<Interface, packing>(
              name, unpacking<Pair>(vector_input), 1, device, max_batch,
              { 0, runner::naming_errors(name, [&] { return scale_for(scale_factor); }),
                float(swap) })
    {
    }

    void set_scale_factor(float new_value) override
    {
        this->adjust([&](packing& format) { format.scale = scale_for(new_value); });
    }
};

class short_unpacker : public unpacker<interleaved_short_to_complex, cl_short2>
{
public:
    using unpacker::unpacker;

    void set_swap(bool swap) override
    {
        adjust([&](packing& format) { format.swapped = float(swap); });
    }
};

class quadrature_demod_impl : public adjustable_block<quadrature_demod_cf, float>
{
public:
    using adjustable_block::adjustable_block;

    float gain() const override { return constant(); }
    void set_gain(float gain) override { set_constant(gain); }
};

} // namespace

auto complex_to_real::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    return make_elementwise<complex_to_real>("complex_to_real", to_real("real_part"), vlen, device,
                                             max_batch);
}

auto complex_to_imag::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    return make_elementwise<complex_to_imag>("complex_to_imag", to_real("imaginary_part"), vlen,
                                             device, max_batch);
}

auto complex_to_float::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    formula what = to_real("both_parts", formula::split);
    what.optional_ports = 1;
    return make_elementwise<complex_to_float>("complex_to_float", what, vlen, device, max_batch);
}

auto float_to_complex::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    formula what{ "from_parts", formula::join, type_of<float>, type_of<gr_complex> };
    what.optional_ports = 1;
    return make_elementwise<float_to_complex>("float_to_complex", what, vlen, device, max_batch);
}

auto swap_iq::make(int datatype, int datasize, const std::string& device, int max_batch) -> sptr
{
    const formula what = runner::naming_errors("swap_iq", [&] {
        const ops::element_type pair =
            std::array{ type_of<gr_complex>, type_of<cl_short2>,
                        type_of<cl_char2> }[ops::in_range("datatype", datatype, 1, 3) - 1];
        formula swapping{ "swap_parts", formula::map, pair, pair };
        swapping.items_per_input = swapping.items_per_output = datatype == 1 ? 1 : 2;
        const auto size = int64_t(pair.size / swapping.items_per_input);
        ops::in_range("datasize", datasize, size, size);
        return swapping;
    });
    return make_elementwise<swap_iq>("swap_iq", what, 1, device, max_batch);
}

auto complex_to_mag::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    return make_elementwise<complex_to_mag>("complex_to_mag", to_real("magnitude"), vlen, device,
                                            max_batch);
}

auto complex_to_mag_squared::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    return make_elementwise<complex_to_mag_squared>(
        "complex_to_mag_squared", to_real("magnitude_squared"), vlen, device, max_batch);
}

auto complex_to_arg::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    return make_elementwise<complex_to_arg>("complex_to_arg", to_real("angle"), vlen, device,
                                            max_batch);
}

auto complex_to_magphase::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    return make_elementwise<complex_to_magphase>(
        "complex_to_magphase", to_real("to_polar", formula::split), vlen, device, max_batch);
}

auto magphase_to_complex::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    const formula what{ "from_polar", formula::join, type_of<float>, type_of<gr_complex> };
    return make_elementwise<magphase_to_complex>("magphase_to_complex", what, vlen, device,
                                                 max_batch);
}

auto interleaved_short_to_complex::make(bool vector_input, bool swap, float scale_factor,
                                        const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<short_unpacker>("interleaved_short_to_complex", vector_input,
                                                     swap, scale_factor, device, max_batch);
}

auto interleaved_char_to_complex::make(bool vector_input, float scale_factor,
                                       const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<unpacker<interleaved_char_to_complex, cl_char2>>(
        "interleaved_char_to_complex", vector_input, false, scale_factor, device, max_batch);
}

auto interleaved_uchar_to_complex::make(const std::string& device, int max_batch) -> sptr
{
    return make_elementwise<interleaved_uchar_to_complex>(
        "interleaved_uchar_to_complex", unpacking<cl_uchar2>(false), 1, device, max_batch,
        packing{ 127.5F, 1 / 127.5F, 0 });
}

auto quadrature_demod_cf::make(float gain, const std::string& device, int max_batch, int channels)
    -> sptr
{
    const std::string name = "quadrature_demod_cf";
    return gnuradio::make_block_sptr<quadrature_demod_impl>(
        name, to_real("phase_step", formula::pair), checked_channels(name, channels), device,
        max_batch, gain);
}

} // namespace gr::cldsp
