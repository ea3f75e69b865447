// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/transfer.h"
#include "ops/delay_line.h"
#include "pipeline/launch_lock.h"

#include <gnuradio/cldsp/block_stats.h>

#include <functional>
#include <memory>

namespace gr::cldsp {

class device_pipeline;

using op_factory = std::function<std::unique_ptr<ops::op>(const opencl::queue&)>;

//! For one input of an op of that shape.
ops::delay_line make_delay_line(const opencl::queue& owner, const ops::stream_shape& shape,
                                size_t item_size);

/*!
 * An op, and all that it keeps on the device from one launch to the next. A node outlives the
 * pipelines that it is part of, so its history survives when a flowgraph is rewired.
 *
 * Hold lock() for everything but the facts that never change.
 */
class node
{
public:
    //! The node's launch_lock, which is its pipeline's while it has one.
    class guard
    {
    public:
        explicit guard(const node& owner);
        guard(const guard&) = delete;
        guard& operator=(const guard&) = delete;
        ~guard() { d_lock->unlock(); }

    private:
        std::shared_ptr<launch_lock> d_lock;
    };

    /*!
     * Builds the op and makes a trial launch of `max_batch` items, or of the fewest if that is 0,
     * so that what can fail fails here.
     */
    node(std::shared_ptr<opencl::context> context, opencl::strategy strategy,
         const op_factory& make, size_t max_batch);

    opencl::context& context() const { return d_home.context(); }
    opencl::strategy strategy() const { return d_strategy; }
    size_t max_batch() const { return d_max_batch; }

    guard lock() const { return guard(*this); }

    ops::op& op() const { return *d_op.op; }
    const ops::stream_shape& shape() const { return op().shape(); }
    ops::amount capacity() const { return d_op.capacity; }
    size_t watchdog_limit() const { return d_watchdog_limit; } //!< While it is in a pipeline
    block_stats stats() const;

    //! The inputs of the launches that it has been advanced by in its latest pipeline.
    uint64_t used() const { return d_used; }

    ops::delay_line& held(size_t port) { return d_held[port]; }

    //! Whether its history was zeros when it joined its pipeline.
    bool began_with_zeros() const { return d_began_with_zeros; }

    //! While others do its work, the op needs no memory for its capacity.
    void doze();
    void wake() { reserve(d_op.capacity); }

    //! Learns how many ports are connected.
    void connect(size_t inputs, size_t outputs);

    /*!
     * Goes on with another op of the same ports, and changes nothing if it throws. In a pipeline it
     * compiles nothing: it returns false if the op has had to take general kernels, and throws
     * opencl::not_compiled if it has none. With `refit`, only the kernels differ.
     */
    bool replace(const op_factory& make, bool refit = false);

    //! Compiles all that such an op needs, while the stream goes on. It takes the lock itself.
    void compile(const op_factory& make) const;

    //! Gives back the memory that only large launches need. It must be in no pipeline, and
    //! this takes the lock itself.
    void shrink();

    //! Drops its history and its op's state. It must be in no pipeline.
    void forget();

private:
    friend class device_pipeline;

    //! An op and the queue that it enqueues on.
    struct built_op {
        std::unique_ptr<opencl::queue> queue;
        std::unique_ptr<ops::op> op;
        ops::amount capacity; //!< What it has reserved for, unless it dozes
        bool dozes = false;
    };

    built_op build(const op_factory& make, const opencl::queue& on, opencl::build_mode mode) const;
    void install(built_op next);

    void enter(device_pipeline& owner, size_t place);

    //! Begins a stream in that pipeline, or with `resume` goes on with the last. So many ops will
    //! share its launches.
    void begin(ops::amount capacity, size_t sharing, bool resume, bool dozing);
    void leave() noexcept;

    ops::amount capacity_for(const ops::stream_shape& next) const;
    ops::amount smallest_launch() const
    {
        return shape().launch_of(std::max<size_t>(d_max_batch, 1));
    }
    void reserve(ops::amount capacity);
    std::vector<ops::delay_line> make_delay_lines(const ops::stream_shape& of);

    const opencl::queue d_home;
    opencl::queue d_queue; //!< Runs on the pipeline's queue for kernels, or else on the one above
    const opencl::strategy d_strategy;
    const size_t d_max_batch;

    std::shared_ptr<launch_lock> d_lock = std::make_shared<launch_lock>();
    built_op d_op;
    std::vector<ops::delay_line> d_held;    //!< For each input
    std::optional<ops::amount> d_connected; //!< The numbers of ports
    device_pipeline* d_pipeline = nullptr;
    size_t d_place = 0; //!< Among its members
    size_t d_sharing = 1;
    size_t d_watchdog_limit = 0;
    bool d_began_with_zeros = false;
    bool d_has_new_settings = true; //!< With which it has made no output yet
    size_t d_last_inputs = 0;       //!< Of the latest launch

    block_stats d_stats;
    uint64_t d_items = 0;
    uint64_t d_used = 0;
};

} // namespace gr::cldsp
