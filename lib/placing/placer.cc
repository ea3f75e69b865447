// SPDX-License-Identifier: GPL-3.0-or-later
#include "placing/placer.h"

#include "opencl/spares.h"
#include "placing/compiled_blocks.h"
#include "placing/plan.h"
#include "placing/report.h"
#include "placing/signal_keeper.h"

namespace gr::cldsp {

placer::placer(std::string flowgraph, front_end program)
    : d_flowgraph(std::move(flowgraph)), d_program(std::move(program))
{
}

std::shared_ptr<const plan> placer::latest() const
{
    const std::lock_guard lock(d_mutex);
    return d_plan;
}

void placer::place(scheduler::flat_graph flat,
                   const std::function<void(scheduler::flat_graph)>& wire)
{
    const scheduling_scope scheduling;
    const signal_keeper signals;
    wait_for_twins();                 // lock() only asks the threads to stop.
    std::shared_ptr<const plan> last; // Its blocks end outside the lock.
    const auto next = std::make_shared<plan>(std::move(flat), d_program);
    next->carry_out();
    wire(next->wiring());
    d_program.announce(headline(*next));
    const std::lock_guard lock(d_mutex);
    last = std::exchange(d_plan, next);
}

void placer::begin_run()
{
    const std::lock_guard lock(d_mutex);
    d_began = clock::now();
    d_ended.reset();
}

void placer::end_run()
{
    const std::lock_guard lock(d_mutex);
    d_ended = d_ended.value_or(clock::now());
}

void placer::pause()
{
    const std::lock_guard lock(d_mutex);
    d_pauses.push_back(std::make_shared<opencl::intermission>());
}

void placer::resume()
{
    const std::lock_guard lock(d_mutex);
    if (!d_pauses.empty()) {
        d_pauses.pop_back();
    }
}

void placer::show_counts() const
{
    if (const std::shared_ptr<const plan> made = latest()) {
        made->show_readers_counts();
    }
}

void placer::wait_for_twins() const
{
    if (const std::shared_ptr<const plan> made = latest()) {
        made->wait_for_twins();
    }
}

void placer::release()
{
    if (const std::shared_ptr<const plan> last = latest()) {
        std::string final_report = report(nullptr);
        const std::lock_guard lock(d_mutex);
        d_last_report = std::move(final_report);
        d_plan.reset();
    }
}

std::string placer::report(const std::function<scheduler::flat_graph()>& flatten) const
{
    std::unique_lock lock(d_mutex);
    const std::shared_ptr<const plan> made = d_plan;
    const std::chrono::duration<double> seconds = d_ended.value_or(clock::now()) - d_began;
    if (!made && !d_last_report.empty()) {
        return d_last_report;
    }
    lock.unlock();
    const scheduling_scope scheduling;
    const signal_keeper signals;
    return made ? report_of(*made, d_flowgraph, seconds.count())
                : report_of(plan(flatten(), d_program), d_flowgraph, 0);
}

} // namespace gr::cldsp
