// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"

#include <optional>

namespace gr::cldsp::ops {

//! A copy within the device. Offsets are in bytes.
struct device_copy {
    const opencl::buffer* from;
    size_t from_offset;
    const opencl::buffer* to;
    size_t to_offset;
    size_t bytes;
};

/*!
 * Copies within the device, between launches of kernels. On a GPU it is a kernel too, which makes
 * several copies at once: NVIDIA's own copy command costs a chain a fifth of its rate. One thread
 * at a time may use it.
 */
class copier
{
public:
    //! With `for_batches` it is a kernel on a CPU too, since a batcher merges only launches.
    explicit copier(const opencl::queue& owner, bool for_batches = false);

    //! Enqueues the copies. None may write what another reads or writes.
    void run(const std::vector<device_copy>& copies);

private:
    const opencl::queue& d_queue;
    const bool d_in_runs;
    std::optional<opencl::kernel> d_kernel;
};

} // namespace gr::cldsp::ops
