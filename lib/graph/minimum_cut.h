// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <vector>

namespace gr::cldsp {

//! Splits vertices into an inside and an outside, at the least sum of the prices given.
class minimum_cut
{
public:
    explicit minimum_cut(size_t vertices) : d_given(vertices), d_vertices(vertices + 2) {}

    //! One of the two may be infinite.
    void price_vertex(size_t vertex, double inside, double outside);

    //! Each is paid once if any of `to` is on the other side than `from`.
    void price_crossing(size_t from, const std::vector<size_t>& to, double outwards,
                        double inwards);

    //! Of equal splits, it is the one with the least inside.
    std::vector<bool> inside() const;

private:
    //! It is paid for if `from` is inside and `to` is not.
    struct arc {
        size_t from;
        size_t to;
        double price;
    };

    size_t d_given; //!< The next two vertices are always inside and always outside.
    size_t d_vertices;
    std::vector<arc> d_arcs;
};

} // namespace gr::cldsp
