// SPDX-License-Identifier: GPL-3.0-or-later
#include "support.h"

#include "opencl/selector.h"
#include "ops/delay_line.h"
#include "ops/port_buffers.h"

#include <cstdlib>
#include <random>

namespace gr::cldsp::tests {

namespace {

std::string variable(const char* name)
{
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

} // namespace

opencl::queue test_queue(std::optional<opencl::kernel_style> style)
{
    return opencl::queue(
        std::make_shared<opencl::context>(opencl::select_device(variable("CLDSP_DEVICE")), style));
}

bool full_size() { return variable("CLDSP_TEST_SIZE").empty(); }

bool small_size() { return variable("CLDSP_TEST_SIZE") == "small"; }

bool long_form() { return variable("CLDSP_TEST_LONG") == "1"; }

std::vector<ops::complex> noise(size_t count, unsigned seed)
{
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> part(-1, 1);
    std::vector<ops::complex> values(count);
    for (ops::complex& value : values) {
        value = { part(random), part(random) };
    }
    return values;
}

std::vector<ops::complex> run_op(const opencl::queue& queue, ops::op& op,
                                 const std::vector<ops::complex>& x, size_t batch)
{
    const ops::amount capacity = op.shape().launch_of(batch);
    op.reserve(capacity);
    const ops::job_buffers buffers(queue, op.shape(), capacity);
    const ops::strided_view in = buffers.of({}).inputs.front();
    const ops::strided_view out = buffers.of({}).outputs.front();
    ops::copier copier(queue);
    ops::delay_line history(queue, in.item_size);
    history.reset(op.shape().history - op.shape().primed);
    const size_t in_width = in.item_size / sizeof(ops::complex);
    const size_t out_width = out.item_size / sizeof(ops::complex);

    std::vector<ops::complex> y;
    for (size_t done = 0;;) {
        const ops::amount size =
            op.fit({ std::min(capacity.inputs, x.size() / in_width - done), capacity.outputs });
        if (size.inputs == 0) {
            return y;
        }
        ops::strided_view fresh = in;
        fresh.first = history.size();
        in.memory->store(&x[done * in_width], size.inputs * in.item_size, fresh.offset(0));
        std::vector<ops::device_copy> copies;
        history.step(fresh, size.inputs, in, history.size() + size.inputs, size.inputs, copies);
        copier.run(copies);
        op.run(buffers.of(size));
        op.advance(size);
        y.resize(y.size() + size.outputs * out_width);
        out.memory->load(&y[y.size() - size.outputs * out_width], size.outputs * out.item_size);
        done += size.inputs;
    }
}

void assert_close(const std::vector<ops::complex>& actual, const std::vector<wide>& expected)
{
    CPPUNIT_ASSERT_EQUAL(expected.size(), actual.size());
    double full_scale = 0;
    for (const wide value : expected) {
        full_scale = std::max(full_scale, std::abs(value));
    }
    for (size_t i = 0; i < actual.size(); ++i) {
        CPPUNIT_ASSERT_DOUBLES_EQUAL_MESSAGE("at " + std::to_string(i), 0,
                                             std::abs(wide(actual[i]) - expected[i]),
                                             2e-5 * full_scale);
    }
}

void assert_contains(const std::string& text, const std::string& part)
{
    CPPUNIT_ASSERT_MESSAGE("\"" + part + "\" is not in: " + text,
                           text.find(part) != std::string::npos);
}

} // namespace gr::cldsp::tests
