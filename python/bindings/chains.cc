// SPDX-License-Identifier: GPL-3.0-or-later
// What cldsp/chains.py builds cldsp.pipeline on. That file checks the arrays.
#include "internals.h"
#include "runtime/chain_ports.h"

#include <gnuradio/cldsp/pipeline.h>

#include <pybind11/numpy.h>

namespace gr::cldsp::bindings {

namespace {

void feed_arrays(pipeline& self, const std::vector<py::array>& arrays, size_t items, size_t more)
{
    const std::vector<size_t> sizes = self.input_sizes();
    std::vector<const void*> inputs;
    for (const py::array& each : arrays) {
        if ((each.flags() & py::array::c_style) == 0 ||
            size_t(each.nbytes()) != items * sizes.at(inputs.size())) {
            throw py::value_error("cldsp.pipeline: an array does not hold its items in a row");
        }
        inputs.push_back(each.data());
    }
    const released_gil release;
    self.feed(inputs, items, more);
}

//! Arrays of bytes, which own their memory.
py::list take_arrays(pipeline& self)
{
    std::vector<pipeline::array> made;
    {
        const released_gil release;
        made = self.take();
    }
    const std::vector<size_t> sizes = self.output_sizes();
    py::list arrays;
    for (pipeline::array& each : made) {
        const py::capsule owner(each.data.get(), each.data.get_deleter());
        arrays.append(py::array_t<uint8_t>(py::ssize_t(each.items * sizes[arrays.size()]),
                                           static_cast<uint8_t*>(each.data.release()), owner));
    }
    return arrays;
}

} // namespace

void bind_chains(py::module& package)
{
    using blocks = std::vector<std::shared_ptr<block>>;
    py::module module = package.def_submodule("_chains");
    py::class_<port_sizes>(module, "port_sizes")
        .def_readonly("inputs", &port_sizes::inputs)
        .def_readonly("outputs", &port_sizes::outputs);
    module.def("ports", &chain_ports);
    module.def("port_element", &port_element, without_gil());
    py::class_<pipeline>(module, "pipeline")
        .def(py::init([](const blocks& chain, size_t inputs, size_t outputs) {
            const released_gil release;
            return std::make_unique<pipeline>(chain, inputs, outputs);
        }))
        .def("feed", &feed_arrays)
        .def("take", &take_arrays)
        .def("reset", &pipeline::reset, without_gil());
}

} // namespace gr::cldsp::bindings
