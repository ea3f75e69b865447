// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>

namespace gr::cldsp {

//! The bytes in an item of each of a block's connected ports.
struct port_sizes {
    std::vector<size_t> inputs;
    std::vector<size_t> outputs;
};

/*!
 * The ports that each block of a chain uses, when its outputs feed the next one's inputs. The
 * counts are those of pipeline's constructor. Throws std::invalid_argument.
 */
CLDSP_API std::vector<port_sizes> chain_ports(const std::vector<std::shared_ptr<block>>& blocks,
                                              size_t inputs, size_t outputs);

//! OpenCL C's name for what a port's items are made of, or "" if the block's class tells that.
CLDSP_API std::string port_element(block& owner, bool output, size_t port);

} // namespace gr::cldsp
