// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/recurrences/linear.h"

namespace gr::cldsp::ops {

//! Any IIR filter with one slow kernel, which serves until the scan for its order has been
//! compiled.
class general_iir : public op
{
public:
    //! A `linear` filter, or one of these if the queue asks for general kernels.
    static std::unique_ptr<op> make(const opencl::queue& owner, samples kind,
                                    const iir_design& design, size_t channels);

    //! The parts of a complex sample count as two channels.
    general_iir(const opencl::queue& owner, const lattice& form, size_t channels);

    void run(const job& work) override;
    void advance(amount /*done*/) override { std::swap(d_before[0], d_before[1]); }
    void forget() override;

private:
    class fitted;

    const lattice d_form;
    const size_t d_channels;
    opencl::buffer d_table;
    opencl::buffer d_states;
    std::array<opencl::buffer, 2> d_before; //!< The inputs before this launch, and before the next
    opencl::kernel d_kernel;
};

} // namespace gr::cldsp::ops
