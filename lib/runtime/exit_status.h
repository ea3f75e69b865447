// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/api.h>

namespace gr::cldsp {

//! From now on, a program that has lost output and never asked last_error() ends with status 1.
CLDSP_API void fail_at_exit_if_output_was_lost();

} // namespace gr::cldsp
