// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

namespace gr::cldsp {

//! The stretches of an X-engine's inputs that are zeros in place of lost samples.
class losses
{
public:
    //! With `paired`, a port has both polarisations.
    losses(size_t antennas, size_t polarizations, bool paired, bool full_matrix);

    //! In spectra, and in order for each port.
    void add(size_t port, double begin, double length);

    //! An alignment ends the port's zeros, however many were announced.
    void cut(size_t port, double end);

    /*!
     * For each product of a result, the spectra from `begin` to `end` that both its inputs had.
     * Empty if all had all. It forgets what lies before `end`.
     */
    std::vector<float> counts(double begin, double end);

    void clear() { d_ports.assign(d_ports.size(), {}); }

private:
    struct stretch {
        double begin;
        double end;
    };

    double lost_by_either(size_t one, size_t other, double begin, double end) const;

    size_t d_antennas;
    size_t d_polarizations;
    bool d_paired;
    bool d_full_matrix;
    std::vector<std::deque<stretch>> d_ports;
};

} // namespace gr::cldsp
