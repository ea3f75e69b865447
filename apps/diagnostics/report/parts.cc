// SPDX-License-Identifier: GPL-3.0-or-later
#include "diagnostics/report/report.h"
#include "diagnostics/report/system.h"
#include "harness/catalogue.h"
#include "harness/checking.h"
#include "harness/child.h"
#include "placing/costs_json.h"
#include "placing/twin_device.h"

#include <gnuradio/cldsp/multiply.h>
#include <gnuradio/cldsp/shared_context.h>

#include <boost/algorithm/string.hpp>

#include <iostream>

namespace gr::cldsp::report {

namespace {

json costs_on(const std::string& device)
{
    const auto probe = multiply_ff::make(1, device, 1);
    return { { "outcome", "passed" },
             { "device", probe->device_name() },
             { "transfer", probe->stats().transfer },
             { "figures", nlohmann::json(twin_device(device).costs(nullptr)) } };
}

json time_job(harness::tool& program, const harness::workload& work)
{
    const harness::verdict found = program.measure(work);
    if (!found.rate) {
        throw std::runtime_error(found.failure);
    }
    return { { "outcome", "passed" },
             { "title", work.title },
             { "samples_per_second", *found.rate },
             { "stock_samples_per_second", found.stock_rate.value_or(0) } };
}

json check_values(const std::string& device, const std::string& name,
                  const std::vector<harness::workload>& checks)
{
    const auto work = std::find_if(checks.begin(), checks.end(),
                                   [&](const auto& each) { return each.name == name; });
    if (work == checks.end()) {
        throw std::invalid_argument("there is no check called " + name);
    }
    const double error = check(*work, { device });
    return { { "outcome", error <= work->tolerance ? "passed" : "wrong result" },
             { "error", error },
             { "tolerance", work->tolerance } };
}

} // namespace

void run_part(harness::tool& program, const std::string& part,
              const std::vector<harness::workload>& checks)
{
    harness::end_with_parent();
    std::vector<std::string> words;
    boost::split(words, part, boost::is_any_of(":,"));
    const std::string kind = words.front();
    std::optional<shared_context> scope; // A context for each check would take most of the time.
    for (auto name = words.begin() + 1; name != words.end(); ++name) {
        json record{ { "name", *name } };
        try {
            if (kind == "checks" && !scope) {
                scope.emplace(program.device());
            }
            record.update(kind == "costs"  ? costs_on(program.device())
                          : kind == "jobs" ? time_job(program, harness::workload_named(*name))
                                           : check_values(program.device(), *name, checks));
        } catch (const std::exception& error) {
            record.update({ { "outcome", "error" }, { "message", error.what() } });
            scope.reset();
        }
        // The line break ends whatever a driver may have printed.
        std::cout << '\n'
                  << record.dump(-1, ' ', false, json::error_handler_t::replace) << std::endl;
    }
}

} // namespace gr::cldsp::report
