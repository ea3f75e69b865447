// SPDX-License-Identifier: GPL-3.0-or-later
#include "binding.h"

#include <gnuradio/cldsp/file_source.h>
#include <gnuradio/cldsp/recording_source.h>

#include <pybind11/stl/filesystem.h>

namespace gr::cldsp::bindings {

namespace {

void bind_descriptions(py::module& module)
{
    using info = recording_info;
    py::class_<capture_info>(module, "capture_info",
                             "A stretch with no gap and no change of tuning.")
        .def_readonly("first_sample", &capture_info::first_sample, "Where it starts.")
        .def_readonly("sample_rate", &capture_info::sample_rate, "In Hz.")
        .def_readonly("center_freq", &capture_info::center_freq, "In Hz.")
        .def_readonly("start_time", &capture_info::start_time, "In seconds since 1970, UTC.")
        .def_readonly("lost_samples", &capture_info::lost_samples, "Just before it.")
        .def_readonly("global_index", &capture_info::global_index, "SigMF's count at the radio.");
    py::class_<info>(module, "recording_info",
                     "What a recording or its name tells. The rest is None.")
        .def_readonly("format", &info::format, "Such as 'cf32', 'cs16', 'cu8' or 'rs16_be'.")
        .def_readonly("sample_rate", &info::sample_rate, "The first capture's, in Hz.")
        .def_readonly("center_freq", &info::center_freq, "The first capture's, in Hz.")
        .def_readonly("start_time", &info::start_time, "In seconds since 1970, UTC.")
        .def_readonly("channels", &info::channels, "Of the whole recording.")
        .def_readonly("length", &info::length, "In samples.")
        .def_readonly("captures", &info::captures, "One at least.")
        .def_readonly("notes", &info::notes, "What is amiss, such as that the file is cut short.")
        .def_readonly("is_pipe", &info::is_pipe, "Whether it can be read only once.")
        .def_readonly("data_file", &info::data_file, "The samples' file, or their archive.")
        .def_readonly("data_offset", &info::data_offset, "The bytes before them in a plain file.")
        .def_readonly("metadata_file", &info::metadata_file, "SigMF's, outside an archive.")
        .def_readonly("metadata", &info::metadata, "SigMF's, as JSON.")
        .def("__repr__", [](const py::object& self) {
            return "<recording_info format={0.format!r} sample_rate={0.sample_rate} "
                   "center_freq={0.center_freq} start_time={0.start_time} channels={0.channels} "
                   "length={0.length}>"_s.format(self);
        });
    module.def("describe_recording", &describe_recording, "path"_a, "format"_a = "",
               "channel"_a = 0, without_gil(),
               "What a recording, or its name, tells of one of its channels.");
}

} // namespace

void bind_sources(py::module& module)
{
    bind_descriptions(module);
    py::class_<file_source, gr::sync_block, gr::block, gr::basic_block, file_source::sptr>(
        module, "file_source", "Items from a file or a pipe, read on several threads.")
        .def(constructor(&file_source::make), "itemsize"_a, "filename"_a, "repeat"_a = false,
             "offset"_a = 0, "len"_a = 0, "device"_a = "", "max_batch"_a = 0)
        .def("seek", &file_source::seek, "seek_point"_a, "whence"_a, without_gil(),
             "Goes to an item, counted from the offset, from here or back from the end.")
        .def("open", &file_source::open, "filename"_a, "repeat"_a, "offset"_a = 0, "len"_a = 0,
             without_gil(), "Goes over to another file.")
        .def("close", &file_source::close, without_gil(), "Closes the file, which ends the stream.")
        .def("set_begin_tag", &file_source::set_begin_tag, "val"_a, without_gil(),
             "Sets the key of a tag on the first item of each pass.");
    bind_last_error<file_source>();

    py::class_<recording_source, gr::hier_block2, recording_source::sptr>(
        module, "recording_source",
        "Complex samples at full scale 1 from a recording, with a port for each channel.")
        .def(constructor(&recording_source::make), "path"_a, "format"_a = "", "repeat"_a = false,
             "start"_a = 0, "count"_a = 0, "device"_a = "", "max_batch"_a = 0,
             "channels"_a = std::vector<int>())
        .def("samples_read", &recording_source::samples_read, "Since the flowgraph last started.")
        .def("device_name", &recording_source::device_name, "Empty if the samples need no device.")
        .def("stats", &stats_of<recording_source>, "As block.stats(), of the unpacking.");
    bind_last_error<recording_source>();
}

} // namespace gr::cldsp::bindings
