// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/filters/direct_form.h"

namespace gr::cldsp::ops {

/*!
 * Keeps each output of overlap-save within 1e-3 of the sum of |h||x| over its own window.
 *
 * A transform spreads the rounding error of its largest input over the whole block. So that input
 * sets a limit, and an output is safe if its sum reaches the limit. Often the block's smallest
 * input shows that all do. If not, three steps on the device find the others:
 *
 * 1. The inverse transform tests each output, and if that is too small, the term of the
 *    largest tap. Neither exceeds the sum. If both fail, it doubts the output's cell.
 * 2. kernels/filters/fir_check.cl adds up more terms for the doubted cells, and lists what fails.
 * 3. The direct form makes the listed outputs again.
 *
 * A window of zeros beside a signal reaches no limit, and neither does any in a block with a NaN or
 * an infinity. So those are direct sums too.
 */
class rounding_guard
{
public:
    //! For blocks of `points` in each phase.
    rounding_guard(const opencl::queue& owner, const filter_bank& bank, size_t points);

    //! The bank's defines, and those of kernels/filters/fir_guard.cl.
    static opencl::defines defines(const filter_bank& bank);

    void reserve(size_t outputs, size_t blocks);

    //! Tuning leaves the magnitudes of the taps as they are, and so the limits too.
    void tune(size_t channel, tap_shifter& taps, cl_ulong step)
    {
        d_sums.tune(channel, taps, step);
    }

    //! The GUARD_PARAMETERS of the transforms.
    std::vector<opencl::argument> arguments(size_t outputs, size_t blocks) const;

    //! Enqueues steps 2 and 3, which must follow the transforms of each launch.
    void repair(const job& work, const filter_position& at, size_t blocks);

private:
    size_t cells(size_t outputs) const;

    const opencl::queue& d_queue;
    size_t d_decimation;
    size_t d_history;
    size_t d_vlen;
    direct_form d_sums;
    opencl::kernel d_check;

    // These are the kernels' parameters of the same names.
    float d_gain = 0;
    float d_limit_factor = 0;
    float d_most_peak = 0;
    cl_uint2 d_strongest{};
    size_t d_own_probes = 0;
    size_t d_shared_probes = 0;
    size_t d_span = 0;
    cl_uint d_serial = 0;
    opencl::buffer d_probes;
    opencl::buffer d_ranges;
    opencl::buffer d_doubts;
    opencl::buffer d_marks;
    opencl::buffer d_list;
    opencl::buffer d_lengths;
};

} // namespace gr::cldsp::ops
