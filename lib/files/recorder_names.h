// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files/dataset.h"

#include <set>

namespace gr::cldsp::files {

//! What a file's name alone tells, by the conventions in docs/recordings.md.
struct name_facts {
    //! Adds to a dataset whatever its headers have not told.
    void complete(dataset& found) const;

    std::optional<ops::packing> format;
    std::optional<double> sample_rate;
    std::optional<instant> start_time;
    std::set<double> centres;     //!< Every reading of the figures that may be the centre
    bool centre_is_named = false; //!< Whether a label or a recorder's convention says that they are
    bool is_sdrangel = false;
};

name_facts facts_in_name(const std::filesystem::path& path);

//! A file's last suffix, with its dot, in lower case.
std::string suffix_of(const std::filesystem::path& path);

} // namespace gr::cldsp::files
