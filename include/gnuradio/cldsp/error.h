// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/api.h>

#include <stdexcept>
#include <string>

namespace gr::cldsp {

/*!
 * \brief A missing device, or a failure of one. A RuntimeError in Python.
 *
 * Bad arguments throw std::invalid_argument instead, which is a ValueError in Python.
 */
class CLDSP_API device_error : public std::runtime_error
{
public:
    explicit device_error(const std::string& message, int code = 0)
        : std::runtime_error(message), d_code(code)
    {
    }

    //! The OpenCL error code, or 0 if the driver reported none.
    int code() const { return d_code; }

private:
    int d_code;
};

//! A kernel that did not compile. The message holds the build log.
class CLDSP_API build_error : public device_error
{
public:
    using device_error::device_error;
};

} // namespace gr::cldsp
