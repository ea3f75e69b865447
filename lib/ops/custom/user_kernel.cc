// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/custom/user_kernel.h"

#include <gnuradio/cldsp/error.h>

#include <algorithm>
#include <stdexcept>

namespace gr::cldsp::ops {

using opencl::parameter;
using std::to_string;

namespace {

constexpr const char* count_name = "item_count";
constexpr const char* position_name = "first_item";

//! The idle work-items of a launch's last group may read so many inputs past its end.
constexpr size_t most_padding = size_t{ 1 } << 18;

std::string joined(const std::vector<std::string>& words)
{
    std::string text;
    for (const std::string& word : words) {
        text += (text.empty() ? "" : ", ") + word;
    }
    return text;
}

std::string declaration(const parameter& each)
{
    static const std::array<const char*, 4> spaces{ "", "global ", "constant ", "local " };
    return spaces.at(each.space) + each.type + (each.space == parameter::value ? " " : "* ") +
           each.name;
}

size_t pointer_bytes(const opencl::device& target, const user_kernel_design& design)
{
    return (design.input_types.size() + design.output_types.size() + design.tables.size() +
            (design.state.empty() ? 0 : 2)) *
           target.address_bits / 8;
}

void check_argument_bytes(const opencl::device& target, size_t bytes)
{
    if (bytes > target.max_parameter_bytes) {
        throw std::invalid_argument("the kernel's arguments take " + to_string(bytes) +
                                    " bytes, but " + target.name + " allows " +
                                    to_string(target.max_parameter_bytes) +
                                    ". Use fewer ports, of a vector type such as float4.");
    }
}

opencl::kernel build(const opencl::queue& owner, const user_kernel_design& design)
{
    if (design.output_types.empty()) {
        throw std::invalid_argument("output_types is empty, but a kernel needs an output");
    }
    // Before the compiler, whose own complaint about too many is obscure.
    check_argument_bytes(owner.device(), pointer_bytes(owner.device(), design));

    const user_source& source = design.source;
    cl::Program program;
    try {
        program = owner.context().program(source.text, opencl::reflection_option);
    } catch (const build_error& error) {
        throw build_error(source.origin + " does not compile: " + source.named_in(error.what()),
                          error.code());
    }
    const std::vector<std::string> names = opencl::kernel_names(owner, program);
    if (std::find(names.begin(), names.end(), design.name) == names.end()) {
        throw std::invalid_argument(
            source.origin + " has no kernel called '" + design.name +
            "'. Kernels found: " + (names.empty() ? "none" : joined(names)));
    }
    return { owner, program, design.name };
}

//! Only the compiler knows the size of a user's own type. 0 if it has none, like an image.
size_t measure(const opencl::queue& owner, const user_source& source, const std::string& type)
{
    if (type == "void" || type.rfind("image2d_", 0) == 0 || type.rfind("image3d_", 0) == 0 ||
        type.rfind("image1d_", 0) == 0) {
        return 0;
    }
    const std::string probe = "\n__kernel void cldsp_measure(__global uint* cldsp_size) "
                              "{ *cldsp_size = sizeof(" +
                              type + "); }\n";
    opencl::kernel measurer(owner, owner.context().program(source.text + probe, ""),
                            "cldsp_measure");
    const opencl::buffer result(owner, sizeof(cl_uint));
    measurer.launch_groups(1, 1, 1, { opencl::reach<cl_uint>(result, 1) });
    cl_uint size = 0;
    result.load(&size, sizeof(size));
    return size;
}

} // namespace

user_kernel::user_kernel(const opencl::queue& owner, const user_kernel_design& design)
    : d_queue(owner),
      d_vlen(in_range("vlen", design.vlen, 1, max_vlen)),
      d_tables(design.tables.size()),
      d_state(design.state.empty() ? 0 : 2),
      d_name(design.name),
      d_kernel(build(owner, design)),
      d_parameters(opencl::parameters_of(owner, d_kernel))
{
    // A group for each port, because a kernel needs each in a buffer of its own.
    std::vector<builtin_type> types;
    const auto port_for = [&](const std::string& name) {
        const builtin_type& type = types.emplace_back(builtin_type::of_port(name));
        return port_group{ type.size() * d_vlen, 1, 0, type.name };
    };
    for (const std::string& name : design.input_types) {
        d_shape.inputs.push_back(port_for(name));
    }
    for (const std::string& name : design.output_types) {
        d_shape.outputs.push_back(port_for(name));
    }
    d_shape.history = in_range("history", design.history, 0, d_shape.inputs.empty() ? 0 : 1 << 20);
    const int64_t most_factor = d_shape.inputs.empty() ? 1 : int64_t(max_vlen);
    d_shape.frame = d_shape.decimation = in_range("decimation", design.decimation, 1, most_factor);
    d_shape.output_frame = d_shape.interpolation =
        in_range("interpolation", design.interpolation, 1, most_factor);

    sort_scalars();
    for (size_t i = 0; i < types.size(); ++i) {
        check_port(owner, design, i, types[i]);
    }
    set_values(design.values);
    set_tables(0, design.tables);
    for (size_t i = 0; i < d_state.size(); ++i) {
        d_state[i] = encoded_list(pointer_count() - 2 + i, design.state,
                                  i == 0 ? "the last state" : "the next state", i == 1);
    }
    if (!d_state.empty()) {
        d_first_state.resize(d_state[0].size());
        d_state[0].load(d_first_state.data(), d_first_state.size());
    }
    if (!d_state.empty() &&
        d_parameters[pointer_count() - 2].type != d_parameters[pointer_count() - 1].type) {
        throw std::invalid_argument(signature() +
                                    " must have one type for both pointers to its state");
    }

    size_t bytes = pointer_bytes(owner.device(), design);
    for (size_t i = pointer_count(); i < d_parameters.size(); ++i) {
        const size_t size = builtin_type::find(d_parameters[i].type).value().size();
        bytes = (divide_up(bytes, size) + 1) * size;
    }
    check_argument_bytes(owner.device(), bytes);
    choose_group(owner);
    fit_constant_memory(owner.device());
}

std::string user_kernel::signature() const
{
    std::vector<std::string> declarations(d_parameters.size());
    std::transform(d_parameters.begin(), d_parameters.end(), declarations.begin(), declaration);
    return d_name + "(" + joined(declarations) + ")";
}

void user_kernel::sort_scalars()
{
    const auto is_pointer = [](const parameter& each) { return each.space != parameter::value; };
    const size_t pointers = std::count_if(d_parameters.begin(), d_parameters.end(), is_pointer);
    if (pointers != pointer_count() ||
        !std::is_partitioned(d_parameters.begin(), d_parameters.end(), is_pointer)) {
        throw std::invalid_argument(
            signature() + " must start with " + to_string(pointer_count()) +
            " pointers and have no others: " + to_string(d_shape.inputs.size()) +
            " for input_types, then " + to_string(d_shape.outputs.size()) + " for output_types" +
            (d_tables.empty() ? "" : ", then " + to_string(d_tables.size()) + " for tables") +
            (d_state.empty() ? "" : ", then 2 for state"));
    }
    for (size_t i = pointers; i < d_parameters.size(); ++i) {
        const parameter& each = d_parameters[i];
        const auto type = builtin_type::find(each.type);
        const auto require = [&](bool holds, const std::string& wanted) {
            if (!holds) {
                throw std::invalid_argument("'" + declaration(each) + "' must be " + wanted);
            }
        };
        require(type.has_value(), "declared with a built-in number type, such as float");
        if (each.name == count_name) {
            require(each.type == "uint" || each.type == "int", "a uint: the block fills it in");
        } else if (each.name == position_name) {
            require(each.type == "ulong" || each.type == "long", "a ulong: the block fills it in");
        } else {
            d_value_places.push_back(i);
        }
    }
}

void user_kernel::check_port(const opencl::queue& owner, const user_kernel_design& design,
                             size_t index, const builtin_type& type) const
{
    const parameter& declared = d_parameters[index];
    const bool input = index < d_shape.inputs.size();
    const std::string subject = (input ? "input " + to_string(index)
                                       : "output " + to_string(index - d_shape.inputs.size())) +
                                " is declared '" + declaration(declared) + "'";

    if (declared.space != parameter::global && !(input && declared.space == parameter::constant)) {
        throw std::invalid_argument(subject + ", but must be global" +
                                    (input ? " or constant" : ""));
    }
    if (!input && declared.read_only) {
        throw std::invalid_argument(subject +
                                    " and const, but must be written. Inputs come first.");
    }
    const auto known = builtin_type::find(declared.type);
    const size_t size = known ? known->size() : measure(owner, design.source, declared.type);
    const bool fits = design.loose_types ? size > 0 && type.size() % size == 0
                      : known            ? known->stands_for(type)
                                         : size == type.size();
    if (!fits) {
        throw std::invalid_argument(subject + ", but its items are " + type.name + ", of " +
                                    to_string(type.size()) + " bytes");
    }
}

void user_kernel::choose_group(const opencl::queue& owner)
{
    const auto [width, height, depth] = opencl::required_group(owner, d_kernel);
    if (height > 1 || depth > 1 || width > d_kernel.max_group()) {
        throw std::invalid_argument("reqd_work_group_size must be (n, 1, 1), with n at most " +
                                    to_string(d_kernel.max_group()));
    }
    const auto padding = [&] {
        const size_t outputs = divide_up(d_group - 1, d_vlen);
        return std::max(outputs, divide_up(outputs, d_shape.interpolation) * d_shape.decimation);
    };
    d_group = width > 0 ? width : d_kernel.default_group();
    while (width == 0 && padding() > most_padding) {
        d_group /= 2;
    }
    d_shape.padding = padding();
    d_shape.needs_own_inputs = true;
}

void user_kernel::fit_constant_memory(const opencl::device& target)
{
    size_t count = 0;
    size_t item_bytes = 0;
    for (size_t i = 0; i < d_shape.inputs.size(); ++i) {
        if (d_parameters[i].space == parameter::constant) {
            ++count;
            item_bytes += d_shape.inputs[i].item_size;
        }
    }
    if (count == 0) {
        return;
    }
    // On some devices all such buffers share the limit. The slack is for rounding their sizes.
    const size_t slack = divide_up(128, d_vlen);
    const size_t items = target.constant_memory / item_bytes;
    const size_t overhead = d_shape.history + d_shape.padding + slack;
    if (count > target.max_constant_arguments || items < overhead + d_shape.frame) {
        throw std::invalid_argument("the constant inputs do not fit " + target.name +
                                    ", which allows " + to_string(target.max_constant_arguments) +
                                    " of them in " + to_string(target.constant_memory) +
                                    " bytes. Declare them global const.");
    }
    d_shape.input_limit = items - overhead;
}

void user_kernel::set_values(const std::vector<scalar>& values)
{
    if (values.size() != d_value_places.size()) {
        throw std::invalid_argument("args has " + to_string(values.size()) + " values, but " +
                                    signature() + " takes " + to_string(d_value_places.size()));
    }
    std::vector<opencl::argument> encoded;
    for (size_t i = 0; i < values.size(); ++i) {
        const parameter& each = d_parameters[d_value_places[i]];
        encoded.push_back(
            builtin_type::find(each.type).value().encode(values[i], "'" + declaration(each) + "'"));
    }
    d_values = values;
    d_encoded_values = std::move(encoded);
}

//! For the pointer at that `place` among the parameters.
opencl::buffer user_kernel::encoded_list(size_t place, const std::vector<scalar>& values,
                                         const std::string& name, bool written) const
{
    const parameter& declared = d_parameters[place];
    const std::string what = name + ", '" + declaration(declared) + "',";
    const auto type = builtin_type::find(declared.type);
    if (!type || declared.space != parameter::global || declared.read_only == written) {
        throw std::invalid_argument(what + " must be global" +
                                    (written ? " and not const" : " const") +
                                    ", of a built-in number type");
    }
    const size_t table = place - port_count();
    const size_t before = table < d_tables.size() ? d_tables[table].size() / type->size() : 0;
    count_in_range("the length of " + what, values.size(), std::max<size_t>(before, 1),
                   before > 0 ? before : max_vlen);
    std::vector<char> bytes;
    const std::string entry = "each entry of " + what;
    for (const scalar& value : values) {
        const opencl::argument encoded = type->encode(value, entry);
        bytes.insert(bytes.end(), encoded.value(), encoded.value() + type->size());
    }
    return { d_queue, bytes };
}

void user_kernel::set_tables(size_t first, const std::vector<std::vector<scalar>>& tables)
{
    std::vector<opencl::buffer> made;
    for (const std::vector<scalar>& values : tables) {
        const size_t index = first + made.size();
        made.push_back(
            encoded_list(port_count() + index, values, "table " + to_string(index), false));
    }
    std::move(made.begin(), made.end(), d_tables.begin() + ptrdiff_t(first));
}

size_t user_kernel::index_of(const std::string& name) const
{
    std::vector<std::string> names;
    for (const size_t place : d_value_places) {
        if (d_parameters[place].name == name) {
            return names.size();
        }
        names.push_back(d_parameters[place].name);
    }
    throw std::invalid_argument(d_name + " has no argument called '" + name +
                                "' to set. It has: " + (names.empty() ? "none" : joined(names)));
}

void user_kernel::run(const job& work)
{
    const size_t groups = divide_up(work.size.outputs * d_vlen, d_group);
    const size_t touched = divide_up(groups * d_group, d_vlen);
    std::vector<opencl::argument> arguments;
    arguments.reserve(d_parameters.size());
    for (const strided_view& port : work.inputs) {
        arguments.push_back(port.reach(d_shape.history + divide_up(touched, d_shape.interpolation) *
                                                             d_shape.decimation));
    }
    for (const strided_view& port : work.outputs) {
        arguments.push_back(port.reach(touched));
    }
    for (const opencl::buffer& table : d_tables) {
        arguments.emplace_back(table, table.size());
    }
    if (!d_state.empty()) { // Values that the kernel does not write stay as they are.
        d_queue.copy(d_state[0], 0, d_state[1], 0, d_state[0].size());
    }
    for (const opencl::buffer& values : d_state) {
        arguments.emplace_back(values, values.size());
    }
    auto next_value = d_encoded_values.begin();
    for (size_t i = pointer_count(); i < d_parameters.size(); ++i) {
        if (d_parameters[i].name == count_name) {
            arguments.emplace_back(opencl::to_uint(work.size.outputs * d_vlen));
        } else if (d_parameters[i].name == position_name) {
            arguments.emplace_back(d_first_item);
        } else {
            arguments.push_back(*next_value++);
        }
    }
    d_kernel.launch_groups(groups, d_group, 1, arguments);
}

void user_kernel::forget()
{
    d_first_item = 0;
    if (!d_state.empty()) {
        d_state[0].store(d_first_state.data(), d_first_state.size());
    }
}

void user_kernel::advance(amount done)
{
    d_first_item += done.outputs * d_vlen;
    std::reverse(d_state.begin(), d_state.end());
}

} // namespace gr::cldsp::ops
