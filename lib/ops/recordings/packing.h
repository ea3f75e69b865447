// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gr::cldsp::ops {

//! A sample format: how a file or a stream holds one sample.
struct packing {
    //! Parses the format of a recording, by our name or SigMF's, in any letter case.
    static std::optional<packing> named(const std::string& name);

    //! Parses the value of a block's `argument`. Throws std::invalid_argument unless it names the
    //! same format as one of `allowed`.
    static packing one_of(const std::vector<std::string>& allowed, const std::string& argument,
                          const std::string& value);

    std::string name() const;
    size_t sample_bytes() const { return bits * (complex ? 2 : 1) / 8; }

    bool complex = true;
    char kind = 'f'; //!< 'f' for floating point, 's' for signed and 'u' for unsigned integers
    size_t bits = 32;
    bool big_endian = false;

    // A stored number stands for the value (number - zero) / full_scale.
    double zero = 0;
    double full_scale = 1;

    bool conjugated = false; //!< The file holds a lower sideband, whose spectrum is inverted.
};

} // namespace gr::cldsp::ops
