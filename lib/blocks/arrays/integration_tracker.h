// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/arrays/upstream.h"
#include "files/visibility_writer.h"

#include <gnuradio/tags.h>

#include <map>

namespace gr::cldsp {

//! Works out each integration's sequence number, time and counts from the tags on its first vector.
class integration_tracker
{
public:
    //! Items may have been lost, so it forgets numbers and times. A radio's settings still hold.
    void restart(uint64_t integration, double aligner_items, double source_items);

    //! Returns the index of the integration's first spectrum, if the tags mark the start of one.
    std::optional<uint64_t> read(const std::vector<gr::tag_t>& tags);

    const files::integration_facts& current() const { return d_current; }
    std::optional<double> sample_rate() const { return d_rate; }

private:
    void move_to(uint64_t spectrum);

    uint64_t d_integration = 1;
    double d_aligner_items = 1;
    double d_source_items = 1;
    std::map<uint64_t, uint64_t> d_alignments; //!< From the aligner's item to its number
    std::map<uint64_t, long double> d_times;   //!< From a spectrum to its time
    std::optional<double> d_rate;
    files::integration_facts d_current;
};

} // namespace gr::cldsp
