// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <vector>

namespace gr::cldsp::ops {

/*!
 * common.cl and then the named files of kernels/ (without ".cl"), as one program. The build embeds
 * them: drivers' caches do not notice changes in #include files.
 */
std::string kernel_source(const std::vector<std::string>& names);

} // namespace gr::cldsp::ops
