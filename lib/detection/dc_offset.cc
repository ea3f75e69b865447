// SPDX-License-Identifier: GPL-3.0-or-later
#include "detection/dc_offset.h"

#include <algorithm>

namespace gr::cldsp::detection {

namespace {

using points = std::vector<std::complex<float>>;

template <class Measure>
float quantile_of(const points& all, size_t parts, const Measure& measure)
{
    std::vector<float> values(all.size());
    std::transform(all.begin(), all.end(), values.begin(), measure);
    const auto place = values.begin() + std::ptrdiff_t(values.size() / parts);
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

std::complex<float> median_of(const points& all)
{
    return { quantile_of(all, 2, [](auto each) { return each.real(); }),
             quantile_of(all, 2, [](auto each) { return each.imag(); }) };
}

float spread_of(const points& all, std::complex<float> centre, size_t parts)
{
    return quantile_of(all, parts, [&](auto each) { return std::abs(each - centre); });
}

} // namespace

std::complex<float> dc_offset_of(const points& means)
{
    if (!std::all_of(means.begin(), means.end(),
                     [](auto each) { return std::isfinite(std::norm(each)); })) {
        return 0; // The spectrogram's levels will show such samples.
    }
    const std::complex<float> median = median_of(means);
    points nearer; // A dropout's zeros say nothing of the offset.
    std::copy_if(means.begin(), means.end(), std::back_inserter(nearer), [&](auto each) {
        return std::norm(each) > 0 && std::norm(each) < std::norm(each - median);
    });
    if (nearer.size() < 3) {
        return median;
    }
    const std::complex<float> other = median_of(nearer);
    const float noise = spread_of(means, median, 4);
    const bool stands_apart = std::abs(other - median) > 16 * noise &&
                              std::abs(other) < std::abs(median) / 2 &&
                              spread_of(nearer, other, 2) < 5 * noise;
    return stands_apart ? other : median;
}

} // namespace gr::cldsp::detection
