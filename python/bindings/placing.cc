// SPDX-License-Identifier: GPL-3.0-or-later
// What python/cldsp/swapping needs of placing. None of it is for users.
#include "binding.h"

#include "placing/compiled_blocks.h"
#include "placing/compiled_flowgraph.h"
#include "placing/placed_top_block.h"
#include "placing/report.h"

#include <pybind11/functional.h>

namespace gr::cldsp::bindings {

namespace {

//! GNU Radio's bindings call these with or without the GIL, and other threads need it meanwhile.
class python_top_block : public placed_top_block
{
public:
    using placed_top_block::placed_top_block;

    void lock() override
    {
        const auto released = release_gil();
        placed_top_block::lock();
    }

    void unlock() override
    {
        const auto released = release_gil();
        placed_top_block::unlock();
    }

private:
    static std::unique_ptr<py::gil_scoped_release> release_gil()
    {
        return PyGILState_Check() != 0 ? std::make_unique<py::gil_scoped_release>() : nullptr;
    }
};

using python_log = setter_log<py::object>;

//! A call's arguments may lead back to its block, so Python's collector must see them.
void let_collector_see_calls(PyHeapTypeObject* type)
{
    type->ht_type.tp_flags |= Py_TPFLAGS_HAVE_GC;
    type->ht_type.tp_dealloc = [](PyObject* self) {
        PyObject_GC_UnTrack(self); // pybind11 2.10 does not.
        Py_TYPE(self)->tp_base->tp_dealloc(self);
    };
    type->ht_type.tp_traverse = [](PyObject* self, visitproc visit, void* arg) {
        Py_VISIT(Py_TYPE(self));
        if (reinterpret_cast<py::detail::instance*>(self)->simple_holder_constructed) {
            for (const auto& each : py::handle(self).cast<python_log&>().entries()) {
                Py_VISIT(each.call.ptr());
            }
        }
        return 0;
    };
}

void bind_setter_log(py::module& module)
{
    py::class_<python_log>(module, "setter_log", py::custom_type_setup(let_collector_see_calls))
        .def(py::init())
        .def("note",
             [](python_log& self, std::string name, std::string port, py::object arguments,
                bool twin_has_it) {
                 const python_log earlier = self; // Freeing a call may start the collector.
                 self.note({ std::move(name), std::move(port), std::move(arguments) }, twin_has_it);
             })
        .def("calls", [](const python_log& self) {
            self.require_repeatable();
            py::list calls;
            for (const auto& each : self.entries()) {
                calls.append(py::make_tuple(each.name, each.call));
            }
            return calls;
        });
}

void bind_notes(py::module& module)
{
    py::class_<twin_cost>(module, "twin_cost").def(py::init());
    py::class_<twin_device, std::shared_ptr<twin_device>>(module, "twin_device")
        .def(py::init<std::string>());
    py::class_<std::weak_ptr<gr::basic_block>>(module, "weak_block")
        .def(py::init<gr::basic_block_sptr>())
        .def("expired", [](const std::weak_ptr<gr::basic_block>& self) { return self.expired(); });

    py::class_<substitution, std::shared_ptr<substitution>>(module, "substitution")
        .def(py::init<gr::basic_block_sptr, bool>())
        .def("member_ids",
             [](const substitution& self) {
                 std::vector<long> ids;
                 for (const gr::block_sptr& each : self.members()) {
                     ids.push_back(each->unique_id());
                 }
                 return ids;
             })
        .def("uses_twin", &substitution::uses_twin)
        .def("stays_stock", &substitution::stays_stock)
        .def("give_way", &substitution::give_way, without_gil())
        .def("catch_up", &substitution::catch_up);

    py::class_<twin_offer>(module, "twin_offer")
        .def(py::init<decltype(twin_offer::stock), decltype(twin_offer::device), std::string,
                      twin_cost, double, double, std::string, std::string,
                      decltype(twin_offer::make)>());
    py::class_<block_notes>(module, "block_notes")
        .def_readwrite("name", &block_notes::name)
        .def_readwrite("no_twin", &block_notes::no_twin)
        .def_readwrite("offer", &block_notes::offer)
        .def_readwrite("length", &block_notes::length)
        .def_readwrite("pace", &block_notes::pace);
}

void bind_compiled(py::module& module)
{
    using released = py::call_guard<py::gil_scoped_release>;
    py::class_<acceleration_scope, std::shared_ptr<acceleration_scope>>(module, "scope")
        .def(py::init<std::shared_ptr<twin_device>, std::vector<std::string>, bool>())
        .def_readonly("device", &acceleration_scope::device)
        .def_readonly("keep", &acceleration_scope::keep)
        .def_readonly("require_device", &acceleration_scope::require_device);
    module.def("set_compiled_scope",
               [](const std::shared_ptr<acceleration_scope>& scope) { set_compiled_scope(scope); });
    module.def("stand_ins_library", &stand_ins_library);
    module.def("leave_stock", &leave_stock);
    module.def("blocks_around", &blocks_around);
    module.def("describe_compiled", &describe_compiled, released());
    module.def("report_of_compiled", &compiled_flowgraph::report, released());
    module.def("is_kept", &is_kept);
}

} // namespace

void bind_placing(py::module& package)
{
    py::module module = package.def_submodule("_placing");
    bind_setter_log(module);
    bind_notes(module);
    bind_compiled(module);
    using released = py::call_guard<py::gil_scoped_release>;
    py::class_<python_top_block, gr::top_block, gr::hier_block2, gr::basic_block,
               std::shared_ptr<python_top_block>>(module, "top_block")
        .def(py::init([](const gr::top_block_sptr& original, bool catch_exceptions,
                         decltype(front_end::describe) describe,
                         decltype(front_end::announce) announce) {
            return gnuradio::make_block_sptr<python_top_block>(
                original, catch_exceptions, front_end{ std::move(describe), std::move(announce) });
        }))
        .def("before_start", &placed_top_block::before_start, released())
        .def("after_start", &placed_top_block::after_start, released())
        .def("after_wait", &placed_top_block::after_wait, released())
        .def("report", &placed_top_block::report, released());
    module.def("reports_as_text", &reports_as_text);
    module.def("report_as_graph", &report_as_graph);

    py::list twins;
    for (const stock_twin& each : table_twins()) {
        twins.append(py::make_tuple(each.module, each.name, each.cost, each.remark));
    }
    module.attr("table") = twins;
}

} // namespace gr::cldsp::bindings
