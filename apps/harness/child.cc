// SPDX-License-Identifier: GPL-3.0-or-later
#include "harness/child.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>
#include <thread>

namespace gr::cldsp::harness {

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

pid_t spawn(std::vector<std::string>& arguments, std::vector<std::string>& settings, int output,
            int messages)
{
    const std::filesystem::path program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename(arguments.front());
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
    pid_t child = 0;
    const int error = posix_spawn(&child, program.c_str(), &actions, nullptr,
                                  pointers_to(arguments).data(), pointers_to(settings).data());
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw std::system_error(error, std::generic_category(),
                                "cannot start " + arguments.front());
    }
    return child;
}

//! Collects a child's output. Unlike a pipe, a file never fills up and stalls the child.
class capture
{
public:
    capture()
    {
        if (!d_file) {
            throw std::system_error(errno, std::generic_category(), "cannot make a temporary file");
        }
    }

    int descriptor() const { return fileno(d_file.get()); }

    std::string text() const
    {
        std::rewind(d_file.get());
        std::string all;
        for (int letter = 0; (letter = std::fgetc(d_file.get())) != EOF;) {
            all += static_cast<char>(letter);
        }
        return all;
    }

private:
    const std::unique_ptr<FILE, int (*)(FILE*)> d_file{ std::tmpfile(), std::fclose };
};

} // namespace

child_end run_child(std::vector<std::string> command, std::vector<std::string> settings,
                    double seconds)
{
    const capture output;
    const capture messages;
    inherit_others(settings);
    std::signal(SIGCHLD, SIG_DFL); // If the signal is ignored, the child's status is thrown away.
    const pid_t child = spawn(command, settings, output.descriptor(), messages.descriptor());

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
    end.output = output.text();
    end.messages = messages.text();
    return end;
}

void end_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

} // namespace gr::cldsp::harness
