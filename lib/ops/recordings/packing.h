// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <optional>
#include <string>

namespace gr::cldsp::ops {

//! How a file holds one sample.
struct packing {
    //! From our name or SigMF's, in any letter case.
    static std::optional<packing> named(const std::string& name);

    std::string name() const;
    size_t sample_bytes() const { return bits / 8 * (complex ? 2 : 1); }

    bool complex = true;
    char kind = 'f'; //!< Floating, signed or unsigned
    size_t bits = 32;
    bool big_endian = false;

    // A number stands for (number - zero) / full_scale.
    double zero = 0;
    double full_scale = 1;

    bool conjugated = false; //!< The file holds a lower sideband, whose spectrum is inverted.
};

} // namespace gr::cldsp::ops
