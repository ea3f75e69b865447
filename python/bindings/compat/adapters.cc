// SPDX-License-Identifier: GPL-3.0-or-later
#include "compat/adapters.h"
#include "binding.h"

namespace {

using namespace gr::cldsp::bindings;
using gr::cldsp::visibility_info;
namespace compat = gr::cldsp::compat;

const char* const doc = "The base of one or more classes of clenabled.";

template <class Tap>
void bind_filter(py::module& module, const char* name)
{
    using filter = compat::filter<Tap>;
    bind_block<filter>(module, name, doc, "decimation"_a, "taps"_a)
        .def("taps", &filter::taps, without_gil(), "The taps, in the order given.")
        .def("set_taps2", &filter::set_taps, "taps"_a, without_gil(),
             "Changes the taps, and their number, while running.")
        .def("decimation", &filter::decimation, without_gil(), "The inputs for each output.");
}

} // namespace

PYBIND11_MODULE(_adapters, module)
{
    py::module::import("gnuradio.cldsp"); // It binds the base classes.
    released_gil::watch_exit();

    bind_block<compat::elementwise>(module, "elementwise", doc, "name"_a, "function"_a, "type"_a,
                                    "constants"_a);
    bind_block<compat::with_constant>(module, "with_constant", doc, "function"_a, "type"_a, "k"_a)
        .def("k", &compat::with_constant::k, "The constant.")
        .def("set_k", &compat::with_constant::set_k, "newValue"_a, without_gil(),
             "Changes the constant while running.");
    bind_filter<float>(module, "real_filter");
    bind_filter<gr_complex>(module, "complex_filter");
    bind_block<compat::signal_source>(module, "signal_source", doc, "type"_a, "rate"_a, "sine"_a,
                                      "frequency"_a, "amplitude"_a);
    bind_block<compat::costas_loop>(module, "costas_loop", doc, "bandwidth"_a, "order"_a);
    bind_block<compat::kernel>(module, "kernel", doc, "inputs"_a, "type"_a, "function"_a, "path"_a);
    bind_block<compat::fft>(module, "fft", doc, "real"_a, "size"_a, "forward"_a, "window"_a,
                            "shift"_a, "streams"_a);
    bind_block<compat::channelizer>(module, "channelizer", doc, "taps"_a, "channels"_a, "hop"_a,
                                    "map"_a);
    bind_block<compat::lag_correlator>(module, "lag_correlator", doc, "real"_a, "inputs"_a,
                                       "frame_length"_a, "first_lag"_a, "last_lag"_a,
                                       "decimation"_a, "backlog_seconds"_a);
    bind_block<compat::vector_correlator>(module, "vector_correlator", doc, "size"_a, "inputs"_a,
                                          "from_spectra"_a);

    py::class_<visibility_info>(module, "visibility_info", py::module_local())
        .def(py::init<int, int, int, int64_t, bool, std::string, std::vector<std::string>, int64_t,
                      double, double, int64_t>());
    bind_block<compat::xengine>(module, "xengine", doc, "info"_a, "sample_format"_a,
                                "synchronise"_a, "send"_a, "file_base"_a, "rollover_size_mb"_a);
}
