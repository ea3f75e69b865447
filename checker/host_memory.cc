// SPDX-License-Identifier: GPL-3.0-or-later
#include "host_memory.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <string>

namespace gr::cldsp::checker {

namespace {

constexpr uintptr_t page = 4096; // NEO's, whatever the host's is

uintptr_t round_down(uintptr_t address) { return address / page * page; }
uintptr_t round_up(uintptr_t address) { return round_down(address + page - 1); }

// A partial first page, the whole pages and a partial last page. Any may be empty.
std::array<range, 3> fragments(range bytes)
{
    const uintptr_t whole_begin = round_up(bytes.begin);
    const uintptr_t whole_end = std::max(whole_begin, round_down(bytes.end));
    return { { { round_down(bytes.begin), whole_begin },
               { whole_begin, whole_end },
               { whole_end, round_up(bytes.end) } } };
}

} // namespace

bool reuses_wrapper(range held, range wanted)
{
    return wanted.begin == held.begin && wanted.end <= held.end;
}

bool fragments_conflict(range held, range wanted)
{
    for (const range stored : fragments(held)) {
        for (const range fresh : fragments(wanted)) {
            if (stored.overlaps(fresh) && !stored.contains(fresh)) {
                return true;
            }
        }
    }
    return false;
}

bool is_shared_memory(uintptr_t address)
{
    // Lines are in address order, and start like "7f00-7f80 rw-s".
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        char* rest = nullptr;
        const uintptr_t begin = std::strtoull(line.c_str(), &rest, 16);
        const uintptr_t end = std::strtoull(rest + 1, &rest, 16);
        if (address < end) {
            return address >= begin && rest[4] == 's';
        }
    }
    return false;
}

} // namespace gr::cldsp::checker
