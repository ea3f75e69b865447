// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/loops/carrier_block.h"

#include <gnuradio/cldsp/pll_carriertracking_cc.h>
#include <gnuradio/cldsp/pll_freqdet_cf.h>
#include <gnuradio/cldsp/pll_refout_cc.h>

namespace gr::cldsp {

namespace {

struct pll_design : carrier_rule {
    //! In the order of the GIVES_ values of kernels/loops/pll.cl.
    enum output_type { its_carrier, its_frequency, its_input };

    output_type gives;

    ops::loop_design design() const
    {
        return { "pll",
                 opencl::defines().set("GIVES", gives),
                 ops::samples::complex,
                 gives == its_frequency ? ops::samples::real : ops::samples::complex,
                 0,
                 1,
                 rule() };
    }
};

class tracking_pll_impl : public carrier_block<pll_carriertracking_cc, pll_design>
{
public:
    using carrier_block::carrier_block;

    bool lock_detector() const override
    {
        return std::abs(state(pll_design::own)) > read(&pll_design::more)[0];
    }
    bool squelch_enable(bool enable) override
    {
        retune([&](pll_design& next) { next.more[1] = enable ? 1 : 0; });
        return enable;
    }
    float set_lock_threshold(float threshold) override
    {
        retune([&](pll_design& next) { next.more[0] = threshold; });
        return threshold;
    }
};

} // namespace

auto pll_refout_cc::make(float loop_bw, float max_freq, float min_freq, const std::string& device,
                         int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<carrier_block<pll_refout_cc, pll_design>>(
        "pll_refout_cc", device, max_batch, loop_bw,
        pll_design{ { {}, min_freq, max_freq }, pll_design::its_carrier });
}

auto pll_freqdet_cf::make(float loop_bw, float max_freq, float min_freq, const std::string& device,
                          int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<carrier_block<pll_freqdet_cf, pll_design>>(
        "pll_freqdet_cf", device, max_batch, loop_bw,
        pll_design{ { {}, min_freq, max_freq }, pll_design::its_frequency });
}

auto pll_carriertracking_cc::make(float loop_bw, float max_freq, float min_freq,
                                  const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<tracking_pll_impl>(
        "pll_carriertracking_cc", device, max_batch, loop_bw,
        pll_design{ { {}, min_freq, max_freq }, pll_design::its_input });
}

} // namespace gr::cldsp
