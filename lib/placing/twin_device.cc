// SPDX-License-Identifier: GPL-3.0-or-later
#include "placing/twin_device.h"

#include "files/output_file.h"
#include "opencl/fork.h"
#include "placing/calibration.h"
#include "placing/costs_json.h"
#include "runtime/compile_notice.h"
#include "runtime/contexts.h"
#include "runtime/preferences.h"

#include <boost/crc.hpp>

#include <filesystem>
#include <fstream>

namespace gr::cldsp {

namespace {

//! Raise it when a change to the ops or the probes outdates the figures that users have cached.
constexpr int costs_version = 3;

//! The file's name is a hash of everything that the figures depend on.
std::filesystem::path cache_file(const opencl::device& target, opencl::strategy kind)
{
    const std::string subject =
        target.name + '\n' + target.platform_name + '\n' + target.driver_version + '\n' +
        std::to_string(target.compute_units) + to_string(kind) + setting("kernels") +
        std::to_string(ideal_costs().cores) + std::to_string(costs_version);
    boost::crc_32_type hash;
    hash.process_bytes(subject.data(), subject.size());
    const char* const chosen = std::getenv("XDG_CACHE_HOME");
    const char* const home = std::getenv("HOME");
    const std::filesystem::path folder =
        chosen != nullptr && *chosen != '\0'
            ? std::filesystem::path(chosen)
            : std::filesystem::path(home != nullptr ? home : "/") / ".cache";
    return folder / "gr-cldsp" / ("costs-" + std::to_string(hash.checksum()) + ".json");
}

machine_costs read_costs(const std::filesystem::path& path)
{
    try {
        return nlohmann::json::parse(std::ifstream(path)).get<machine_costs>();
    } catch (const nlohmann::json::exception& error) {
        throw std::invalid_argument(path.string() + " holds no costs: " + error.what());
    }
}

} // namespace

twin_device::~twin_device()
{
    if (opencl::drivers_left_behind()) { // After a fork, releasing a context would hang.
        std::ignore = new (std::nothrow) std::shared_ptr<opencl::context>(d_context);
    }
}

bool twin_device::accepts(const opencl::context& other) const
{
    return other.shared() && (d_selector.empty() || other.device().id == target().id);
}

const opencl::device& twin_device::target() const
{
    opencl::require_own_drivers();
    return device_for(d_selector);
}

std::shared_ptr<opencl::context> twin_device::context()
{
    const opencl::device& chosen = target();
    const std::lock_guard lock(d_mutex);
    if (!d_context) {
        d_context = std::make_shared<opencl::context>(chosen, forced_style(), true);
    }
    return d_context;
}

void twin_device::close()
{
    const std::lock_guard lock(d_mutex);
    d_context.reset();
}

machine_costs twin_device::costs(const std::shared_ptr<opencl::context>& joined)
{
    if (const std::string given = setting("costs"); !given.empty()) {
        return read_costs(given);
    }
    const opencl::device& chosen = joined ? joined->device() : target();
    const opencl::strategy kind = opencl::choose_strategy(chosen, setting("transfer"), true);
    const std::filesystem::path path = cache_file(chosen, kind);

    // This also serves a process whose cache cannot be written.
    static auto& known = *new std::map<std::filesystem::path, machine_costs>;
    static auto& measuring = *new std::mutex;
    const std::lock_guard lock(measuring);
    if (known.count(path) > 0) {
        return known[path];
    }
    try {
        return known[path] = read_costs(path);
    } catch (const std::invalid_argument&) {
        const compile_notice notice(chosen.name);
        const std::shared_ptr<opencl::context> where = joined ? joined : context();
        const machine_costs measured = measure_costs(where, strategy_for(*where));
        known[path] = measured;
    }
    try {
        nlohmann::json figures = known[path];
        figures["device"] = chosen.name;
        std::filesystem::create_directories(path.parent_path());
        files::replace_file(
            path, figures.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
    } catch (const std::exception&) { // The next process measures again.
        return known[path];
    }
    return known[path];
}

} // namespace gr::cldsp
