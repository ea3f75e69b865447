// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

PYBIND11_MODULE(cldsp_python, module)
{
    using namespace gr::cldsp::bindings;

    py::module::import("gnuradio.gr"); // It binds the base classes.
    module.attr("__version__") = CLDSP_VERSION;

    bind_runtime(module);
    bind_elementwise(module);
    bind_filters(module);
    bind_spectra(module);
    bind_arrays(module);
}
