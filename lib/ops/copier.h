// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ops/op.h"

#include <optional>

namespace gr::cldsp::ops {

/*!
 * Copies within the device, between launches of kernels. On a GPU it is a kernel too: NVIDIA's own
 * copy command costs a chain of linked blocks a fifth of its rate. One thread at a time.
 */
class copier
{
public:
    explicit copier(const opencl::queue& owner);

    //! Enqueues the copy. Offsets are in bytes, and the two ranges must not overlap.
    void copy(const opencl::buffer& from, size_t from_offset, const opencl::buffer& to,
              size_t to_offset, size_t bytes);

    //! The same for `items` of every port that both have, by item. On a GPU it is one launch.
    void copy(const lanes& from, size_t from_item, const lanes& to, size_t to_item, size_t items);

    /*!
     * Moves `kept` bytes of `to` from `kept_at`, which is no less, to its start, and puts `bytes`
     * of `from` after them. On a GPU it is one launch.
     */
    void keep_and_append(const opencl::buffer& to, size_t kept_at, size_t kept,
                         const opencl::buffer& from, size_t from_offset, size_t bytes);

private:
    //! Rows of bytes in a buffer.
    struct rows {
        const opencl::buffer& memory;
        size_t offset;
        size_t pitch;
    };

    void launch(const rows& from, const rows& to, size_t count, size_t bytes, size_t kept_at);

    const opencl::queue& d_queue;
    std::optional<opencl::kernel> d_kernel;
};

} // namespace gr::cldsp::ops
