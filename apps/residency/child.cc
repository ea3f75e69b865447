// SPDX-License-Identifier: GPL-3.0-or-later
#include "child.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>
#include <thread>

namespace gr::cldsp::residency {

namespace {

std::vector<char*> pointers_to(std::vector<std::string>& strings)
{
    std::vector<char*> pointers(strings.size() + 1);
    std::transform(strings.begin(), strings.end(), pointers.begin(),
                   [](std::string& each) { return each.data(); });
    return pointers;
}

void inherit_others(std::vector<std::string>& settings)
{
    for (char** entry = environ; *entry != nullptr; entry++) {
        const std::string inherited = *entry;
        const std::string prefix = inherited.substr(0, inherited.find('=') + 1);
        if (std::none_of(settings.begin(), settings.end(),
                         [&](const std::string& each) { return each.rfind(prefix, 0) == 0; })) {
            settings.push_back(inherited);
        }
    }
}

pid_t spawn(std::vector<std::string>& arguments, std::vector<std::string>& settings, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    pid_t child = 0;
    const int error = posix_spawn(&child, "/proc/self/exe", &actions, nullptr,
                                  pointers_to(arguments).data(), pointers_to(settings).data());
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw std::system_error(error, std::generic_category(), "cannot start a child process");
    }
    return child;
}

} // namespace

child_end run_child(std::vector<std::string> arguments, std::vector<std::string> settings,
                    double seconds)
{
    // A file, unlike a pipe, never fills up and stalls the child.
    const std::unique_ptr<FILE, int (*)(FILE*)> log(std::tmpfile(), std::fclose);
    if (!log) {
        throw std::system_error(errno, std::generic_category(), "cannot make a temporary file");
    }
    arguments.insert(arguments.begin(), "test-clresidency");
    inherit_others(settings);
    std::signal(SIGCHLD, SIG_DFL); // If it is ignored, the child's status is thrown away
    const pid_t child = spawn(arguments, settings, fileno(log.get()));

    child_end end;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (std::chrono::steady_clock::now() > deadline) {
            end.timed_out = true;
            kill(child, SIGKILL);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    end.signal = WIFSIGNALED(status) && !end.timed_out ? WTERMSIG(status) : 0;
    end.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;

    std::rewind(log.get());
    for (int letter = 0; (letter = std::fgetc(log.get())) != EOF;) {
        end.output += static_cast<char>(letter);
    }
    return end;
}

} // namespace gr::cldsp::residency
