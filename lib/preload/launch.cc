// SPDX-License-Identifier: GPL-3.0-or-later
// Takes up what python/cldsp/swapping/programs.py has put into the environment, before main() runs.
#include "preload/launch.h"

#include "placing/compiled_blocks.h"
#include "placing/compiled_flowgraph.h"
#include "preload/last_words.h"

#include <gnuradio/cldsp/accelerate.h>

#include <nlohmann/json.hpp>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

namespace gr::cldsp::preload {

namespace {

constexpr const char* request_variable = "CLDSP_RUN";

bool plans_only = false;

ino_t inode_of(int descriptor)
{
    struct stat facts {
    };
    return fstat(descriptor, &facts) == 0 && S_ISSOCK(facts.st_mode) ? facts.st_ino : 0;
}

//! cldsp-run's process at the other end prints and draws the reports, and then closes the socket.
void send_reports(int socket, const std::vector<std::string>& reports)
{
    const std::string text = nlohmann::json(reports).dump();
    for (size_t sent = 0; sent < text.size();) {
        const ssize_t more = send(socket, text.data() + sent, text.size() - sent, MSG_NOSIGNAL);
        if (more < 0 && errno != EINTR) {
            return;
        }
        sent += size_t(std::max<ssize_t>(more, 0));
    }
    shutdown(socket, SHUT_WR);
    for (char unused = 0; read(socket, &unused, 1) < 0 && errno == EINTR;) {
    }
}

void obey(const nlohmann::json& request)
{
    // The programs that this one starts get the environment that cldsp-run was given.
    for (const auto& [name, value] : request.at("environment").items()) {
        value.is_null() ? unsetenv(name.c_str())
                        : setenv(name.c_str(), value.get<std::string>().c_str(), 1);
    }
    plans_only = request.at("plan");
    if (const int socket = request.at("reports"); socket >= 0) {
        fcntl(socket, F_SETFD, FD_CLOEXEC);
        // A program may close all its files, and then open another with that number.
        tell_at_end([socket, inode = inode_of(socket)](const std::vector<std::string>& reports) {
            if (inode_of(socket) == inode) {
                send_reports(socket, reports);
            }
        });
    }
    accelerate({ request.at("device"), request.at("keep"), false, request.at("require_device") });
}

//! A program that is linked with this library calls accelerate() itself.
[[gnu::constructor]] void begin_if_preloaded()
{
    const char* const preloaded = std::getenv("LD_PRELOAD");
    if (preloaded == nullptr || std::strstr(preloaded, CLDSP_PRELOAD_NAME) == nullptr) {
        return;
    }
    try {
        const char* const request = std::getenv(request_variable);
        request != nullptr ? obey(nlohmann::json::parse(request)) : accelerate();
    } catch (const nlohmann::json::exception& error) {
        say_once(std::string("no block will move, since ") + request_variable +
                 " is not as cldsp-run sets it: " + error.what());
    }
}

} // namespace

bool only_plans() { return plans_only; }

void end_if_only_planning(gr::top_block& graph)
{
    if (!plans_only || scheduling_scope::is_open()) {
        return;
    }
    const std::string report = compiled_flowgraph::report(graph);
    std::fflush(nullptr);
    tell_now({ report });
    _exit(EXIT_SUCCESS);
}

} // namespace gr::cldsp::preload
