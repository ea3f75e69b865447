// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/loops/carrier_block.h"

#include <gnuradio/cldsp/fll_band_edge_cc.h>
#include <gnuradio/digital/fll_band_edge_cc.h>

#include <boost/math/special_functions/sinc.hpp>
#include <spdlog/fmt/fmt.h>

namespace gr::cldsp {

namespace {

//! Twice as many outputs are kept in local memory.
constexpr int longest_edge_filter = 1024;
constexpr size_t edge_run = 8;

//! The filter of the upper edge: half a cosine in frequency, moved up to that edge. It is divided
//! by the sum of its baseband taps, or of their squares.
std::vector<gr_complex> edge_taps(float sps, float rolloff, int size, bool by_squares)
{
    const double middle = std::rint(float(size) / sps);
    std::vector<gr_complex> taps;
    double sum = 0;
    for (int i = size - 1; i >= 0; --i) {
        const double time = rolloff * (2.0 * i / sps - middle);
        const double tap =
            boost::math::sinc_pi(M_PI * (time - 0.5)) + boost::math::sinc_pi(M_PI * (time + 0.5));
        const int centre = (size - 1) / 2;
        taps.emplace_back(tap * std::polar(1.0, M_PI * (1 + rolloff) * (i - centre) / sps));
        sum += by_squares ? tap * tap : tap;
    }
    for (gr_complex& each : taps) {
        each /= float(sum);
    }
    return taps;
}

//! GNU Radio changed its filters' scale within 3.10. The frequency that its loop has after a few
//! samples tells which it has.
bool stock_scales_by_squares()
{
    static const bool found = [] {
        constexpr float sps = 4;
        constexpr float rolloff = 0.35F;
        constexpr int size = 5;
        const auto stock = make_stock<digital::fll_band_edge_cc>(sps, rolloff, size, 0.05F);
        const std::vector<gr_complex> in{ 1, { 0, 1 }, 0, 0, 0, 0, 0, 0 };
        std::vector<gr_complex> out(2);
        gr_vector_const_void_star inputs{ in.data() };
        gr_vector_void_star outputs{ out.data() };
        if (stock->work(2, inputs, outputs) == 0) { // Its first call only declares its history.
            stock->work(2, inputs, outputs);
        }
        loop_gains gains{ 0.05F };
        gains.derive_gains();
        for (const bool by_squares : { false, true }) {
            const std::vector<gr_complex> taps = edge_taps(sps, rolloff, size, by_squares);
            const float error = std::norm(taps[0] * in[1] + taps[1]) -
                                std::norm(std::conj(taps[0]) * in[1] + std::conj(taps[1]));
            if (std::abs(stock->get_frequency() / (gains.beta * error) - 1) < 1e-3) {
                return by_squares;
            }
        }
        throw std::invalid_argument("this GNU Radio's loop has a form that the twin does not know");
    }();
    return found;
}

struct band_edge_design : carrier_rule {
    float sps;
    float rolloff;
    int size;

    void set_sps(float samples)
    {
        sps = float(ops::positive("samps_per_sym", samples));
        max_frequency = float(4 * M_PI / sps);
        min_frequency = -max_frequency;
    }

    std::vector<gr_complex> taps() const
    {
        return edge_taps(sps, float(ops::between("rolloff", rolloff, 0, 1)),
                         int(ops::in_range("filter_size", size, 1, longest_edge_filter)),
                         stock_scales_by_squares());
    }

    ops::loop_design design() const
    {
        std::vector<float> table;
        for (const gr_complex tap : taps()) {
            table.insert(table.end(), { tap.real(), tap.imag() });
        }
        const auto length = size_t(size);
        table.resize(2 * std::max(length, edge_run));
        return { "band_edge",
                 opencl::defines().set("SIZE", length),
                 ops::samples::complex,
                 ops::samples::complex,
                 3,
                 length,
                 rule(),
                 {},
                 table,
                 2 * (length + edge_run),
                 length };
    }
};

class band_edge_impl : public carrier_block<fll_band_edge_cc, band_edge_design>
{
public:
    using carrier_block::carrier_block;

    float samples_per_symbol() const override { return read(&band_edge_design::sps); }
    float rolloff() const override { return read(&band_edge_design::rolloff); }
    int filter_size() const override { return read(&band_edge_design::size); }

    void print_taps() const override
    {
        std::string text;
        for (const gr_complex tap : read(&band_edge_design::taps)) {
            text += fmt::format(" {:.4e}{:+.4e}j", tap.real(), tap.imag());
        }
        d_logger->info("The upper edge's taps, whose conjugates are the lower edge's:{}", text);
    }

    void set_samples_per_symbol(float sps) override
    {
        change([&](band_edge_design& next) { next.set_sps(sps); });
    }
    void set_rolloff(float rolloff) override
    {
        change([&](band_edge_design& next) { next.rolloff = rolloff; });
    }
    void set_filter_size(int filter_size) override
    {
        change([&](band_edge_design& next) { next.size = filter_size; });
    }
};

} // namespace

auto fll_band_edge_cc::make(float samps_per_sym, float rolloff, int filter_size, float bandwidth,
                            const std::string& device, int max_batch) -> sptr
{
    const std::string name = "fll_band_edge_cc";
    band_edge_design first{ {}, 0, rolloff, filter_size };
    runner::naming_errors(name, [&] { first.set_sps(samps_per_sym); });
    return gnuradio::make_block_sptr<band_edge_impl>(name, device, max_batch, bandwidth, first);
}

} // namespace gr::cldsp
