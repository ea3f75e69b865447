// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/copier.h"

#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

namespace {

constexpr size_t copies_a_launch = 4;
constexpr size_t run_bytes = size_t{ 64 } << 10;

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

copier::copier(const opencl::queue& owner, bool for_batches)
    : d_queue(owner), d_in_runs(owner.context().style() == opencl::kernel_style::cpu)
{
    if (!d_in_runs) {
        d_kernel.emplace(owner, kernel_source({ "copy" }), opencl::defines(), "copy_words");
    } else if (for_batches) {
        d_kernel.emplace(owner, kernel_source({ "copy_runs" }),
                         opencl::defines().set("RUN_BYTES", run_bytes), "copy_runs");
    }
}

void copier::run(const std::vector<device_copy>& copies)
{
    if (!d_kernel) {
        for (const device_copy& each : copies) {
            d_queue.copy(*each.from, each.from_offset, *each.to, each.to_offset, each.bytes);
        }
        return;
    }
    for (size_t first = 0; first < copies.size(); first += copies_a_launch) {
        std::vector<opencl::argument> arguments;
        arguments.reserve(3 * copies_a_launch);
        size_t words = 0;
        size_t longest = 0;
        for (size_t i = first; i < first + copies_a_launch; ++i) {
            const device_copy& each = copies[std::min(i, copies.size() - 1)];
            const size_t bytes = i < copies.size() ? each.bytes : 0;
            const size_t width =
                d_in_runs ? 1 : widest_word_dividing(each.from_offset | each.to_offset | bytes);
            arguments.emplace_back(*each.from, each.from_offset + bytes);
            arguments.emplace_back(*each.to, each.to_offset + bytes);
            arguments.emplace_back(
                cl_uint4{ { cl_uint(each.from_offset / width), cl_uint(each.to_offset / width),
                            cl_uint(bytes / width), cl_uint(width) } });
            words += bytes / width;
            longest = std::max(longest, bytes);
        }
        if (d_in_runs) {
            d_kernel->launch_groups(divide_up(longest, run_bytes), 1, 1, arguments);
        } else {
            d_kernel->launch(opencl::to_uint(words), arguments);
        }
    }
}

} // namespace gr::cldsp::ops
