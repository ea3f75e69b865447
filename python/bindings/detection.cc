// SPDX-License-Identifier: GPL-3.0-or-later
// What cldsp/detection builds on.
#include "detection/detector.h"
#include "internals.h"

#include <pybind11/numpy.h>
#include <pybind11/stl/filesystem.h>

namespace gr::cldsp::bindings {

namespace {

template <class T>
using array_of = py::array_t<T, py::array::c_style>;

template <class T>
array_of<T> as_array(const std::vector<T>& values)
{
    return array_of<T>(py::ssize_t(values.size()), values.data());
}

py::tuple examine(detection::worker& self, const detection::sample_layout& layout,
                  const detection::settings& chosen, uint64_t first_row, size_t rows, size_t lines,
                  const std::function<void(size_t, char*)>& fill)
{
    detection::tile_result found;
    {
        const released_gil release;
        found = self.examine(layout, chosen, first_row, rows, lines, fill);
    }
    return py::make_tuple(as_array(found.pieces), as_array(found.picture));
}

py::tuple examine_file(detection::worker& self, detection::sample_reader& from, uint64_t first,
                       const detection::settings& chosen, uint64_t first_row, size_t rows,
                       size_t lines)
{
    return examine(self, from.layout(), chosen, first_row, rows, lines,
                   [&](size_t count, char* to) { from.read(first, count, to); });
}

py::tuple examine_array(detection::worker& self, const array_of<gr_complex>& samples,
                        const detection::settings& chosen, uint64_t first_row, size_t rows)
{
    const auto given = size_t(samples.size());
    const gr_complex* const first = samples.data();
    return examine(self, {}, chosen, first_row, rows, 0, [&](size_t count, char* to) {
        if (count > given) {
            throw std::invalid_argument("the array is shorter than its tile");
        }
        std::memcpy(to, first, count * sizeof(gr_complex));
    });
}

array_of<gr_complex> cut_out(detection::worker& self, detection::sample_reader& from,
                             const detection::cut& wanted)
{
    std::vector<gr_complex> made;
    {
        const released_gil release;
        made = self.cut_out(from, wanted);
    }
    return as_array(made);
}

py::tuple join_pieces(const array_of<double>& pieces, int gap, double first_row, double end_row)
{
    const auto [finds, rest] = detection::join_packed(
        { pieces.data(), pieces.data() + pieces.size() }, gap, first_row, end_row);
    return py::make_tuple(as_array(finds), as_array(rest));
}

} // namespace

void bind_detection(py::module& package)
{
    using namespace detection;
    using path = std::filesystem::path;
    py::module module = package.def_submodule("_detection");
    py::class_<settings>(module, "settings").def(py::init<size_t, double, int>());
    py::class_<cut>(module, "cut")
        .def(py::init<uint64_t, size_t, size_t, double, double, uint64_t, uint64_t>());
    py::class_<sample_reader>(module, "reader")
        .def(py::init(
            [](const path& file, const std::string& format, int channel, const path& scratch) {
                const released_gil release;
                return std::make_unique<sample_reader>(file, format, channel, scratch);
            }));
    py::class_<shared_device>(module, "device")
        .def(py::init<const std::string&>())
        .def("name", &shared_device::name)
        .def("workers", &shared_device::workers);
    py::class_<worker>(module, "worker")
        .def(py::init<const shared_device&>())
        .def("examine_file", &examine_file)
        .def("examine_array", &examine_array)
        .def("cut_out", &cut_out);
    module.def("join", &join_pieces);
}

} // namespace gr::cldsp::bindings
