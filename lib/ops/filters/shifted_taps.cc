// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/filters/shifted_taps.h"

#include <numeric>

namespace gr::cldsp::ops {

namespace {

// The errors that are allowed: of any tap against itself, and of all against their sum.
constexpr double tap_tolerance = 1e-4;
constexpr double sum_tolerance = 1e-5;

using exact = std::complex<double>;

void turn_back(std::vector<exact>& values, double radians_a_tap)
{
    const exact step = std::polar(1.0, -radians_a_tap);
    exact turn = 1;
    for (exact& each : values) {
        each *= std::exchange(turn, turn * step);
    }
}

} // namespace

std::optional<tap_shift> find_shift(const std::vector<complex>& prototype,
                                    const std::vector<complex>& taps)
{
    if (taps == prototype) {
        return tap_shift{};
    }
    if (taps.size() != prototype.size()) {
        return {};
    }
    std::vector<exact> products(taps.size());
    for (size_t k = 0; k < taps.size(); ++k) {
        products[k] = exact(taps[k]) * std::conj(exact(prototype[k]));
    }
    // Neighbours give the slope without ambiguity, and taps further apart give it more exactly.
    double slope = 0;
    for (size_t lag = 1; lag == 1 || 4 * lag < taps.size(); lag *= 16) {
        exact sum = 0;
        for (size_t k = lag; k < taps.size(); ++k) {
            sum += products[k] * std::conj(products[k - lag]);
        }
        turn_back(products, std::arg(sum) / double(lag));
        slope += std::arg(sum) / double(lag);
    }
    const double phase = std::arg(std::accumulate(products.begin(), products.end(), exact()));

    const exact step = std::polar(1.0, slope);
    exact turn = std::polar(1.0, phase);
    double margin = 0;
    for (size_t k = 0; k < taps.size(); ++k, turn *= step) {
        const double size = std::sqrt(std::norm(exact(prototype[k])));
        const double error = std::sqrt(std::norm(exact(taps[k]) - exact(prototype[k]) * turn));
        if (!(error <= tap_tolerance * size)) {
            return {};
        }
        margin += sum_tolerance * size - error;
    }
    if (margin < 0) {
        return {};
    }
    return tap_shift{ phase_of_turns(phase / (2 * M_PI)), phase_of_turns(slope / (2 * M_PI)) };
}

} // namespace gr::cldsp::ops
