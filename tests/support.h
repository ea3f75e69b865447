// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "opencl/queue.h"
#include "ops/op.h"

#include <cppunit/extensions/HelperMacros.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace gr::cldsp::tests {

using wide = std::complex<double>;

//! A queue on the device that CLDSP_DEVICE names.
opencl::queue test_queue(std::optional<opencl::kernel_style> style = {});

//! Whether the driver is fast enough for large cases, and whether the longest were asked for.
bool full_size();
bool long_form();

//! Whether the driver is a simulator, which bears only the smallest cases.
bool small_size();

std::vector<ops::complex> noise(size_t count, unsigned seed = 1);

//! Runs an op with one complex input over `x`, `batch` items at a time. Returns its first output.
std::vector<ops::complex> run_op(const opencl::queue& queue, ops::op& op,
                                 const std::vector<ops::complex>& x, size_t batch);

//! Fails unless the sizes agree and every value is within 2e-5 of the largest expected one.
void assert_close(const std::vector<ops::complex>& actual, const std::vector<wide>& expected);

//! The message of the `Error` that `action` must throw.
template <class Error>
std::string message_of(const std::function<void()>& action)
{
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    CPPUNIT_FAIL("nothing was thrown");
}

void assert_contains(const std::string& text, const std::string& part);

} // namespace gr::cldsp::tests
