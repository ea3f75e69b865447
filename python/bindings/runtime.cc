// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/cldsp/devices.h>
#include <gnuradio/cldsp/shared_context.h>

namespace gr::cldsp::bindings {

namespace {

//! A shared_context whose scope is a `with` statement, not the object's life.
struct context_manager {
    std::string device;
    std::unique_ptr<shared_context> scope;

    context_manager& open()
    {
        if (scope) {
            throw std::runtime_error("cldsp.shared_context: it is open already");
        }
        scope = std::make_unique<shared_context>(device);
        return *this;
    }

    shared_context& opened() const
    {
        if (!scope) {
            throw std::runtime_error("cldsp.shared_context: it is not open");
        }
        return *scope;
    }
};

void bind_devices(py::module& module)
{
    py::class_<device_info>(module, "device_info", "An OpenCL device.")
        .def_readonly("selector", &device_info::selector, "'P:D', as `device` arguments take it.")
        .def_readonly("name", &device_info::name, "What its driver calls it.")
        .def_readonly("platform", &device_info::platform, "The name of its OpenCL platform.")
        .def_readonly("type", &device_info::type, "'gpu', 'cpu' or 'accelerator'.")
        .def_readonly("driver_version", &device_info::driver_version, "As the driver words it.")
        .def_readonly("transfer", &device_info::transfer, "Its default transfer strategy.")
        .def_readonly("compute_units", &device_info::compute_units, "Its cores or multiprocessors.")
        .def_readonly("memory_bytes", &device_info::memory_bytes, "Its global memory, in bytes.")
        .def("__repr__", [](const device_info& each) {
            return "<" + each.selector + " " + each.name + " (" + each.type + ", " + each.platform +
                   ")>";
        });
    module.def("devices", &devices, "Every usable OpenCL device, in the loader's order.");
}

void bind_shared_context(py::module& module)
{
    const auto itself = py::return_value_policy::reference;
    py::class_<context_manager>(module, "shared_context",
                                "Blocks made inside `with shared_context():` share one OpenCL "
                                "context, and neighbours among them keep samples on the device.")
        .def(py::init([](const std::string& device) { return context_manager{ device }; }),
             "device"_a = "")
        .def("open", &context_manager::open, itself,
             "Starts sharing without a `with` statement, until close() or this object's end.")
        .def(
            "close", [](context_manager& self) { self.scope.reset(); },
            "Stops sharing with later blocks. Those made so far go on sharing.")
        .def(
            "device_name", [](context_manager& self) { return self.opened().device_name(); },
            "The name of the device that is shared, while this is open.")
        .def(
            "suspend", [](context_manager& self) { self.opened().suspend(); },
            "Blocks that this thread makes from now on do not use it. It stays open.")
        .def(
            "resume", [](context_manager& self) { self.opened().resume(); },
            "Blocks that the calling thread makes from now on use it. Any thread may call this.")
        .def("__enter__", &context_manager::open, itself)
        .def("__exit__", [](context_manager& self, const py::args&) { self.scope.reset(); });
}

} // namespace

void bind_runtime(py::module& module)
{
    bind_devices(module);
    bind_shared_context(module);
    py::class_<block, gr::block, gr::basic_block, std::shared_ptr<block>>(
        module, "block", "The base of every block that runs on an OpenCL device.")
        .def("device_name", &block::device_name, "The name of the device that the block took.")
        .def("stats", &stats_of<block>,
             "A dict of calls, mean_batch (items), bytes_to_device, bytes_from_device, "
             "transfer_seconds, kernel_seconds, buffer_bytes, transfer, linked_inputs, "
             "linked_outputs, fused, batched and shared, since "
             "the flowgraph last started.");
    bind_last_error<block>();
}

} // namespace gr::cldsp::bindings
