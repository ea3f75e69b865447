// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/tags.h>

#include <algorithm>
#include <optional>
#include <vector>

namespace gr::cldsp {

//! The tag's value, if it is a uint64.
inline std::optional<uint64_t> unsigned_in(const gr::tag_t& tag)
{
    return pmt::is_uint64(tag.value) ? std::optional(pmt::to_uint64(tag.value)) : std::nullopt;
}

//! The same, or an ordinary integer that is not negative.
inline std::optional<uint64_t> whole_number_in(const gr::tag_t& tag)
{
    if (pmt::is_integer(tag.value) && pmt::to_long(tag.value) >= 0) {
        return pmt::to_long(tag.value);
    }
    return unsigned_in(tag);
}

//! Follows an input's sequence numbers, which tags give now and then and which grow by one an item.
struct sequence_count {
    std::optional<uint64_t> next; //!< The number of the oldest unread item, once a tag has told
    uint64_t run = 0;             //!< Items on offer before a tag says something else

    /*!
     * Takes in the tags of the `offered` items that start at item `first`. `number_in(tag)` gives a
     * tag's sequence number, if it has one.
     */
    template <class Reader>
    void read(std::vector<gr::tag_t>& tags, uint64_t first, uint64_t offered,
              const Reader& number_in)
    {
        run = offered;
        std::stable_sort(tags.begin(), tags.end(), gr::tag_t::offset_compare);
        for (const gr::tag_t& tag : tags) {
            const std::optional<uint64_t> number = number_in(tag);
            const uint64_t distance = tag.offset - first;
            if (number && distance == 0) {
                next = number;
            } else if (number && (!next || *next + distance != *number)) {
                run = distance;
                return;
            }
        }
    }

    //! Passes over the items known to come before `target`, the highest `next` of all inputs.
    uint64_t skip_toward(std::optional<uint64_t> target)
    {
        if (!next || !target) {
            return run;
        }
        const uint64_t count = std::min(run, *target - *next);
        *next += count;
        return count;
    }
};

} // namespace gr::cldsp
