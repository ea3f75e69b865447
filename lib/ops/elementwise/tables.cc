// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/elementwise/tables.h"

#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

namespace {

constexpr size_t max_entries = size_t{ 1 } << 24;
constexpr size_t max_matrix_side = 4096;

const char* name_of_width(table_use use)
{
    return use == table_use::symbols  ? "D"
           : use == table_use::matrix ? "the number of columns"
                                      : "the number of constants";
}

} // namespace

template <class T>
with_table<T>::with_table(const opencl::queue& owner, table_use use, const std::vector<T>& table,
                          size_t width)
    : d_queue(owner),
      d_use(use),
      d_width(count_in_range(name_of_width(use), width, 1,
                             use == table_use::matrix ? max_matrix_side : max_entries)),
      d_table(table),
      d_kernel(owner, kernel_source({ "tables" }),
               opencl::defines()
                   .set("FORM", size_t(use))
                   .set("COMPLEX", std::is_same_v<T, complex>)
                   .set("IN", use == table_use::symbols ? "uchar" : type_of<T>.name)
                   .set("OUT", type_of<T>.name),
               "with_table")
{
    if (use == table_use::symbols) {
        d_shape.inputs = { { 1, 1, port_group::any } };
        d_shape.outputs = { { sizeof(T), 1, port_group::any } };
        d_shape.interpolation = width;
    } else if (use == table_use::matrix) {
        d_shape.inputs = { { sizeof(T), width } };
        d_shape.outputs = { { sizeof(T), count_in_range("the number of rows", table.size() / width,
                                                        1, max_matrix_side) } };
        d_shape.work = double(table.size());
    } else {
        d_shape.inputs = d_shape.outputs = { { sizeof(T) * width } };
    }
    set_table(table);
}

template <class T>
void with_table<T>::set_table(const std::vector<T>& table)
{
    if (d_use == table_use::symbols) {
        count_in_range("the length of symbol_table", table.size(), 0, max_entries);
    } else {
        count_in_range("the number of constants", table.size(), d_table.size(), d_table.size());
    }
    std::vector<T> padded = table; // A buffer cannot be empty.
    padded.emplace_back();
    d_on_device = opencl::buffer(d_queue, padded);
    d_table = table;
}

template <class T>
void with_table<T>::connect(size_t inputs, size_t outputs)
{
    if (d_use == table_use::symbols) {
        require_pairs(inputs, outputs);
        op::connect(inputs, outputs);
    }
}

template <class T>
void with_table<T>::run(const job& work)
{
    const strided_view& in = work.inputs.front();
    const strided_view& out = work.outputs.front();
    const size_t count = work.size.outputs * out.item_size / sizeof(T);
    const size_t group = d_kernel.default_group();
    d_kernel.launch_groups(divide_up(count, group), group, out.count,
                           { in.reach(work.size.inputs), to_uint(in.pitch),
                             out.reach(work.size.outputs), to_uint(out.pitch), to_uint(count),
                             opencl::reach<T>(d_on_device, d_table.size()), to_uint(d_table.size()),
                             to_uint(d_width) });
}

template <class T>
std::optional<element_step> with_table<T>::as_step() const
{
    if (d_use != table_use::add && d_use != table_use::multiply) {
        return {};
    }
    const std::string function = d_use == table_use::add      ? "add"
                                 : std::is_same_v<T, complex> ? "complex_multiply"
                                                              : "multiply";
    return element_step{ type_of<T>,
                         type_of<T>,
                         function + "(x0, k[i % " + std::to_string(d_width) + "])",
                         { std::string("global const ") + type_of<T>.name + "*" } };
}

template <class T>
void with_table<T>::add_step_arguments(std::vector<opencl::argument>& arguments) const
{
    arguments.push_back(opencl::reach<T>(d_on_device, d_width));
}

template class with_table<complex>;
template class with_table<float>;
template class with_table<int32_t>;

} // namespace gr::cldsp::ops
