// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/arrays/losses.h"

#include <algorithm>

namespace gr::cldsp {

losses::losses(size_t antennas, size_t polarizations, bool paired, bool full_matrix)
    : d_antennas(antennas),
      d_polarizations(polarizations),
      d_paired(paired),
      d_full_matrix(full_matrix),
      d_ports(antennas * (paired ? 1 : polarizations))
{
}

void losses::add(size_t port, double begin, double length)
{
    std::deque<stretch>& own = d_ports[port];
    begin = own.empty() ? begin : std::max(begin, own.back().end); // Tags are rounded to spectra.
    own.push_back({ begin, begin + length });
}

void losses::cut(size_t port, double end)
{
    if (!d_ports[port].empty()) {
        stretch& last = d_ports[port].back();
        last.end = std::clamp(end, last.begin, last.end);
    }
}

double losses::lost_by_either(size_t one, size_t other, double begin, double end) const
{
    auto a = d_ports[one].begin();
    auto b = d_ports[other].begin();
    double lost = 0;
    while (begin < end && (a != d_ports[one].end() || b != d_ports[other].end())) {
        const bool first =
            b == d_ports[other].end() || (a != d_ports[one].end() && a->begin < b->begin);
        const stretch next = first ? *a++ : *b++;
        begin = std::max(begin, next.begin);
        lost += std::max(std::min(next.end, end) - begin, 0.0);
        begin = std::max(begin, next.end);
    }
    return lost;
}

std::vector<float> losses::counts(double begin, double end)
{
    std::vector<float> valid;
    const bool any = std::any_of(d_ports.begin(), d_ports.end(), [&](const auto& each) {
        return !each.empty() && each.front().begin < end;
    });
    const auto port_of = [this](size_t antenna, size_t polarization) {
        return d_paired ? antenna : polarization * d_antennas + antenna;
    };
    for (size_t a = 0; a < d_antennas && any; ++a) {
        for (size_t b = 0; b < (d_full_matrix ? d_antennas : a + 1); ++b) {
            for (size_t i = 0; i < d_polarizations * d_polarizations; ++i) {
                valid.push_back(float(end - begin -
                                      lost_by_either(port_of(a, i / d_polarizations),
                                                     port_of(b, i % d_polarizations), begin, end)));
            }
        }
    }
    for (std::deque<stretch>& each : d_ports) {
        while (!each.empty() && each.front().end <= end) {
            each.pop_front();
        }
    }
    return valid;
}

} // namespace gr::cldsp
