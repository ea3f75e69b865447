// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/elementwise/elementwise_block.h"

#include <gnuradio/cldsp/char_to_float.h>
#include <gnuradio/cldsp/complex_to_interleaved_char.h>
#include <gnuradio/cldsp/complex_to_interleaved_short.h>
#include <gnuradio/cldsp/float_to_char.h>
#include <gnuradio/cldsp/float_to_int.h>
#include <gnuradio/cldsp/float_to_short.h>
#include <gnuradio/cldsp/float_to_uchar.h>
#include <gnuradio/cldsp/int_to_float.h>
#include <gnuradio/cldsp/short_to_float.h>
#include <gnuradio/cldsp/uchar_to_float.h>

#include <atomic>

namespace gr::cldsp {

using ops::formula;
using ops::type_of;

namespace {

constexpr ops::element_type signed_int{ "int", 4 };

formula widening_of(ops::element_type integer)
{
    return { "to_float", formula::map, integer, type_of<float> };
}

formula narrowing_to(ops::element_type integer)
{
    return { "to_integer", formula::map, type_of<float>, integer };
}

formula packing_into(ops::element_type pair, bool vector)
{
    formula what{ "to_integer", formula::map, type_of<gr_complex>, pair };
    what.items_per_output = vector ? 1 : 2;
    return what;
}

//! Multiplies by the scale, or if `Dividing` by its reciprocal.
template <class Interface, bool Dividing>
class scaling_block : public adjustable_block<Interface, float>
{
public:
    scaling_block(const std::string& name, const formula& what, size_t vlen, float scale,
                  const std::string& device, int max_batch)
        : adjustable_block<Interface, float>(name, what, vlen, device, max_batch, factor(scale)),
          d_scale(scale)
    {
    }

    float scale() const override { return d_scale; }

    void set_scale(float scale) override
    {
        this->adjust([&](float& constant) { constant = factor(d_scale = scale); });
    }

private:
    static float factor(float scale) { return Dividing ? 1 / scale : scale; }

    std::atomic<float> d_scale;
};

template <class Interface>
class packer : public adjustable_block<Interface, float>
{
public:
    using adjustable_block<Interface, float>::adjustable_block;

    void set_scale_factor(float new_value) override { this->set_constant(new_value); }
};

//! Its constant is the scale and the bias.
class biased_block : public adjustable_block<float_to_uchar, cl_float2>
{
public:
    using adjustable_block::adjustable_block;

    float scale() const override { return constant().s[0]; }
    float bias() const override { return constant().s[1]; }

    void set_scale(float scale) override
    {
        adjust([&](cl_float2& line) { line.s[0] = scale; });
    }

    void set_bias(float bias) override
    {
        adjust([&](cl_float2& line) { line.s[1] = bias; });
    }
};

} // namespace

auto char_to_float::make(size_t vlen, float scale, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<scaling_block<char_to_float, true>>(
        "char_to_float", widening_of(type_of<int8_t>), vlen, scale, device, max_batch);
}

auto float_to_char::make(size_t vlen, float scale, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<scaling_block<float_to_char, false>>(
        "float_to_char", narrowing_to(type_of<int8_t>), vlen, scale, device, max_batch);
}

auto short_to_float::make(size_t vlen, float scale, const std::string& device, int max_batch)
    -> sptr
{
    return gnuradio::make_block_sptr<scaling_block<short_to_float, true>>(
        "short_to_float", widening_of(type_of<int16_t>), vlen, scale, device, max_batch);
}

auto float_to_short::make(size_t vlen, float scale, const std::string& device, int max_batch)
    -> sptr
{
    return gnuradio::make_block_sptr<scaling_block<float_to_short, false>>(
        "float_to_short", narrowing_to(type_of<int16_t>), vlen, scale, device, max_batch);
}

auto int_to_float::make(size_t vlen, float scale, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<scaling_block<int_to_float, true>>(
        "int_to_float", widening_of(signed_int), vlen, scale, device, max_batch);
}

auto float_to_int::make(size_t vlen, float scale, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<scaling_block<float_to_int, false>>(
        "float_to_int", narrowing_to(signed_int), vlen, scale, device, max_batch);
}

auto complex_to_interleaved_char::make(bool vector, float scale_factor, const std::string& device,
                                       int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<packer<complex_to_interleaved_char>>(
        "complex_to_interleaved_char", packing_into(type_of<cl_char2>, vector), 1, device,
        max_batch, scale_factor);
}

auto complex_to_interleaved_short::make(bool vector, float scale_factor, const std::string& device,
                                        int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<packer<complex_to_interleaved_short>>(
        "complex_to_interleaved_short", packing_into(type_of<cl_short2>, vector), 1, device,
        max_batch, scale_factor);
}

auto uchar_to_float::make(const std::string& device, int max_batch) -> sptr
{
    return make_elementwise<uchar_to_float>("uchar_to_float", widening_of(type_of<uint8_t>), 1,
                                            device, max_batch, 1.0F);
}

auto float_to_uchar::make(size_t vlen, float scale, float bias, const std::string& device,
                          int max_batch) -> sptr
{
    const formula what{ "to_biased_integer", formula::map, type_of<float>, type_of<uint8_t>,
                        type_of<cl_float2> };
    return gnuradio::make_block_sptr<biased_block>("float_to_uchar", what, vlen, device, max_batch,
                                                   cl_float2{ { scale, bias } });
}

} // namespace gr::cldsp
