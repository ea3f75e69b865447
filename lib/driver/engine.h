// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/ports.h"
#include "opencl/transfer.h"
#include "ops/workspace.h"

#include <gnuradio/cldsp/block.h>

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

namespace gr::cldsp {

using op_factory = std::function<std::unique_ptr<ops::op>(const opencl::queue&)>;

//! Takes items to the device, runs an op and brings its results back. One thread at a time.
class engine
{
public:
    //! An op, and the queue that it enqueues on.
    struct built_op {
        std::unique_ptr<opencl::queue> queue;
        std::unique_ptr<ops::op> op;
    };

    //! Where one launch's results go on the host, and what to do while the device is at work.
    struct destination {
        std::vector<void*> host;               //!< For each output; null if it stays on the device
        std::function<void(size_t)> meanwhile; //!< Is given the number of outputs
    };

    /*!
     * Builds the op and makes a trial launch, so that what can fail fails here. Without a
     * `max_batch` it allocates only for that, since launches are sized when the flowgraph is known.
     */
    engine(std::shared_ptr<opencl::context> context, opencl::strategy strategy,
           const op_factory& make, size_t max_batch);

    opencl::context& context() const { return d_own.context(); }
    ops::op& op() const { return *d_op.op; }
    size_t max_batch() const { return d_max_batch; }
    ops::amount capacity() const { return d_workspace->capacity(); }
    opencl::buffer allocate(size_t bytes) const { return { d_own, bytes }; }
    opencl::placement placement() const { return d_transfer->buffer_placement(); }

    //! Allocates for launches of `capacity`. The history stays. A link may hold the outputs.
    void resize(ops::amount capacity, bool own_outputs);

    //! Gives back all that is more than the constructor took.
    void shrink();

    //! From now until end(), kernels go to the queue that `shared` has.
    void join(const opencl::queue& shared);

    /*!
     * Starts a stream, or with `resume` goes on with the last. Returns why the transfer strategy
     * had to be given up for `staged`, or "" if it was not.
     */
    std::string begin(const wiring& ports, bool resume);

    //! Waits for whatever is in flight, which may have failed, and lets go of rings and queue.
    void end();

    //! Waits for whatever is in flight, for paths that are failing already.
    void drain() const noexcept;

    //! Whether a launch would make outputs even without new inputs.
    bool owes() const;

    //! Where the tags on the next launch's new inputs belong.
    ops::tag_map tag_places() const;

    //! Does as much of `offered` as one launch can, and returns the items used and made.
    ops::amount launch(const wiring& ports, const destination& results, ops::amount offered);

    /*!
     * Makes an op ready for replace(), on a queue of its own. It may run beside launches, which go
     * on while it compiles, but not beside resize() or replace().
     */
    built_op prepare(const op_factory& make) const;

    //! Goes on with another op of the same class and ports. Changes nothing if it throws.
    void replace(built_op next);

    //! All but the linked ports, which the engine does not keep.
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

    //! How each input of a launch comes to the device.
    enum class way { upload, upload_and_share, from_shared_upload, from_writer };

    size_t waiting_inputs() const;
    ops::amount smallest_capacity() const;
    ops::amount capacity_for(const ops::stream_shape& shape) const;
    std::pair<ops::amount, size_t> measure(const wiring& ports, ops::amount offered) const;
    void use_strategy(opencl::strategy kind, const wiring& ports);
    std::vector<way> choose_ways(const wiring& ports, size_t& offered) const;
    std::optional<ops::lanes> handed_input(const wiring& ports, size_t items) const;
    void bring_in(const wiring& ports, const std::vector<way>& ways, size_t items);
    void send_out(const wiring& ports, const std::vector<ops::lanes>& made,
                  const destination& results, size_t items);
    bool goes_beside(const std::vector<opencl::piece>& pieces) const;
    opencl::transfer& transfer_in_line() const
    {
        return d_joined ? *d_shared_transfer : *d_transfer;
    }

    // By default these two are one OpenCL queue.
    opencl::queue d_own;
    opencl::queue d_work; //!< For kernels and copies. Linked blocks share it.
    bool d_joined = false;

    ops::copier d_copier;
    opencl::strategy d_strategy;
    size_t d_max_batch;
    std::unique_ptr<opencl::transfer> d_transfer;        //!< On the own queue
    std::unique_ptr<opencl::transfer> d_shared_transfer; //!< On the shared one, while joined
    built_op d_op;
    std::unique_ptr<ops::workspace> d_workspace;
    std::atomic<size_t> d_last_inputs{ 0 };
    tally d_tally;
};

} // namespace gr::cldsp
