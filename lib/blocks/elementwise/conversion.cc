// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/elementwise/elementwise_block.h"
#include "ops/numbers.h"

#include <gnuradio/cldsp/complex_to_arg.h>
#include <gnuradio/cldsp/complex_to_mag.h>
#include <gnuradio/cldsp/complex_to_mag_squared.h>
#include <gnuradio/cldsp/complex_to_magphase.h>
#include <gnuradio/cldsp/interleaved_char_to_complex.h>
#include <gnuradio/cldsp/interleaved_short_to_complex.h>
#include <gnuradio/cldsp/interleaved_uchar_to_complex.h>
#include <gnuradio/cldsp/magphase_to_complex.h>
#include <gnuradio/cldsp/quadrature_demod_cf.h>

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
              { 0, driver::naming_errors(name, [&] { return scale_for(scale_factor); }),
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

auto quadrature_demod_cf::make(float gain, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<quadrature_demod_impl>(
        "quadrature_demod_cf", to_real("phase_step", formula::pair), 1, device, max_batch, gain);
}

} // namespace gr::cldsp
