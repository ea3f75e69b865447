// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/kernel.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>

namespace gr::cldsp::opencl {

/*!
 * Compiles the kernels that only make a pipeline faster, side by side on other threads. Until one
 * is ready, and for good if the compiler refuses it, the pipeline runs the parts that it stands
 * for.
 */
class merged_kernels
{
public:
    explicit merged_kernels(const queue& owner) : d_queue(owner) {}
    merged_kernels(const merged_kernels&) = delete;
    merged_kernels& operator=(const merged_kernels&) = delete;

    //! Waits for the tasks that are under way, but not for a compiler in another process.
    ~merged_kernels();

    //! One kernel, which may not be there yet.
    class entry
    {
    public:
        kernel* get() { return d_ready ? &d_kernel.value() : nullptr; }

    private:
        friend class merged_kernels;

        std::optional<kernel> d_kernel;
        std::atomic<bool> d_ready{ false };
    };

    //! Orders a kernel for work-groups of `group`, unless that has been done. The entry stays.
    entry& order(const std::string& source, const std::string& options, const std::string& name,
                 size_t group);

    //! Runs other work that compiles, and tells it how to. What it throws is dropped.
    void run(std::function<void(build_mode)> task);

    //! Waits for all that was ordered before keep_aside(). No lock need be held for this.
    void wait_for_first();

    //! From now on, compiling must not pause the stream.
    void keep_aside() { d_mode = build_mode::aside; }

private:
    void work();

    const queue& d_queue;
    build_mode d_mode = build_mode::compile;
    std::map<std::tuple<std::string, std::string, std::string, size_t>, entry> d_entries;

    std::mutex d_mutex; //!< Guards the next three.
    std::deque<std::pair<std::function<void(build_mode)>, build_mode>> d_tasks;
    size_t d_first_left = 0;
    size_t d_busy = 0;
    std::condition_variable d_progress;
    std::atomic<bool> d_closing{ false };
    std::vector<std::future<void>> d_workers; //!< Destroying one waits for its thread.
};

} // namespace gr::cldsp::opencl
