// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "detection/sample_reader.h"
#include "opencl/kernel.h"
#include "opencl/transfer.h"

namespace gr::cldsp::detection {

//! A queue with its transfers, for one thread. Several lanes side by side keep a GPU busy.
class lane
{
public:
    lane(const std::shared_ptr<opencl::context>& where, const sample_layout& layout);
    lane(const lane&) = delete;
    lane& operator=(const lane&) = delete;
    ~lane() { d_queue.drain(); }

    const opencl::queue& queue() const { return d_queue; }
    const sample_layout& layout() const { return d_layout; }

    //! Makes `memory` at least so large. It loses its contents if it grows.
    void grow(opencl::buffer& memory, size_t bytes) const;

    //! Sends so many frames, which `fill` writes, to the device. Returns the first arguments of a
    //! kernel that unpacks them.
    std::vector<opencl::argument> upload(size_t frames, const std::function<void(char*)>& fill);

    //! Waits for all kernels, and fetches the pieces.
    void download(const std::vector<opencl::piece>& pieces);

private:
    const opencl::queue d_queue;
    const sample_layout d_layout;
    std::unique_ptr<opencl::transfer> d_transfer;
    std::vector<char> d_frames;
    opencl::buffer d_device_frames;
};

//! The `first` arguments, and then the `rest`.
inline std::vector<opencl::argument> followed_by(std::vector<opencl::argument> first,
                                                 const std::vector<opencl::argument>& rest)
{
    first.insert(first.end(), rest.begin(), rest.end());
    return first;
}

} // namespace gr::cldsp::detection
