// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/contexts.h"

#include "opencl/fork.h"
#include "opencl/missing_driver.h"
#include "opencl/selector.h"
#include "opencl/text.h"
#include "opencl/transfer.h"
#include "runtime/preferences.h"

#include <gnuradio/cldsp/devices.h>
#include <gnuradio/cldsp/shared_context.h>

#include <algorithm>
#include <atomic>
#include <iostream>
#include <sstream>
#include <stdexcept>

namespace gr::cldsp {

const opencl::device& device_for(const std::string& selector)
{
    const std::string wanted = opencl::normalised(selector).empty() ? setting("device") : selector;
    const opencl::device& chosen = opencl::select_device(wanted);
    static std::atomic<bool> advised{ false };
    if (opencl::normalised(wanted).empty() && !advised.exchange(true)) {
        // This avoids GNU Radio's log, which shares standard output with a program's results.
        if (const std::string advice = opencl::missing_driver_advice(chosen); !advice.empty()) {
            std::cerr << "cldsp: " << advice << '\n';
        }
    }
    return chosen;
}

std::optional<opencl::kernel_style> forced_style()
{
    const std::string name = opencl::normalised(setting("kernels"));
    if (name.empty()) {
        return {};
    }
    if (name != "gpu" && name != "cpu") {
        throw std::invalid_argument("CLDSP_KERNELS (or kernels in the [cldsp] preferences) is \"" +
                                    name + "\", but must be gpu or cpu");
    }
    return name == "gpu" ? opencl::kernel_style::gpu : opencl::kernel_style::cpu;
}

opencl::strategy strategy_for(opencl::context& where)
{
    // Mesa drives very different GPUs, and each of its drivers maps memory in its own way.
    const std::string forced = setting("transfer");
    const opencl::device& target = where.device();
    if (opencl::normalised(forced).empty() && target.rusticl_driver() && !target.emulated_gpu()) {
        return opencl::faster_strategy(where);
    }
    return opencl::choose_strategy(target, forced,
                                   where.shared() && where.style() == opencl::kernel_style::cpu);
}

merging merging_passes()
{
    const std::string text = opencl::normalised(setting("merge"));
    const bool all = text.empty() || text == "all";
    merging passes{ all, all, all };
    const std::map<std::string, bool*> known{ { "fuse", &passes.fuse },
                                              { "batch", &passes.batch },
                                              { "share", &passes.share } };
    std::istringstream names(all || text == "none" ? "" : text);
    for (std::string name; std::getline(names, name, ',');) {
        const auto found = known.find(opencl::normalised(name));
        if (found == known.end()) {
            throw std::invalid_argument("CLDSP_MERGE (or merge in the [cldsp] preferences) is \"" +
                                        text +
                                        "\", but must be all, none, or some of fuse, batch and "
                                        "share with commas between them");
        }
        *found->second = true;
    }
    return passes;
}

namespace {

thread_local std::shared_ptr<opencl::context> lent;

//! One context for each device, for as long as anybody uses it.
class context_pool
{
public:
    std::shared_ptr<opencl::context> obtain(const opencl::device& target)
    {
        const std::lock_guard lock(d_mutex);
        std::shared_ptr<opencl::context> context = d_contexts[target.id].lock();
        if (!context) {
            d_contexts[target.id] = context =
                std::make_shared<opencl::context>(target, forced_style(), true);
        }
        return context;
    }

private:
    std::mutex d_mutex;
    std::map<cl_device_id, std::weak_ptr<opencl::context>> d_contexts;
};

} // namespace

struct shared_context::scope {
    context_pool pool;
    std::shared_ptr<opencl::context> preferred;
};

namespace {

//! This thread's live scopes, oldest first. They may end in any order and on any thread.
std::vector<std::weak_ptr<shared_context::scope>>& open_scopes()
{
    thread_local std::vector<std::weak_ptr<shared_context::scope>> scopes;
    scopes.erase(std::remove_if(scopes.begin(), scopes.end(),
                                [](const auto& each) { return each.expired(); }),
                 scopes.end());
    return scopes;
}

std::shared_ptr<shared_context::scope> newest_scope()
{
    const auto& scopes = open_scopes();
    return scopes.empty() ? nullptr : scopes.back().lock();
}

} // namespace

shared_context::shared_context(const std::string& device) : d_scope(std::make_shared<scope>())
{
    opencl::require_own_drivers();
    d_scope->preferred = d_scope->pool.obtain(device_for(device));
    resume();
}

void shared_context::suspend()
{
    auto& scopes = open_scopes();
    scopes.erase(std::remove_if(scopes.begin(), scopes.end(),
                                [this](const auto& each) { return each.lock() == d_scope; }),
                 scopes.end());
}

void shared_context::resume()
{
    suspend();
    open_scopes().push_back(d_scope);
}

shared_context::~shared_context()
{
    if (opencl::drivers_left_behind()) {
        // Releasing a context would hang.
        std::ignore = new (std::nothrow) std::shared_ptr<scope>(d_scope);
    }
}

std::string shared_context::device_name() const { return d_scope->preferred->device().name; }

std::shared_ptr<opencl::context> context_for(const std::string& device)
{
    opencl::require_own_drivers();
    if (lent) {
        return lent;
    }
    if (const auto scope = newest_scope()) {
        return opencl::normalised(device).empty() ? scope->preferred
                                                  : scope->pool.obtain(device_for(device));
    }
    if (switch_setting("share_context")) {
        static auto* const everybody = new context_pool; // Blocks may outlive static objects.
        return everybody->obtain(device_for(device));
    }
    return std::make_shared<opencl::context>(device_for(device), forced_style());
}

lent_context::lent_context(std::shared_ptr<opencl::context> context)
    : d_earlier(std::exchange(lent, std::move(context)))
{
}

lent_context::~lent_context() { lent = std::move(d_earlier); }

std::vector<device_info> devices()
{
    std::vector<device_info> found;
    for (const opencl::platform& platform : opencl::platforms()) {
        for (const opencl::device& each : platform.devices) {
            found.push_back({ each.selector(), each.name, each.platform_name, to_string(each.type),
                              each.driver_version, to_string(opencl::choose_strategy(each)),
                              each.compute_units, each.global_memory });
        }
    }
    return found;
}

} // namespace gr::cldsp
