// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

namespace gr::cldsp::stand_in {

//! Answers an ioctl as Linux would for a Skylake GT2. Returns an errno, or 0. For any thread.
int answer(unsigned long request, void* argument);

} // namespace gr::cldsp::stand_in
