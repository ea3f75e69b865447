// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/filters/filter_block.h"
#include "ops/numbers.h"

#include <gnuradio/cldsp/fft_filter.h>
#include <gnuradio/cldsp/fir_filter.h>
#include <gnuradio/cldsp/interp_fir_filter.h>
#include <gnuradio/cldsp/rational_resampler.h>
#include <gnuradio/filter/firdes.h>

#include <atomic>
#include <numeric>

namespace gr::cldsp {

namespace {

template <class Sample, class Tap>
class fft_filter_impl : public decimating_block<fft_filter<Sample, Tap>, Tap>
{
public:
    using decimating_block<fft_filter<Sample, Tap>, Tap>::decimating_block;

    int nthreads() const override { return d_nthreads; }
    void set_nthreads(int n) override { d_nthreads = n; }

private:
    std::atomic<int> d_nthreads{ 1 };
};

template <class Interface, class Tap>
class interpolating_block : public filter_block<Interface, Tap>
{
public:
    using base = filter_block<Interface, Tap>;
    using base::base;

    unsigned decimation() const override
    {
        return unsigned(this->read(&ops::fir_design::decimation));
    }

    //! Padded with zeros to fill every phase, as GNU Radio reports them.
    std::vector<Tap> taps() const override
    {
        std::vector<Tap> values = base::taps();
        const size_t phases = this->interpolation();
        values.resize(ops::divide_up(values.size(), phases) * phases);
        return values;
    }
};

template <class Sample, class Tap>
class interp_fir_filter_impl : public interpolating_block<interp_fir_filter<Sample, Tap>, Tap>
{
public:
    using interpolating_block<interp_fir_filter<Sample, Tap>, Tap>::interpolating_block;

    void set_interpolation(unsigned interpolation) override
    {
        this->change([&](ops::fir_design& design) { design.interpolation = interpolation; });
    }
};

template <class Sample, class Tap>
class rational_resampler_impl : public interpolating_block<rational_resampler<Sample, Tap>, Tap>
{
public:
    using interpolating_block<rational_resampler<Sample, Tap>, Tap>::interpolating_block;

    unsigned interpolation() const override
    {
        return unsigned(this->read(&ops::fir_design::interpolation));
    }
};

//! A Kaiser low-pass that passes `bandwidth` of the lower of the two rates and stops at half of it.
std::vector<float> resampling_taps(double up, double down, double bandwidth)
{
    if (!(bandwidth < 0.5)) {
        throw std::invalid_argument("fractional_bw must be below 0.5");
    }
    const double kaiser_beta = 7;
    const double lower_rate = std::min(1.0, up / down); // The input rate is 1.
    const double width = lower_rate * (0.5 - (bandwidth > 0 ? bandwidth : 0.4));
    // The length that firdes is about to choose, for a filter of some 72 dB.
    const double length =
        gr::fft::window::max_attenuation(gr::fft::window::WIN_KAISER, kaiser_beta) * up /
        (22 * width);
    ops::in_range("the number of taps for this ratio", int64_t(std::min(length, 1e18)), 1,
                  int64_t(std::min(up * ops::max_taps, double(ops::max_polyphase_taps))));
    return gr::filter::firdes::low_pass(up, up, lower_rate / 2 - width / 2, width,
                                        gr::fft::window::WIN_KAISER, kaiser_beta);
}

} // namespace

template <class Sample, class Tap>
auto fir_filter<Sample, Tap>::make(int decimation, const std::vector<Tap>& taps,
                                   const std::string& device, int max_batch, int channels) -> sptr
{
    ops::fir_design design = design_of<Sample>(decimation, taps, channels);
    design.needs_taps = false;
    return gnuradio::make_block_sptr<decimating_block<fir_filter, Tap>>(
        typed_name<Sample, filtered<Sample, Tap>, Tap>("fir_filter"), design, device, max_batch);
}

template <class Sample, class Tap>
auto fft_filter<Sample, Tap>::make(int decimation, const std::vector<Tap>& taps, int nthreads,
                                   const std::string& device, int max_batch, int channels) -> sptr
{
    ops::fir_design design = design_of<Sample>(decimation, taps, channels);
    design.keeps_history = true;
    sptr made = gnuradio::make_block_sptr<fft_filter_impl<Sample, Tap>>(
        typed_name<Sample, Sample, Tap>("fft_filter"), design, device, max_batch);
    made->set_nthreads(nthreads);
    return made;
}

template <class Sample, class Tap>
auto interp_fir_filter<Sample, Tap>::make(unsigned interpolation, const std::vector<Tap>& taps,
                                          const std::string& device, int max_batch) -> sptr
{
    ops::fir_design design = design_of<Sample>(1, taps);
    design.interpolation = interpolation;
    return gnuradio::make_block_sptr<interp_fir_filter_impl<Sample, Tap>>(
        typed_name<Sample, Sample, Tap>("interp_fir_filter"), design, device, max_batch);
}

template <class Sample, class Tap>
auto rational_resampler<Sample, Tap>::make(unsigned interpolation, unsigned decimation,
                                           const std::vector<Tap>& taps, float fractional_bw,
                                           const std::string& device, int max_batch, int channels)
    -> sptr
{
    const std::string name = typed_name<Sample, filtered<Sample, Tap>, Tap>("rational_resampler");
    ops::fir_design design = design_of<Sample>(decimation, taps, channels);
    design.interpolation = interpolation;
    design.resampler = true;
    if (taps.empty() && interpolation > 0 && decimation > 0) {
        const unsigned common = std::gcd(interpolation, decimation);
        design.interpolation /= common;
        design.decimation /= common;
        const std::vector<float> designed = runner::naming_errors(name, [&] {
            return resampling_taps(double(design.interpolation), double(design.decimation),
                                   fractional_bw);
        });
        design.taps.assign(designed.begin(), designed.end());
    }
    return gnuradio::make_block_sptr<rational_resampler_impl<Sample, Tap>>(name, design, device,
                                                                           max_batch);
}

template class fir_filter<float, gr_complex>;
template class fir_filter<gr_complex, float>;
template class fir_filter<gr_complex, gr_complex>;
template class fir_filter<float, float>;
template class fft_filter<gr_complex, float>;
template class fft_filter<gr_complex, gr_complex>;
template class fft_filter<float, float>;
template class interp_fir_filter<gr_complex, float>;
template class interp_fir_filter<gr_complex, gr_complex>;
template class interp_fir_filter<float, float>;
template class rational_resampler<gr_complex>;
template class rational_resampler<float>;
template class rational_resampler<gr_complex, gr_complex>;
template class rational_resampler<float, gr_complex>;

} // namespace gr::cldsp
