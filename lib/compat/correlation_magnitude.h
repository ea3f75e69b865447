// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/correlators/correlation.h"

namespace gr::cldsp::compat {

//! The magnitude of the circular correlation, times the vectors' length. A late input peaks to the
//! left of the centre.
class correlation_magnitude : public ops::circular_correlation
{
public:
    correlation_magnitude(const opencl::queue& owner, int size, int inputs, bool from_spectra);

    void reserve(ops::amount capacity) override;
    void run(const ops::job& work) override;

private:
    const opencl::queue& d_queue;
    size_t d_points;
    opencl::kernel d_kernel;
    opencl::buffer d_correlations;
};

} // namespace gr::cldsp::compat
