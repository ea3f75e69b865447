// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/text.h"
#include "ops/correlators/delay_finder.h"
#include "runtime/runner.h"

#include <gnuradio/cldsp/xcorrelate.h>
#include <gnuradio/cldsp/xcorrelate_vcc.h>
#include <gnuradio/io_signature.h>

namespace gr::cldsp {

namespace {

bool whitens(const std::string& weighting)
{
    const std::string name = opencl::normalised(weighting);
    if (name != "none" && name != "phat") {
        throw std::invalid_argument("weighting is \"" + weighting +
                                    R"(", but must be "none" or "phat")");
    }
    return name == "phat";
}

template <class Sample>
class xcorrelate_impl : public xcorrelate<Sample>
{
public:
    xcorrelate_impl(std::unique_ptr<runner> made, size_t others, uint64_t stride)
        : xcorrelate<Sample>(std::move(made)), d_others(others), d_stride(stride)
    {
        this->set_output_signature(gr::io_signature::make(0, 0, 0));
        this->message_port_register_out(d_port);
    }

    bool start() override
    {
        d_offset = 0;
        return block::start();
    }

private:
    using finding = ops::delay_finder::finding;

    //! A PDU and the places of its values.
    struct report {
        pmt::pmt_t pdu;
        float* delay;
        float* score;
        float* phase;
    };

    // Making and freeing a PDU takes a microsecond, in which a GPU could take in 50 kB.
    void expect_results(size_t outputs) override
    {
        d_reports.clear();
        for (size_t i = 0; i < outputs; ++i, d_offset += d_stride) {
            report& blank = d_reports.emplace_back();
            pmt::pmt_t facts = pmt::make_dict();
            blank.phase = add_column(facts, d_phase_key);
            blank.score = add_column(facts, d_score_key);
            blank.delay = add_column(facts, d_delay_key);
            blank.pdu = pmt::cons(pmt::acons(d_offset_key, pmt::from_uint64(d_offset), facts),
                                  pmt::cdar(facts));
        }
    }

    void take_results(size_t /*outputs*/, const void* results) override
    {
        const auto* next = static_cast<const finding*>(results);
        for (const report& each : d_reports) {
            for (size_t i = 0; i < d_others; ++i, ++next) {
                each.delay[i] = next->delay;
                each.score[i] = next->score;
                each.phase[i] = next->phase;
            }
            this->message_port_pub(d_port, each.pdu);
        }
    }

    float* add_column(pmt::pmt_t& facts, const pmt::pmt_t& key) const
    {
        const pmt::pmt_t column = pmt::make_f32vector(d_others, 0);
        facts = pmt::acons(key, column, facts);
        size_t length = 0;
        return pmt::f32vector_writable_elements(column, length);
    }

    const pmt::pmt_t d_port = pmt::intern("corr");
    const pmt::pmt_t d_offset_key = pmt::intern("offset");
    const pmt::pmt_t d_delay_key = pmt::intern("delay");
    const pmt::pmt_t d_score_key = pmt::intern("score");
    const pmt::pmt_t d_phase_key = pmt::intern("phase");
    const size_t d_others;
    const uint64_t d_stride;
    uint64_t d_offset = 0;
    std::vector<report> d_reports; //!< Of the latest launch
};

} // namespace

template <class Sample>
auto xcorrelate<Sample>::make(int num_inputs, int frame_length, int max_lag, int decimation,
                              const std::string& weighting, const std::string& device,
                              int max_batch) -> sptr
{
    auto made = runner::make(
        typed_name<Sample>("xcorrelate"), device, max_batch, [&](const opencl::queue& queue) {
            return std::make_unique<ops::delay_finder>(queue, ops::samples_of<Sample>, num_inputs,
                                                       frame_length, max_lag, decimation,
                                                       whitens(weighting));
        });
    return gnuradio::make_block_sptr<xcorrelate_impl<Sample>>(std::move(made), num_inputs - 1,
                                                              uint64_t(frame_length) * decimation);
}

auto xcorrelate_vcc::make(int fft_size, int num_inputs, bool spectra, const std::string& device,
                          int max_batch) -> sptr
{
    return make_plain_block<xcorrelate_vcc>(make_runner<ops::circular_correlation>(
        "xcorrelate_vcc", device, max_batch, fft_size, num_inputs, spectra));
}

template class xcorrelate<gr_complex>;
template class xcorrelate<float>;

} // namespace gr::cldsp
