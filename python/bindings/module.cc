// SPDX-License-Identifier: GPL-3.0-or-later
#include "internals.h"

#include "runtime/exit_status.h"

namespace gr::cldsp::bindings {

namespace {

//! pybind11's own complaint, of an "unknown base type", names neither cause nor cure.
void import_base_classes()
{
    py::module::import("gnuradio.gr");
    if (!py::detail::get_type_info(typeid(gr::block))) {
        throw py::import_error(
            "gnuradio.cldsp cannot see GNU Radio's classes. It was built with pybind11 " +
            std::to_string(PYBIND11_VERSION_MAJOR) + "." + std::to_string(PYBIND11_VERSION_MINOR) +
            " and compiler " __VERSION__
            ". Rebuild it with those that `gnuradio-config-info --pybind --cxx` names.");
    }
}

} // namespace

} // namespace gr::cldsp::bindings

PYBIND11_MODULE(cldsp_python, module)
{
    using namespace gr::cldsp::bindings;

    import_base_classes();
    module.attr("__version__") = CLDSP_VERSION;

    released_gil::watch_exit();
    gr::cldsp::fail_at_exit_if_output_was_lost();
    // These bind the types of some arguments.
    for (const char* name : { "gnuradio.analog", "gnuradio.digital", "gnuradio.fft" }) {
        py::module::import(name);
    }

    bind_runtime(module);
    bind_table(module);
    bind_kernel(module);
    bind_arrays(module);
    bind_sources(module);
    bind_placing(module);
    bind_chains(module);
    bind_detection(module);
}
