// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/copier.h"
#include "ops/port_buffers.h"

#include <vector>

namespace gr::cldsp::ops {

/*!
 * The device buffers that an op reads and writes, and the input that stays there between launches:
 * the history, and the start of a frame that has not come in whole.
 */
class workspace
{
public:
    workspace(const opencl::queue& owner, stream_shape shape, amount capacity,
              opencl::placement where, bool with_outputs = true);

    //! The bytes of one port in a launch that suits the device.
    static size_t port_bytes(const opencl::device& target);

    //! The launch size for `shape`: `max_batch` inputs, or with 0 what suits the device.
    static amount choose_capacity(const stream_shape& shape, const opencl::device& target,
                                  size_t max_batch);

    //! Whether the constructor would make the same of these arguments.
    bool suits(const stream_shape& shape, amount capacity, bool with_outputs) const;

    //! Whether it has as many ports as `shape`.
    bool has_ports_of(const stream_shape& shape) const;

    amount capacity() const { return d_capacity; }
    const std::vector<lanes>& inputs() const { return d_inputs.groups(); }
    const std::vector<lanes>& outputs() const { return d_outputs.groups(); }

    //! The items at the start of each input, once settled. New ones go after them.
    size_t held() const { return d_held; }

    //! Back to the start of a stream, with a history of zeros or the one that it has.
    void restart(bool keep_history = false);

    //! Steps past a launch that used `used` inputs, after `added` new ones came in.
    void advance(size_t added, size_t used);

    //! Enqueues the move of what is held to the start. It is due after advance().
    void settle();

    /*!
     * Enqueues a copy of `items` to one input, after what is held and `skipped` more. It settles
     * first, if it can in the same command.
     */
    void append(size_t port, size_t skipped, const opencl::buffer& from, size_t offset,
                size_t items);

    //! Enqueues a copy of what `previous` holds. History that it does not have is zero.
    void take_over(const workspace& previous);

private:
    const opencl::queue& d_queue;
    copier d_copier;
    stream_shape d_shape;
    amount d_capacity;
    port_buffers d_inputs;
    port_buffers d_outputs;
    port_buffers d_spare;
    size_t d_held;
    size_t d_held_at = 0; //!< Where the held items are, until they are settled
};

} // namespace gr::cldsp::ops
