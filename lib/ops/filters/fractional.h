// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/samples.h"

#include <vector>

namespace gr::cldsp::ops {

constexpr double most_resampling = 65536; //!< Up or down
constexpr size_t max_phases = 16384;

struct fractional_design {
    samples kind = samples::complex;
    size_t phases = 1;

    //! At `phases` times the input rate.
    std::vector<complex> taps;

    /*!
     * Whether outputs take the nearest phase, and begin once inputs fill the filter. Then there is
     * one tap more, for the place of the next input. Otherwise they lie on a line between two
     * phases.
     */
    bool nearest = false;

    double step = 1;  //!< From one output to the next, in phases
    double start = 0; //!< Of the first output, in phases

    //! The longest step that it has had, if the op replaces another.
    double longest_step = 0;

    //! Whether a tap may be complex. It goes by the block's type, so new taps need no new kernel.
    bool complex_taps = false;
};

//! Resamples by any ratio. Unlike other ops, it writes from its output's `first` on.
class fractional : public op
{
public:
    fractional(const opencl::queue& owner, const fractional_design& design);

    //! How far the next output lies past an input, in phases.
    double phase() const;
    void set_phase(double phases);

    amount fit(amount limit) const override;
    void run(const job& work) override;
    bool has_pending_output() const override { return ready(0) > 0; }
    tag_map tag_places() const override;
    void advance(amount done) override;
    void restart() override;
    void forget() override;
    void inherit_state(const op& previous) override;

private:
    size_t ready(size_t inputs) const;
    int64_t hold() const;

    const size_t d_phases;
    const size_t d_length;
    const bool d_by_row; //!< The table's order

    // These are places, in 2^-32 of a phase.
    const int64_t d_an_input;
    const int64_t d_step;
    const int64_t d_filling; //!< The inputs that the first output waits for
    const int64_t d_first_lead;
    int64_t d_lead;         //!< From when an output is due to the newest input that it reads
    int64_t d_due = 0;      //!< The next output's time, from the next launch's first input
    bool d_started = false; //!< Whether it has taken inputs since the last restart

    size_t d_lag; //!< The history beyond the filter's, for outputs that are held back
    opencl::buffer d_table;
    opencl::kernel d_kernel;
};

} // namespace gr::cldsp::ops
