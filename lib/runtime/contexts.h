// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/merging.h"
#include "opencl/transfer.h"

#include <memory>
#include <string>

namespace gr::cldsp {

//! The context for a new block with this `device` argument: its own, unless the user shares one.
std::shared_ptr<opencl::context> context_for(const std::string& device);

//! The device that a selector names, or that the preferences name if it is empty.
const opencl::device& device_for(const std::string& selector);

//! The style of kernels that the preferences ask for, if any.
std::optional<opencl::kernel_style> forced_style();

//! How a block in that context moves its items.
opencl::strategy strategy_for(opencl::context& where);

//! The passes that the preferences leave on.
merging merging_passes();

//! While one lives, every block that its thread makes takes that context.
class lent_context
{
public:
    explicit lent_context(std::shared_ptr<opencl::context> context);
    lent_context(const lent_context&) = delete;
    lent_context& operator=(const lent_context&) = delete;
    ~lent_context();

private:
    std::shared_ptr<opencl::context> d_earlier;
};

} // namespace gr::cldsp
