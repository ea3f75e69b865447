// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/cldsp/api.h>

namespace gr::cldsp {

/*!
 * \brief Drops items until all ports are at the same sequence number, and again after each gap.
 *
 * Sequence numbers grow by one with each item. They come in tags named `key` whose value is an
 * integer, or if `key` is empty, in any tag whose value is a uint64. Each port needs one at its
 * start, and one on the first item after a gap. Items before a port's first number are dropped, and
 * so are their tags; other tags pass.
 *
 * At each alignment every output gets the tag "aligned", a tuple of two uint64: the item's index
 * and its sequence number. The port `sync` sends the pair ("synctimestamp", sequence number).
 *
 * A port that cannot catch up ends the stream with an error. That happens if only its counter
 * restarts, or if after ten seconds of dropping it has no number or needs over ten more minutes. A
 * `max_drop` above 0 replaces those rules with a limit on the items dropped in a row.
 *
 * A gap of up to `max_fill` items is filled with zeros, so that the other ports lose nothing. The
 * first zero has the tag "filled", with the number of zeros.
 */
class CLDSP_API sequence_aligner : public gr::block
{
public:
    using sptr = std::shared_ptr<sequence_aligner>;

    static sptr make(int item_size, int num_ports, const std::string& key = "",
                     int64_t max_drop = 0, int64_t max_fill = 0);

    //! How often the ports were aligned since the last start: once at first, and once for each gap.
    virtual uint64_t alignments() const = 0;

    //! The items that each port has dropped since the last start.
    virtual std::vector<uint64_t> dropped() const = 0;

    //! The zeros that each port has been given since the last start.
    virtual std::vector<uint64_t> filled() const = 0;

    //! Why the ports could not be aligned since the last start, or "".
    virtual std::string last_error() const = 0;

protected:
    using gr::block::block;
};

} // namespace gr::cldsp
