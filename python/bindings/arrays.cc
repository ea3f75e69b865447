// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/cldsp/beamformer.h>
#include <gnuradio/cldsp/f_engine.h>
#include <gnuradio/cldsp/sequence_aligner.h>
#include <gnuradio/cldsp/visibility_sink.h>

namespace gr::cldsp::bindings {

namespace {

visibility_sink::sptr make_sink(const py::object& file_base, int num_antennas,
                                int num_polarizations, int num_channels, int64_t integration,
                                bool full_matrix, double rollover_size_mb, bool overwrite,
                                const std::string& object_name,
                                const std::vector<std::string>& antenna_names,
                                int64_t first_channel, double first_channel_center_freq,
                                double channel_width, std::variant<int64_t, double> sync_timestamp)
{
    const double* const real = std::get_if<double>(&sync_timestamp);
    if (real != nullptr && !(std::abs(*real) < 1e15)) {
        throw py::value_error("cldsp.visibility_sink: sync_timestamp is " + std::to_string(*real) +
                              ", but must be seconds since 1970");
    }
    const int64_t whole =
        real != nullptr ? int64_t(std::floor(*real)) : std::get<int64_t>(sync_timestamp);
    const auto path = py::module::import("os").attr("fsencode")(file_base).cast<std::string>();
    return visibility_sink::make(path,
                                 { num_antennas, num_polarizations, num_channels, integration,
                                   full_matrix, object_name, antenna_names, first_channel,
                                   first_channel_center_freq, channel_width, whole,
                                   real != nullptr ? *real - double(whole) : 0 },
                                 rollover_size_mb, overwrite);
}

py::object complex_array(const py::object& given)
{
    return py::module::import("numpy").attr("asarray")(given, "complex64");
}

std::vector<gr_complex> values_of(const py::object& array)
{
    const auto raw = array.attr("tobytes")().cast<std::string>();
    std::vector<gr_complex> values(raw.size() / sizeof(gr_complex));
    raw.copy(reinterpret_cast<char*>(values.data()), raw.size());
    return values;
}

//! From an array of the right shape, or of all its values in a row.
void set_weights(beamformer& self, const py::object& w)
{
    const py::object array = complex_array(w);
    const py::tuple wanted(py::cast(self.weights_shape()));
    if (py::len(array.attr("shape")) != 1 && !wanted.equal(array.attr("shape"))) {
        throw py::value_error(
            "cldsp.beamformer: the weights have the shape {}, but must have {}: beams, antennas, "
            "polarizations and channels"_s.format(array.attr("shape"), wanted));
    }
    const std::vector<gr_complex> values = values_of(array);
    const released_gil release;
    self.set_weights(values);
}

void set_gains(f_engine& self, const py::object& gains)
{
    const py::object array = complex_array(gains);
    if (py::len(array.attr("shape")) > 1) {
        throw py::value_error(
            "cldsp.f_engine: the gains have the shape {}, but must be one row"_s.format(
                array.attr("shape")));
    }
    const std::vector<gr_complex> values = values_of(array);
    const released_gil release;
    self.set_gains(values);
}

} // namespace

void bind_arrays(py::module& module)
{
    py::reinterpret_borrow<py::class_<beamformer>>(module.attr("beamformer"))
        .def("set_weights", &set_weights, "w"_a,
             "Changes them all, by beam, antenna, polarization and channel.");
    py::reinterpret_borrow<py::class_<f_engine>>(module.attr("f_engine"))
        .def("set_gains", &set_gains, "gains"_a, "One for each channel, or one for all.");

    py::class_<visibility_sink, gr::sync_block, gr::block, gr::basic_block, visibility_sink::sptr>(
        module, "visibility_sink",
        "Records the output of an xengine of the same shape, for read_visibilities(). With "
        "rollover_size_mb above 0 the files are file_base_001, _002 and so on.")
        .def(py::init(&make_sink), "file_base"_a, "num_antennas"_a, "num_polarizations"_a,
             "num_channels"_a, "integration"_a, "full_matrix"_a = false, py::kw_only(),
             "rollover_size_mb"_a = 0.0, "overwrite"_a = false, "object_name"_a = "",
             "antenna_names"_a = std::vector<std::string>(), "first_channel"_a = 0,
             "first_channel_center_freq"_a = 0.0, "channel_width"_a = 0.0, "sync_timestamp"_a = 0)
        .def("integrations", &visibility_sink::integrations, without_gil(),
             "The number of finished integrations in all files.");
    bind_last_error<visibility_sink>();

    py::class_<sequence_aligner, gr::block, gr::basic_block, sequence_aligner::sptr>(
        module, "sequence_aligner",
        "Drops items until all ports are at the same sequence number, and again after each gap. "
        "The numbers come in tags named key, or if that is empty, in any tag with a uint64. "
        "A gap of up to max_fill items is filled with zeros.")
        .def(py::init(&sequence_aligner::make), "item_size"_a, "num_ports"_a, "key"_a = "",
             "max_drop"_a = 0, "max_fill"_a = 0)
        .def("filled", &sequence_aligner::filled, without_gil(),
             "The zeros that each port has been given in place of lost items.")
        .def("alignments", &sequence_aligner::alignments, without_gil(),
             "How often the ports were brought into line: once, and once a gap.")
        .def("dropped", &sequence_aligner::dropped, without_gil(),
             "The items that each port has dropped.");
    bind_last_error<sequence_aligner>(
        "Why the ports could not be aligned since the last start, or ''.");
}

} // namespace gr::cldsp::bindings
