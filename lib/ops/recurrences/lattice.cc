// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/recurrences/lattice.h"

#include "ops/recurrences/scan.h"

#include <boost/multiprecision/cpp_bin_float.hpp>

#include <algorithm>
#include <stdexcept>

namespace gr::cldsp::ops {

namespace {

//! Finding the reflections loses as many digits as the filter is sharp, and twice over.
using many_digits = boost::multiprecision::number<boost::multiprecision::cpp_bin_float<50>,
                                                  boost::multiprecision::et_off>;

//! A launch has fewer than 2^31 items.
constexpr size_t powers_kept = 31;

//! The most by which the poles may amplify rounding, in the mean square, for 2e-5 of full scale.
constexpr double most_noise_gain = 1e17;

std::vector<long double> reflections_of(const std::vector<long double>& feedback)
{
    // Poles that are exactly on the circle, as an integrator's is, move in by far less than 2^-48.
    const many_digits radius = many_digits(1) - 1e-20;
    std::vector<many_digits> poles;
    many_digits scale = 1;
    for (const long double tap : feedback) {
        scale *= radius;
        poles.push_back(-many_digits(tap) * scale);
    }
    std::vector<long double> reflections(poles.size());
    // An integrator, an oscillator or a comb may ring for ever, and is no less exact for that.
    const bool lasting =
        feedback.size() <= 2 ||
        size_t(std::count(feedback.begin(), feedback.end(), 0)) + 1 == feedback.size();
    many_digits noise_gain = 1;
    while (!poles.empty()) {
        const many_digits reflection = poles.back();
        poles.pop_back();
        // Rounding its taps to doubles can leave an oscillator's poles just outside.
        if (abs(reflection) >= many_digits(1) + (lasting ? 1e-12 : 0)) {
            throw std::invalid_argument(
                "the filter is unstable. fbtaps from SciPy or Matlab need oldstyle=False; if they "
                "have it, use second-order sections, a block for each.");
        }
        noise_gain /= 1 - reflection * reflection;
        if (!lasting && noise_gain > most_noise_gain) {
            throw std::invalid_argument(
                "the filter is too sharp for single precision. Use second-order sections, a block "
                "for each, or the stock block.");
        }
        reflections[poles.size()] = static_cast<long double>(reflection);
        const std::vector<many_digits> higher = poles;
        for (size_t i = 0; i < poles.size(); ++i) {
            poles[i] = (higher[i] - reflection * higher[poles.size() - 1 - i]) /
                       (1 - reflection * reflection);
        }
    }
    return reflections;
}

//! What one item without input does to a state, less the identity, row after row.
std::vector<long double> change_in_a_step(const std::vector<long double>& reflections)
{
    const size_t order = reflections.size();
    std::vector<long double> change(order * order);
    for (size_t from = 0; from < order; ++from) {
        long double sum = 0;
        for (size_t i = order; i-- > 0;) {
            const long double stage = i == from ? 1 : 0;
            sum -= reflections[i] * stage;
            if (i + 1 < order) {
                change[(i + 1) * order + from] = stage + reflections[i] * sum;
            }
        }
        change[from] = sum;
        change[from * order + from] -= 1;
    }
    return change;
}

} // namespace

iir_design iir_design::one_pole(double alpha)
{
    return { { between("alpha", alpha, 0, 1) }, { 1.0L - alpha } };
}

lattice::lattice(const iir_design& design)
    : order(std::max<size_t>(
          count_in_range("the filter's order", design.feedback.size(), 0, max_iir_order), 1)),
      lookback(
          std::max<size_t>(
              count_in_range("the number of fftaps", design.forward.size(), 0, max_iir_taps), 1) -
          1),
      has_poles(!design.feedback.empty())
{
    for (const double tap : design.forward) {
        table.push_back(fine_of(finite("each of fftaps", tap)));
    }
    table.resize(lookback + 1);
    for (const long double tap : design.feedback) {
        finite("each of fbtaps", double(tap));
    }
    std::vector<long double> reflections = reflections_of(design.feedback);
    reflections.resize(order);
    for (long double& each : reflections) { // Jumps must agree with the steps that kernels take.
        const cl_float2 rounded = table.emplace_back(fine_of(each));
        each = static_cast<long double>(rounded.s[0]) + rounded.s[1];
    }

    // (1 + C)^2 = 1 + (2 + C) C, which keeps the digits of a slow filter's small C.
    std::vector<long double> change = change_in_a_step(reflections);
    for (size_t power = 0; power < powers_kept; ++power) {
        const std::vector<long double> half = change;
        for (size_t i = 0; i < half.size(); ++i) {
            table.push_back(fine_of(half[i] + (i / order == i % order ? 1 : 0)));
            for (size_t k = 0; k < order; ++k) {
                change[i] += half[i / order * order + k] * half[k * order + i % order];
            }
            change[i] += half[i];
        }
    }
}

} // namespace gr::cldsp::ops
