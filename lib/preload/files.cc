// SPDX-License-Identifier: GPL-3.0-or-later
// What the stand-ins for blocks with files need beyond the others.
#include "preload/launch.h"
#include "preload/stand_in.h"

#include <gnuradio/cldsp/file_source.h>

#include <sys/stat.h>

namespace gr::cldsp::preload {

twin_maker file_source_maker(size_t itemsize, const char* filename, bool repeat, uint64_t offset,
                             uint64_t len)
{
    struct stat opened {
    };
    stat(filename, &opened);
    std::error_code no_folder;
    return [=, path = std::filesystem::absolute(filename, no_folder)]() -> gr::block_sptr {
        struct stat now {
        };
        if (!S_ISREG(opened.st_mode)) {
            throw std::invalid_argument(
                "it reads a pipe or a device, which can be opened only once");
        }
        if (stat(path.c_str(), &now) != 0 || now.st_dev != opened.st_dev ||
            now.st_ino != opened.st_ino) {
            throw std::invalid_argument("its file has been moved since it was opened");
        }
        return file_source::make(itemsize, path, repeat, offset, len);
    };
}

sink_file::sink_file(const std::string& wanted) : d_name(wanted)
{
    if (!only_plans()) {
        return;
    }
    std::string folder = std::filesystem::temp_directory_path() / "cldsp-run-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) {
        throw std::system_error(errno, std::generic_category(), "cldsp: " + folder);
    }
    d_scratch = folder;
    d_name = d_scratch / "unused";
}

sink_file::~sink_file()
{
    if (std::error_code ignored; !d_scratch.empty()) {
        std::filesystem::remove_all(d_scratch, ignored);
    }
}

} // namespace gr::cldsp::preload
