// SPDX-License-Identifier: GPL-3.0-or-later
// A band's shape is gentle, or else is the edge of a filter that passes half of the band at least.
// A signal is narrower, and has steep sides. So the bins that hold only noise are those near the
// higher of two envelopes from below: one with a limit on its slope, and a morphological opening.
#include "detection/noise_floor.h"

#include <algorithm>
#include <cmath>

namespace gr::cldsp::detection {

namespace {

using curve = std::vector<float>;

// Differences of level are natural logarithms of ratios of power.
constexpr float slope_a_band = 23; // 100 dB
constexpr float noise_margin = 0.2F;
constexpr float least_step = 0.4F;

//! A steady signal with a lower peak would be marked in fragments. So would bins below the second.
constexpr float least_steady_peak = 3.5F;
constexpr float least_steady_skirt = 2;

//! How far a mean over the neighbours must reach to bring an error down to `wanted`.
size_t reach_for(double error, double wanted, size_t bins)
{
    return std::min(size_t(std::pow(error / wanted, 2)), bins / 32);
}

double error_of_mean(double error, size_t reach) { return error / std::sqrt(double(reach) + 1); }

//! Each bin's mean over those within `reach` that are `wanted`, if it is wanted itself.
curve local_means(const curve& values, const std::vector<char>& wanted, size_t reach)
{
    curve means(values.size());
    for (size_t bin = 0; bin < values.size(); ++bin) {
        float count = 0;
        for (size_t i = bin - std::min(bin, reach);
             wanted[bin] != 0 && i < std::min(bin + reach + 1, values.size()); ++i) {
            means[bin] += float(wanted[i]) * values[i];
            count += float(wanted[i]);
        }
        means[bin] /= std::max(count, 1.0F);
    }
    return means;
}

//! A few bins far below the rest, as a DC blocker leaves them, are not the level of the noise.
void fill_notches(curve& spectrum, float spread)
{
    const auto first = spectrum.begin() + ptrdiff_t(spectrum.size() / 8);
    const auto end = spectrum.end() - ptrdiff_t(spectrum.size() / 8);
    curve rising(first, end);
    const auto low = rising.begin() + ptrdiff_t(std::max<size_t>(rising.size() / 50, 3));
    std::nth_element(rising.begin(), low, rising.end());
    std::for_each(first, end, [&](float& each) { each = std::max(each, *low * (1 - spread)); });
}

//! For each bin, the highest level that a window of half the band around it stays above.
curve opening(const curve& levels)
{
    // Every such window holds the middle, so its least is that of two running minima from there.
    const size_t half = levels.size() / 2;
    curve least = levels;
    for (size_t i = 1; i < half; ++i) {
        least[half + i] = std::min(least[half + i], least[half + i - 1]);
        least[half - 1 - i] = std::min(least[half - 1 - i], least[half - i]);
    }
    const auto of_window = [&](size_t first) {
        return std::min(first < half ? least[first] : INFINITY,
                        first > 0 ? least[first + half - 1] : INFINITY);
    };
    curve opened(levels.size());
    float rising = -INFINITY;
    float falling = -INFINITY;
    for (size_t i = 0; i < half; ++i) {
        opened[i] = rising = std::max(rising, of_window(i));
        opened[levels.size() - 1 - i] = falling = std::max(falling, of_window(half - i));
    }
    return opened;
}

curve envelope(const curve& levels)
{
    const size_t bins = levels.size();
    const float slope = slope_a_band / float(bins);
    const curve opened = opening(levels);

    // The slope does not start from a filter's stop band, which would cut into its pass band.
    const size_t span = std::max<size_t>(bins / 32, 1);
    size_t first = 0;
    size_t end = bins;
    for (size_t i = 0; i < bins / 4; ++i) {
        const size_t mirror = bins - 1 - i;
        first = opened[i + span] - opened[i] > slope * float(span) ? i + span : first;
        end = opened[mirror - span] - opened[mirror] > slope * float(span) ? mirror - span : end;
    }
    curve low = opened;
    std::copy(levels.data() + first, levels.data() + end, low.data() + first);
    for (size_t bin = first + 1; bin < end; ++bin) {
        low[bin] = std::min(low[bin], low[bin - 1] + slope);
    }
    for (size_t bin = end - 1; bin > first; --bin) {
        low[bin - 1] = std::min(low[bin - 1], low[bin] + slope);
    }
    for (size_t bin = 0; bin < bins; ++bin) {
        low[bin] = std::max(low[bin], opened[bin]);
    }
    return low;
}

//! The slope reaches the top of a wide signal, whose middle is then between a step up and one down.
void leave_out_plateaus(const curve& levels, std::vector<char>& is_noise)
{
    const size_t bins = levels.size();
    const auto leave_out = [&](size_t first, size_t end) {
        if (end - first < bins / 2) {
            std::fill(is_noise.data() + first, is_noise.data() + end, 0);
        }
    };
    std::vector<size_t> rises;
    size_t last = bins;
    for (size_t bin = 0; bin < bins; ++bin) {
        if (is_noise[bin] == 0) {
            continue;
        }
        if (last + 1 < bin) {
            const float step =
                std::max(least_step, 0.6F * slope_a_band * float(bin - last) / float(bins));
            if (levels[bin] - levels[last] > step) {
                rises.push_back(last + 1);
            } else if (levels[last] - levels[bin] > step) {
                leave_out(rises.empty() ? 0 : rises.back(), bin);
                rises.resize(rises.size() - std::min<size_t>(rises.size(), 1));
            }
        }
        last = bin;
    }
    for (const size_t first : rises) {
        leave_out(first, bins);
    }
}

//! Draws straight lines, in decibels, under the signals.
void bridge(curve& floor, const std::vector<char>& is_noise)
{
    const size_t bins = floor.size();
    for (size_t first = 0; first < bins; ++first) {
        size_t end = first;
        while (end < bins && is_noise[end] == 0) {
            ++end;
        }
        if (end > first) {
            float level = first > 0 ? floor[first - 1] : floor[end];
            const float factor =
                end < bins ? std::pow(floor[end] / level, 1 / float(end - first + 1)) : 1;
            for (; first < end; ++first) {
                floor[first] = level *= factor;
            }
        }
    }
}

void take_in_weak_signals(curve& floor, const curve& spectrum, float margin)
{
    for (size_t first = 0; first < floor.size(); ++first) {
        size_t end = first;
        float peak = 0;
        for (; end < floor.size() && spectrum[end] > margin * floor[end]; ++end) {
            peak = std::max(peak, spectrum[end] / floor[end]);
        }
        for (; first < end; ++first) {
            if (peak < least_steady_peak || spectrum[first] < least_steady_skirt * floor[first]) {
                floor[first] = spectrum[first];
            }
        }
    }
}

//! An offset that drifts leaves a narrow hump, with the same level on both sides.
void take_in_hump(curve& floor, const curve& spectrum, size_t centre, float margin)
{
    constexpr size_t reach = 6;
    const auto is_quiet = [&](size_t bin) {
        return spectrum[bin] < least_steady_peak * floor[bin];
    };
    const auto [lower, higher] = std::minmax(spectrum[centre - 1], spectrum[centre + 1]);
    if (is_quiet(centre - reach) && is_quiet(centre + reach) && higher < 1.3F * margin * lower &&
        spectrum[centre] > 1.2F * higher) {
        for (size_t bin = centre - reach; bin <= centre + reach; ++bin) {
            floor[bin] =
                std::max(floor[bin], spectrum[bin] > 2 * floor[bin] ? 2 * spectrum[bin] : 0);
        }
    }
}

} // namespace

noise_floor find_noise_floor(const std::vector<float>& background, size_t rows,
                             std::optional<size_t> centre)
{
    const size_t bins = background.size();
    const double error = 1 / std::sqrt(1.9 * double(rows));
    const size_t reach = reach_for(error, 0.08, bins);
    const auto spread = float(error_of_mean(error, reach));

    // Below this, there is only the rounding of the transform.
    const float least =
        std::max(1e-13F * *std::max_element(background.begin(), background.end()), 1e-24F);
    std::vector<char> is_noise(bins, 1);
    curve spectrum = local_means(background, is_noise, reach);
    fill_notches(spectrum, spread);
    curve levels(bins);
    for (size_t bin = 0; bin < bins; ++bin) {
        spectrum[bin] = std::max(spectrum[bin], least);
        levels[bin] = std::log(spectrum[bin]);
    }
    const curve low = envelope(levels);
    for (size_t bin = 0; bin < bins; ++bin) {
        is_noise[bin] = char(levels[bin] <= low[bin] + noise_margin + 6 * spread);
    }
    if (std::vector<char> lower = is_noise;
        leave_out_plateaus(low, lower), std::count(lower.begin(), lower.end(), 1) > 0) {
        is_noise = std::move(lower);
    }

    const size_t wide = std::max<size_t>(reach_for(error, 0.015, bins), 1);
    curve floor = local_means(spectrum, is_noise, wide);
    bridge(floor, is_noise);
    take_in_weak_signals(floor, spectrum, 1 + 4 * spread);
    if (centre) {
        // The two edges of a complex band meet, and the higher leaks into the lower.
        for (size_t i = 0; i < 3; ++i) {
            const size_t mirror = bins - 1 - i;
            floor[i] = std::max(floor[i], std::min(spectrum[i], floor[bins - 4]));
            floor[mirror] = std::max(floor[mirror], std::min(spectrum[mirror], floor[3]));
        }
        take_in_hump(floor, spectrum, *centre, 1 + 4 * spread);
    }
    return { floor, error_of_mean(error, wide) };
}

} // namespace gr::cldsp::detection
