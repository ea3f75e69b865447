// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/recurrences/lattice.h"
#include "ops/recurrences/scan.h"
#include "ops/samples.h"

namespace gr::cldsp::ops {

//! An IIR filter of each channel, or of its power.
class linear : public scanned
{
public:
    //! In the order of the USE_ values of kernels/recurrences/linear.cl.
    enum use_type { filter, rms, flag, gate, power };

    linear(const opencl::queue& owner, use_type use, samples kind, const iir_design& design,
           size_t channels, double threshold_db = 0);

    //! For a filter of one pole. Changes nothing if it throws.
    void set_alpha(double alpha, bool from_rest = false);

    double threshold_db() const { return d_threshold_db; }
    void set_threshold_db(double level);

    //! Whether the first channel's power has reached the threshold. It waits.
    bool above_threshold();

protected:
    const opencl::queue& d_queue;

private:
    linear(const opencl::queue& owner, use_type use, samples kind, const lattice& form,
           size_t channels);

    opencl::buffer d_table;
    double d_threshold_db = 0;
};

//! The smoothed power of a stream, as its state and, if it has one, as its output.
class power_meter : public linear
{
public:
    power_meter(const opencl::queue& owner, samples kind, double alpha, double threshold_db,
                bool has_output);

    amount fit(amount limit) const override;
    void reserve(amount capacity) override;
    void run(const job& work) override;

private:
    opencl::buffer d_unread; //!< Takes the place of an output
};

} // namespace gr::cldsp::ops
