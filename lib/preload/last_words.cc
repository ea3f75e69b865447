// SPDX-License-Identifier: GPL-3.0-or-later
#include "preload/last_words.h"

#include "placing/compiled_flowgraph.h"

#include <gnuradio/prefs.h>

#include <semaphore.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace gr::cldsp::preload {

namespace {

//! A signal may have stopped a thread that holds a lock which the report needs.
constexpr int most_milliseconds_to_tell = 10'000;

struct ending {
    std::mutex mutex;
    std::vector<teller> tellers;
    std::atomic<pid_t> process{ 0 }; //!< A forked child tells nothing.
    sem_t signalled{};
    std::atomic<bool> told{ false };
};

ending& the_end()
{
    static auto& only = *new ending;
    return only;
}

void tell_of_all()
{
    if (the_end().process != getpid()) {
        return;
    }
    try {
        tell_now(compiled_flowgraph::reports());
    } catch (const std::exception& error) {
        say_once(std::string("there is no report: ") + error.what());
    }
    the_end().told = true;
}

//! Little may be done in a handler, so another thread does the telling.
void on_signal(int number)
{
    ending& end = the_end();
    sem_post(&end.signalled);
    const timespec millisecond{ 0, 1'000'000 };
    for (int waited = 0; waited < most_milliseconds_to_tell && !end.told && end.process == getpid();
         ++waited) {
        nanosleep(&millisecond, nullptr);
    }
    std::signal(number, SIG_DFL);
    std::raise(number);
}

void listen_for_signals()
{
    sem_init(&the_end().signalled, 0, 0);
    // The new thread inherits this mask, and so takes no signal that is meant for the program.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread([] {
        while (sem_wait(&the_end().signalled) != 0) {
        }
        tell_of_all();
    }).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);

    for (const int number : { SIGINT, SIGTERM }) {
        struct sigaction present {
        };
        if (sigaction(number, nullptr, &present) == 0 && present.sa_handler == SIG_DFL) {
            std::signal(number, on_signal);
        }
    }
}

} // namespace

void tell_at_end(teller tell)
{
    ending& end = the_end();
    const std::lock_guard lock(end.mutex);
    end.tellers.push_back(std::move(tell));
    if (end.process.exchange(getpid()) == 0) {
        // A block that sleeps in work(), as a throttle or a radio does, sets the pace too.
        gr::prefs::singleton()->set_bool("PerfCounters", "on", true);
        gr::prefs::singleton()->set_string("PerfCounters", "clock", "monotonic");
        compiled_flowgraph::keep_reports();
        std::atexit(tell_of_all);
    }
}

void tell_before_signals()
{
    if (static std::once_flag listening; the_end().process == getpid()) {
        std::call_once(listening, listen_for_signals);
    }
}

void tell_now(const std::vector<std::string>& reports)
{
    const std::lock_guard lock(the_end().mutex);
    for (const teller& each : std::exchange(the_end().tellers, {})) {
        each(reports);
    }
}

} // namespace gr::cldsp::preload
