// SPDX-License-Identifier: GPL-3.0-or-later
#include "checker.h"
#include "state.h"

using namespace gr::cldsp::checker;

int cldsp_checker_set(const char* name, const char* value)
{
    return name && value && locked_state()->set(name, value) ? 0 : -1;
}

long long cldsp_checker_count(const char* name)
{
    const locked_state now;
    std::map<std::string, uint64_t> counters = {
        { "calls", now->calls },
        { "launches", now->launches },
        { "write_maps", now->write_maps },
        { "findings", now->findings.count() },
        { "mappings", now->model.mapping_count() },
        { "commands", now->model.queued().in_flight().size() },
    };
    for (size_t i = 0; i < kind_names.size(); i++) {
        counters[kind_names.at(i)] = now->model.live().count(static_cast<kind>(i));
    }
    const auto found = counters.find(name ? name : "");
    return found == counters.end() ? -1 : static_cast<long long>(found->second);
}

void* cldsp_checker_kernel(long long index)
{
    return const_cast<void*>(locked_state()->model.live().nth(kind::kernel, index));
}

const char* cldsp_checker_take_findings()
{
    thread_local std::string text;
    text = locked_state()->findings.take();
    return text.c_str();
}

const char* cldsp_checker_struck() { return locked_state()->faults.struck(); }
