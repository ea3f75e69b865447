// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "commands.h"
#include "findings.h"
#include "objects.h"

#include <list>

namespace gr::cldsp::checker {

/// A command's use of part of a buffer.
struct access {
    cl_mem buffer;
    range bytes;
    bool writes;
};

/// An enqueue call, as far as the rules care.
struct request {
    const char* call;
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event* wait_list;
    std::vector<access> accesses{};
    range host{}; ///< The host side of a read or write
    bool blocking = false;
    bool maps = false; ///< The one access is a map
    cl_kernel kernel = nullptr;
};

/// Follows a program's objects and commands, and applies the rules of docs/checker.md to them.
/// It calls no driver and takes no lock.
class model
{
public:
    explicit model(findings& findings) : d_findings(findings) {}

    objects& live() { return d_objects; }
    commands& queued() { return d_commands; }
    size_t mapping_count() const { return d_mappings.size(); }

    /// Checks a command. Returns CL_SUCCESS, or the error with which to refuse it.
    cl_int check(const request& command);
    /// Brackets the driver's enqueue call.
    uint64_t begin(const request& command);
    void end(const request& command, uint64_t ticket, bool accepted, const cl_event* event);
    void waited_for(cl_event event);

    void mapped(const request& command, const void* pointer);
    void unmapping(cl_command_queue queue, cl_mem buffer, const void* pointer);

    /// Checks the release of a queue's or buffer's last reference.
    void releasing_queue(cl_command_queue queue);
    void releasing_buffer(const object& buffer, cl_mem handle);

    /// Brackets a call that changes a context's table of mapped buffers.
    void begin_table_change(cl_context context, const char* call);
    void end_table_change();

    void report_leaks();

private:
    struct mapping {
        cl_mem buffer;
        cl_mem storage;
        range bytes; ///< Within `storage`
        range host;
        bool writes;
        cl_command_queue queue;
    };
    struct table_change {
        cl_context context;
        const char* call;
    };

    cl_int check_access(const request& command, const access& use);
    cl_int check_arguments(const request& command);
    cl_int check_use(const char* call, const object& buffer, range bytes, bool writes);
    cl_int check_host_pointer(const request& command);
    void check_wrappers(const request& command, bool driver_memory);
    std::vector<cl_mem> buffers_of(const request& command) const;
    void check_queues(const pending& command);
    void check_idle(const mapping& region, cl_command_queue ordered_on, const char* call);
    void report_race(const char* change, const char* transfer);

    findings& d_findings;
    objects d_objects;
    commands d_commands;
    std::list<mapping> d_mappings;
    std::map<std::thread::id, table_change> d_table_changes;
};

} // namespace gr::cldsp::checker
