// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gil.h"
#include "graph/costs.h"
#include "runtime/failures.h"

#include <gnuradio/cldsp/block.h>

#include <pybind11/complex.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace gr::cldsp::bindings {

namespace py = pybind11;
using namespace py::literals;

//! For methods that may wait for the device, so that Python blocks and the GUI go on meanwhile.
using without_gil = py::call_guard<released_gil>;

//! A constructor that lets go of the GIL while it compiles, but not while Python takes the result.
template <class Result, class... Parameters>
auto constructor(Result (*make)(Parameters...))
{
    return py::init([make](Parameters... values) {
        const released_gil release;
        return make(values...);
    });
}

template <size_t Index, class Result, class... Parameters>
std::decay_t<std::tuple_element_t<Index, std::tuple<Parameters...>>>
    parameter_of(Result (*)(Parameters...));

//! The type of one of make()'s parameters.
template <class Block, size_t Index>
using parameter = decltype(parameter_of<Index>(&Block::make));

//! Binds `Block` and its make().
template <class Block, class... Arguments>
auto bind_class(py::module& module, const char* name, const char* doc, const Arguments&... all)
{
    // GNU Radio's bases are named too, since pybind11 must know of their virtual inheritance.
    return py::class_<Block, block, gr::block, gr::basic_block, std::shared_ptr<Block>>(module,
                                                                                        name, doc)
        .def(constructor(&Block::make), all...);
}

//! The same, for a make() whose `own` arguments are followed only by `device` and `max_batch`.
template <class Block, class... Arguments>
auto bind_block(py::module& module, const char* name, const char* doc, const Arguments&... own)
{
    return bind_class<Block>(module, name, doc, own..., "device"_a = "", "max_batch"_a = 0);
}

template <class Block>
py::dict stats_of(const Block& source)
{
    block_stats found;
    {
        const released_gil release;
        found = source.stats();
    }
    return py::dict(
        "calls"_a = found.calls, "mean_batch"_a = found.mean_batch,
        "bytes_to_device"_a = found.bytes_to_device,
        "bytes_from_device"_a = found.bytes_from_device,
        "transfer_seconds"_a = found.transfer_seconds, "kernel_seconds"_a = found.kernel_seconds,
        "buffer_bytes"_a = found.buffer_bytes, "transfer"_a = found.transfer,
        "linked_inputs"_a = found.linked_inputs, "linked_outputs"_a = found.linked_outputs,
        "fused"_a = found.fused, "batched"_a = found.batched, "shared"_a = found.shared);
}

//! Gives a bound class last_error(), and `_error`, with which reports read it on nobody's behalf.
template <class Owner>
void bind_last_error(const char* doc = "Why the stream ended early since the last start, or ''.")
{
    const auto ask = [](const Owner& self) {
        std::string error = self.last_error();
        if (!error.empty()) {
            acknowledge_failures();
        }
        return error;
    };
    py::class_<Owner>(py::type::of<Owner>())
        .def("last_error", ask, without_gil(), doc)
        .def("_error", &Owner::last_error, without_gil());
}

//! A class of ours that is a twin of the one with its name in that module of GNU Radio.
struct stock_twin {
    const char* module;
    const char* name;
    twin_cost cost;
    const char* remark;
};

std::vector<stock_twin> table_twins(); //!< Written by the build, from table/

void bind_runtime(py::module& module);
void bind_placing(py::module& package);
void bind_table(py::module& module); //!< Written by the build, from table/
void bind_kernel(py::module& module);
void bind_arrays(py::module& module);
void bind_sources(py::module& module);

} // namespace gr::cldsp::bindings
