// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/reshaping/cyclic_prefix.h"

#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

cyclic_prefix::cyclic_prefix(const opencl::queue& owner, size_t length,
                             const std::vector<int>& prefixes, int rolloff)
    : d_queue(owner),
      d_length(count_in_range("input_size", length, 1, 1 << 20)),
      d_kernel(owner, kernel_source({ "cyclic_prefix" }), {}, "cyclic_prefix"),
      d_device_ends(owner, sizeof(cl_uint))
{
    count_in_range("the number of prefixes", prefixes.size(), 1, 1024);
    for (const int prefix : prefixes) {
        const size_t size = length + in_range("a prefix's length", prefix, 0, int64_t(length));
        d_starts.push_back(to_uint(d_starts.back() + size));
        d_widest = std::max(d_widest, size);
    }
    const int shortest = *std::min_element(prefixes.begin(), prefixes.end());
    d_flank = std::max<size_t>(in_range("rolloff_len", rolloff, 0, std::max(shortest, 1)), 1) - 1;
    d_widest += d_flank;
    d_device_starts = opencl::buffer(owner, d_starts);

    d_shape.inputs = { { length * sizeof(complex) } };
    d_shape.outputs = { { sizeof(complex) } };
    d_shape.decimation = prefixes.size();
    d_shape.interpolation = d_starts.back();
    d_shape.variable_rate = d_shape.keeps_history = true;
    d_shape.headroom = double(d_widest * prefixes.size()) / d_starts.back();
    d_shape.burst = 1;
    d_shape.history = 1;
}

uint64_t cyclic_prefix::outputs_of(uint64_t symbols) const
{
    const size_t cycle = d_shape.decimation;
    return (d_turn + symbols) / cycle * d_starts.back() + d_starts[(d_turn + symbols) % cycle] -
           d_starts[d_turn];
}

size_t cyclic_prefix::start_of(size_t symbol) const
{
    const auto ended = std::upper_bound(d_ends.begin(), d_ends.end(), symbol) -
                       std::upper_bound(d_ends.begin(), d_ends.end(), 0);
    return size_t(outputs_of(symbol)) + size_t(ended) * d_flank;
}

void cyclic_prefix::end_packets(const std::vector<size_t>& after)
{
    d_has_ends = true;
    d_ends.erase(std::upper_bound(d_ends.begin(), d_ends.end(), 0), d_ends.end());
    if (d_flank > 0) {
        d_ends.insert(d_ends.end(), after.begin(), after.end());
    }
    const size_t bytes = d_ends.size() * sizeof(cl_uint);
    if (bytes > d_device_ends.size()) {
        d_device_ends = opencl::buffer(d_queue, 2 * bytes);
    }
    if (bytes > 0) {
        d_device_ends.store(d_ends.data(), bytes);
    }
}

//! Until it knows where packets end, any symbol may have a tail.
amount cyclic_prefix::fit(amount limit) const
{
    const size_t symbols = std::min(limit.inputs, limit.outputs / d_widest);
    return { symbols, d_has_ends ? start_of(symbols) : symbols * d_widest };
}

void cyclic_prefix::run(const job& work)
{
    const size_t symbols = work.size.inputs;
    d_kernel.launch(symbols * d_widest,
                    { work.inputs.front().reach(symbols + 1), to_uint(symbols), to_uint(d_length),
                      to_uint(d_widest), opencl::reach<cl_uint>(d_device_starts, d_starts.size()),
                      to_uint(d_shape.decimation), to_uint(d_turn), to_uint(d_flank),
                      opencl::reach<cl_uint>(d_device_ends, d_ends.size()), to_uint(d_ends.size()),
                      work.outputs.front().reach(work.size.outputs) });
}

void cyclic_prefix::advance(amount done)
{
    d_turn = (d_turn + done.inputs) % d_shape.decimation;
    d_ends.assign(std::binary_search(d_ends.begin(), d_ends.end(), done.inputs) ? 1 : 0, 0);
    d_has_ends = false;
}

} // namespace gr::cldsp::ops
