// SPDX-License-Identifier: GPL-3.0-or-later
#include "compat/synchroniser.h"

namespace gr::cldsp::compat {

std::vector<uint64_t> synchroniser::align(std::vector<waiting> all)
{
    std::optional<uint64_t> target;
    for (size_t i = 0; i < all.size(); ++i) {
        d_ports[i].read(all[i].tags, all[i].first, all[i].items, unsigned_in);
        target = std::max(target, d_ports[i].next);
    }
    std::vector<uint64_t> drops(all.size());
    // A port with no item yet may have a gap just where it seems to be in line.
    if (target && std::all_of(d_ports.begin(), d_ports.end(), [&](const port& each) {
            return each.next == target && each.run > 0;
        })) {
        for (size_t i = 0; i < all.size(); ++i) {
            d_ports[i] = {};
            d_ports[i].origin = all[i].first - d_examined;
        }
        d_aligned = true;
        d_aligned_at = d_numbers[d_examined] = *target;
        return drops;
    }
    for (size_t i = 0; i < all.size(); ++i) {
        port& each = d_ports[i];
        if (each.next && d_due && target >= d_due && has_restarted(*each.next, *d_due)) {
            d_failure = restarted_message(i, *each.next, target.value_or(0));
        }
        drops[i] = each.skip_toward(target);
        each.dropped += drops[i];
        const auto behind = each.next ? std::optional(target.value_or(0) - *each.next) : each.next;
        if (drops[i] > 0 && each.watchdog.is_hopeless(drops[i], behind)) {
            d_failure = not_aligned_message(i, each.dropped, each.next);
        }
    }
    return d_failure.empty() ? drops : std::vector<uint64_t>(all.size());
}

uint64_t synchroniser::count_agreeing(const std::vector<waiting>& all)
{
    const uint64_t head = all[0].first - d_ports[0].origin;
    uint64_t end = UINT64_MAX;
    std::map<uint64_t, std::map<size_t, uint64_t>> told; // Numbers, by index and then by port
    for (size_t i = 0; i < all.size(); ++i) {
        end = std::min(end, head + all[i].items);
        for (const gr::tag_t& tag : all[i].tags) {
            const uint64_t index = tag.offset - d_ports[i].origin;
            if (const auto number = unsigned_in(tag); number && index >= d_examined) {
                told[index][i] = *number;
            }
        }
    }
    for (auto each = told.begin(); each != told.end() && each->first < end; ++each) {
        const auto& [index, numbers] = *each;
        const uint64_t due = numbering_at(index);
        const uint64_t common = numbers.size() == all.size() ? numbers.begin()->second : due;
        if (std::any_of(numbers.begin(), numbers.end(),
                        [&](const auto& own) { return own.second != common; })) {
            end = index;
            d_aligned = index > head;
        } else if (common != due) { // All ports have lost the same items.
            d_numbers[index] = common;
        }
    }
    d_examined = std::max(d_examined, end);
    if (!d_aligned) {
        d_due = numbering_at(head);
        for (port& each : d_ports) {
            each.next = d_due;
        }
    }
    return end - head;
}

uint64_t synchroniser::numbering_at(uint64_t index) const
{
    const auto& [since, number] = *std::prev(d_numbers.upper_bound(index));
    return number + (index - since);
}

uint64_t synchroniser::number_of(uint64_t index)
{
    d_numbers.erase(d_numbers.begin(), std::prev(d_numbers.upper_bound(index)));
    return numbering_at(index);
}

} // namespace gr::cldsp::compat
