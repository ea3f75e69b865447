// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "driver/pacer.h"
#include "driver/scan.h"

namespace gr::cldsp {

/*!
 * Finds out why other people's blocks stand still. One that sleeps in work() looks, by its rings,
 * just like one that waits for more input, but only the second can be part of a deadlock.
 *
 * So such a block's thread is woken. If it has not answered by the next call, it is in work().
 */
class roll_call
{
public:
    //! Sets `working` and raises `least` in `seen`, whose counts must be fresh.
    void take(const scan& found, const pacer& windows, traffic& seen);

private:
    struct entry {
        uint64_t progress = 0;
        bool woken = false;
    };

    pacing_clock::time_point d_last_call;
    std::vector<entry> d_entries; //!< For each node
    std::vector<size_t> d_needs;  //!< For each edge, what a reader has said that it waits for
};

} // namespace gr::cldsp
