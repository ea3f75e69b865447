// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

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
                                double channel_width, int64_t sync_timestamp)
{
    const auto path = py::module::import("os").attr("fsencode")(file_base).cast<std::string>();
    return visibility_sink::make(path,
                                 { num_antennas, num_polarizations, num_channels, integration,
                                   full_matrix, object_name, antenna_names, first_channel,
                                   first_channel_center_freq, channel_width, sync_timestamp },
                                 rollover_size_mb, overwrite);
}

} // namespace

void bind_recording(py::module& module)
{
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
             "The number of finished integrations in all files.")
        .def("last_error", &visibility_sink::last_error, without_gil(),
             "Why the stream ended early since the last start, or '' if it did not.");

    py::class_<sequence_aligner, gr::block, gr::basic_block, sequence_aligner::sptr>(
        module, "sequence_aligner",
        "Drops items until all ports are at the same sequence number, and again after each gap. "
        "The numbers come in tags named key, or if that is empty, in any tag with a uint64.")
        .def(py::init(&sequence_aligner::make), "item_size"_a, "num_ports"_a, "key"_a = "",
             "max_drop"_a = 0)
        .def("alignments", &sequence_aligner::alignments, without_gil(),
             "How often the ports were brought into line: once, and once a gap.")
        .def("dropped", &sequence_aligner::dropped, without_gil(),
             "The items that each port has dropped.")
        .def("last_error", &sequence_aligner::last_error, without_gil(),
             "Why the ports could not be aligned since the last start, or ''.");
}

} // namespace gr::cldsp::bindings
