// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/correlators/preamble_finder.h"

#include "ops/kernel_source.h"

namespace gr::cldsp::ops {

using opencl::to_uint;

//! As in kernels/correlators/preamble_peaks.cl
struct preamble_finder::candidate {
    cl_uint output;
    std::array<float, 3> powers;
    cl_float2 value;
    float largest;
    float unused;
};

preamble_finder::preamble_finder(const opencl::queue& owner, const std::vector<complex>& taps,
                                 float threshold, size_t spacing)
    : d_queue(owner),
      d_spacing(spacing),
      d_threshold(threshold),
      d_filter(owner, { samples::complex, taps }),
      d_kernel(owner, kernel_source({ "preamble_peaks" }), {}, "preamble_peaks")
{
    d_shape = d_filter.shape();
    d_shape.outputs.front().most = 2;
    d_shape.history += 2;
    d_shape.primed = 1;
    d_shape.most_inputs = 1 << 20; // Each could be a candidate.
}

void preamble_finder::reserve(amount capacity)
{
    const size_t items = capacity.inputs + 2;
    d_filter.reserve({ items, items });
    d_correlation = opencl::buffer(d_queue, items * sizeof(complex));
    for (opencl::buffer& each : d_found) {
        each = opencl::buffer(d_queue, items * sizeof(candidate));
    }
}

void preamble_finder::run(const job& work)
{
    const size_t count = work.size.outputs;
    const strided_view correlation{ &d_correlation, sizeof(complex), 1, count + 2 };
    const strided_view& out = work.outputs.front();
    d_filter.run({ work.inputs, { correlation }, { count + 2, count + 2 } });
    d_kernel.launch(count,
                    { work.inputs.front().reach(d_shape.history + count),
                      correlation.reach(count + 2), to_uint(count), to_uint(d_shape.history - 1),
                      d_threshold, out.reach(count), to_uint(out.count > 1 ? out.pitch : 0),
                      opencl::reach<candidate>(d_found.at(d_turn), count + 1),
                      opencl::reach<cl_uint>(d_found.at((d_turn + 1) % d_found.size()), 1) });
}

//! It has as many candidates as the launches before suggest. Any further ones cost a wait.
std::optional<summary> preamble_finder::summarise(amount launched)
{
    const opencl::buffer& found = d_found.at(d_turn);
    const size_t expected = std::min(2 * d_usual + 7, launched.outputs);
    const auto read = [this, &found, expected, launched](const char* bytes) {
        cl_uint count = 0;
        std::memcpy(&count, bytes, sizeof(count));
        std::vector<candidate> all(count);
        if (count > expected) {
            found.load(all.data(), count * sizeof(candidate), sizeof(candidate));
        } else if (count > 0) {
            std::memcpy(all.data(), bytes + sizeof(candidate), count * sizeof(candidate));
        }
        d_usual = std::max<size_t>(count, d_usual * 7 / 8);
        choose_peaks(std::move(all), launched.outputs);
        return launched.outputs;
    };
    return summary{ { { &found, (expected + 1) * sizeof(candidate) } }, false, read };
}

//! A peak is the first output above the threshold that the next does not pass.
void preamble_finder::choose_peaks(std::vector<candidate> all, size_t outputs)
{
    std::sort(all.begin(), all.end(),
              [](const candidate& a, const candidate& b) { return a.output < b.output; });
    d_peaks.clear();
    for (const candidate& each : all) {
        const auto [before, power, after] = each.powers;
        if (each.output >= d_resume && !(after > power)) {
            d_peaks.push_back({ each.output, power, std::atan2(each.value.s[1], each.value.s[0]),
                                (double(after) - before) / (double(before) + power + after),
                                each.largest });
            d_resume = each.output + d_spacing;
        }
    }
    d_resume -= std::min(d_resume, outputs);
}

void preamble_finder::inherit_state(const op& previous)
{
    d_resume = dynamic_cast<const preamble_finder&>(previous).d_resume;
}

} // namespace gr::cldsp::ops
