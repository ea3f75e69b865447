// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "graph/costs.h"

#include <gnuradio/cldsp/api.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace gr::cldsp {

namespace opencl {
class context;
struct device;
} // namespace opencl

/*!
 * The device that twins are to run on. Nothing is opened until a flowgraph could gain, and the
 * context then serves all later flowgraphs, so that their kernels are built once.
 */
class CLDSP_API twin_device
{
public:
    explicit twin_device(std::string selector) : d_selector(std::move(selector)) {}
    twin_device(const twin_device&) = delete;
    twin_device& operator=(const twin_device&) = delete;
    ~twin_device();

    //! Whether twins may join a context that our other blocks have.
    bool accepts(const opencl::context& other) const;

    //! It loads the drivers, and throws if there is no such device.
    const opencl::device& target() const;

    std::shared_ptr<opencl::context> context();

    //! Lets go of that context, which ends with its last twin.
    void close();

    //! The figures for twins in `joined`, or if that is null in context(). They come from a cache,
    //! and are measured only if that lacks them.
    machine_costs costs(const std::shared_ptr<opencl::context>& joined);

private:
    const std::string d_selector;
    std::mutex d_mutex;
    std::shared_ptr<opencl::context> d_context;
};

} // namespace gr::cldsp
