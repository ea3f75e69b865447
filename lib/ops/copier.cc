// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/copier.h"

#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

namespace {

size_t widest_word_dividing(size_t bytes)
{
    for (const size_t width : { 16, 8, 4 }) {
        if (bytes % width == 0) {
            return width;
        }
    }
    return 1;
}

} // namespace

copier::copier(const opencl::queue& owner) : d_queue(owner)
{
    if (owner.context().style() == opencl::kernel_style::gpu) {
        d_kernel.emplace(owner, kernel_source({ "copy" }), opencl::defines(), "copy_words");
    }
}

void copier::copy(const opencl::buffer& from, size_t from_offset, const opencl::buffer& to,
                  size_t to_offset, size_t bytes)
{
    if (!d_kernel) {
        d_queue.copy(from, from_offset, to, to_offset, bytes);
        return;
    }
    launch({ from, from_offset, 0 }, { to, to_offset, 0 }, 1, bytes, 0);
}

void copier::copy(const lanes& from, size_t from_item, const lanes& to, size_t to_item,
                  size_t items)
{
    const size_t count = std::min(from.count, to.count);
    const size_t size = from.item_size;
    if (d_kernel && count > 1) {
        launch({ *from.memory, from.offset(0, from_item), from.pitch * size },
               { *to.memory, to.offset(0, to_item), to.pitch * size }, count, items * size, 0);
        return;
    }
    for (size_t port = 0; port < count; ++port) {
        copy(*from.memory, from.offset(port, from_item), *to.memory, to.offset(port, to_item),
             items * size);
    }
}

void copier::keep_and_append(const opencl::buffer& to, size_t kept_at, size_t kept,
                             const opencl::buffer& from, size_t from_offset, size_t bytes)
{
    if (d_kernel) {
        launch({ from, from_offset, 0 }, { to, kept, 0 }, 1, bytes, kept_at);
    } else {
        copy(to, kept_at, to, 0, kept);
        copy(from, from_offset, to, kept, bytes);
    }
}

void copier::launch(const rows& from, const rows& to, size_t count, size_t bytes, size_t kept_at)
{
    const size_t width =
        widest_word_dividing(from.offset | from.pitch | to.offset | to.pitch | bytes | kept_at);
    const size_t group = d_kernel->default_group();
    const size_t reach = std::max(bytes, kept_at);
    d_kernel->launch_groups(divide_up(reach / width, group), group, count,
                            { { from.memory, from.offset + (count - 1) * from.pitch + bytes },
                              { to.memory, to.offset + (count - 1) * to.pitch + reach },
                              cl_ulong2{ { from.offset / width, from.pitch / width } },
                              cl_ulong2{ { to.offset / width, to.pitch / width } },
                              cl_ulong2{ { bytes / width, kept_at / width } },
                              opencl::to_uint(width) });
}

} // namespace gr::cldsp::ops
