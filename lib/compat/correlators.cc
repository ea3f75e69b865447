// SPDX-License-Identifier: GPL-3.0-or-later
#include "compat/adapters.h"
#include "compat/correlation_magnitude.h"
#include "compat/lag_search.h"
#include "runtime/runner.h"

#include <gnuradio/io_signature.h>

#include <algorithm>

namespace gr::cldsp::compat {

namespace {

//! A launch of a block that may skip takes at least so many items, however slow the device.
constexpr size_t least_kept = 16384;

//! A device is behind once so many launches in a row have left work waiting. Less is a burst.
constexpr size_t patience = 8;

class lag_correlator_impl : public lag_correlator
{
public:
    lag_correlator_impl(std::unique_ptr<runner> made, size_t others, size_t frame,
                        size_t decimation, std::optional<double> backlog_seconds)
        : lag_correlator(std::move(made)),
          d_others(others),
          d_frame(frame),
          d_decimation(decimation),
          d_backlog_seconds(backlog_seconds)
    {
        set_output_signature(gr::io_signature::make(0, 0, 0));
        message_port_register_out(d_port);
    }

    bool start() override
    {
        d_lagging_launches = 0;
        return block::start();
    }

private:
    size_t frames_done_in(double seconds) const
    {
        const block_stats past = stats();
        const double busy = past.kernel_seconds + past.transfer_seconds;
        const double rate = busy > 0 ? past.mean_batch * double(past.calls) / busy : 0;
        return std::max(ops::divide_up(std::max(size_t(rate * seconds), least_kept), d_frame),
                        d_decimation);
    }

    size_t before_launch(launch& next) override
    {
        if (!d_backlog_seconds) {
            return next.inputs;
        }
        const size_t kept = frames_done_in(*d_backlog_seconds);
        size_t waiting = next.input(0).backlog / d_frame;
        for (size_t port = 1; port <= d_others; ++port) {
            waiting = std::min(waiting, next.input(port).backlog / d_frame);
        }
        // What is left after a skip is launched, however much has come meanwhile.
        if (!std::exchange(d_has_skipped, false)) {
            d_lagging_launches = waiting > kept ? d_lagging_launches + 1 : 0;
            d_has_skipped = d_lagging_launches > patience;
        }
        for (size_t port = 0; port <= d_others && d_has_skipped; ++port) {
            next.discard(port, (waiting - kept) * d_frame);
        }
        return d_has_skipped ? 0 : std::min(next.inputs, kept * d_frame);
    }

    void take_results(size_t outputs, const void* results) override
    {
        const auto* next = static_cast<const lag_search::finding*>(results);
        std::vector<float> scores(d_others);
        std::vector<int32_t> lags(d_others);
        for (size_t frame = 0; frame < outputs; ++frame) {
            for (size_t i = 0; i < d_others; ++i, ++next) {
                scores[i] = next->score;
                lags[i] = next->lag;
            }
            pmt::pmt_t facts = pmt::make_dict();
            facts = pmt::dict_add(facts, d_scores_key, pmt::init_f32vector(d_others, scores));
            facts = pmt::dict_add(facts, d_lags_key, pmt::init_s32vector(d_others, lags));
            message_port_pub(d_port, pmt::cons(facts, pmt::PMT_NIL));
        }
    }

    const pmt::pmt_t d_port = pmt::intern("corr");
    const pmt::pmt_t d_scores_key = pmt::intern("corrvect");
    const pmt::pmt_t d_lags_key = pmt::intern("corrective_lags");
    const size_t d_others;
    const size_t d_frame;
    const size_t d_decimation;
    const std::optional<double> d_backlog_seconds;
    size_t d_lagging_launches = 0;
    bool d_has_skipped = false;
};

} // namespace

auto lag_correlator::make(bool real, int inputs, int frame_length, int first_lag, int last_lag,
                          int decimation, std::optional<double> backlog_seconds,
                          const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<lag_correlator_impl>(
        make_runner<lag_search>("clXCorrelate", device, max_batch,
                                real ? ops::samples::real : ops::samples::complex, inputs,
                                frame_length, first_lag, last_lag, decimation),
        inputs - 1, frame_length, decimation, backlog_seconds);
}

auto vector_correlator::make(int size, int inputs, bool from_spectra, const std::string& device,
                             int max_batch) -> sptr
{
    return make_plain_block<vector_correlator>(make_runner<correlation_magnitude>(
        "clxcorrelate_fft_vcf", device, max_batch, size, inputs, from_spectra));
}

} // namespace gr::cldsp::compat
