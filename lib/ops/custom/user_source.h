// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>

namespace gr::cldsp::ops {

//! A user's OpenCL C, ready to compile.
struct user_source {
    std::string text;   //!< UTF-8, line for line as it was given
    std::string origin; //!< The file's path, or "<source>"

    //! These throw std::invalid_argument for what is missing, above 1 MiB, or not text.
    static user_source from_file(const std::string& path);
    static user_source from_text(const std::string& text, const std::string& origin = "<source>");

    //! Takes `source` as code if it has a brace or a line break and names no file, else as a path.
    static user_source from_either(const std::string& source);

    //! A build log with the origin in place of the driver's own name for the source.
    std::string named_in(const std::string& log) const;
};

} // namespace gr::cldsp::ops
