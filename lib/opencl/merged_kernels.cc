// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/merged_kernels.h"

#include "opencl/precompile.h"

#include <algorithm>
#include <thread>

namespace gr::cldsp::opencl {

merged_kernels::~merged_kernels()
{
    d_closing = true;
    d_workers.clear();
}

merged_kernels::entry& merged_kernels::order(const std::string& source, const std::string& options,
                                             const std::string& name, size_t group)
{
    const auto [place, is_new] = d_entries.try_emplace({ name, options, source, group });
    if (is_new) {
        run([this, text = &place->first, made = &place->second, group](build_mode mode) {
            context& where = d_queue.context();
            const cl::Program built =
                where.program(std::get<2>(*text), std::get<1>(*text), mode == build_mode::aside);
            if (mode == build_mode::aside && where.device().runs_on_pocl()) {
                where.precompile(built(), { group, 1, 1 });
            }
            made->d_ready =
                made->d_kernel.emplace(d_queue, built, std::get<0>(*text)).max_group() >= group;
        });
    }
    return place->second;
}

void merged_kernels::run(std::function<void(build_mode)> task)
{
    const auto has_ended = [](const std::future<void>& each) {
        return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    };
    d_workers.erase(std::remove_if(d_workers.begin(), d_workers.end(), has_ended), d_workers.end());

    // While the stream runs, one core is all that compilers get.
    const size_t most = d_mode == build_mode::aside ? 1 : std::thread::hardware_concurrency();
    std::unique_lock lock(d_mutex);
    if (d_busy < std::max<size_t>(most, 1)) {
        d_workers.push_back(std::async(std::launch::async, [this] { work(); }));
        ++d_busy;
    }
    d_tasks.emplace_back(std::move(task), d_mode);
    d_first_left += d_mode == build_mode::compile ? 1 : 0;

    // Oclgrind crashes if two threads use one context at once.
    if (d_queue.device().platform_name == "Oclgrind") {
        d_progress.wait(lock, [&] { return d_busy == 0; });
    }
}

void merged_kernels::wait_for_first()
{
    std::unique_lock lock(d_mutex);
    d_progress.wait(lock, [&] { return d_first_left == 0; });
}

void merged_kernels::work()
{
    abandon_compiling_when(d_closing);
    std::unique_lock lock(d_mutex);
    while (!d_tasks.empty() && !d_closing) {
        const auto [task, mode] = std::move(d_tasks.front());
        d_tasks.pop_front();
        lock.unlock();
        try {
            task(mode);
        } catch (...) { // NOLINT(bugprone-empty-catch): the parts go on running.
        }
        lock.lock();
        d_first_left -= mode == build_mode::compile ? 1 : 0;
        d_progress.notify_all();
    }
    --d_busy;
    d_progress.notify_all();
}

} // namespace gr::cldsp::opencl
