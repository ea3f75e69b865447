// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/reflection.h"
#include "ops/custom/user_source.h"
#include "ops/custom/user_types.h"
#include "ops/op.h"

namespace gr::cldsp::ops {

struct user_kernel_design {
    user_source source;
    std::string name;
    std::vector<std::string> input_types;
    std::vector<std::string> output_types;
    std::vector<scalar> values;
    int history = 0;

    //! Lets a port be declared as any type that divides its item, such as float for complex items.
    bool loose_types = false;

    int64_t vlen = 1;
    std::vector<std::vector<scalar>> tables = {};
    int64_t decimation = 1;
    int64_t interpolation = 1;
    std::vector<scalar> state = {}; //!< What the first launch is given
};

/*!
 * Runs a user's kernel with one work-item for each output element. Its parameters are a pointer for
 * each input, output and table, two for any state, and then scalars. Those called `item_count` and
 * `first_item` are filled in here, and the design's values go to the rest.
 */
class user_kernel : public op
{
public:
    user_kernel(const opencl::queue& owner, const user_kernel_design& design);

    const std::vector<scalar>& values() const { return d_values; }
    void set_values(const std::vector<scalar>& values);

    size_t table_count() const { return d_tables.size(); }

    //! Each must keep its length, which is all that keeps the kernel within it.
    void set_tables(size_t first, const std::vector<std::vector<scalar>>& tables);

    //! The place among the values of the parameter called `name`.
    size_t index_of(const std::string& name) const;

    void run(const job& work) override;
    void advance(amount done) override;
    void forget() override;

private:
    size_t port_count() const { return d_shape.inputs.size() + d_shape.outputs.size(); }
    size_t pointer_count() const { return port_count() + d_tables.size() + d_state.size(); }
    std::string signature() const;
    void sort_scalars();
    void check_port(const opencl::queue& owner, const user_kernel_design& design, size_t index,
                    const builtin_type& type) const;
    opencl::buffer encoded_list(size_t place, const std::vector<scalar>& values,
                                const std::string& what, bool written) const;
    void choose_group(const opencl::queue& owner);
    void fit_constant_memory(const opencl::device& target);

    const opencl::queue& d_queue;
    size_t d_vlen;
    std::vector<opencl::buffer> d_tables;
    std::vector<opencl::buffer>
        d_state; //!< None, or what the last launch left and room for the next's
    std::vector<char> d_first_state;
    std::string d_name;
    opencl::kernel d_kernel;
    std::vector<opencl::parameter> d_parameters;
    std::vector<size_t> d_value_places; //!< Among the parameters
    std::vector<scalar> d_values;
    std::vector<opencl::argument> d_encoded_values;
    size_t d_group = 0;
    cl_ulong d_first_item = 0;
};

} // namespace gr::cldsp::ops
