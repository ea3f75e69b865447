// SPDX-License-Identifier: GPL-3.0-or-later
#include "opencl/precompile.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>
#include <thread>

namespace gr::cldsp::opencl {

namespace {

thread_local const std::atomic<bool>* abandon_flag = nullptr;

//! It lies beside the library, built or installed.
std::string precompiler_path()
{
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&precompiler_path), &library);
    return std::filesystem::path(library.dli_fname).parent_path() / CLDSP_PRECOMPILER;
}

void run_precompiler(const device& target, const std::string& source, const std::string& options,
                     const std::string& variant)
{
    const std::unique_ptr<FILE, int (*)(FILE*)> text(std::tmpfile(), std::fclose);
    if (!text || pwrite(fileno(text.get()), source.data(), source.size(), 0) < 0) {
        return;
    }
    std::string wanted = "POCL_BINARY_SPECIALIZE_WG=" + variant;
    std::vector<char*> environment{ wanted.data() };
    for (char** each = environ; *each != nullptr; ++each) {
        if (std::string_view(*each).rfind("OPENCL_LAYERS=", 0) != 0) {
            environment.push_back(*each);
        }
    }
    environment.push_back(nullptr);
    std::array<std::string, 3> words{ precompiler_path(), target.selector(), options };
    const std::array<char*, 4> arguments{ words[0].data(), words[1].data(), words[2].data() };

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, fileno(text.get()), STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    const int failed =
        posix_spawn(&child, arguments[0], &files, nullptr, arguments.data(), environment.data());
    posix_spawn_file_actions_destroy(&files);
    while (failed == 0 && waitpid(child, nullptr, WNOHANG) == 0) {
        if (abandon_flag != nullptr && *abandon_flag) {
            kill(child, SIGKILL);
            waitpid(child, nullptr, 0);
            throw compiling_abandoned();
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
}

} // namespace

void abandon_compiling_when(const std::atomic<bool>& flag) { abandon_flag = &flag; }

void precompile(const device& target, const std::string& source, const std::string& options,
                const std::array<size_t, 3>& group)
{
    if (group[0] == 0) {
        run_precompiler(target, source, options, "");
        return;
    }
    // The names of PoCL's cache folders. Small launches have code of their own, and 3.1 makes only
    // the first of a list.
    const std::string name = std::to_string(group[0]) + "-" + std::to_string(group[1]) + "-" +
                             std::to_string(group[2]) + "-goffs0";
    run_precompiler(target, source, options, name);
    run_precompiler(target, source, options, name + "-smallgrid");
}

} // namespace gr::cldsp::opencl
