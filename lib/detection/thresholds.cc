// SPDX-License-Identifier: GPL-3.0-or-later
// The sum over a box of noise is a sum of independent exponential variables, whose means are the
// eigenvalues of the bins' covariance. A saddle-point approximation gives its tail.
#include "detection/thresholds.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace gr::cldsp::detection {

namespace {

struct box {
    int rows;
    int bins;
    double for_each_sample; //!< How many such boxes are tried
};

constexpr std::array<box, 4> boxes{
    { { 3, 3, 1 }, { 16, 1, 1.0 / 16 }, { 2, 16, 1.0 / 32 }, { 16, 16, 1.0 / 256 } }
};

//! Each mark in noise costs the host some work.
constexpr double faint_chance = 2e-5;

//! Of `count` values in a row, with those correlations between first and second neighbours.
std::vector<double> eigenvalues(int count, double first, double second)
{
    std::vector<double> all;
    for (int i = 1; i <= count; ++i) {
        const double angle = M_PI * i / (count + 1);
        all.push_back(1 + 2 * first * std::cos(angle) + 2 * second * std::cos(2 * angle));
    }
    const double mean = std::accumulate(all.begin(), all.end(), 0.0) / count;
    for (double& each : all) {
        each /= mean;
    }
    return all;
}

double threshold(const box& shape, double chance)
{
    // Hann's window, and frames that overlap by half, of which a row is the mean of two
    std::vector<double> means;
    for (const double in_time : eigenvalues(2 * shape.rows, 1.0 / 6, 0)) {
        for (const double in_frequency : eigenvalues(shape.bins, 2.0 / 3, 1.0 / 6)) {
            means.push_back(in_time * in_frequency / 2);
        }
    }
    double low = 0;
    double high = 1 / *std::max_element(means.begin(), means.end());
    double sum = 0;
    for (int step = 0; step < 24; ++step) {
        const double tilt = (low + high) / 2;
        double cumulant = 0;
        double variance = 0;
        sum = 0;
        for (const double mean : means) {
            const double tilted = mean / (1 - tilt * mean);
            cumulant += std::log(tilted / mean);
            sum += tilted;
            variance += tilted * tilted;
        }
        const double tail =
            std::exp(cumulant - tilt * sum) / (tilt * std::sqrt(2 * M_PI * variance));
        (tail > chance ? low : high) = tilt;
    }
    return sum;
}

} // namespace

thresholds::thresholds(double false_alarms)
{
    for (size_t i = 0; i < boxes.size(); ++i) {
        const double chance = false_alarms / double(boxes.size()) / boxes.at(i).for_each_sample;
        sure.at(i) = threshold(boxes.at(i), std::min(chance, 1e-3));
        faint.at(i) = std::min(sure.at(i), threshold(boxes.at(i), faint_chance));
    }
}

} // namespace gr::cldsp::detection
