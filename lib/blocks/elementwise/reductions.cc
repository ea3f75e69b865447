// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/elementwise/elementwise_block.h"
#include "ops/elementwise/reduction.h"

#include <gnuradio/cldsp/argmax_fs.h>
#include <gnuradio/cldsp/integrate.h>
#include <gnuradio/cldsp/max_ff.h>

namespace gr::cldsp {

namespace {

//! The samples, the decimation and the vector length.
using integrator_settings = op_arguments<ops::integrator, ops::samples, int64_t, size_t>;

template <class T>
class integrate_impl : public settings_block<integrate<T>, ops::integrator, integrator_settings>
{
public:
    using settings_block<integrate<T>, ops::integrator, integrator_settings>::settings_block;

    void set_decimation(unsigned decimation) override
    {
        this->change([&](integrator_settings& next) { std::get<1>(next.values) = decimation; });
    }
};

} // namespace

template <class T>
auto integrate<T>::make(int decim, unsigned vlen, const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<integrate_impl<T>>(
        typed_name<T, T>("integrate"), device, max_batch,
        integrator_settings{ { ops::samples_of<T>, decim, vlen } });
}

auto max_ff::make(size_t vlen, size_t vlen_out, const std::string& device, int max_batch) -> sptr
{
    if (vlen_out == 1) {
        return make_plain_block<max_ff>(
            make_runner<ops::peak_finder>("max_ff", device, max_batch, vlen, false));
    }
    if (vlen_out != vlen) {
        throw std::invalid_argument("cldsp.max_ff: vlen_out is " + std::to_string(vlen_out) +
                                    ", but must be 1 or vlen");
    }
    const ops::formula what{ "larger", ops::formula::fold, ops::type_of<float>,
                             ops::type_of<float> };
    return make_elementwise<max_ff>("max_ff", what, vlen, device, max_batch);
}

auto argmax_fs::make(size_t vlen, const std::string& device, int max_batch) -> sptr
{
    return make_plain_block<argmax_fs>(
        make_runner<ops::peak_finder>("argmax_fs", device, max_batch, vlen, true));
}

template class integrate<gr_complex>;
template class integrate<float>;

} // namespace gr::cldsp
