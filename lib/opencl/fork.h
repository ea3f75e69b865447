// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// A driver's threads do not survive fork(), and in the child its calls wait for them for ever.

namespace gr::cldsp::opencl {

//! Says that this process has started the drivers.
void note_drivers_started();

//! Whether this process was forked from one that had.
bool drivers_left_behind();

//! Throws a device_error that names the cure if so.
void require_own_drivers();

} // namespace gr::cldsp::opencl
