// SPDX-License-Identifier: GPL-3.0-or-later
#include "state.h"

#include <array>
#include <cstdio>
#include <cstdlib>

namespace gr::cldsp::checker {

namespace {

constexpr int findings_exit_status = 86;

std::mutex state_mutex;

state* from_environment()
{
    constexpr std::array<std::array<const char*, 2>, 5> variables = { {
        { "echo", "CLDSP_CHECKER_ECHO" },
        { "fault", "CLDSP_CHECKER_FAULT" },
        { "pose", "CLDSP_CHECKER_POSE" },
        { "ignore", "CLDSP_CHECKER_IGNORE" },
        { "on_finding", "CLDSP_CHECKER_ON_FINDING" },
    } };
    auto* result = new state;
    for (const auto& [name, variable] : variables) {
        const char* value = std::getenv(variable);
        if (value && !result->set(name, value)) {
            // Carrying on would let a test pass without the check that it asked for.
            std::fprintf(stderr, "cldsp-checker: %s=%s is not valid; see docs/checker.md\n",
                         variable, value);
            std::abort();
        }
    }
    return result;
}

// Never destroyed: programs release OpenCL objects from their own static destructors.
state* instance()
{
    static state* const only = from_environment();
    return only;
}

// Runs after those destructors.
__attribute__((destructor)) void at_unload()
{
    const locked_state now;
    now->model.report_leaks();
    if (now->findings.must_fail()) {
        std::fprintf(stderr, "cldsp-checker: failing the process for %zu finding(s)\n",
                     now->findings.count());
        std::fflush(nullptr);
        std::_Exit(findings_exit_status);
    }
}

} // namespace

bool state::set(const std::string& name, const std::string& value)
{
    if (name == "echo" && (value.empty() || value == "1")) {
        echo.enabled = !value.empty();
        return true;
    }
    if (name == "fault") {
        return faults.arm(value);
    }
    if (name == "ignore") {
        return findings.set_ignored(value);
    }
    if (name == "on_finding") {
        return findings.set_action(value);
    }
    if (name == "pose" && (value.empty() || pose::find(value))) {
        pose = pose::find(value);
        return true;
    }
    return false;
}

locked_state::locked_state() : d_lock(state_mutex), d_state(instance()) {}

} // namespace gr::cldsp::checker
