// SPDX-License-Identifier: GPL-3.0-or-later
#include "cases.h"

namespace gr::cldsp::residency {

namespace {

std::vector<test_case> list_cases()
{
    std::vector<test_case> cases;
    const auto add = [&](const std::string& name, const char* description, bool safe) {
        cases.push_back({ name, name, description, safe });
    };
    for (const auto& [pattern, description] :
         { std::pair<std::string, const char*>{ "A", "a waiting write, then an overlapping one" },
           { "B", "a waiting write, then an identical one" },
           { "C1", "four threads write the same ranges" },
           { "C2", "four threads write random ranges" } }) {
        add(pattern, description, false);
        add(pattern + "-shared", "with one context for all queues", false);
        if (pattern[0] == 'C') {
            add(pattern + "-blocking", "with blocking writes", false);
        }
        cases.push_back({ pattern + "-untracked", pattern, "with fragment tracking off", false,
                          "EnableHostPtrTracking=0" });
        cases.push_back({ pattern + "-tracked", pattern, "with fragment tracking on", false,
                          "EnableHostPtrTracking=1" });
        add(pattern + "-private", "with host memory for each queue", true);
        add(pattern + "-staged", "through private pinned memory", true);
        add(pattern + "-mapped", "by map, memcpy and unmap", true);
    }
    add("D", "one thread maps while two write", false);
    add("D-locked", "with a lock round those calls", true);
    add("flowgraph-ring", "four multiplies that pass ring pointers", false);
    add("flowgraph-cldsp", "four gr-cldsp multiplies", true);
    add("flowgraph-shared", "in one context", true);
    add("flowgraph-churn", "while others there start and end", true);
    for (const std::string program : { "flowgraph-cldsp", "flowgraph-shared", "flowgraph-churn" }) {
        cases.push_back(
            { program + "-staged", program, "with staged transfers", true, "", "staged" });
    }
    return cases;
}

} // namespace

const std::vector<test_case>& all_cases()
{
    static const std::vector<test_case> cases = list_cases();
    return cases;
}

} // namespace gr::cldsp::residency
