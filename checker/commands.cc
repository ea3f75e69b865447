// SPDX-License-Identifier: GPL-3.0-or-later
#include "commands.h"

#include <algorithm>

namespace gr::cldsp::checker {

uint64_t commands::begin(pending command)
{
    const uint64_t ticket = now();
    d_pending.emplace(ticket, std::move(command));
    return ticket;
}

void commands::returned(uint64_t ticket)
{
    if (const auto found = d_pending.find(ticket); found != d_pending.end()) {
        found->second.returned_at = now();
    }
}

void commands::forget_buffer(cl_mem handle)
{
    for (auto& entry : d_pending) {
        std::vector<cl_mem>& used = entry.second.buffers;
        used.erase(std::remove(used.begin(), used.end(), handle), used.end());
    }
}

std::set<uint64_t> commands::ahead_of(const pending& command) const
{
    std::set<uint64_t> ahead(command.after.begin(), command.after.end());
    std::set<cl_command_queue> whole{ command.in_order ? command.queue : nullptr };
    for (auto entry = d_pending.rbegin(); entry != d_pending.rend(); ++entry) {
        const auto& [ticket, earlier] = *entry;
        if (whole.count(earlier.queue) > 0 || ahead.count(ticket) > 0) {
            ahead.insert(ticket);
            ahead.insert(earlier.after.begin(), earlier.after.end());
            whole.insert(earlier.in_order ? earlier.queue : nullptr);
        }
    }
    return ahead;
}

void commands::completed(uint64_t ticket)
{
    const auto found = d_pending.find(ticket);
    if (found == d_pending.end()) {
        return;
    }
    const pending done = std::move(found->second);
    d_pending.erase(found);
    if (done.in_order) {
        finished(done.queue, ticket);
    }
    for (const uint64_t earlier : done.after) {
        completed(earlier);
    }
}

void commands::finished(cl_command_queue queue, uint64_t time)
{
    std::vector<uint64_t> awaited;
    for (auto entry = d_pending.begin(); entry != d_pending.end();) {
        const pending& command = entry->second;
        if (command.queue == queue && command.returned_at != 0 && command.returned_at < time) {
            awaited.insert(awaited.end(), command.after.begin(), command.after.end());
            entry = d_pending.erase(entry);
        } else {
            ++entry;
        }
    }
    for (const uint64_t ticket : awaited) {
        completed(ticket);
    }
}

} // namespace gr::cldsp::checker
