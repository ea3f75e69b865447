// SPDX-License-Identifier: GPL-3.0-or-later
#include "diagnostics/report/system.h"

#include "runtime/preferences.h"

#include <gnuradio/constants.h>

#include <boost/algorithm/string.hpp>
#include <boost/version.hpp>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <volk/constants.h>
#include <volk/volk.h>

#include <fstream>
#include <regex>
#include <thread>

namespace gr::cldsp::report {

namespace {

//! The value of the first line of a file that has the form `key` = value, or `key` : value.
std::string value_in(const char* path, const std::string& key)
{
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        if (line.rfind(key, 0) == 0) {
            return boost::trim_copy_if(line.substr(key.size()), boost::is_any_of(" \t=:\""));
        }
    }
    return "";
}

utsname kernel_names()
{
    utsname names{};
    uname(&names);
    return names;
}

std::string without_word(const std::string& text, const std::string& word, const char* mark)
{
    static const std::regex special(R"([^\w])");
    const std::string literal = std::regex_replace(word, special, R"(\$&)");
    return word.empty() ? text
                        : std::regex_replace(text, std::regex("\\b" + literal + "\\b"), mark);
}

} // namespace

json describe_system()
{
    const utsname kernel = kernel_names();
    json settings = json::object();
    for (const char* name : { "transfer", "kernels" }) {
        settings[name] = anonymous(setting(name));
    }
    return { { "versions",
               { { "gr-cldsp", CLDSP_VERSION },
                 { "gnuradio", gr::version() },
                 { "volk", volk_version() },
                 { "boost", BOOST_LIB_VERSION },
                 { "compiler", CLDSP_COMPILER },
                 { "system", value_in("/etc/os-release", "PRETTY_NAME") },
                 { "kernel", anonymous(kernel.release) } } },
             { "host",
               { { "architecture", kernel.machine },
                 { "processor", value_in("/proc/cpuinfo", "model name") },
                 { "threads", std::thread::hardware_concurrency() },
                 { "memory_bytes", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) },
                 { "volk_machine", volk_get_machine() } } },
             { "settings", settings } };
}

std::string anonymous(std::string message)
{
    // These folders go first and by name, because their names may hold spaces.
    for (const char* variable : { "XDG_CACHE_HOME", "TMPDIR", "PWD", "HOME" }) {
        const char* const folder = std::getenv(variable);
        if (folder != nullptr && std::strlen(folder) > 1) {
            boost::replace_all(message, folder, "/folder");
        }
    }
    // A path starts a word, which leaves units such as MS/s alone.
    static const std::regex path(R"re((^|[^\w/]|-[IL])[~.]*/[^\s"':;)][^\s"':;)]{0,500})re");
    message = std::regex_replace(message, path, "$1<path>");
    const passwd* const user = getpwuid(getuid());
    message = without_word(message, kernel_names().nodename, "<host>");
    return without_word(message, user != nullptr ? user->pw_name : "", "<user>");
}

} // namespace gr::cldsp::report
