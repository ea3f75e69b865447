// SPDX-License-Identifier: GPL-3.0-or-later
// The one call with which stock_program.cc becomes a program that is linked with gr-cldsp.
#include <gnuradio/cldsp/accelerate.h>

namespace {

const bool accelerated = (gr::cldsp::accelerate({ "", { "costas_loop" }, true }), true);

} // namespace
