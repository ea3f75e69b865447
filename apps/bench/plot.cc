// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/report.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>
#include <system_error>

namespace gr::cldsp::bench {

void plot(const std::string& results, std::string path)
{
    std::string python = CLDSP_PYTHON;
    std::string option = "-c";
    std::string script =
#include "plot.py.inc"
        ;
    const std::unique_ptr<FILE, int (*)(FILE*)> input(std::tmpfile(), std::fclose);
    if (!input || std::fputs(results.c_str(), input.get()) < 0 ||
        std::fseek(input.get(), 0, SEEK_SET) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot write a temporary file");
    }

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(input.get()), STDIN_FILENO);
    const std::array<char*, 5> words{ python.data(), option.data(), script.data(), path.data() };
    pid_t child = 0;
    const int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw std::system_error(error, std::generic_category(), "--plot needs " + python);
    }
    if (int status = 0; waitpid(child, &status, 0) != child || status != 0) {
        throw std::runtime_error("the chart was not drawn");
    }
}

} // namespace gr::cldsp::bench
