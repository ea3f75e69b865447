// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/catalogue.h"
#include "harness/checking.h"

#include <gnuradio/analog/pll_carriertracking_cc.h>
#include <gnuradio/analog/pll_freqdet_cf.h>
#include <gnuradio/analog/pll_refout_cc.h>
#include <gnuradio/cldsp/clock_recovery_mm.h>
#include <gnuradio/cldsp/costas_loop_cc.h>
#include <gnuradio/cldsp/fll_band_edge_cc.h>
#include <gnuradio/cldsp/pfb_clock_sync.h>
#include <gnuradio/cldsp/pll_carriertracking_cc.h>
#include <gnuradio/cldsp/pll_freqdet_cf.h>
#include <gnuradio/cldsp/pll_refout_cc.h>
#include <gnuradio/cldsp/symbol_sync.h>
#include <gnuradio/digital/clock_recovery_mm_cc.h>
#include <gnuradio/digital/costas_loop_cc.h>
#include <gnuradio/digital/fll_band_edge_cc.h>
#include <gnuradio/digital/pfb_clock_sync_ccf.h>
#include <gnuradio/digital/symbol_sync_cc.h>

// On noise alone a loop is chaotic, and rounding makes any two implementations diverge. So each is
// checked on a signal that it can lock to.

namespace gr::cldsp::harness {

namespace {

using signal = std::function<gr_complex(size_t)>;

constexpr size_t symbol_samples = 4;

gr_complex carrier(size_t sample) { return gr_complex(std::polar(1.0, 0.01 * double(sample))); }

gr_complex symbol(size_t index)
{
    return gr_complex(std::polar(1.0, M_PI / 2 * (double(index * index / 3 % 4) + 0.5)));
}

//! QPSK with a raised-cosine transition from each symbol to the next.
gr_complex pulses(size_t sample)
{
    const size_t index = sample / symbol_samples;
    const auto next =
        float(std::pow(std::sin(M_PI / 2 * double(sample % symbol_samples) / symbol_samples), 2));
    return (1 - next) * symbol(index) + next * symbol(index + 1);
}

std::vector<bytes> with_noise(size_t samples, const signal& clean)
{
    auto values = values_of<gr_complex>(noise(samples * sizeof(gr_complex), element::f32, 1));
    for (size_t i = 0; i < samples; ++i) {
        values[i] = 0.05F * values[i] + clean(i);
    }
    return { bytes_of(values) };
}

workload by_values(workload work, const signal& clean, double tolerance)
{
    work.tolerance = tolerance;
    work.own_check = [clean](const workload& self, const target& on) {
        const std::vector<bytes> inputs = with_noise(self.check_samples, clean);
        return relative_error(run_through(self.ours(on), inputs),
                              run_through(self.stock.front()(), inputs), element::f32);
    };
    return work;
}

//! A clock loop picks one of its filters by rounding, so its symbols are compared after lock.
workload by_symbols(workload work)
{
    work.own_check = [](const workload& self, const target& on) {
        const auto decisions = [&](const circuit& made) {
            const auto values =
                values_of<float>(run_through(made, with_noise(self.check_samples, pulses)).at(0));
            std::vector<float> signs;
            for (size_t i = self.check_samples / symbol_samples; i < values.size(); ++i) {
                signs.push_back(values[i] > 0 ? 1 : -1);
            }
            return std::vector<bytes>{ bytes_of(signs) };
        };
        return relative_error(decisions(self.ours(on)), decisions(self.stock.front()()),
                              element::f32);
    };
    return work;
}

//! Stock's phase detector is an approximation from a table.
template <class Ours, class Stock>
workload pll(const std::string& name, const std::string& title)
{
    return by_values(twins_of<Ours, Stock>(name, title, 0.02F, 0.5F, -0.5F), carrier, 0.0002);
}

workload band_edge()
{
    workload work = by_values(
        twins_of<fll_band_edge_cc, digital::fll_band_edge_cc>(
            "fll_band_edge_cc", "Band-edge FLL", float(symbol_samples), 0.35F, 45, 0.01F),
        [](size_t i) { return pulses(i) * carrier(i); }, 0);
    allow_for_drift(work); // An FLL locks the frequency only, so its phase drifts.
    return work;
}

workload polyphase_clock()
{
    constexpr unsigned arms = 32;
    std::vector<float> taps = low_pass_taps(8 * symbol_samples * arms, symbol_samples * arms / 2.0);
    for (float& tap : taps) {
        tap *= arms;
    }
    return by_symbols(twins_of<pfb_clock_sync_ccf, digital::pfb_clock_sync_ccf>(
        "pfb_clock_sync_ccf", "Polyphase clock sync", double(symbol_samples), 0.06F, taps, arms,
        16.0F, 1.5F, 1));
}

} // namespace

std::vector<workload> loop_workloads()
{
    constexpr auto period = float(symbol_samples);
    return {
        by_values(
            twins_of<costas_loop_cc, digital::costas_loop_cc>(
                "costas_loop_cc", "Costas loop, order 4", 0.06F, 4U, false),
            [](size_t i) { return symbol(i) * carrier(i); }, workload().tolerance),
        pll<pll_refout_cc, analog::pll_refout_cc>("pll_refout_cc", "PLL, reference"),
        pll<pll_carriertracking_cc, analog::pll_carriertracking_cc>("pll_carriertracking_cc",
                                                                    "PLL, carrier tracking"),
        pll<pll_freqdet_cf, analog::pll_freqdet_cf>("pll_freqdet_cf", "PLL, frequency"),
        band_edge(),
        by_symbols(twins_of<clock_recovery_mm_cc, digital::clock_recovery_mm_cc>(
            "clock_recovery_mm_cc", "Mueller and Muller clock recovery", period, 1e-4F, 0.5F, 0.05F,
            0.005F)),
        polyphase_clock(),
        by_symbols(twins_of<symbol_sync_cc, digital::symbol_sync_cc>(
            "symbol_sync_cc", "Symbol sync, Gardner", digital::TED_GARDNER, period, 0.02F, 1.0F,
            1.0F, 0.1F, 1, digital::constellation_sptr(), digital::IR_MMSE_8TAP, 128,
            std::vector<float>())),
    };
}

} // namespace gr::cldsp::harness
