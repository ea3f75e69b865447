// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "range.h"

#include <CL/cl.h>

#include <map>
#include <set>
#include <thread>
#include <vector>

namespace gr::cldsp::checker {

/// A command whose end the program has not seen yet.
struct pending {
    const char* call = "";
    cl_command_queue queue = nullptr;
    cl_context context = nullptr;
    bool in_order = true;
    std::thread::id thread;
    std::vector<cl_mem> buffers; ///< The storage of those that it uses
    range host;                  ///< Empty unless it is a read or a write
    bool wrapped = false;        ///< NEO would wrap `host`
    std::vector<uint64_t> after; ///< Tickets of its wait list; 0 for a user event
    uint64_t returned_at = 0;    ///< 0 while its thread is inside the enqueue call
};

/// The commands in flight. One counts as in flight until the program has waited for it, however
/// soon the device finished, so findings do not depend on the device's speed.
class commands
{
public:
    /// Tickets and times come from one counter, which orders calls made by different threads.
    uint64_t now() { return ++d_clock; }

    uint64_t begin(pending command);
    void returned(uint64_t ticket);
    void refused(uint64_t ticket) { d_pending.erase(ticket); }

    /// Retires a command and all that it is known to follow.
    void completed(uint64_t ticket);
    /// Retires what had been enqueued on `queue` by `time`.
    void finished(cl_command_queue queue, uint64_t time);

    /// A released buffer's handle may come back as another's.
    void forget_buffer(cl_mem handle);

    /// The commands in flight that `command`, if it were enqueued now, would be known to follow.
    std::set<uint64_t> ahead_of(const pending& command) const;

    const std::map<uint64_t, pending>& in_flight() const { return d_pending; }

private:
    uint64_t d_clock = 0;
    std::map<uint64_t, pending> d_pending;
};

} // namespace gr::cldsp::checker
