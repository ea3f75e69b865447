// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/settings_block.h"
#include "ops/correlators/preamble_finder.h"

#include <gnuradio/cldsp/corr_est_cc.h>

namespace gr::cldsp {

namespace {

struct corr_est_settings {
    std::vector<gr_complex> taps;
    float sps;
    unsigned wanted_delay;
    float share;

    unsigned mark_delay() const { return std::min(wanted_delay, unsigned(taps.size()) - 1); }

    float threshold() const
    {
        float energy = 0;
        for (const gr_complex tap : taps) {
            energy += std::norm(tap);
        }
        return float(ops::between("the threshold", share, 0, 1e30)) * energy * energy;
    }

    std::unique_ptr<ops::op> make_op(const opencl::queue& queue) const
    {
        return std::make_unique<ops::preamble_finder>(
            queue, taps, threshold(), size_t(std::lround(ops::between("sps", sps, 0.5, 1e9))));
    }
};

class corr_est_impl : public settings_block<corr_est_cc, ops::preamble_finder, corr_est_settings>
{
public:
    corr_est_impl(const corr_est_settings& first, const std::string& device, int max_batch)
        : settings_block("corr_est_cc", device, max_batch, first), d_mark_delay(first.mark_delay())
    {
        declare_sample_delay(unsigned(first.taps.size()));
    }

    std::vector<gr_complex> symbols() const override { return read(&corr_est_settings::taps); }
    unsigned mark_delay() const override { return d_mark_delay; }
    float threshold() const override { return read(&corr_est_settings::threshold); }

    void set_symbols(const std::vector<gr_complex>& symbols) override
    {
        change([&](corr_est_settings& next) { next.taps = symbols; });
        d_mark_delay = read(&corr_est_settings::mark_delay);
        declare_sample_delay(unsigned(symbols.size()));
    }
    void set_mark_delay(unsigned mark_delay) override
    {
        change([&](corr_est_settings& next) { next.wanted_delay = mark_delay; },
               [&](ops::op& /*op*/, const corr_est_settings& next) {
                   d_mark_delay = next.mark_delay();
               });
    }
    void set_threshold(float threshold) override
    {
        change([&](corr_est_settings& next) { next.share = threshold; },
               [](ops::preamble_finder& op, const corr_est_settings& next) {
                   op.set_threshold(next.threshold());
               });
    }

private:
    void after_launch(launch& last) override
    {
        ops::preamble_finder& op = op_in_launch();
        for (const ops::preamble_finder::peak& each : op.take_peaks()) {
            const auto put = [&](size_t port, size_t delay, const char* key, double value) {
                add_tag(last, port, last.first_output + each.output + delay, pmt::intern(key),
                        pmt::from_double(value), alias_pmt());
            };
            put(0, 0, "corr_start", each.power);
            for (size_t port = 0; port < op.shape().outputs.front().count; ++port) {
                const size_t delay = port == 0 ? d_mark_delay.load() : 0;
                put(port, delay, "phase_est", each.phase);
                put(port, delay, "time_est", each.centre);
                put(port, delay, "corr_est", each.power);
                put(port, delay, "amp_est", 1 / each.largest);
            }
        }
    }

    std::atomic<unsigned> d_mark_delay; //!< For after_launch(), which must not read the settings
};

} // namespace

auto corr_est_cc::make(const std::vector<gr_complex>& symbols, float sps, unsigned mark_delay,
                       float threshold, digital::tm_type threshold_method,
                       const std::string& device, int max_batch) -> sptr
{
    if (threshold_method != digital::THRESHOLD_ABSOLUTE) {
        throw std::invalid_argument("cldsp.corr_est_cc: there is no dynamic threshold, since "
                                    "stock's is a mean over each of the scheduler's calls");
    }
    corr_est_settings first{ { symbols.rbegin(), symbols.rend() }, sps, mark_delay, threshold };
    for (gr_complex& tap : first.taps) {
        tap = std::conj(tap);
    }
    return gnuradio::make_block_sptr<corr_est_impl>(first, device, max_batch);
}

} // namespace gr::cldsp
