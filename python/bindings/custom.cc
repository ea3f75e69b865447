// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/cldsp/kernel.h>

namespace gr::cldsp::bindings {

namespace {

bool is_a(const py::handle& value, const char* number_class)
{
    return py::isinstance(value, py::module::import("numbers").attr(number_class));
}

//! By the number's own kind: pybind11's conversions would cut a NumPy float to an integer.
kernel_arg to_arg(const py::handle& value)
{
    if (is_a(value, "Integral")) {
        const py::int_ whole(py::reinterpret_borrow<py::object>(value));
        if (whole >= py::int_(INT64_MIN) && whole <= py::int_(UINT64_MAX)) {
            return whole < py::int_(0) ? kernel_arg(whole.cast<int64_t>()) : whole.cast<uint64_t>();
        }
    }
    if (is_a(value, "Real")) {
        return double(py::float_(py::reinterpret_borrow<py::object>(value)));
    }
    if (is_a(value, "Complex")) {
        return value.cast<std::complex<double>>();
    }
    throw py::value_error("cldsp.kernel: " + std::string(py::repr(value)) + " is not a number");
}

std::vector<kernel_arg> to_args(const py::iterable& values)
{
    std::vector<kernel_arg> args;
    for (const py::handle& each : values) {
        args.push_back(to_arg(each));
    }
    return args;
}

//! An array of any shape is taken row by row.
std::vector<kernel_arg> to_table(const py::handle& values)
{
    if (!py::isinstance<py::iterable>(values)) {
        throw py::value_error("cldsp.kernel: a table is " + std::string(py::repr(values)) +
                              ", but must be a list of numbers");
    }
    return to_args(py::module::import("numpy").attr("ravel")(values).attr("tolist")());
}

std::vector<std::vector<kernel_arg>> to_tables(const py::iterable& tables)
{
    std::vector<std::vector<kernel_arg>> all;
    for (const py::handle& each : tables) {
        all.push_back(to_table(each));
    }
    return all;
}

//! Python's own complex, float and int stand for GNU Radio's types, not for NumPy's wider ones.
std::string type_name(const py::handle& type)
{
    if (py::isinstance<py::str>(type)) {
        return type.cast<std::string>();
    }
    return py::str(py::getattr(type, "__name__", type));
}

std::vector<std::string> type_names(const py::iterable& types)
{
    if (py::isinstance<py::str>(types)) {
        throw py::value_error("cldsp.kernel: the types go in a list, as in [" +
                              std::string(py::repr(types)) + "]");
    }
    std::vector<std::string> names;
    for (const py::handle& each : types) {
        names.push_back(type_name(each));
    }
    return names;
}

kernel::sptr make(const py::object& source, const std::string& name,
                  const py::iterable& input_types, const py::iterable& output_types,
                  const py::iterable& args, int history, const std::string& device, int max_batch,
                  int vlen, const py::iterable& tables, int decimation, int interpolation,
                  const py::iterable& state)
{
    const auto text = py::module::import("os").attr("fspath")(source).cast<std::string>();
    const auto inputs = type_names(input_types);
    const auto outputs = type_names(output_types);
    const auto values = to_args(args);
    const auto constants = to_tables(tables);
    const auto first_state = to_table(state);
    const released_gil release;
    return kernel::make(text, name, inputs, outputs, values, history, device, max_batch, vlen,
                        constants, decimation, interpolation, first_state);
}

std::vector<kernel_arg::value_type> args_of(const kernel& self)
{
    std::vector<kernel_arg::value_type> values;
    for (const kernel_arg& each : self.args()) {
        values.push_back(each.value());
    }
    return values;
}

void set_args(kernel& self, const py::iterable& args)
{
    const auto values = to_args(args);
    const released_gil release;
    self.set_args(values);
}

void set_table(kernel& self, int index, const py::iterable& values)
{
    const auto converted = to_table(values);
    const released_gil release;
    self.set_table(index, converted);
}

void set_tables(kernel& self, const py::iterable& tables)
{
    const auto converted = to_tables(tables);
    const released_gil release;
    self.set_tables(converted);
}

template <class Key>
void set_arg(kernel& self, const Key& which, const py::object& value)
{
    const kernel_arg converted = to_arg(value);
    const released_gil release;
    self.set_arg(which, converted);
}

} // namespace

void bind_kernel(py::module& module)
{
    py::class_<kernel, block, gr::block, gr::basic_block, kernel::sptr>(
        module, "kernel",
        "Runs the function `name` of your own OpenCL C, given as text or as a file's path, with a "
        "work-item for each output element. Its parameters are a pointer for each input, output "
        "and table, two for any `state`, and then a scalar for each of `args`. Types are names "
        "such as 'complex', 'float' or 'short2', or NumPy types. With `history`, the element for "
        "out[i] is in[i + history * vlen]. `decimation` inputs give `interpolation` outputs.")
        .def(py::init(&make), "source"_a, "name"_a, "input_types"_a, "output_types"_a,
             "args"_a = py::list(), "history"_a = 0, "device"_a = "", "max_batch"_a = 0,
             "vlen"_a = 1, "tables"_a = py::list(), "decimation"_a = 1, "interpolation"_a = 1,
             "state"_a = py::list())
        .def("set_table", &set_table, "index"_a, "values"_a,
             "Changes one table, which keeps its length.")
        .def("set_tables", &set_tables, "tables"_a, "Changes all the tables on the same item.")
        .def("args", &args_of, without_gil(), "The values of the scalar parameters.")
        .def("set_args", &set_args, "args"_a, "Changes all the values on the same item.")
        .def("set_arg", &set_arg<int>, "index"_a, "value"_a, "Changes one, by its place in args.")
        .def("set_arg", &set_arg<std::string>, "name"_a, "value"_a,
             "Changes one, by the parameter's name.");
}

} // namespace gr::cldsp::bindings
