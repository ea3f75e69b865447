// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/merged_kernels.h"
#include "ops/elementwise/element_layout.h"

namespace gr::cldsp::ops {

/*!
 * One kernel for several ops: a tree of element steps, or a host with such a tree in its loads and
 * a line of steps in its stores. The ops keep their settings and their places in the stream. All
 * their values are arguments, so a setter compiles nothing.
 */
class fused_chain
{
public:
    static constexpr size_t outside = SIZE_MAX;

    struct link {
        op* which;                   //!< A step, the host, or an op that passes its input through
        std::vector<size_t> feeders; //!< For each input an earlier link, or `outside`
    };

    //! Orders the kernel. The last link makes the chain's output.
    fused_chain(const opencl::queue& owner, opencl::merged_kernels& kernels,
                std::vector<link> links);

    //! The link that is the host, or `outside`.
    size_t host() const { return d_host_link; }

    //! Whether the kernel has been compiled, and the device takes its arguments.
    bool ready() const { return d_kernel != nullptr && d_kernel->get() != nullptr; }

    /*!
     * Enqueues what the links' launches would do, each on all that the one before makes. There is a
     * leaf for each input from outside but the host's, with its history. `out` is to get `items`.
     */
    void run(const std::vector<strided_view>& leaves, const strided_view& out, size_t items,
             const job& of_host);

    //! What a step adds to the arguments of a launch, at most.
    static size_t argument_bytes(const element_step& step, size_t inputs)
    {
        return 16 * (step.parameter_types.size() + inputs);
    }

    //! What the steps of one chain may add, so that any host's own arguments still fit.
    static size_t most_argument_bytes(const opencl::device& target)
    {
        constexpr size_t of_host = 256;
        return std::max(std::min<size_t>(target.max_parameter_bytes, 1024), of_host) - of_host;
    }

private:
    std::string write_source() const;

    std::vector<link> d_links;
    std::vector<std::optional<element_step>> d_steps; //!< For each link
    size_t d_host_link = outside;
    std::optional<chain_host> d_host;
    element_layout d_layout; //!< If it has no host
    opencl::merged_kernels::entry* d_kernel = nullptr;
};

} // namespace gr::cldsp::ops
