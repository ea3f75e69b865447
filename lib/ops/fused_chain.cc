// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/fused_chain.h"

#include "ops/kernel_source.h"

#include <set>

namespace gr::cldsp::ops {

namespace {

//! The pieces of a chain's source, while it is being written.
struct chain_text {
    void add_parameter(const std::string& type, const std::string& name)
    {
        parameters += type + " " + name + ", ";
        arguments += name + ", ";
    }

    //! Defines a step as a function of its operands, `i` and its parameters.
    void define(const std::string& name, const element_step& step, size_t operands)
    {
        if (definitions.insert(step.definitions).second) {
            functions += step.definitions;
        }
        functions += std::string("#define IN ") + step.in.name + "\n#define OUT " + step.out.name +
                     "\nINLINE OUT " + name + "(";
        for (size_t i = 0; i < operands; ++i) {
            functions += "IN x" + std::to_string(i) + ", ";
        }
        functions += "uint i";
        for (size_t i = 0; i < step.parameter_types.size(); ++i) {
            functions += ", " + step.parameter_types[i] + " k" + (i > 0 ? std::to_string(i) : "");
        }
        functions += ") { return " + step.expression + "; }\n#undef IN\n#undef OUT\n";
    }

    std::set<std::string> definitions;
    std::string functions;
    std::string parameters;
    std::string arguments;
};

} // namespace

fused_chain::fused_chain(const opencl::queue& owner, opencl::merged_kernels& kernels,
                         std::vector<link> links)
    : d_links(std::move(links)), d_layout(owner.context())
{
    for (const link& each : d_links) {
        if (!d_steps.emplace_back(each.which->as_step()) && !each.which->shape().passes_through) {
            d_host_link = d_steps.size() - 1;
            d_host = each.which->as_chain_host();
        }
    }
    if (d_host_link == outside) {
        const std::string source = kernel_source({}) + write_source() +
                                   kernel_file("chain_points") + kernel_file("element_chain");
        const std::string options = d_layout.defines().options_on(owner.device());
        d_kernel = &kernels.order(source, options, "element_chain", 1); // Any group will do.
    } else if (d_host) { // A setter may have brought in an op that is no host.
        auto [options, source] = owner.context().text_of(d_host->kernel->program());
        source.insert(source.find(kernel_file("chain_points")), write_source());
        d_kernel = &kernels.order(source, options, d_host->kernel->name(), d_host->group_size);
    }
}

std::string fused_chain::write_source() const
{
    chain_text text;
    std::vector<std::string> values; // What each link gives, as a variable's name
    std::string loading;
    std::string storing;
    for (size_t index = 0; index < d_links.size(); ++index) {
        const std::vector<size_t>& feeders = d_links[index].feeders;
        if (!d_steps[index]) {
            values.push_back(index == d_host_link ? "value" : values[feeders.front()]);
            continue;
        }
        const element_step& step = *d_steps[index];
        const std::string name = "chain" + std::to_string(index);
        std::string call = name + "(";
        for (size_t port = 0; port < feeders.size(); ++port) {
            if (feeders[port] != outside) {
                call += std::string("as_") + step.in.name + "(" + values[feeders[port]] + "), ";
                continue;
            }
            const std::string leaf = name + "_in" + std::to_string(port);
            text.add_parameter(std::string("global const ") + step.in.name + "* NO_ALIAS", leaf);
            text.add_parameter("uint", leaf + "_first");
            std::string from = std::string("load_") + step.in.name + "(";
            from.append(leaf).append(" + ").append(leaf).append("_first");
            call += step.lag > 0 ? from + " + " + std::to_string(step.lag) + ", i), " : "";
            call += from + ", i), ";
        }
        call += "i";
        for (size_t i = 0; i < step.parameter_types.size(); ++i) {
            text.add_parameter(step.parameter_types[i], name + "_k" + std::to_string(i));
            call += ", " + name + "_k" + std::to_string(i);
        }
        text.define(name, step, step.lag > 0 ? 2 : feeders.size());
        values.push_back(name + "_out");
        (index < d_host_link ? loading : storing) +=
            std::string("const ") + step.out.name + " " + values.back() + " = " + call + ");\n";
    }

    std::string points;
    const std::string last = d_steps.back() ? d_steps.back()->out.name : "";
    if (!loading.empty()) {
        const std::string type = d_host ? d_host->loads.value().name : last;
        const std::string& value =
            d_host ? values[d_links[d_host_link].feeders.front()] : values.back();
        points += "INLINE " + type + " chain_loaded(CHAIN_PARAMETERS ELEMENT_INDEX i)\n{\n" +
                  loading + "return as_" + type + "(" + value + ");\n}\n#define CHAINED_LOAD 1\n" +
                  "#define chain_load(in, i) chain_loaded(CHAIN_ARGUMENTS i)\n";
    }
    if (d_steps.back()) {
        text.add_parameter("global " + last + "* NO_ALIAS", "chain_out");
        points += "INLINE void chain_stored(CHAIN_PARAMETERS ELEMENT_INDEX i, " +
                  (d_host ? d_host->stores.value().name : last) + " value)\n{\n" + storing +
                  "store_" + last + "(chain_out, i, " + (d_host ? values.back() : "value") +
                  ");\n}\n#define CHAINED_STORE 1\n" +
                  "#define chain_store(out, i, value) chain_stored(CHAIN_ARGUMENTS i, value)\n";
    }
    return kernel_file("elements") + kernel_file("operations") + text.functions +
           "#define CHAIN_PARAMETERS " + text.parameters + "\n#define CHAIN_ARGUMENTS " +
           text.arguments + "\n" + points;
}

void fused_chain::run(const std::vector<strided_view>& leaves, const strided_view& out,
                      size_t items, const job& of_host)
{
    std::vector<opencl::argument> arguments;
    auto leaf = leaves.begin();
    for (size_t index = 0; index < d_links.size(); ++index) {
        if (!d_steps[index]) {
            continue;
        }
        for (const size_t feeder : d_links[index].feeders) {
            if (feeder == outside) {
                arguments.push_back(leaf->reach(leaf->pitch));
                arguments.emplace_back(opencl::to_uint(leaf->offset(0) / d_steps[index]->in.size));
                ++leaf;
            }
        }
        d_links[index].which->add_step_arguments(arguments);
    }
    if (d_steps.back()) {
        arguments.push_back(out.reach(items));
    }
    if (d_host) {
        d_host->kernel->divert(d_kernel->get(), std::move(arguments));
        try {
            d_links[d_host_link].which->run(of_host);
        } catch (...) {
            d_host->kernel->divert(nullptr);
            throw;
        }
        d_host->kernel->divert(nullptr);
        return;
    }
    const size_t count = items * out.item_size / d_steps.back().value().out.size;
    arguments.emplace_back(opencl::to_uint(count));
    d_layout.launch(*d_kernel->get(), count, arguments);
}

} // namespace gr::cldsp::ops
