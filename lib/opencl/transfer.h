// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/buffer.h"

#include <memory>
#include <string>
#include <vector>

namespace gr::cldsp::opencl {

enum class strategy { staged, mapped, direct, in_place };

std::string to_string(strategy kind);

/*!
 * The strategy for `target`: the one named by `forced`, or the device's default if that is empty.
 * `direct` is never returned for Intel's driver, and `in_place` only for PoCL on a CPU, if the
 * caller allows it. Throws std::invalid_argument for an unknown name.
 */
strategy choose_strategy(const device& target, const std::string& forced = "",
                         bool allows_in_place = false);

//! Which of `staged` and `mapped` is faster on the context's device. It is measured once.
strategy faster_strategy(context& where);

//! A run of bytes on the host and its place in a device buffer.
struct piece {
    void* host;
    const buffer* memory;
    size_t offset;
    size_t bytes;

    //! Whether one command can move both.
    bool is_followed_by(const piece& next) const
    {
        return next.memory == memory && next.offset == offset + bytes;
    }
};

//! A ring that pieces will lie in. Its memory is mapped a second time right behind it.
struct host_range {
    void* base;
    size_t bytes;
};

//! Moves samples between host and device. A round is upload(), start_download() and
//! finish_download(), in that order.
class transfer
{
public:
    virtual ~transfer() = default;

    //! Where the buffers named in pieces should be placed.
    virtual placement buffer_placement() const { return placement::device; }

    //! Prepares for up to this many bytes each way in a launch.
    virtual void reserve(size_t /*upload_bytes*/, size_t /*download_bytes*/) {}

    //! Announces the memory that pieces come from, in place of any earlier. Nobody may be using it.
    virtual void attach(const std::vector<host_range>& /*rings*/) {}

    //! Starts the copies. The host memory must stay as it is until finish_download() returns. If
    //! there are any pieces, `done` becomes an event for the last, unless it is null.
    virtual void upload(const std::vector<piece>& pieces, cl::Event* done) = 0;

    //! Enqueues as much of the copies back as it can without waiting. `pieces` may be empty.
    //! They follow `after`, an event of another queue, unless that is null.
    virtual void start_download(const std::vector<piece>& pieces, const cl::Event* after) = 0;

    //! Completes them, and returns with nothing left in flight on the queue.
    virtual void finish_download() = 0;
};

std::unique_ptr<transfer> make_transfer(const queue& owner, strategy kind);

} // namespace gr::cldsp::opencl
