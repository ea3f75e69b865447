// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <vector>

namespace gr::cldsp::ops {

/*!
 * The text of a file under kernels/, by its name without folder or ".cl". The build embeds them:
 * drivers' caches do not notice changes in #include files.
 */
std::string kernel_file(const std::string& name);

//! common.cl and then the named files, as one program.
inline std::string kernel_source(const std::vector<std::string>& names)
{
    std::string source = kernel_file("common");
    for (const std::string& name : names) {
        source += kernel_file(name);
    }
    return source;
}

} // namespace gr::cldsp::ops
