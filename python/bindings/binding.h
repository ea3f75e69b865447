// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gil.h"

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

//! Binds `Block` and its make(), whose `own` arguments come before `device` and `max_batch`.
template <class Block, class... Arguments>
auto bind_block(py::module& module, const char* name, const char* doc, const Arguments&... own)
{
    // GNU Radio's bases are named too, since pybind11 must know of their virtual inheritance.
    return py::class_<Block, block, gr::block, gr::basic_block, std::shared_ptr<Block>>(module,
                                                                                        name, doc)
        .def(constructor(&Block::make), own..., "device"_a = "", "max_batch"_a = 0);
}

void bind_runtime(py::module& module);
void bind_table(py::module& module); //!< Written by the build, from table/
void bind_kernel(py::module& module);
void bind_recording(py::module& module);

} // namespace gr::cldsp::bindings
