// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/arrays/alignment_watchdog.h"
#include "blocks/arrays/sequence_count.h"

#include <map>

namespace gr::cldsp::compat {

//! Keeps the ports of clXEngine at the same sequence number. It sees tags, and moves no items.
class synchroniser
{
public:
    //! What waits at one port.
    struct waiting {
        uint64_t first; //!< The index of the oldest item
        uint64_t items;
        std::vector<gr::tag_t> tags;
    };

    explicit synchroniser(size_t ports) : d_ports(ports) {}

    bool is_aligned() const { return d_aligned; }

    //! While aligning: whether a tag has told where a port is.
    bool has_number(size_t index) const { return d_ports[index].next.has_value(); }

    //! One step toward alignment. Returns the items that each port must now drop.
    std::vector<uint64_t> align(std::vector<waiting> all);

    //! How many waiting items every port has with the same numbers. A gap at 0 ends the alignment.
    uint64_t count_agreeing(const std::vector<waiting>& all);

    //! The number of the first item after the last alignment.
    uint64_t aligned_at() const { return d_aligned_at; }

    //! The number of an item, by its index among those that passed. Earlier ones are forgotten.
    uint64_t number_of(uint64_t index);

    //! Why the ports cannot be aligned, or "".
    const std::string& failure() const { return d_failure; }

private:
    struct port : sequence_count {
        alignment_watchdog watchdog;
        uint64_t dropped = 0; //!< Since it was last aligned
        uint64_t origin = 0;  //!< While aligned, the index of the item that passed as the first
    };

    uint64_t numbering_at(uint64_t index) const;

    std::vector<port> d_ports;
    bool d_aligned = false;
    uint64_t d_aligned_at = 0;
    std::optional<uint64_t> d_due; //!< The number that would have come but for the last gap
    std::string d_failure;

    // These count the items that pass.
    uint64_t d_examined = 0;
    std::map<uint64_t, uint64_t> d_numbers; //!< Wherever they do not follow from the one before
};

} // namespace gr::cldsp::compat
