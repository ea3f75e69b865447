// SPDX-License-Identifier: GPL-3.0-or-later
#include "model.h"

#include "host_memory.h"

#include <algorithm>
#include <sstream>

namespace gr::cldsp::checker {

namespace {

std::ostream& operator<<(std::ostream& out, range bytes)
{
    return out << bytes.size() << " bytes at 0x" << std::hex << bytes.begin << std::dec;
}

template <typename... Parts>
std::string join(const Parts&... parts)
{
    std::ostringstream out;
    out.imbue(std::locale::classic());
    (out << ... << parts);
    return out.str();
}

range within_storage(const object& buffer, range bytes)
{
    return range::at(buffer.extent.begin + bytes.begin, bytes.size());
}

// On an integrated GPU, NEO copies a blocking transfer with no wait list on the CPU.
bool is_wrapped(const request& command)
{
    return !command.host.empty() && (!command.blocking || command.wait_count > 0);
}

} // namespace

cl_int model::check(const request& command)
{
    for (const access& use : command.accesses) {
        if (const cl_int error = check_access(command, use)) {
            return error;
        }
    }
    if (command.kernel) {
        return check_arguments(command);
    }
    return command.host.empty() ? CL_SUCCESS : check_host_pointer(command);
}

cl_int model::check_access(const request& command, const access& use)
{
    const auto buffer = d_objects.find(use.buffer, kind::buffer);
    if (!buffer) {
        return CL_SUCCESS; // The driver judges handles that we did not see made
    }
    if (use.bytes.end > buffer->extent.size()) {
        d_findings.report(rule::out_of_bounds, join(command.call, " uses ", use.bytes,
                                                    " of a buffer of ", buffer->extent.size()));
        return CL_INVALID_VALUE;
    }
    return check_use(command.call, *buffer, within_storage(*buffer, use.bytes), use.writes);
}

cl_int model::check_arguments(const request& command)
{
    const auto kernel = d_objects.find(command.kernel, kind::kernel);
    if (!kernel) {
        return CL_SUCCESS;
    }
    for (const auto& [index, argument] : kernel->buffer_arguments) {
        const auto buffer = argument.lock();
        if (!buffer) {
            d_findings.report(rule::out_of_bounds,
                              join(command.call, ": argument ", index, " is a released buffer"));
            return CL_INVALID_KERNEL_ARGS;
        }
        if (const cl_int error =
                check_use(command.call, *buffer, buffer->extent, buffer->kernels_write)) {
            return error;
        }
    }
    return CL_SUCCESS;
}

cl_int model::check_use(const char* call, const object& buffer, range bytes, bool writes)
{
    for (const mapping& region : d_mappings) {
        if (region.storage == buffer.storage && region.bytes.overlaps(bytes) &&
            (writes || region.writes)) {
            d_findings.report(
                rule::mapped_buffer,
                join(call, " uses ", bytes, " of a buffer while ", region.bytes, " are mapped"));
        }
    }
    return buffer.unbacked ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS;
}

cl_int model::check_host_pointer(const request& command)
{
    const range first_byte = range::at(command.host.begin, 1);
    const auto region = std::find_if(d_mappings.begin(), d_mappings.end(),
                                     [&](const mapping& m) { return m.host.contains(first_byte); });
    const bool is_mapped = region != d_mappings.end();
    if (is_mapped && !region->host.contains(command.host)) {
        d_findings.report(rule::out_of_bounds, join(command.call, " is given ", command.host,
                                                    ", past a mapping of ", region->host));
        return CL_INVALID_VALUE;
    }

    if (is_mapped && region->queue != command.queue) {
        d_findings.report(rule::foreign_pointer, join(command.call, " is given ", command.host,
                                                      ", which another queue mapped"));
    } else if (!is_mapped && d_findings.wanted(rule::foreign_pointer) &&
               is_shared_memory(command.host.begin)) {
        d_findings.report(rule::foreign_pointer,
                          join(command.call, " is given ", command.host,
                               " of shared memory, such as a GNU Radio ring"));
    }
    if (is_wrapped(command)) {
        check_wrappers(command, is_mapped);
    }
    return CL_SUCCESS;
}

void model::check_wrappers(const request& command, bool driver_memory)
{
    for (const auto& entry : d_commands.in_flight()) {
        const pending& other = entry.second;
        // A thread's own earlier command has been submitted, unless it waits for an event. NEO
        // then waits for it and goes on.
        const bool submitted = other.queue == command.queue &&
                               other.thread == std::this_thread::get_id() && other.after.empty();
        if (!other.wrapped || submitted) {
            continue;
        }
        const auto report = [&](rule which, const char* outcome) {
            d_findings.report(which, join(command.call, " is given ", command.host, " while a ",
                                          other.call, " holds ", other.host, "; ", outcome));
        };
        // The driver's own memory is one whole fragment, which no part of it can cross.
        if (reuses_wrapper(other.host, command.host)) {
            report(rule::wrapper_reuse, "NEO before 22.20 can use the wrapper after freeing it");
        } else if (!driver_memory && fragments_conflict(other.host, command.host)) {
            report(rule::fragment_overlap, "NEO on Gen8 to Gen11 can abort");
        }
    }
}

std::vector<cl_mem> model::buffers_of(const request& command) const
{
    std::vector<cl_mem> used;
    for (const access& use : command.accesses) {
        if (const auto buffer = d_objects.find(use.buffer, kind::buffer)) {
            used.push_back(buffer->storage);
        }
    }
    if (const auto kernel = d_objects.find(command.kernel, kind::kernel)) {
        for (const auto& argument : kernel->buffer_arguments) {
            if (const auto buffer = argument.second.lock()) {
                used.push_back(buffer->storage);
            }
        }
    }
    return used;
}

void model::check_queues(const pending& command)
{
    for (const auto& [ticket, other] : d_commands.in_flight()) {
        if (other.queue != command.queue &&
            std::find_first_of(other.buffers.begin(), other.buffers.end(), command.buffers.begin(),
                               command.buffers.end()) != other.buffers.end() &&
            d_commands.ahead_of(command).count(ticket) == 0) {
            d_findings.report(rule::two_queues,
                              join(command.call, " uses a buffer that a ", other.call,
                                   " of another queue may still be using"));
            return;
        }
    }
}

uint64_t model::begin(const request& command)
{
    pending entry;
    entry.call = command.call;
    entry.queue = command.queue;
    entry.thread = std::this_thread::get_id();
    entry.host = command.host;
    entry.wrapped = is_wrapped(command);
    if (const auto queue = d_objects.find(command.queue, kind::queue)) {
        entry.context = queue->context;
        entry.in_order = queue->in_order;
    }
    for (cl_uint i = 0; command.wait_list && i < command.wait_count; i++) {
        const auto event = d_objects.find(command.wait_list[i], kind::event);
        entry.after.push_back(event ? event->ticket : 0);
    }
    entry.buffers = buffers_of(command);
    check_queues(entry);

    for (const auto& change : d_table_changes) {
        if (!command.host.empty() && change.second.context == entry.context) {
            report_race(change.second.call, command.call);
        }
    }
    if (command.maps) {
        const auto buffer = d_objects.find(command.accesses.front().buffer, kind::buffer);
        if (buffer && !buffer->ever_mapped) {
            begin_table_change(buffer->context, command.call);
        }
    }
    return d_commands.begin(std::move(entry));
}

void model::end(const request& command, uint64_t ticket, bool accepted, const cl_event* event)
{
    end_table_change();
    if (!accepted) {
        d_commands.refused(ticket);
        return;
    }
    d_commands.returned(ticket);
    if (event) {
        d_objects.add(*event, kind::event, command.call).ticket = ticket;
    }
    if (command.blocking) {
        d_commands.completed(ticket);
    }
}

void model::waited_for(cl_event event)
{
    if (const auto known = d_objects.find(event, kind::event)) {
        d_commands.completed(known->ticket);
    }
}

void model::mapped(const request& command, const void* pointer)
{
    const access& use = command.accesses.front();
    if (const auto buffer = d_objects.find(use.buffer, kind::buffer)) {
        buffer->ever_mapped = true;
        d_mappings.push_back({ use.buffer, buffer->storage, within_storage(*buffer, use.bytes),
                               range::of(pointer, use.bytes.size()), use.writes, command.queue });
    }
}

void model::unmapping(cl_command_queue queue, cl_mem buffer, const void* pointer)
{
    const auto region = std::find_if(d_mappings.begin(), d_mappings.end(), [&](const mapping& m) {
        return m.buffer == buffer && m.host.begin == range::of(pointer, 0).begin;
    });
    if (region == d_mappings.end()) {
        return;
    }
    check_idle(*region, queue, "clEnqueueUnmapMemObject");
    d_mappings.erase(region);
}

void model::check_idle(const mapping& region, cl_command_queue ordered_on, const char* call)
{
    for (const auto& entry : d_commands.in_flight()) {
        const pending& other = entry.second;
        // Several contexts can map the same memory of the program's, and each keeps its own hold.
        const auto holds_it_too = [&](const mapping& m) {
            return &m != &region && m.host.contains(other.host);
        };
        if (other.host.overlaps(region.host) && !(other.queue == ordered_on && other.in_order) &&
            std::none_of(d_mappings.begin(), d_mappings.end(), holds_it_too)) {
            d_findings.report(rule::in_flight, join(call, " ends a mapping while a ", other.call,
                                                    " holds ", other.host));
        }
    }
}

void model::releasing_queue(cl_command_queue queue)
{
    const size_t before = d_commands.in_flight().size();
    const char* last = "";
    for (const auto& entry : d_commands.in_flight()) {
        if (entry.second.queue == queue) {
            last = entry.second.call;
        }
    }
    d_commands.finished(queue, d_commands.now());
    if (const size_t left = before - d_commands.in_flight().size()) {
        d_findings.report(rule::in_flight, join("a queue is released with ", left,
                                                " command(s) not waited for, the last a ", last));
    }
}

void model::releasing_buffer(const object& buffer, cl_mem handle)
{
    d_mappings.remove_if([&](const mapping& region) {
        if (region.buffer != handle) {
            return false;
        }
        d_findings.report(rule::mapped_buffer,
                          join("a buffer is released while ", region.bytes, " are mapped"));
        check_idle(region, nullptr, "clReleaseMemObject");
        return true;
    });
    d_commands.forget_buffer(handle);
    begin_table_change(buffer.context, "clReleaseMemObject");
}

void model::begin_table_change(cl_context context, const char* call)
{
    for (const auto& entry : d_commands.in_flight()) {
        const pending& other = entry.second;
        if (other.returned_at == 0 && !other.host.empty() && other.context == context) {
            report_race(call, other.call);
        }
    }
    d_table_changes[std::this_thread::get_id()] = { context, call };
}

void model::end_table_change() { d_table_changes.erase(std::this_thread::get_id()); }

void model::report_race(const char* change, const char* transfer)
{
    d_findings.report(rule::map_table_race,
                      join("one thread is in ", change, " and another in ", transfer,
                           " of the same context; NEO from 21.44 until 23.22 can crash"));
}

void model::report_leaks()
{
    for (const auto& [made_by, count] : d_objects.census()) {
        d_findings.report(rule::leak, join(count, " object(s) from ", made_by, " never released"));
    }
}

} // namespace gr::cldsp::checker
