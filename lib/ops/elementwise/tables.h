// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/elementwise/elementwise.h"

namespace gr::cldsp::ops {

//! In the order of the FORM_ values of kernels/elementwise/tables.cl.
enum class table_use { add, multiply, symbols, matrix };

//! Applies a table of constants, whose rows have `width` entries.
template <class T>
class with_table : public op
{
public:
    with_table(const opencl::queue& owner, table_use use, const std::vector<T>& table,
               size_t width);

    const std::vector<T>& table() const { return d_table; }

    //! Only a table of symbols may change its size. Changes nothing if it throws.
    void set_table(const std::vector<T>& table);

    void connect(size_t inputs, size_t outputs) override;
    void run(const job& work) override;
    std::optional<element_step> as_step() const override;
    void add_step_arguments(std::vector<opencl::argument>& arguments) const override;

private:
    const opencl::queue& d_queue;
    table_use d_use;
    size_t d_width;
    std::vector<T> d_table;
    opencl::buffer d_on_device;
    opencl::kernel d_kernel;
};

} // namespace gr::cldsp::ops
