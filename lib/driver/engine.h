// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/transfer.h"
#include "ops/copier.h"
#include "ops/workspace.h"

#include <gnuradio/cldsp/block.h>

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

namespace gr::cldsp {

using op_factory = std::function<std::unique_ptr<ops::op>(const opencl::queue&)>;

//! Where a port's next items are, or are to go. An output may have both places, or neither.
struct route {
    void* host = nullptr;
    const opencl::buffer* device_ring = nullptr;
    size_t device_offset = 0; //!< In bytes. The items wrap round the end of the ring.
};

//! Takes items to the device, runs an op and brings its results back. One thread at a time.
class engine
{
public:
    //! Builds the op, allocates, and makes a trial launch, so that what can fail fails here.
    engine(std::shared_ptr<opencl::context> context, opencl::strategy strategy,
           const op_factory& make, size_t max_batch);

    const opencl::queue& queue() const { return d_queue; }
    ops::op& op() const { return *d_op; }

    //! The largest launch of an op of this shape with that many inputs connected.
    ops::amount capacity_for(const ops::stream_shape& shape, size_t connected_inputs) const;

    ops::amount capacity() const { return d_workspace->capacity(); }

    /*!
     * Starts a stream whose host items lie in `rings`. Returns why the transfer strategy had to be
     * given up for `staged`, or "" if it was not.
     */
    std::string begin(size_t connected_inputs, const std::vector<opencl::host_range>& rings);

    //! Lets go of the rings.
    void end();

    /*!
     * Does as much of `offered` as one launch can, and returns the items consumed and produced.
     * If it makes outputs, `meanwhile` is given their number while the device is at work.
     */
    ops::amount launch(const std::vector<route>& inputs, const std::vector<route>& outputs,
                       ops::amount offered, const std::function<void(size_t)>& meanwhile);

    //! Makes an op ready for replace(). It may run beside launches, so they go on while it
    //! compiles.
    std::unique_ptr<ops::op> prepare(const op_factory& make) const;

    //! Goes on with another op of the same class, ports and rates. Changes nothing if it throws.
    void replace(std::unique_ptr<ops::op> next);

    //! All but the linked ports, which the engine does not know.
    block_stats stats() const;

private:
    using clock = std::chrono::steady_clock;

    struct tally {
        block_stats counts;
        uint64_t items = 0;
        clock::duration busy{};
        clock::duration sampled_busy{};
        clock::duration sampled_kernels{};
    };

    std::unique_ptr<ops::workspace> make_workspace(const ops::op& user, size_t connected_inputs);
    void use_strategy(opencl::strategy kind);
    void reserve_transfers(const ops::workspace& space);
    void bring_in(const std::vector<route>& routes, size_t items);
    void send_out(const std::vector<route>& routes, size_t items);

    opencl::queue d_queue;
    ops::copier d_copier;
    opencl::strategy d_strategy;
    size_t d_max_batch;
    size_t d_connected_inputs = 1;
    std::unique_ptr<opencl::transfer> d_transfer;
    std::unique_ptr<ops::op> d_op;
    std::unique_ptr<ops::workspace> d_workspace;
    tally d_tally;
};

} // namespace gr::cldsp
