// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/op_block.h"
#include "ops/recurrences/scan.h"

#include <gnuradio/cldsp/frequency_modulator_fc.h>
#include <gnuradio/cldsp/vco_c.h>

namespace gr::cldsp {

namespace {

//! The RULE_PARAMETERS of kernels/recurrences/modulator.cl.
std::vector<opencl::argument> modulation(const std::string& name, double sensitivity, double rate,
                                         double amplitude, bool leading)
{
    return runner::naming_errors(name, [&] {
        const long double radians =
            static_cast<long double>(ops::finite("the sensitivity", sensitivity)) / rate;
        ops::positive("the size of sampling_rate", std::abs(rate));
        return std::vector<opencl::argument>{ ops::fine_of(radians / (2 * M_PIl)), float(amplitude),
                                              cl_uint(leading) };
    });
}

class frequency_modulator_impl : public op_block<frequency_modulator_fc, ops::scanned>
{
public:
    frequency_modulator_impl(const std::string& name, float sensitivity, const std::string& device,
                             int max_batch)
        : op_block(name, device, max_batch, ops::modulator_recurrence(), 1,
                   modulation(name, sensitivity, 1, 1, true)),
          d_sensitivity(sensitivity)
    {
    }

    float sensitivity() const override { return d_sensitivity; }

    void set_sensitivity(float sens) override
    {
        const std::vector<opencl::argument> rule = modulation(name(), sens, 1, 1, true);
        with_op([&](ops::scanned& op) {
            op.set_rule(rule);
            d_sensitivity = sens;
        });
    }

private:
    std::atomic<float> d_sensitivity;
};

} // namespace

auto frequency_modulator_fc::make(float sensitivity, const std::string& device, int max_batch)
    -> sptr
{
    return gnuradio::make_block_sptr<frequency_modulator_impl>("frequency_modulator_fc",
                                                               sensitivity, device, max_batch);
}

auto vco_c::make(double sampling_rate, double sensitivity, double amplitude,
                 const std::string& device, int max_batch) -> sptr
{
    return make_plain_block<vco_c>(make_runner<ops::scanned>(
        "vco_c", device, max_batch, ops::modulator_recurrence(), 1,
        modulation("vco_c", sensitivity, sampling_rate, amplitude, false)));
}

} // namespace gr::cldsp
