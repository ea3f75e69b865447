// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/correlators/code_search.h"

#include "runtime/runner.h"

#include <gnuradio/cldsp/code_search.h>
#include <gnuradio/io_signature.h>

#include <algorithm>

namespace gr::cldsp {

namespace {

class code_search_impl : public code_search
{
    using row = ops::code_search::row;

public:
    code_search_impl(std::unique_ptr<runner> made, size_t codes, std::vector<double> dopplers)
        : code_search(std::move(made)),
          d_codes(codes),
          d_dopplers(std::move(dopplers)),
          d_shape(get_runner().shape())
    {
        set_output_signature(gr::io_signature::make(0, 0, 0));
        message_port_register_out(d_port);
    }

    bool start() override
    {
        const bool started = block::start();
        d_offset = get_runner().resumed() ? d_offset : 0;
        return started;
    }

private:
    void take_results(size_t outputs, const void* results) override
    {
        const auto* rows = static_cast<const row*>(results);
        for (size_t i = 0; i < outputs; ++i, d_offset += d_shape.decimation) {
            std::vector<float> delays;
            std::vector<float> dopplers;
            std::vector<float> ratios;
            for (size_t code = 0; code < d_codes; ++code, rows += d_dopplers.size()) {
                const row* best = rows;
                double sum = 0;
                for (const row* each = rows; each < rows + d_dopplers.size(); ++each) {
                    best = each->peak > best->peak ? each : best;
                    sum += each->sum;
                }
                delays.push_back(best->lag);
                dopplers.push_back(float(d_dopplers[best - rows]));
                const auto cells = double(d_dopplers.size() * d_shape.frame);
                ratios.push_back(sum == 0 ? 0 : float(best->peak * cells / sum));
            }
            pmt::pmt_t facts =
                pmt::dict_add(pmt::make_dict(), pmt::mp("offset"), pmt::from_uint64(d_offset));
            for (const auto& [key, values] :
                 { std::pair("delay", &delays), { "doppler", &dopplers }, { "ratio", &ratios } }) {
                facts = pmt::dict_add(facts, pmt::mp(key), pmt::init_f32vector(d_codes, *values));
            }
            message_port_pub(d_port, pmt::cons(facts, pmt::init_f32vector(d_codes, ratios)));
        }
    }

    const pmt::pmt_t d_port = pmt::intern("found");
    const size_t d_codes;
    const std::vector<double> d_dopplers;
    const ops::stream_shape d_shape;
    uint64_t d_offset = 0;
};

} // namespace

auto code_search::make(const std::vector<std::vector<gr_complex>>& codes, double samp_rate,
                       const std::vector<double>& dopplers, int noncoherent, int decimation,
                       const std::string& device, int max_batch) -> sptr
{
    return gnuradio::make_block_sptr<code_search_impl>(
        make_runner<ops::code_search>("code_search", device, max_batch, codes, samp_rate, dopplers,
                                      noncoherent, decimation),
        codes.size(), dopplers);
}

} // namespace gr::cldsp
