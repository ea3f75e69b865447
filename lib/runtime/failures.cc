// SPDX-License-Identifier: GPL-3.0-or-later
#include "runtime/failures.h"

#include <gnuradio/prefs.h>

#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <unistd.h>

#include <atomic>
#include <mutex>

namespace gr::cldsp {

namespace {

constexpr size_t most_failures_kept = 5;

//! Standard error, at whatever level GNU Radio's log has at the moment.
class error_stream_sink : public spdlog::sinks::base_sink<spdlog::details::null_mutex>
{
public:
    error_stream_sink() { d_stream.set_pattern("%n :%l: %v"); }

private:
    void sink_it_(const spdlog::details::log_msg& line) override
    {
        if (line.level >= gr::logging::singleton().default_level()) {
            d_stream.log(line);
        }
    }
    void flush_() override { d_stream.flush(); }

    spdlog::sinks::stderr_sink_mt d_stream;
};

struct failure_list {
    std::mutex mutex;
    std::vector<std::string> lines;
    std::atomic<pid_t> process{ 0 }; //!< A forked child does not answer for its parent's streams.
};

failure_list& failures()
{
    static auto& list = *new failure_list; // It is read after static objects have gone.
    return list;
}

} // namespace

void keep_off_standard_output(gr::logger& log)
{
    static const bool redirected =
        gr::prefs::singleton()->get_string("LOG", "log_file", "") == "stdout";
    if (redirected) {
        log.d_logger->sinks() = { std::make_shared<error_stream_sink>() };
    }
}

void report_failure(gr::logger& log, const std::string& message)
{
    log.error("{}", message);
    failure_list& list = failures();
    const std::lock_guard lock(list.mutex);
    if (list.process.exchange(getpid()) != getpid()) {
        list.lines.clear();
    }
    if (list.lines.size() < most_failures_kept) {
        list.lines.push_back(log.d_logger->name() + ": " + message);
    }
}

std::vector<std::string> unnoticed_failures()
{
    failure_list& list = failures();
    if (list.process != getpid()) {
        return {};
    }
    const std::lock_guard lock(list.mutex);
    return list.lines;
}

void acknowledge_failures()
{
    failure_list& list = failures();
    const std::lock_guard lock(list.mutex);
    list.lines.clear();
}

} // namespace gr::cldsp
