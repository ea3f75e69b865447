// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/settings_block.h"
#include "ops/recurrences/general_iir.h"

#include <gnuradio/cldsp/iir_filter.h>
#include <gnuradio/cldsp/rms.h>
#include <gnuradio/cldsp/single_pole_iir_filter.h>

namespace gr::cldsp {

namespace {

ops::iir_design smoothing(const std::string& name, double alpha)
{
    return runner::naming_errors(name, [&] { return ops::iir_design::one_pole(alpha); });
}

template <class T>
class single_pole_impl : public op_block<single_pole_iir_filter<T>, ops::linear>
{
public:
    using op_block<single_pole_iir_filter<T>, ops::linear>::op_block;

    void set_taps(double alpha) override
    {
        this->with_op([&](ops::linear& op) { op.set_alpha(alpha); });
    }
};

template <class T>
class rms_impl : public op_block<rms<T>, ops::linear>
{
public:
    using op_block<rms<T>, ops::linear>::op_block;

    void set_alpha(double alpha) override
    {
        // Stock's starts from rest too.
        this->with_op([&](ops::linear& op) { op.set_alpha(alpha, true); });
    }
};

struct iir_settings {
    ops::samples kind;
    ops::iir_design design;
    size_t channels;

    std::unique_ptr<ops::op> make_op(const opencl::queue& queue) const
    {
        return ops::general_iir::make(queue, kind, design, channels);
    }
};

template <class Sample, class Tap>
class iir_filter_impl : public settings_block<iir_filter<Sample, Tap>, ops::op, iir_settings>
{
public:
    iir_filter_impl(const std::string& name, const std::vector<Tap>& forward,
                    const std::vector<Tap>& feedback, bool oldstyle, size_t channels,
                    const std::string& device, int max_batch)
        : settings_block<iir_filter<Sample, Tap>, ops::op, iir_settings>(
              name, device, max_batch,
              { ops::samples_of<Sample>, design(forward, feedback, oldstyle), channels }),
          d_oldstyle(oldstyle)
    {
    }

    void set_taps(const std::vector<Tap>& fftaps, const std::vector<Tap>& fbtaps) override
    {
        this->change([&](iir_settings& next) { next.design = design(fftaps, fbtaps, d_oldstyle); });
    }

private:
    static ops::iir_design design(const std::vector<Tap>& forward, const std::vector<Tap>& feedback,
                                  bool oldstyle)
    {
        ops::iir_design wanted{ { forward.begin(), forward.end() }, {} };
        for (size_t i = 1; i < feedback.size(); ++i) {
            wanted.feedback.push_back(oldstyle ? feedback[i] : -feedback[i]);
        }
        while (!wanted.feedback.empty() && wanted.feedback.back() == 0) {
            wanted.feedback.pop_back();
        }
        return wanted;
    }

    const bool d_oldstyle;
};

} // namespace

template <class T>
auto single_pole_iir_filter<T>::make(double alpha, unsigned vlen, const std::string& device,
                                     int max_batch) -> sptr
{
    const std::string name = typed_name<T, T>("single_pole_iir_filter");
    runner::naming_errors(name, [&] { ops::in_range("vlen", vlen, 1, ops::max_vlen); });
    return gnuradio::make_block_sptr<single_pole_impl<T>>(name, device, max_batch,
                                                          ops::linear::filter, ops::samples_of<T>,
                                                          smoothing(name, alpha), vlen);
}

template <class T>
auto rms<T>::make(double alpha, const std::string& device, int max_batch) -> sptr
{
    const std::string name = typed_name<T, float>("rms");
    return gnuradio::make_block_sptr<rms_impl<T>>(name, device, max_batch, ops::linear::rms,
                                                  ops::samples_of<T>, smoothing(name, alpha), 1);
}

template <class Sample, class Tap>
auto iir_filter<Sample, Tap>::make(const std::vector<Tap>& fftaps, const std::vector<Tap>& fbtaps,
                                   bool oldstyle, const std::string& device, int max_batch,
                                   int channels) -> sptr
{
    const std::string name =
        typed_name<Sample, Sample>("iir_filter") + (std::is_same_v<Tap, double> ? 'd' : 'f');
    return gnuradio::make_block_sptr<iir_filter_impl<Sample, Tap>>(
        name, fftaps, fbtaps, oldstyle, checked_channels(name, channels), device, max_batch);
}

template class single_pole_iir_filter<gr_complex>;
template class single_pole_iir_filter<float>;
template class rms<gr_complex>;
template class rms<float>;
template class iir_filter<float, double>;
template class iir_filter<gr_complex, float>;

} // namespace gr::cldsp
