// SPDX-License-Identifier: GPL-3.0-or-later
#include "ops/correlators/frame_correlation.h"
#include "ops/port_buffers.h"
#include "support.h"

#include <set>

namespace gr::cldsp::tests {

namespace {

constexpr size_t inputs = 3;
constexpr size_t frames = 2;

//! Hands on the correlations as they are.
class every_lag : public ops::frame_correlation
{
public:
    every_lag(const opencl::queue& owner, size_t length, size_t reach)
        : frame_correlation(owner, { inputs, length, reach, 1, 0 }, {},
                            (2 * reach + 1) * sizeof(ops::complex)),
          d_copy(owner,
                 "kernel void copy(global const float2* from, global float2* to, uint count) {"
                 "    if (get_global_id(0) < count) to[get_global_id(0)] = from[get_global_id(0)];"
                 "}",
                 {}, "copy")
    {
    }

private:
    void search(const batch& work) override
    {
        const size_t count = (inputs - 1) * work.pitch;
        d_copy.launch(count, { work.correlations, work.findings, opencl::to_uint(count) });
    }

    opencl::kernel d_copy;
};

using streams = std::vector<std::vector<ops::complex>>;

std::vector<wide> by_the_formula(const streams& x, ptrdiff_t length, ptrdiff_t reach)
{
    std::vector<wide> sums;
    for (size_t port = 1; port < inputs; ++port) {
        for (size_t start = 0; start < x[0].size(); start += length) {
            for (ptrdiff_t lag = -reach; lag <= reach; ++lag) {
                wide& sum = sums.emplace_back();
                for (ptrdiff_t n = std::max<ptrdiff_t>(-lag, 0); std::max(n, n + lag) < length;
                     ++n) {
                    sum += wide(x[port][start + n + lag]) * std::conj(wide(x[0][start + n]));
                }
            }
        }
    }
    return sums;
}

void check_every_lag(const opencl::queue& queue, size_t length, size_t reach)
{
    every_lag op(queue, length, reach);
    const ops::amount size{ frames * length, frames };
    op.reserve(size);
    const ops::job_buffers buffers(queue, op.shape(), size);
    const ops::job work = buffers.of(size);
    const ops::strided_view& in = work.inputs.front();
    streams x;
    for (size_t port = 0; port < inputs; ++port) {
        x.push_back(noise(size.inputs, port + 1));
        in.memory->store(x.back().data(), size.inputs * sizeof(ops::complex), in.offset(port));
    }
    op.run(work);

    const std::vector<wide> expected = by_the_formula(x, ptrdiff_t(length), ptrdiff_t(reach));
    std::vector<ops::complex> actual(expected.size());
    work.outputs.front().memory->load(actual.data(), actual.size() * sizeof(ops::complex));
    assert_close(actual, expected);
}

} // namespace

//! The blocks show only a peak, which a few samples lost between segments would hardly move.
class qa_frame_correlation : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_frame_correlation);
    CPPUNIT_TEST(every_lag_however_the_frame_is_cut);
    CPPUNIT_TEST_SUITE_END();

    void every_lag_however_the_frame_is_cut()
    {
        // Whole; in two segments that are full; in two of which the last is not.
        std::vector<std::pair<size_t, size_t>> cases{ { 200, 56 }, { 432, 20 }, { 431, 1 } };
        if (full_size()) {
            cases.insert(cases.end(), { { 8192, 544 }, { 8193, 0 }, { 5000, 4999 } });
        }
        const std::set styles{ opencl::kernel_style::gpu, test_queue().context().style() };
        for (const auto style : styles) {
            const opencl::queue queue = test_queue(style);
            for (const auto& [length, reach] : cases) {
                check_every_lag(queue, length, reach);
            }
        }
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_frame_correlation);

} // namespace gr::cldsp::tests
