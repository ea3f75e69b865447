// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/elementwise/element_layout.h"

namespace gr::cldsp::ops {

//! A function of kernels/elementwise/operations.cl, and how to call it.
struct formula {
    //! In the order of the FORM_ values of kernels/elementwise/elementwise.cl.
    enum form_type { map, fold, join, split, pair };

    const char* function;
    form_type form;
    element_type in;
    element_type out;
    element_type constant = type_of<float>;

    //! How many items of the input stream make one `in`: 2 where I and Q come as separate items.
    size_t items_per_input = 1;

    //! OpenCL C that defines `function`, if that file does not.
    std::string definitions;

    size_t items_per_output = 1;

    //! The ports that may be left unconnected: a join's second input, or a split's second output.
    size_t optional_ports = 0;

    //! The fewest inputs of a fold.
    size_t least_inputs = 1;
};

//! Applies a formula to each element of streams of vectors.
class elementwise : public op
{
public:
    elementwise(const opencl::queue& owner, const formula& what, size_t vlen,
                const opencl::argument& constant = 0.0F);

    //! The value must be of the formula's `constant` type.
    void set_constant(const opencl::argument& constant) { d_constant = constant; }

    void run(const job& work) override;
    std::optional<element_step> as_step() const override;
    void add_step_arguments(std::vector<opencl::argument>& arguments) const override;

private:
    formula d_what;
    size_t d_vlen;
    opencl::argument d_constant;
    element_layout d_layout;
    opencl::kernel d_kernel;
};

} // namespace gr::cldsp::ops
