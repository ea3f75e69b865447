// SPDX-License-Identifier: GPL-3.0-or-later
#include "detection/lane.h"

#include "ops/numbers.h"
#include "runtime/contexts.h"

namespace gr::cldsp::detection {

lane::lane(const std::shared_ptr<opencl::context>& where, const sample_layout& layout)
    : d_queue(where), d_layout(layout)
{
    const opencl::strategy usual = strategy_for(*where);
    d_transfer = opencl::make_transfer(
        d_queue, usual == opencl::strategy::direct     ? opencl::strategy::staged
                 : usual == opencl::strategy::in_place ? opencl::strategy::mapped
                                                       : usual);
}

void lane::grow(opencl::buffer& memory, size_t bytes) const
{
    if (memory.size() < bytes) {
        const size_t size = std::max(bytes, memory.size() / 4 * 5);
        memory = {};
        memory = opencl::buffer(d_queue, size);
    }
}

std::vector<opencl::argument> lane::upload(size_t frames, const std::function<void(char*)>& fill)
{
    const size_t bytes = frames * d_layout.frame_bytes();
    grow(d_device_frames, bytes);
    d_frames.resize(d_device_frames.size());
    d_transfer->reserve(d_frames.size(), 0);
    fill(d_frames.data());
    d_transfer->upload({ { d_frames.data(), &d_device_frames, 0, bytes } }, nullptr);
    return { { d_device_frames, bytes },
             opencl::to_uint(d_layout.channel),
             float(d_layout.format.zero),
             float(1 / d_layout.format.full_scale) };
}

void lane::download(const std::vector<opencl::piece>& pieces)
{
    size_t bytes = 0;
    for (const opencl::piece& each : pieces) {
        bytes += each.bytes;
    }
    d_transfer->reserve(0, ops::power_of_two_above(bytes));
    d_transfer->start_download(pieces, nullptr);
    d_transfer->finish_download();
}

} // namespace gr::cldsp::detection
