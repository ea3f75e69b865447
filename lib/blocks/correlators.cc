// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/driver.h"
#include "opencl/text.h"
#include "ops/delay_finder.h"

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
    xcorrelate_impl(std::unique_ptr<driver> made, size_t others, uint64_t stride)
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

    void after_launch(size_t outputs, const void* results) override
    {
        const auto* next = static_cast<const finding*>(results);
        for (size_t i = 0; i < outputs; ++i, next += d_others, d_offset += d_stride) {
            const pmt::pmt_t delay = column(next, &finding::delay);
            pmt::pmt_t facts = pmt::make_dict();
            facts = pmt::acons(d_phase_key, column(next, &finding::phase), facts);
            facts = pmt::acons(d_score_key, column(next, &finding::score), facts);
            facts = pmt::acons(d_delay_key, delay, facts);
            facts = pmt::acons(d_offset_key, pmt::from_uint64(d_offset), facts);
            this->message_port_pub(d_port, pmt::cons(facts, delay));
        }
    }

    pmt::pmt_t column(const finding* findings, float finding::*field) const
    {
        pmt::pmt_t vector = pmt::make_f32vector(d_others, 0);
        size_t length = 0;
        float* const values = pmt::f32vector_writable_elements(vector, length);
        for (size_t i = 0; i < length; ++i) {
            values[i] = findings[i].*field;
        }
        return vector;
    }

    const pmt::pmt_t d_port = pmt::intern("corr");
    const pmt::pmt_t d_offset_key = pmt::intern("offset");
    const pmt::pmt_t d_delay_key = pmt::intern("delay");
    const pmt::pmt_t d_score_key = pmt::intern("score");
    const pmt::pmt_t d_phase_key = pmt::intern("phase");
    const size_t d_others;
    const uint64_t d_stride;
    uint64_t d_offset = 0;
};

} // namespace

template <class Sample>
auto xcorrelate<Sample>::make(int num_inputs, int frame_length, int max_lag, int decimation,
                              const std::string& weighting, const std::string& device,
                              int max_batch) -> sptr
{
    auto made = driver::make(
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
    return make_plain_block<xcorrelate_vcc>(drive_op<ops::circular_correlation>(
        "xcorrelate_vcc", device, max_batch, fft_size, num_inputs, spectra));
}

template class xcorrelate<gr_complex>;
template class xcorrelate<float>;

} // namespace gr::cldsp
