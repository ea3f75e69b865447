// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/elementwise/elementwise_block.h"

#include <gnuradio/cldsp/abs_ff.h>
#include <gnuradio/cldsp/add.h>
#include <gnuradio/cldsp/add_const.h>
#include <gnuradio/cldsp/binary_slicer_fb.h>
#include <gnuradio/cldsp/conjugate_cc.h>
#include <gnuradio/cldsp/divide.h>
#include <gnuradio/cldsp/multiply.h>
#include <gnuradio/cldsp/multiply_conjugate_cc.h>
#include <gnuradio/cldsp/multiply_const.h>
#include <gnuradio/cldsp/nlog10_ff.h>
#include <gnuradio/cldsp/sub.h>

namespace gr::cldsp {

using ops::formula;
using ops::type_of;

namespace {

template <class T>
constexpr const char* product = std::is_same_v<T, gr_complex> ? "complex_multiply" : "multiply";

template <class T>
formula over_inputs(const char* function)
{
    return { function, formula::fold, type_of<T>, type_of<T> };
}

template <class T>
formula with_constant(const char* function)
{
    return { function, formula::map, type_of<T>, type_of<T>, type_of<T> };
}

template <class Interface, class T>
class with_k : public adjustable_block<Interface, T>
{
public:
    using adjustable_block<Interface, T>::adjustable_block;

    T k() const override { return this->constant(); }
    void set_k(T k) override { this->set_constant(k); }
};

} // namespace

template <class T>
auto multiply<T>::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    return make_elementwise<multiply>(typed_name<T, T>("multiply"), over_inputs<T>(product<T>),
                                      vlen, device, max_batch);
}

template <class T>
auto add<T>::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    return make_elementwise<add>(typed_name<T, T>("add"), over_inputs<T>("add"), vlen, device,
                                 max_batch);
}

template <class T>
auto sub<T>::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    return make_elementwise<sub>(typed_name<T, T>("sub"), over_inputs<T>("subtract"), vlen, device,
                                 max_batch);
}

template <class T>
auto divide<T>::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    formula what = over_inputs<T>(std::is_same_v<T, gr_complex> ? "complex_divide" : "divide");
    what.least_inputs = 2;
    return make_elementwise<divide>(typed_name<T, T>("divide"), what, vlen, device, max_batch);
}

template <class T>
auto multiply_const<T>::make(T k, size_t vlen, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<with_k<multiply_const, T>>(typed_name<T, T>("multiply_const"),
                                                                with_constant<T>(product<T>), vlen,
                                                                device, max_batch, k);
}

template <class T>
auto add_const<T>::make(T k, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<with_k<add_const, T>>(
        typed_name<T, T>("add_const"), with_constant<T>("add"), 1, device, max_batch, k);
}

auto multiply_conjugate_cc::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    const formula what{ "multiply_conjugate", formula::join, type_of<gr_complex>,
                        type_of<gr_complex> };
    return make_elementwise<multiply_conjugate_cc>("multiply_conjugate_cc", what, vlen, device,
                                                   max_batch);
}

auto conjugate_cc::make(const std::string& device, int max_batch) -> sptr
{
    const formula what{ "conjugate", formula::map, type_of<gr_complex>, type_of<gr_complex> };
    return make_elementwise<conjugate_cc>("conjugate_cc", what, 1, device, max_batch);
}

auto abs_ff::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    return make_elementwise<abs_ff>("abs_ff", with_constant<float>("absolute"), vlen, device,
                                    max_batch);
}

auto binary_slicer_fb::make(const std::string& device, int max_batch) -> sptr
{
    const formula what{ "slice", formula::map, type_of<float>, type_of<uint8_t> };
    return make_elementwise<binary_slicer_fb>("binary_slicer_fb", what, 1, device, max_batch);
}

auto nlog10_ff::make(float n, size_t vlen, float k, const std::string& device, int max_batch)
    -> sptr
{
    const formula what{ "scaled_log10", formula::map, type_of<float>, type_of<float>,
                        type_of<cl_float2> };
    return make_elementwise<nlog10_ff>("nlog10_ff", what, vlen, device, max_batch,
                                       cl_float2{ { n, k } });
}

template class multiply<gr_complex>;
template class multiply<float>;
template class multiply<int32_t>;
template class add<gr_complex>;
template class add<float>;
template class add<int32_t>;
template class sub<gr_complex>;
template class sub<float>;
template class sub<int32_t>;
template class divide<gr_complex>;
template class divide<float>;
template class multiply_const<gr_complex>;
template class multiply_const<float>;
template class multiply_const<int32_t>;
template class add_const<gr_complex>;
template class add_const<float>;
template class add_const<int32_t>;

} // namespace gr::cldsp
